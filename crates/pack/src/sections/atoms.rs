//! How far the automated tasks were trusted, and on what evidence.

use gate_core::{Text, Timestamp, say};
use gate_events::{atoms, verifications};

use super::{Contents, events};
use crate::{
    AtomHistory,
    page::{Cell, PageSection, Style::*, Table},
};

const COLUMNS: [Text; 4] = [
    Text::new("Task", "Tâche"),
    Text::new("At the month's start", "En début de mois"),
    Text::new("At its end", "En fin de mois"),
    Text::new("Changes of level", "Changements de niveau"),
];

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new(
        "atoms",
        say!(lang, "Automated tasks", "Tâches automatisées"),
    );
    let rows = pack.atoms.iter().filter_map(|atom| levels_row(atom, pack));
    section.titled_table(
        say!(lang, "Levels", "Niveaux"),
        Table::new(COLUMNS, lang, rows),
    );
    section.titled_table(
        say!(lang, "Evidence and promotions", "Preuves et promotions"),
        events::of_streams(pack, &[atoms::STREAM]),
    );
    section.titled_table(
        say!(
            lang,
            "Independent verifications",
            "Vérifications indépendantes"
        ),
        events::of_streams(pack, &[verifications::STREAM]),
    );
    section.if_no_table(say!(
        lang,
        "Nothing was recorded of any task.",
        "Rien n'a été enregistré sur aucune tâche."
    ));
    section
}

/// An atom that began after the month has no row.
fn levels_row(atom: &AtomHistory, pack: &Contents<'_>) -> Option<[Cell; 4]> {
    let at_start = level_before(atom, pack.period.start).unwrap_or("—");
    let at_end = level_before(atom, pack.period.end)?;
    let changes = atom
        .levels
        .iter()
        .filter(|(at, _)| pack.period.holds(*at))
        .map(|(at, level)| Short.of(format!("{} → {level}", pack.time(*at))));
    Some([
        pack.masked(Strong, &atom.name).into(),
        Plain.of(at_start).into(),
        Strong.of(at_end).into(),
        changes.collect(),
    ])
}

fn level_before(atom: &AtomHistory, limit: Timestamp) -> Option<&str> {
    let (_, level) = atom.levels.iter().rfind(|(at, _)| *at < limit)?;
    Some(level)
}
