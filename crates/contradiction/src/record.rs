//! Decision records in Markdown: Nygard's, MADR, and their many variants.

use gate_core::{Artifact, GateError, Timestamp};
use gate_values::{Date, DateError, WordList, text};

use crate::{
    Decision, dates,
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
    date: Result<Date, DateError>,
    retired: Option<String>,
}

impl Record {
    /// Reads a record, or `None` if the file has no decision, as an index has none. It is known by
    /// the artifact's name.
    pub fn read(artifact: &Artifact) -> Result<Option<Self>, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes)
            .map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))?;

        let outline = Outline::of(&outline::normalised(&text));
        let Some((decision, _)) = outline.decision() else {
            return Ok(None);
        };
        Ok(Some(Self {
            file: artifact.name().to_owned(),
            design: Design::new(&outline.title(), &decision),
            date: dates::of_record(&outline, artifact.name()),
            retired: outline.field(outline::STATUS).and_then(retiring_line),
        }))
    }

    /// The name of its file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Why it has no date, if it has none.
    pub fn why_undated(&self) -> Option<String> {
        match self.date.err()? {
            DateError::NotADate => Some("it gives no date".to_owned()),
            error => Some(format!("its date is unclear: {error}")),
        }
    }

    /// `undated` stands for its date if it has none.
    pub(crate) fn to_decision(&self, id: String, undated: Timestamp) -> Decision {
        let midnight = |date| format!("{date}T00:00Z").parse().ok();
        Decision {
            id,
            title: self.design.title.clone(),
            text: self.design.text.clone(),
            decided_at: self.date.ok().and_then(midnight).unwrap_or(undated),
            session_id: None,
            file: Some(self.file.clone()),
            retired: self.retired.clone(),
        }
    }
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
