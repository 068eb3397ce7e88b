use gate_core::{Artifact, Context, GateError, Text};

use crate::{Anchors, WordedOperation};

/// Puts one kind of draft into words. It is given the very bytes to approve, so no stored text can
/// stand in for them.
#[derive(Debug, Clone, Copy)]
pub struct Describer {
    /// The input under which gates take such a draft.
    pub input: &'static str,
    /// The inputs under which they take the books that it will be sent to.
    pub books_inputs: &'static [&'static str],
    /// The input under which they take its grammar.
    pub profile_input: &'static str,
    /// The gates that should have checked it, and what each is to a person.
    pub checks: &'static [(&'static str, Text)],
    /// Whether a file that no check has read looks like such a draft.
    pub recognizes: fn(&Artifact) -> bool,
    /// Every operation, in the context's language. Nothing that would be sent may be left out.
    pub describe: fn(&DraftInput, &Context) -> Result<Vec<WordedOperation>, GateError>,
}

/// A draft, and what gives its ids a meaning.
#[derive(Debug, Clone)]
pub struct DraftInput {
    /// The file to approve.
    pub draft: Artifact,
    /// The books that it was checked against.
    pub books: Option<Artifact>,
    /// The grammar that it was checked with, if not the usual one.
    pub profile: Option<Artifact>,
    /// Which of its values were found in a source.
    pub anchors: Anchors,
}
