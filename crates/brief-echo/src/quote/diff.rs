//! What an echo changed, word by word.

use std::ops::Range;

use similar::algorithms::{Capture, Replace, myers};

use super::{tokens, without_final_stop, write_folded};

/// A diff takes quadratic time, so longer texts are shown whole.
const MOST_TOKENS: usize = 500;

/// As `git diff --word-diff` has it: `Exports [-must-] {+need+} not include archived rows`.
pub(crate) fn word_diff(asked: &str, echoed: &str) -> String {
    let old = Words::of(without_final_stop(asked));
    let new = Words::of(without_final_stop(echoed));
    if old.places.len().max(new.places.len()) > MOST_TOKENS {
        return format!("[-{asked}-] {{+{echoed}+}}");
    }

    let old_tokens = old.folded_tokens();
    let new_tokens = new.folded_tokens();
    let mut changes = Replace::new(Capture::new());
    let Ok(()) = myers::diff(
        &mut changes,
        &old_tokens,
        0..old_tokens.len(),
        &new_tokens,
        0..new_tokens.len(),
    );

    let mut diff = String::with_capacity(asked.len() + echoed.len());
    for change in changes.into_inner().into_ops() {
        let (tag, removed, added) = change.as_tag_tuple();
        if tag == similar::DiffTag::Equal {
            old.write(removed, ["", ""], &mut diff);
        } else {
            old.write(removed, ["[-", "-]"], &mut diff);
            new.write(added, ["{+", "+}"], &mut diff);
        }
    }
    diff
}

struct Words<'a> {
    text: &'a str,
    places: Vec<Range<usize>>,
    /// Each token, folded, on a line of its own.
    folded: String,
}

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let places: Vec<_> = tokens(text).take(MOST_TOKENS + 1).collect();
        let mut folded = String::with_capacity(text.len() + places.len());
        for place in &places {
            write_folded(text.get(place.clone()).unwrap_or_default(), &mut folded);
            folded.push('\n');
        }
        Self {
            text,
            places,
            folded,
        }
    }

    fn folded_tokens(&self) -> Vec<&str> {
        self.folded.lines().collect()
    }

    /// Writes some tokens between two marks, with a space before them if the text has one.
    fn write(&self, range: Range<usize>, [open, close]: [&str; 2], diff: &mut String) {
        let places = self.places.get(range).unwrap_or_default();
        let (Some(first), Some(last)) = (places.first(), places.last()) else {
            return;
        };

        let before = self.text.get(..first.start).unwrap_or_default();
        let before = before.trim_end_matches('`');
        if !diff.is_empty() && (before.is_empty() || before.ends_with(char::is_whitespace)) {
            diff.push(' ');
        }
        diff.push_str(open);
        diff.extend(
            self.text
                .get(first.start..last.end)
                .unwrap_or_default()
                .split('`'),
        );
        diff.push_str(close);
    }
}
