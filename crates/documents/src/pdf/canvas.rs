//! Notes all that a page draws, in order, and draws nothing.

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint,
        SoftMask,
        font::{Glyph, GlyphIdentifier, GlyphRun},
        hayro_cmap::BfString,
    },
    kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2},
};

use crate::{DocumentError, image};

pub(super) const MOST_MARKS: usize = 300_000;
pub(super) const TOO_MANY_MARKS: DocumentError =
    DocumentError::Limit("a page may draw 300,000 letters and shapes");
/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;
/// In points: anything thinner is a rule, and neither hides nor backs a letter.
const THINNEST: f64 = 2.0;

/// Red, green and blue, from 0 to 1.
pub(super) type Rgb = [f32; 3];

pub(super) struct Letter {
    pub text: BfString,
    pub origin: Point,
    pub advance: Vec2,
    /// From the baseline up, by the font's size.
    pub rise: Vec2,
    /// `None` if it is painted with a pattern.
    pub colour: Option<Rgb>,
    pub opacity: f32,
    pub clip: Rect,
    /// How many fills were drawn before it.
    pub fills_before: usize,
}

pub(super) struct Fill {
    pub bounds: Rect,
    /// `None` if it fills its bounds.
    pub outline: Option<(BezPath, FillRule)>,
    /// `None` for a picture or a pattern.
    pub colour: Option<Rgb>,
    pub opacity: f32,
    /// Whether nothing but its opacity lets what is under it show.
    pub is_solid: bool,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub page_box: Rect,
    pub letters: Vec<Letter>,
    pub fills: Vec<Fill>,
    pub pictures: Vec<Rect>,
}

/// The area that may be drawn in.
#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    /// Whether the bounds are its exact shape.
    is_rectangle: bool,
}

/// The combined effect of the transparency groups that are open.
#[derive(Clone, Copy)]
struct Group {
    opacity: f32,
    /// Whether it is free of masks and blending.
    is_plain: bool,
}

pub(super) struct Canvas {
    drawing: Drawing,
    clips: Vec<Clip>,
    groups: Vec<Group>,
    /// The interpreter cannot be stopped, so a limit is reported at the end.
    error: Option<DocumentError>,
    glyphs: GlyphCache,
}

#[derive(Clone)]
struct GlyphInfo {
    text: BfString,
    width: f64,
}

impl GlyphInfo {
    /// A glyph that has no text gives U+FFFD, so that it still stands between its neighbours.
    fn read(glyph: &Glyph, width: Option<f32>) -> Self {
        let width = width.filter(|width| *width > 0.0);
        Self {
            text: glyph.as_unicode().unwrap_or(BfString::Char('\u{fffd}')),
            width: width.map_or(EM / 2.0, f64::from),
        }
    }
}

/// The last glyph seen under each code of one byte. A standard font finds a glyph's text and width
/// by its name, which is slow.
struct GlyphCache(Vec<Option<(GlyphIdentifier, GlyphInfo)>>);

impl GlyphCache {
    fn get(&mut self, glyph: &Glyph) -> GlyphInfo {
        let outline = match glyph {
            Glyph::Outline(outline) => outline,
            Glyph::Type3(drawn) => return GlyphInfo::read(glyph, drawn.advance_width()),
        };

        let identifier = outline.identifier();
        let slot = self.0.get_mut(glyph.char_code() as usize);
        if let Some(Some((cached, info))) = &slot
            && *cached == identifier
        {
            return info.clone();
        }

        let info = GlyphInfo::read(glyph, outline.advance_width());
        if let Some(slot) = slot {
            *slot = Some((identifier, info.clone()));
        }
        info
    }
}

impl Canvas {
    pub(super) fn new(page_box: Rect) -> Self {
        Self {
            drawing: Drawing {
                page_box,
                ..Drawing::default()
            },
            clips: Vec::new(),
            groups: Vec::new(),
            error: None,
            glyphs: GlyphCache(vec![None; 256]),
        }
    }

    pub(super) fn finish(self) -> Result<Drawing, DocumentError> {
        match self.error {
            Some(error) => Err(error),
            None => Ok(self.drawing),
        }
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip {
            bounds: self.drawing.page_box,
            is_rectangle: true,
        })
    }

    fn group(&self) -> Group {
        self.groups.last().copied().unwrap_or(Group {
            opacity: 1.0,
            is_plain: true,
        })
    }

    /// Whether so many more letters or fills may be added. If not, the page is over its limit.
    fn make_room(&mut self, marks: usize) -> bool {
        if self.drawing.letters.len() + self.drawing.fills.len() + marks > MOST_MARKS {
            self.error = Some(TOO_MANY_MARKS);
        }
        self.error.is_none()
    }

    fn fill(&mut self, mut fill: Fill) {
        let clip = self.clip();
        let group = self.group();
        fill.bounds = fill.bounds.intersect(clip.bounds);
        fill.opacity *= group.opacity;
        fill.is_solid &= clip.is_rectangle && group.is_plain;

        if fill.bounds.width().min(fill.bounds.height()) >= THINNEST && self.make_room(1) {
            self.drawing.fills.push(fill);
        }
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if !self.make_room(run.glyphs().len()) {
            return;
        }

        let (colour, own_opacity) = match mode {
            DrawMode::Invisible => (None, 0.0),
            _ => colour_and_opacity(&props.paint),
        };
        let opacity = own_opacity * self.group().opacity;
        let clip = self.clip().bounds;
        let fills_before = self.drawing.fills.len();

        for glyph in run.glyphs() {
            let GlyphInfo { text, width } = self.glyphs.get(glyph);
            let [a, b, c, d, x, y] = (props.transform * glyph.transform()).as_coeffs();
            self.drawing.letters.push(Letter {
                text,
                origin: Point::new(x, y),
                advance: Vec2::new(a, b) * width,
                rise: Vec2::new(c, d) * EM,
                colour,
                opacity,
                clip,
                fills_before,
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (path, rule) = match mode {
            DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) => {
                (props.transform * path, *rule)
            }
            DrawMode::Stroke(stroke) => match stroked_band(path, stroke.line_width) {
                Some(band) => (props.transform * band.to_path(0.1), FillRule::NonZero),
                None => return,
            },
            _ => return,
        };

        let (colour, opacity) = colour_and_opacity(&props.paint);
        self.fill(Fill {
            bounds: path.bounding_box(),
            outline: (!is_rectangle(&path)).then_some((path, rule)),
            colour,
            opacity,
            is_solid: colour.is_some() && is_plain(props.soft_mask.as_ref(), props.blend_mode),
        });
    }

    fn draw_image(&mut self, picture: Image<'a, '_>, props: ImageDrawProps<'a>) {
        if u64::from(picture.width()) * u64::from(picture.height()) > image::MOST_PIXELS {
            self.error = Some(image::TOO_LARGE);
        }

        let size = Affine::scale_non_uniform(picture.width().into(), picture.height().into());
        let bounds = (props.transform * size).transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        let clipped = bounds.intersect(self.clip().bounds);
        self.drawing.pictures.push(clipped);

        self.fill(Fill {
            bounds,
            outline: None,
            colour: None,
            opacity: 1.0,
            is_solid: is_opaque(&picture) && is_plain(props.soft_mask.as_ref(), props.blend_mode),
        });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let outer = self.clip();
        self.clips.push(Clip {
            bounds: outer.bounds.intersect(clip.path.bounding_box()),
            is_rectangle: outer.is_rectangle && is_rectangle(&clip.path),
        });
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
    ) {
        let outer = self.group();
        self.groups.push(Group {
            opacity: outer.opacity * opacity,
            is_plain: outer.is_plain && is_plain(mask.as_ref(), blend),
        });
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}

/// A pattern has no one colour.
fn colour_and_opacity(paint: &Paint) -> (Option<Rgb>, f32) {
    match paint {
        Paint::Color(colour) => {
            let [red, green, blue, opacity] = colour.to_rgba().components();
            (Some([red, green, blue]), opacity)
        }
        Paint::Pattern(_) => (None, 1.0),
    }
}

/// The area of one level or upright line, which may be a table's band or a marker's stroke.
/// `20 w 0 104 m 400 104 l S` gives a band of 400 by 20.
fn stroked_band(path: &BezPath, line_width: f32) -> Option<Rect> {
    if path.elements().len() != 2 {
        return None;
    }

    let line = path.bounding_box();
    let half = f64::from(line_width) / 2.0;
    if line.height() == 0.0 {
        Some(line.inflate(0.0, half))
    } else if line.width() == 0.0 {
        Some(line.inflate(half, 0.0))
    } else {
        None
    }
}

/// `0 0 400 30 re` is; a frame drawn as one rectangle within another is not.
fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= 0.99 * path.bounding_box().area()
}

fn is_plain(mask: Option<&SoftMask>, blend: BlendMode) -> bool {
    mask.is_none() && blend == BlendMode::Normal
}

/// Whether it has no mask through which the page may show.
fn is_opaque(picture: &Image) -> bool {
    let Image::Raster(raster) = picture else {
        return false;
    };
    let has = |key: &str| raster.stream().dict().contains_key(key);
    !has("SMask") && !has("Mask") && !has("SMaskInData")
}
