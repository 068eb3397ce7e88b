//! Decision records in Markdown: Nygard's, MADR, and their many variants.

use gate_core::{Artifact, GateError};
use gate_values::{Date, read_date, text};

use crate::{
    design::{Design, MOST_BYTES},
    outline::Outline,
};

const OUT_OF_FORCE: [&str; 11] = [
    "supersed",
    "superced",
    "deprecat",
    "reject",
    "obsol",
    "withdrawn",
    "abandon",
    "replaced",
    "remplacé",
    "rejeté",
    "déprécié",
];

/// A decision record, read from its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub(crate) file: String,
    pub(crate) design: Design,
    pub(crate) date: Option<Date>,
    pub(crate) retired: Option<String>,
}

impl Record {
    /// Reads a record, or `None` if the file has no decision, as an index has none. It is known by the artifact's name.
    pub fn read(artifact: &Artifact) -> Result<Option<Self>, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes)
            .map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))?;
        let outline = Outline::of(&text);
        let date = outline.field("date").and_then(|date| {
            let first = date.split([' ', 'T', '\n']).next().unwrap_or_default();
            read_date(&date, None)
                .or_else(|_| read_date(first, None))
                .ok()
        });
        Ok(outline.decision().map(|(decision, _)| Self {
            file: artifact.name().to_owned(),
            design: Design::new(&outline.title(), &decision),
            date,
            retired: outline
                .field("status|statut")
                .and_then(|status| out_of_force(&status)),
        }))
    }
}

/// The line that puts it out of force. "Superseded by 7" does; "Supersedes 3" and "Partly superseded" do not.
fn out_of_force(status: &str) -> Option<String> {
    let retires = |clause: &str| {
        let clause = clause.to_lowercase();
        let words = Vec::from_iter(
            clause
                .split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty()),
        );
        let leads = words.first().is_some_and(|word| {
            OUT_OF_FORCE.iter().any(|start| word.starts_with(start)) && !word.ends_with("es")
        });
        leads
            && !matches!(
                words.as_slice(),
                [_, "in", "part", ..] | [_, "partly" | "partially", ..]
            )
    };
    status
        .lines()
        .find(|line| line.split([',', ';', '(']).any(retires))
        .map(|line| line.trim().chars().take(200).collect())
}
