//! How far the automated tasks were trusted, on what evidence, and how breakdowns were rehearsed.

use gate_events::{atoms, duties};

use super::{Contents, events};
use crate::{
    AtomHistory,
    entry::Entry,
    page::{Cell, Section, Style::*, Table},
};

pub(super) fn atoms(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new("atoms", lang.pick("Automated tasks", "Tâches automatisées"));
    let head = lang.pick(
        "Task|At the month's start|At its end|Changes of level",
        "Tâche|En début de mois|En fin de mois|Changements de niveau",
    );
    section.table(
        lang.pick("Levels", "Niveaux"),
        Table::new(
            head,
            pack.atoms.iter().filter_map(|atom| levels(atom, pack)),
        ),
    );
    let of = |stream: &'static str| events::table(pack, |entry| entry.stream == stream);
    section.table(
        lang.pick("Evidence and promotions", "Preuves et promotions"),
        of(atoms::STREAM),
    );
    section.table(
        lang.pick("Independent verifications", "Vérifications indépendantes"),
        of("__verifications__"),
    );
    section.or_else(lang.pick(
        "Nothing was recorded of any task.",
        "Rien n'a été enregistré sur aucune tâche.",
    ))
}

/// An atom that began after the month has no row.
fn levels(atom: &AtomHistory, pack: &Contents<'_>) -> Option<[Cell; 4]> {
    let before = |limit| {
        atom.levels
            .iter()
            .rfind(|(at, _)| *at < limit)
            .map(|(_, level)| level.as_str())
    };
    let (first, last) = (
        before(pack.period.start).unwrap_or("—"),
        before(pack.period.end)?,
    );
    let changes = atom.levels.iter().filter(|(at, _)| pack.period.holds(*at));
    let changes = changes.map(|(at, level)| Short.of(format!("{} → {level}", pack.time(*at))));
    Some([
        pack.foreign(Strong, &atom.name).into(),
        Plain.of(first).into(),
        Strong.of(last).into(),
        changes.collect(),
    ])
}

pub(super) fn drills(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new(
        "drills",
        lang.pick(
            "Drills and periodic duties",
            "Exercices et obligations périodiques",
        ),
    );
    // The checks of the books have their own section.
    let is_shown = |entry: &Entry| {
        entry.stream == duties::STREAM && !duties::BOOK_CHECKS.contains(&entry.text("/duty"))
    };
    section.table("", events::table(pack, is_shown));
    section.or_else(lang.pick(
        "None was recorded in the month.",
        "Rien n'a été enregistré dans le mois.",
    ))
}
