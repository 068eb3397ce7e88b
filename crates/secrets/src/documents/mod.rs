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
    let names = NAME_ENDINGS.entries().join("|");
    let passwords = PASSWORD_ENDINGS.entries().join("|");
    let last_words = LAST_WORDS.entries().join("|");
    compiled(&format!(
        r"(?i-u:pass|key|{names}|{passwords}|(?:{last_words})\b)"
    ))
});

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    if !HINT.is_match(text) {
        return Vec::new();
    }
    let mut places = [markup::find(text), outline::find(text), tables::find(text)].concat();
    places.retain(|place| text.get(place.clone()).is_some_and(has_content));
    places
}

fn has_content(value: &str) -> bool {
    !["", "null", "true", "false", MASK].contains(&value.trim().trim_end_matches(','))
}

#[expect(
    clippy::expect_used,
    reason = "the patterns are fixed, and nothing must be written without them"
)]
fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}
