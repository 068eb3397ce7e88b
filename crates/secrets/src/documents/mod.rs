//! Secrets that only a document's structure gives away: a column, an element, an indented block.

mod markup;
mod outline;
mod tables;

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    MASK,
    lists::{LAST_WORDS, NAME_ENDINGS, PASSWORD_ENDINGS},
};

/// A text that has none of these has no secret's name, and its structure need not be read.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    let endings = [NAME_ENDINGS.join("|"), PASSWORD_ENDINGS.join("|")].join("|");
    compiled(&format!(
        r"(?i-u:pass|key|{endings}|(?:{})\b)",
        LAST_WORDS.join("|")
    ))
});

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    if !HINT.is_match(text) {
        return Vec::new();
    }
    let is_blank = |found: &str| {
        ["", "null", "true", "false", MASK].contains(&found.trim().trim_end_matches(','))
    };
    let mut places = [markup::find(text), outline::find(text), tables::find(text)].concat();
    places.retain(|place| !text.get(place.clone()).is_none_or(is_blank));
    places
}

#[expect(
    clippy::expect_used,
    reason = "the patterns are fixed, and nothing must be written without them"
)]
fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}
