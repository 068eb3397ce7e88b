//! How breakdowns were rehearsed, and which periodic duties were done.

use gate_core::say;
use gate_events::duties::{self, BOOK_CHECKS};

use super::{Contents, events};
use crate::{
    entry::{Body, Entry},
    page::PageSection,
};

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let title = say!(
        lang,
        "Drills and periodic duties",
        "Exercices et obligations périodiques"
    );
    let mut section = PageSection::new("drills", title);
    section.table(events::table(pack, is_shown));
    section.if_no_table(say!(
        lang,
        "None was recorded in the month.",
        "Rien n'a été enregistré dans le mois."
    ));
    section
}

/// The checks of the books have their own section.
fn is_shown(entry: &Entry) -> bool {
    match &entry.body {
        Body::Duty(event) => !BOOK_CHECKS.contains(&event.duty()),
        _ => entry.raw_stream == duties::STREAM,
    }
}
