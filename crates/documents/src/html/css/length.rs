//! Lengths in pixels, on the screen for which a page is judged.

use super::Token;

/// Its width and height.
pub(in crate::html) const WINDOW: [f32; 2] = [1280.0, 800.0];

/// Some pixels, and a share of the length that a percentage refers to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::html) struct Length {
    pub pixels: f32,
    pub share: f32,
}

/// The sizes of the element's font and of the page's.
type Fonts = [f32; 2];

impl Length {
    /// `2em` gives 32 in a font of 16, and `calc(50% - 4px)` a half less 4. A bare number counts as
    /// pixels.
    pub(in crate::html) fn parse(token: &Token, fonts: Fonts) -> Option<Self> {
        let [whole, _] = WINDOW;
        let at_whole = evaluate(token, fonts, whole)?;
        let share = (at_whole - evaluate(token, fonts, whole / 2.0)?) / (whole / 2.0);
        let pixels = at_whole - share * whole;
        pixels.is_finite().then_some(Self { pixels, share })
    }

    pub(in crate::html) fn pixels(pixels: f32) -> Self {
        Self { pixels, share: 0.0 }
    }

    pub(in crate::html) fn of(self, whole: f32) -> f32 {
        self.pixels + self.share * whole
    }
}

fn evaluate(token: &Token, fonts: Fonts, whole: f32) -> Option<f32> {
    let (name, arguments) = match token {
        Token::Number(number, unit) => return Some(number * unit_size(unit, fonts, whole)?),
        Token::Function(name, arguments) => (name, arguments),
        _ => return None,
    };

    let arguments = arguments.split(|token| *token == Token::Sign(','));
    let values: Option<Vec<f32>> = arguments.map(|terms| sum(terms, fonts, whole)).collect();
    match (name.as_str(), values?.as_slice()) {
        ("calc" | "", [only]) => Some(*only),
        ("min", values) => values.iter().copied().reduce(f32::min),
        ("max", values) => values.iter().copied().reduce(f32::max),
        ("clamp", [least, wanted, most]) => Some(wanted.min(*most).max(*least)),
        _ => None,
    }
}

fn sum(terms: &[Token], fonts: Fonts, whole: f32) -> Option<f32> {
    let (first, rest) = terms.split_first()?;
    let (steps, []) = rest.as_chunks() else {
        return None;
    };

    let mut total = 0.0;
    let mut product = evaluate(first, fonts, whole)?;
    for [sign, operand] in steps {
        let operand = evaluate(operand, fonts, whole)?;
        match sign {
            Token::Sign('*') => product *= operand,
            Token::Sign('/') => product /= operand,
            Token::Sign('+') => total += std::mem::replace(&mut product, operand),
            Token::Sign('-') => total += std::mem::replace(&mut product, -operand),
            _ => return None,
        }
    }
    Some(total + product)
}

fn unit_size(unit: &str, [font, root_font]: Fonts, whole: f32) -> Option<f32> {
    let [width, height] = WINDOW;
    Some(match unit {
        "" | "px" => 1.0,
        "%" => whole / 100.0,
        "em" => font,
        "rem" => root_font,
        "ex" | "ch" => font / 2.0,
        "pt" => 96.0 / 72.0,
        "pc" => 16.0,
        "in" => 96.0,
        "cm" => 96.0 / 2.54,
        "mm" => 96.0 / 25.4,
        "vw" | "dvw" | "vmax" => width / 100.0,
        "vh" | "dvh" | "svh" | "vmin" => height / 100.0,
        _ => return None,
    })
}
