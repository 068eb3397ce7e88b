//! The styles that HTML's own attributes give, such as `bgcolor` and `<font size>`.

use scraper::ElementRef;

use super::{Token, stylesheet::Declaration, value};

/// Of `<font size>`, from 1.
const FONT_SIZES: [f32; 7] = [10.0, 13.0, 16.0, 18.0, 24.0, 32.0, 48.0];

pub(super) fn declarations(element: ElementRef) -> Vec<Declaration> {
    let tag = element.value().name();
    let is_table_part = matches!(
        tag,
        "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th"
    );
    let has_background = is_table_part || matches!(tag, "body" | "marquee");
    let has_size = is_table_part || matches!(tag, "img" | "hr" | "iframe" | "svg" | "canvas");

    let mut declarations = Vec::new();
    for (attribute, text) in element.value().attrs() {
        let text = text.trim();
        let (name, token) = match (tag, attribute) {
            _ if text.is_empty() => continue,
            ("font", "color") | ("body", "text") => ("color", colour(text)),
            ("font", "size") => ("font-size", font_size(text)),
            (_, "bgcolor") if has_background => ("background-color", colour(text)),
            (_, "background") if has_background => ("background-image", Some(value::url(text))),
            (_, "width" | "height") if has_size => (attribute, length(text)),
            ("table" | "img", "align") => ("float", word(text, &["left", "right"])),
            (_, "align") => ("text-align", word(text, &["left", "center", "right"])),
            _ => continue,
        };
        declarations.extend(token.map(|token| Declaration {
            name: name.into(),
            value: vec![token],
            is_important: false,
        }));
    }
    declarations
}

/// `ffffff` is white here, and `transparent` is no colour at all.
fn colour(text: &str) -> Option<Token> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_start_matches('#').trim_end_matches(';');
    let is_hex = digits.chars().all(|letter| letter.is_ascii_hexdigit());
    if text == "transparent" {
        None
    } else if is_hex && (digits.len() == 6 || digits.len() == 3 && text.starts_with('#')) {
        Some(Token::Hash(digits.to_owned()))
    } else if text.chars().all(|letter| letter.is_ascii_alphabetic()) {
        Some(Token::Word(text))
    } else {
        Some(Token::Other)
    }
}

fn font_size(text: &str) -> Option<Token> {
    let number: i8 = text.parse().ok()?;
    let base = if text.starts_with(['+', '-']) { 3 } else { 0 };
    let index = number.saturating_add(base).clamp(1, 7) - 1;
    let pixels = FONT_SIZES.get(index as usize)?;
    Some(Token::Number(*pixels, "px".to_owned()))
}

fn length(text: &str) -> Option<Token> {
    let digits = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let unit = if text.ends_with('%') { "%" } else { "px" };
    Some(Token::Number(digits.parse().ok()?, unit.to_owned()))
}

fn word(text: &str, known: &[&str]) -> Option<Token> {
    let word = text.to_ascii_lowercase();
    known.contains(&word.as_str()).then_some(Token::Word(word))
}
