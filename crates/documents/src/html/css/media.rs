//! Whether a media query holds on a desktop's screen, in light colours. `None` means that it cannot
//! be told.

use super::{Length, Token, WINDOW};

/// `not print` and `screen and (min-width: 40em)` hold; `print, (max-width: 600px)` does not.
pub(super) fn holds(queries: &[Token]) -> Option<bool> {
    if queries.is_empty() {
        return Some(true);
    }
    any(queries.split(|token| *token == Token::Sign(',')).map(query))
}

fn query(tokens: &[Token]) -> Option<bool> {
    match tokens.split_first()? {
        (first, rest) if first.word() == Some("not") => condition(rest).map(|holds| !holds),
        (first, rest) if first.word() == Some("only") => condition(rest),
        _ => condition(tokens),
    }
}

fn condition(tokens: &[Token]) -> Option<bool> {
    let is = |word| move |token: &Token| token.word() == Some(word);
    any(tokens.split(is("or")).map(|terms| {
        let failures = terms.split(is("and")).map(|one| term(one).map(|own| !own));
        any(failures).map(|fails| !fails)
    }))
}

fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn term(tokens: &[Token]) -> Option<bool> {
    match tokens {
        [Token::Word(medium)] => Some(matches!(medium.as_str(), "all" | "screen")),
        [Token::Function(name, inner)] if name.is_empty() => match inner.as_slice() {
            [Token::Word(name), Token::Sign(':'), value] => feature(name, value),
            [.., Token::Function(name, _)] if name.is_empty() => query(inner),
            _ => range(inner),
        },
        _ => None,
    }
}

fn feature(name: &str, value: &Token) -> Option<bool> {
    let usual = match name {
        "prefers-color-scheme" => "light",
        "prefers-reduced-motion" | "prefers-contrast" => "no-preference",
        "orientation" => "landscape",
        "forced-colors" => "none",
        _ => {
            let (bound, name) = name.split_once('-')?;
            let actual = dimension(name)?;
            let wanted = pixels(value)?;
            return match bound {
                "min" => Some(actual >= wanted),
                "max" => Some(actual <= wanted),
                _ => None,
            };
        }
    };
    Some(value.word()? == usual)
}

/// As in `400px <= width < 700px`.
fn range(tokens: &[Token]) -> Option<bool> {
    let operand = |token: &Token| token.word().map_or_else(|| pixels(token), dimension);
    let (first, mut rest) = tokens.split_first()?;
    let mut left = operand(first)?;
    let mut holds = true;
    loop {
        let (sign, or_equal, right, after) = match rest {
            [Token::Sign(sign), Token::Sign('='), right, after @ ..] => (sign, true, right, after),
            [Token::Sign(sign), right, after @ ..] => (sign, false, right, after),
            _ => return None,
        };
        let right = operand(right)?;
        holds &= match sign {
            '<' => left < right || or_equal && left == right,
            '>' => left > right || or_equal && left == right,
            _ => return None,
        };
        if after.is_empty() {
            return Some(holds);
        }
        left = right;
        rest = after;
    }
}

fn dimension(name: &str) -> Option<f32> {
    let [width, height] = WINDOW;
    match name {
        "width" | "device-width" => Some(width),
        "height" | "device-height" => Some(height),
        _ => None,
    }
}

fn pixels(token: &Token) -> Option<f32> {
    if matches!(token, Token::Number(number, unit) if unit.is_empty() && *number != 0.0) {
        return None;
    }
    Length::parse(token, [16.0; 2]).map(|length| length.pixels)
}
