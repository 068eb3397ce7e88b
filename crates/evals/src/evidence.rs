//! What the three gates do when their result is evidence about an atom.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, Context, GateError, Outcome, say};
use gate_events::atoms::AtomEvidence;

/// Adds the evidence to an outcome, and says so if no session will keep it.
pub(crate) fn with_evidence(
    outcome: Outcome<AtomEvidence>,
    evidence: Option<AtomEvidence>,
    cx: &Context,
) -> Outcome<AtomEvidence> {
    let Some(evidence) = evidence else {
        return outcome;
    };
    let outcome = outcome.event(evidence);
    match cx.scope().session {
        Some(_) => outcome,
        None => outcome.highlight(
            say!(cx.scope().lang, "Evidence", "Preuve"),
            say!(
                cx.scope().lang,
                "not recorded, for want of a session",
                "non enregistrée, faute de session"
            ),
        ),
    }
}

/// Fails if one file is on both sides, since comparing it with itself says nothing of an atom.
///
/// Two files with equal bytes are fine: a right output may have them.
pub(crate) async fn require_two_sides(
    one: &[Artifact],
    other: &[Artifact],
    cx: &Context,
) -> Result<(), GateError> {
    let search = async {
        // The names in a request are not paths of this machine.
        if cx.scope().remote {
            return Ok(None);
        }
        Ok(shared_file(one, other).map(|file| file.name().to_owned()))
    };
    match cx.ask("files", "on both sides", search).await? {
        Some(name) => Err(GateError::Input(format!(
            "{name} is on both sides, so this is no evidence about an atom"
        ))),
        None => Ok(()),
    }
}

fn shared_file<'a>(one: &[Artifact], other: &'a [Artifact]) -> Option<&'a Artifact> {
    let paths: BTreeSet<PathBuf> = one.iter().filter_map(canonical_path).collect();
    if paths.is_empty() {
        return None;
    }
    other
        .iter()
        .find(|file| canonical_path(file).is_some_and(|path| paths.contains(&path)))
}

/// A recorded check is given copies in memory, which keep their paths as names.
fn canonical_path(file: &Artifact) -> Option<PathBuf> {
    let path = file.path().unwrap_or(Path::new(file.name()));
    dunce::canonicalize(path).ok()
}
