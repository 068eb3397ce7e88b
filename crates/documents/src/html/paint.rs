//! What an element paints behind its text.

use super::{
    css::{Length, Rgba, Token, colour},
    style::{Reader, Unknown},
};

/// In any one of red, green and blue, from 0 to 1.
const LEAST_CONTRAST: f32 = 0.08;
/// Of a gradient.
const MOST_COLOURS: usize = 8;
/// In pixels: a shadow or an outline that reaches no further only borders its box.
const BORDER_REACH: f32 = 8.0;

/// The colours that may be behind a text: one, or those of a gradient. Each is opaque.
#[derive(Clone)]
pub(super) struct Backdrop {
    /// Empty on a picture that the page holds, whose colours are not known.
    colours: Vec<Rgba>,
}

impl Backdrop {
    pub(super) fn white() -> Self {
        Self {
            colours: vec![[1.0; 4]],
        }
    }

    pub(super) fn is_known(&self) -> bool {
        !self.colours.is_empty()
    }

    /// `#fafafa` does on white; `#ddd` does not, unless it is half transparent twice over.
    pub(super) fn hides(&self, text: Rgba) -> bool {
        let [.., opacity] = text;
        self.colours.iter().any(|behind| {
            let mut channels = behind.iter().zip(text).take(3);
            channels.all(|(a, b)| (a - b).abs() * opacity < LEAST_CONTRAST)
        })
    }

    /// Paints a layer that has these colours in different places.
    fn add(&mut self, layer: &[Rgba]) -> Result<(), Unknown> {
        if layer.iter().all(|[.., opacity]| *opacity >= 1.0) {
            self.colours = layer.to_vec();
        } else {
            let pairs = self
                .colours
                .iter()
                .flat_map(|under| layer.iter().map(move |over| (under, over)));
            self.colours = pairs
                .take(MOST_COLOURS + 1)
                .map(|(under, over)| mix(*under, *over))
                .collect();
        }
        if self.colours.len() > MOST_COLOURS {
            return Err(Unknown);
        }
        Ok(())
    }
}

fn mix(mut under: Rgba, over: Rgba) -> Rgba {
    let [.., opacity] = over;
    for (channel, over) in under.iter_mut().zip(over).take(3) {
        *channel += (over - *channel) * opacity;
    }
    under
}

/// What one element adds.
#[derive(Clone, Copy, Default)]
pub(super) struct Paint {
    /// Of its background, at its most opaque.
    pub opacity: f32,
    /// How far an opaque shadow or an outline reaches beyond it, in pixels.
    pub reach: f32,
}

impl Paint {
    /// Paints the element's background on the one that it inherits. A picture that would have to be
    /// fetched is not there.
    pub(super) fn apply(
        css: &Reader,
        text: Rgba,
        backdrop: &mut Backdrop,
    ) -> Result<Self, Unknown> {
        let mut paint = Self::default();
        if let Some(token) = css.single("background-color")? {
            paint.add(&[colour(token, text).ok_or(Unknown)?], backdrop)?;
        }

        for picture in css.list("background-image").iter().rev() {
            match picture {
                Token::Url { is_embedded } => {
                    paint.opacity = 1.0;
                    if *is_embedded {
                        backdrop.colours.clear();
                    }
                }
                Token::Function(name, arguments) if name.ends_with("-gradient") => {
                    paint.add(&stops(arguments, text)?, backdrop)?;
                }
                Token::Sign(',') => {}
                _ if picture.word() == Some("none") => {}
                _ => return Err(Unknown),
            }
        }

        for shadow in css.list("box-shadow").split(|own| *own == Token::Sign(',')) {
            paint.add_shadow(shadow, css, text, backdrop)?;
        }
        if let Some(Token::Number(..) | Token::Function(..)) = css.single("outline-width")? {
            paint.reach = paint.reach.max(css.pixels("outline-width")?);
        }
        if paint.reach <= BORDER_REACH {
            paint.reach = 0.0;
        }
        Ok(paint)
    }

    fn add(&mut self, layer: &[Rgba], backdrop: &mut Backdrop) -> Result<(), Unknown> {
        for [.., opacity] in layer {
            self.opacity = self.opacity.max(*opacity);
        }
        backdrop.add(layer)
    }

    /// `inset 0 0 0 9999px #eee` is a background, and `0 0 0 50px #fff` covers what is around.
    fn add_shadow(
        &mut self,
        shadow: &[Token],
        css: &Reader,
        text: Rgba,
        backdrop: &mut Backdrop,
    ) -> Result<(), Unknown> {
        let lengths = shadow
            .iter()
            .filter_map(|own| Length::parse(own, css.fonts));
        let mut lengths = lengths.map(|length| length.pixels);
        let [x, y, _blur, spread] = [(); 4].map(|()| lengths.next().unwrap_or(0.0));
        let reach = x.abs().max(y.abs()) + spread;
        let own @ [.., opacity] = shadow
            .iter()
            .find_map(|own| colour(own, text))
            .unwrap_or(text);

        if shadow.iter().any(|own| own.word() == Some("inset")) {
            if reach > BORDER_REACH {
                self.add(&[own], backdrop)?;
            }
        } else if opacity > 0.5 {
            self.reach = self.reach.max(reach);
        }
        Ok(())
    }
}

fn stops(gradient: &[Token], text: Rgba) -> Result<Vec<Rgba>, Unknown> {
    let mut stops = Vec::new();
    for token in gradient {
        match colour(token, text) {
            Some(stop) if !stops.contains(&stop) => stops.push(stop),
            None if matches!(token, Token::Function(name, _) if name != "calc") => {
                return Err(Unknown);
            }
            _ => {}
        }
        if stops.len() > MOST_COLOURS {
            return Err(Unknown);
        }
    }
    if stops.is_empty() {
        return Err(Unknown);
    }
    Ok(stops)
}
