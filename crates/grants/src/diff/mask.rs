//! Masks come after the comparison, so a changed secret is still a removed line and an added one.

use std::ops::Range;

use gate_secrets::{Reading, Secrets};

use super::{DiffLine, LineKind};
use crate::{Call, word_lists::DATA_ENDINGS};

/// In code, a mask must not hide what would run.
pub(super) fn reading_for(call: &Call) -> Reading {
    let is_data = |path: &&str| {
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        let ending = name.rsplit('.').next().unwrap_or_default();
        name.starts_with(".env") || DATA_ENDINGS.contains_ignore_case(ending)
    };
    if call.paths().iter().any(is_data) {
        Reading::Document
    } else {
        Reading::Command
    }
}

/// Each side is read as one text, since a key spans lines, and a column has its name in the first.
pub(super) fn mask(lines: &mut [DiffLine], reading: Reading) {
    let old = Side::of(lines, LineKind::Added);
    let new = Side::of(lines, LineKind::Removed);
    let mut secrets = Secrets::new(reading);
    for text in [&old.text, &new.text] {
        secrets.learn(text);
        // A command's reading takes `secret = "a/b+c9Xk2Lm8Qw=="` for a path.
        for place in Secrets::new(Reading::Text).find(text) {
            if let Some(value) = text.get(place).filter(|value| is_base64(value)) {
                secrets.add(value);
            }
        }
    }

    let mut places = vec![Vec::new(); lines.len()];
    old.find(&secrets, &mut places);
    new.find(&secrets, &mut places);
    for (line, places) in lines.iter_mut().zip(places) {
        line.text = gate_secrets::replace(&line.text, &merged(places)).into_owned();
    }
}

/// Such a value holds no code, so a mask over it hides nothing that would run.
fn is_base64(value: &str) -> bool {
    let mut bytes = value.bytes();
    bytes.all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && value.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// The text before the edit, or after it.
struct Side {
    text: String,
    /// Each line's rank in the diff, and its place in the text.
    lines: Vec<(usize, Range<usize>)>,
}

impl Side {
    fn of(diff: &[DiffLine], left_out: LineKind) -> Self {
        let mut text = String::new();
        let mut lines = Vec::new();
        for (rank, line) in diff.iter().enumerate() {
            if line.kind != left_out {
                lines.push((rank, text.len()..text.len() + line.text.len()));
                text.push_str(&line.text);
                text.push('\n');
            }
        }
        Self { text, lines }
    }

    /// Adds the places of the secrets within each line of the diff.
    fn find(&self, secrets: &Secrets, places: &mut [Vec<Range<usize>>]) {
        for secret in secrets.find(&self.text) {
            let first = self
                .lines
                .partition_point(|(_, line)| line.end <= secret.start);
            let from_first = self.lines.get(first..).unwrap_or_default().iter();
            for (rank, line) in from_first.take_while(|(_, line)| line.start < secret.end) {
                let start = secret.start.max(line.start) - line.start;
                let end = secret.end.min(line.end) - line.start;
                if let Some(places) = places.get_mut(*rank)
                    && start < end
                {
                    places.push(start..end);
                }
            }
        }
    }
}

/// A line that stays is on both sides, so its places come twice.
fn merged(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, last| {
        let overlaps = next.start <= last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    places
}
