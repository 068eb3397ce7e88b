//! Secrets that their own shape gives away. They hold nothing that a shell acts on.

use std::ops::Range;

use super::Word;
use crate::{Reading, lists::TOKEN_PREFIXES, value::is_random};

const SHORTEST_TOKEN: usize = 20;
/// Words that are joined by dashes, as in `sk-learn-examples`, are shorter.
const SHORTEST_RANDOM_PART: usize = 14;

/// A well-known service's token, which is its prefix and a random part, or a JSON Web Token
/// (`eyJ….….…`).
pub(super) fn token(word: Word<'_>) -> Option<Range<usize>> {
    let text = word.text.trim_end_matches('.');
    if text.len() < SHORTEST_TOKEN {
        return None;
    }
    let start = word.before.len();
    if text.starts_with("eyJ") && text.split('.').count() >= 3 {
        return Some(start..start + text.len());
    }

    let prefix = TOKEN_PREFIXES
        .iter()
        .find(|prefix| text.starts_with(prefix))?;
    let (_, rest) = text.split_at(prefix.len());
    // The ending of a file stays.
    let rest = if prefix.contains('.') {
        rest
    } else {
        rest.split('.').next()?
    };
    let is_generated = |part: &str| {
        part.len() >= SHORTEST_RANDOM_PART
            && part.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    (is_random(rest) || rest.split(['_', '-', '.']).any(is_generated))
        .then(|| start..start + prefix.len() + rest.len())
}

/// The lines after `-----BEGIN PRIVATE KEY-----`.
pub(super) fn private_key(word: Word<'_>, reading: Reading) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    if !word.text.starts_with("KEY") || !word.before.ends_with("PRIVATE ") {
        return lines;
    }
    let Some(mut cursor) = word.start().skip(&["KEY-----", "KEY BLOCK-----"]) else {
        return lines;
    };
    let is_footer = word
        .before
        .rsplit("-----")
        .next()
        .is_some_and(|title| title.starts_with("END"));
    if is_footer {
        return lines;
    }

    while !cursor.rest().is_empty() {
        if let Some(next) = cursor.skip(&["\n", "\r", " ", "\t", "\\n", "\\r"]) {
            cursor = next;
            continue;
        }
        if let Some(header) = cursor.skip(&["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]) {
            cursor = header.skip_while(|c| c != '\n' && c != '\\');
            continue;
        }

        // A line of Base64. In a command, a header followed by `reboot` must not hide that.
        let (line, end) = cursor.take_while(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        let may_be_program = !is_random(line) && !line.ends_with('=') && line.len() < 40;
        if line.is_empty() || reading == Reading::Command && may_be_program {
            break;
        }
        lines.push(cursor.at..end.at);
        cursor = end;
    }
    lines
}
