//! The design that is checked, and the decisions that it is not to be flagged against.

use std::fmt::Display;

use gate_core::{Artifact, GateError, Location};
use gate_values::text;

use crate::{
    Decision,
    design::{self, Design, MOST_BYTES},
    file_name,
    memory::Entry,
    outline::{self, Outline},
    supersession::{self, Relation},
};

/// A design with its file.
pub(crate) struct Draft {
    pub design: Design,
    pub file: String,
    source: String,
    /// Where its approach stands.
    offset: usize,
}

impl Draft {
    pub(crate) fn read(artifact: &Artifact) -> Result<Self, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let source = text::decode(&bytes).map_err(|error| unusable(artifact, error))?;
        let source = outline::normalised(&source);

        let (design, offset) = design::parse(&source).map_err(|why| unusable(artifact, why))?;
        if !design.text.contains(char::is_alphanumeric) {
            return Err(unusable(artifact, "it says nothing"));
        }
        Ok(Self {
            design,
            file: artifact.name().to_owned(),
            source,
            offset,
        })
    }

    /// The line of its approach.
    pub(crate) fn location(&self) -> Location {
        self.location_of(self.offset)
    }

    fn location_of(&self, offset: usize) -> Location {
        let before = self.source.bytes().take(offset);
        let line_ends = before.filter(|byte| *byte == b'\n').count();
        Location::new(&self.file).line(line_ends as u64 + 1)
    }

    /// Removes the design's own record, and those that it says it supersedes or is superseded by.
    /// Returns those that it supersedes and that are still in force, each with where it says so.
    pub(crate) fn set_aside(&self, earlier: &mut Vec<Entry>) -> Vec<(Decision, Location)> {
        let is_record = Outline::of(&self.source).decision().is_some();
        earlier.retain(|entry| !self.is_kept_as(&entry.decision, is_record));

        let decisions = Vec::from_iter(earlier.iter().map(|entry| &entry.decision));
        let mut named = Vec::new();
        let mut still_accepted = Vec::new();
        for statement in supersession::statements(&self.source) {
            let Some(decision) = statement.find(&decisions, &self.file) else {
                continue;
            };
            if named.contains(&decision.id) {
                continue;
            }

            named.push(decision.id.clone());
            if statement.relation == Relation::Supersedes && decision.retired.is_none() {
                still_accepted.push((decision.clone(), self.location_of(statement.offset)));
            }
        }

        earlier.retain(|entry| !named.contains(&entry.decision.id));
        still_accepted
    }

    /// Whether the decision is this very design, though its file was since edited or renamed. A
    /// mere sentence that repeats a decision is a restatement, and is flagged.
    fn is_kept_as(&self, decision: &Decision, is_record: bool) -> bool {
        let has_title = !decision.title.is_empty() && decision.title == self.design.title;
        let has_wording = decision.title == self.design.title && decision.text == self.design.text;
        if is_record && has_wording {
            return true;
        }
        let Some(file) = &decision.file else {
            return false;
        };

        let number = file_name::number(file);
        let has_number = number.is_some() && number == file_name::number(&self.file);
        let has_name = file_name::record_name(file) == file_name::record_name(&self.file);
        is_same_path(file, &self.file)
            || has_name && (has_number || has_title)
            || has_number && has_title
    }
}

/// `/srv/shop/adr/cache.md` is `adr/cache.md`. A bare `cache.md` may be in any folder.
fn is_same_path(a: &str, b: &str) -> bool {
    let a = file_name::parts(a);
    let b = file_name::parts(b);
    if a.len().min(b.len()) > 1 {
        a.ends_with(&b) || b.ends_with(&a)
    } else {
        a == b && a != [Artifact::UNNAMED]
    }
}

fn unusable(artifact: &Artifact, why: impl Display) -> GateError {
    GateError::Input(format!("{} is not a design: {why}", artifact.name()))
}
