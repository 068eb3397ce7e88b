//! A manifest in words, for the person who must approve it.
//!
//! A key counts as said only once its value is on the card. All the others are shown as they are
//! written, so nothing that would be sent is missing.

mod body;
mod fields;
mod invoices;
mod money;
mod operation;
mod records;

use gate_card::{Describer, DraftInput, WordedOperation};
use gate_core::{Artifact, Context, GateError, Text, say};
use gate_values::json::Document;

use crate::{
    file::File,
    manifest::{self, Entry},
    profile::Profile,
    projection::{Applied, Projection},
    snapshot::{Snapshot, unknown_zone},
};
use records::Books;

const MOST_OPERATIONS: usize = 2000;

/// Puts a manifest into words on the card of a request for approval.
pub const MANIFEST_DESCRIBER: Describer = Describer {
    input: "manifest",
    books_inputs: &["snapshot", "before"],
    profile_input: "profile",
    checks: &[
        ("manifest", Text::new("Lint", "Règles comptables")),
        ("provenance", Text::english("Provenance")),
        ("delta", Text::new("Rehearsal", "Répétition")),
    ],
    recognizes,
    describe,
};

/// Whether it is a list with at least one of Dolibarr's operations.
fn recognizes(artifact: &Artifact) -> bool {
    let Ok(file) = File::manifest(artifact) else {
        return false;
    };
    let (Ok(document), Ok(profile)) = (Document::parse(&file.text), Profile::load(None)) else {
        return false;
    };
    let mut entries = document.value().as_array().into_iter().flatten();
    entries.any(|entry| Entry::read(entry, &profile).operation.is_ok())
}

fn describe(input: &DraftInput, cx: &Context) -> Result<Vec<WordedOperation>, GateError> {
    let lang = cx.scope().lang;
    let profile = Profile::load(input.profile.as_ref())?;
    let read = |artifact| Snapshot::read(&File::snapshot(artifact)?, &profile, cx);
    let snapshot = input.books.as_ref().map(read).transpose()?;
    let zone = snapshot
        .as_ref()
        .map_or_else(unknown_zone, |snapshot| snapshot.zone.clone());

    let file = File::manifest(&input.draft)?;
    let steps = manifest::read(&file, &profile, &zone)?;
    if steps.len() > MOST_OPERATIONS {
        return Err(GateError::Limit(say!(
            lang,
            "it holds more than {MOST_OPERATIONS} operations",
            "il compte plus de {MOST_OPERATIONS} opérations"
        )));
    }

    let applied = Applied::default();
    let projection = Projection::new(&steps, snapshot.as_ref(), &applied, &profile);
    let books = Books {
        projection: &projection,
        profile: &profile,
        anchors: &input.anchors,
        zone: &zone,
        lang,
    };

    let document = Document::parse(&file.text).map_err(|error| file.refused(error))?;
    let entries = document.value().as_array().into_iter().flatten();
    let worded = steps.iter().zip(entries);
    Ok(worded
        .map(|(step, entry)| operation::word(step, entry, &books))
        .collect())
}
