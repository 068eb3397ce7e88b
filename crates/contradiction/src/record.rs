//! Decision records in Markdown: Nygard's, MADR, and their many variants.

use gate_core::{Artifact, GateError};
use gate_values::{Date, WordList, read_date, text};

use crate::{
    design::{Design, MOST_BYTES},
    outline::{self, Outline},
};

const LONGEST_STATUS: usize = 200;

static RETIRED: WordList = WordList::new(include_str!("../data/retired-statuses.txt"));

/// A decision record, read from its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub(crate) file: String,
    pub(crate) design: Design,
    pub(crate) date: Option<Date>,
    pub(crate) retired: Option<String>,
}

impl Record {
    /// Reads a record, or `None` if the file has no decision, as an index has none. It is known by
    /// the artifact's name.
    pub fn read(artifact: &Artifact) -> Result<Option<Self>, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes)
            .map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))?;

        let outline = Outline::of(&text);
        let Some((decision, _)) = outline.decision() else {
            return Ok(None);
        };
        Ok(Some(Self {
            file: artifact.name().to_owned(),
            design: Design::new(&outline.title(), &decision),
            date: outline.field(outline::DATE).and_then(leading_date),
            retired: outline.field(outline::STATUS).and_then(retiring_line),
        }))
    }
}

/// `13 January 2026`, `2026-01-13T10:00` and `2026-01-13 (amended)` all give the same day.
fn leading_date(field: &str) -> Option<Date> {
    let first_word = field.split([' ', 'T', '\n']).next().unwrap_or_default();
    read_date(field, None)
        .or_else(|_| read_date(first_word, None))
        .ok()
}

/// The line of a status that puts the decision out of force, such as `Accepted, superseded by 7`.
fn retiring_line(status: &str) -> Option<String> {
    let mut lines = status.lines();
    let line = lines.find(|line| line.split([',', ';', '(']).any(retires))?;
    Some(line.trim().chars().take(LONGEST_STATUS).collect())
}

/// `Superseded by 7` does. `Supersedes 3`, `Partly superseded` and `Superseded in part` do not.
fn retires(clause: &str) -> bool {
    let clause = clause.to_lowercase();
    let words: Vec<&str> = clause
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();

    match words.as_slice() {
        [] | [_, "in", "part", ..] | [_, "partly" | "partially", ..] => false,
        [first, ..] => !first.ends_with("es") && RETIRED.iter().any(|stem| first.starts_with(stem)),
    }
}
