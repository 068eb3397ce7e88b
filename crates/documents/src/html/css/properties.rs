//! Which properties are known, and what their shorthands stand for.

use gate_values::WordList;

use super::{Token, colour, keyword, value};

static HARMLESS: WordList = WordList::new(include_str!("../../../data/css-harmless.txt"));
static HARMLESS_VALUES: WordList =
    WordList::new(include_str!("../../../data/css-harmless-values.txt"));
static WORKED_OUT: WordList = WordList::new(include_str!("../../../data/css-worked-out.txt"));

const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

/// Whether it hides no text, whatever its value.
pub(super) fn is_harmless(name: &str) -> bool {
    // `_height` is meant for one old browser, and the others ignore it.
    if name.starts_with('_') {
        return true;
    }
    let name = unprefixed(name);
    if WORKED_OUT.contains(name) || name == "animation-name" {
        return false;
    }
    HARMLESS.iter().any(|entry| match entry.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => entry == name,
    })
}

/// Whether its effect is worked out, or it has none at this value.
pub(in crate::html) fn is_understood(name: &str, value: &[Token]) -> bool {
    WORKED_OUT.contains(name)
        || HARMLESS_VALUES.contains(&format!("{}: {}", unprefixed(name), value::written(value)))
}

fn unprefixed(name: &str) -> &str {
    let prefixes = ["-webkit-", "-moz-", "-ms-", "-o-"];
    let stripped = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    stripped.unwrap_or(name)
}

/// Calls `set` with each property that a declaration sets. `margin: 0 auto` sets four.
pub(super) fn expand(name: &str, value: &[Token], set: &mut dyn FnMut(&str, &[Token])) {
    let name = physical(name);
    let is_global = matches!(keyword(value), Some("inherit" | "initial" | "unset"));
    let part = |is_part: &dyn Fn(&Token) -> bool| {
        let is_kept = |token: &&Token| is_global || is_part(token);
        Vec::from_iter(value.iter().filter(is_kept).cloned())
    };
    let is_colour = |token: &Token| colour(token, [0.0; 4]).is_some();

    match name.as_str() {
        "margin" | "padding" => sides(value, |side, own| set(&format!("{name}-{side}"), own)),
        "inset" => sides(value, set),
        "margin-inline" | "padding-inline" | "inset-inline" | "margin-block" | "padding-block"
        | "inset-block" => {
            expand(&format!("{name}-start"), first(value), set);
            expand(&format!("{name}-end"), last(value), set);
        }
        "overflow" => {
            set("overflow-x", first(value));
            set("overflow-y", last(value));
        }
        "background" => {
            set("background-color", &part(&is_colour));
            set(
                "background-image",
                &part(&|own| !is_colour(own) && !is_placement(own)),
            );
        }
        "font" if is_global => set("font-size", value),
        "font" => font(value, set),
        "text-decoration" => {
            set(
                "text-decoration-line",
                &part(&|own| own.word().is_some() && !is_colour(own)),
            );
            set("text-decoration-thickness", &part(&is_length));
        }
        "flex-flow" => set("flex-direction", value),
        "outline" => set("outline-width", &part(&is_length)),
        "grid-row" | "grid-row-start" | "grid-area" => set("grid-row", value),
        "grid-column" | "grid-column-start" => set("grid-column", value),
        _ if name.starts_with("border") && !name.starts_with("border-image") => {
            border(&name, value, set);
        }
        _ => set(&name, value),
    }
}

/// `margin-inline-start` gives `margin-left`, and `-webkit-transform` gives `transform`.
fn physical(name: &str) -> String {
    let name = match name.strip_prefix("-webkit-") {
        Some(standard) if WORKED_OUT.contains(standard) || standard == "text-decoration" => {
            standard
        }
        _ => name,
    };
    if !name.contains("inline-") && !name.contains("block-") {
        return name.to_owned();
    }

    let replacements = [
        ("inline-start", "left"),
        ("inline-end", "right"),
        ("block-start", "top"),
        ("block-end", "bottom"),
        ("inline-size", "width"),
        ("block-size", "height"),
        ("inset-", ""),
    ];
    let replace = |name: String, (logical, own)| name.replace(logical, own);
    replacements.into_iter().fold(name.to_owned(), replace)
}

fn first(value: &[Token]) -> &[Token] {
    value.get(..1).unwrap_or_default()
}

fn last(value: &[Token]) -> &[Token] {
    value.last().map_or(&[], std::slice::from_ref)
}

fn sides(value: &[Token], mut set: impl FnMut(&str, &[Token])) {
    let order = match value.len() {
        1 => [0, 0, 0, 0],
        2 => [0, 1, 0, 1],
        3 => [0, 1, 2, 1],
        4 => [0, 1, 2, 3],
        _ => return,
    };
    for (side, index) in SIDES.into_iter().zip(order) {
        set(side, value.get(index..=index).unwrap_or_default());
    }
}

/// Only a border's width is kept. One with a style and no width has 3 pixels.
fn border(name: &str, value: &[Token], set: &mut dyn FnMut(&str, &[Token])) {
    if name.ends_with("-color") || name.ends_with("-style") {
        return;
    }
    if name == "border-width" {
        return sides(value, |side, own| set(&format!("border-{side}-width"), own));
    }

    let has = |words: &[&str]| {
        value
            .iter()
            .filter_map(Token::word)
            .any(|own| words.contains(&own))
    };
    let width = match value.iter().find(|own| is_length(own)) {
        _ if has(&["none", "hidden", "transparent", "initial", "unset"]) => None,
        Some(width) => Some(width.clone()),
        None => Some(Token::Word("medium".to_owned())),
    };
    let named = SIDES.into_iter().find(|side| name.contains(side));
    for side in SIDES {
        if named.is_none_or(|named| named == side) {
            set(&format!("border-{side}-width"), width.as_slice());
        }
    }
}

/// `bold 12px/1.5 Arial` sets a size and a line's height. With no family it is void.
fn font(value: &[Token], set: &mut dyn FnMut(&str, &[Token])) {
    let is_size = |token: &Token| match token {
        Token::Number(number, unit) => !unit.is_empty() || *number == 0.0,
        Token::Word(word) => ["small", "medium", "large", "smaller", "larger"]
            .iter()
            .any(|size| word.ends_with(size)),
        _ => is_length(token),
    };
    let from_size = value
        .iter()
        .position(is_size)
        .and_then(|at| value.get(at..));
    match from_size.unwrap_or_default() {
        [size, Token::Sign('/'), height, _, ..] => {
            set("font-size", std::slice::from_ref(size));
            set("line-height", std::slice::from_ref(height));
        }
        [size, Token::Word(_) | Token::Text(_), ..] => {
            set("font-size", std::slice::from_ref(size));
            set("line-height", &[Token::Word("normal".to_owned())]);
        }
        _ => {}
    }
}

fn is_length(token: &Token) -> bool {
    match token {
        Token::Function(name, _) => matches!(name.as_str(), "calc" | "min" | "max" | "clamp"),
        _ => matches!(token, Token::Number(..)),
    }
}

/// Whether a part of `background` only says where its picture goes.
fn is_placement(token: &Token) -> bool {
    let words = [
        "auto",
        "border-box",
        "center",
        "contain",
        "cover",
        "fixed",
        "none",
        "padding-box",
        "scroll",
    ];
    match token {
        Token::Word(word) => {
            word.contains("repeat")
                || words.contains(&word.as_str())
                || SIDES.contains(&word.as_str())
        }
        _ => is_length(token) || matches!(token, Token::Sign(_)),
    }
}
