//! The fingerprints of the books that were checked, and of the files that were copied in.

use std::collections::{BTreeSet, HashMap};

use gate_core::{Text, say};
use gate_events::checks::CheckedArtifact;

use super::Contents;
use crate::{
    entry::{Check, file_name},
    files::FileCopy,
    page::{Cell, PageSection, Style::*, Table},
    words,
};

const SNAPSHOT_COLUMNS: [Text; 5] = [
    Text::new("First read", "Première lecture"),
    Text::new("Name", "Nom"),
    Text::new("Bytes", "Octets"),
    Text::new("Fingerprint", "Empreinte"),
    Text::new("Read by", "Lu par"),
];
const COPY_COLUMNS: [Text; 3] = [
    Text::new("File", "Fichier"),
    Text::new("In this pack", "Dans ce dossier"),
    Text::new("Fingerprint of the original", "Empreinte de l'original"),
];

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let title = say!(lang, "Snapshots and files", "Instantanés et fichiers");
    let mut section = PageSection::new("snapshots", title);
    section.paragraph(Quiet.of(say!(
        lang,
        "Snapshots and exports hold other months too, so they are not copied in. Their \
         fingerprints prove which ones were checked.",
        "Les instantanés et les exports couvrent aussi d'autres mois et ne sont donc pas copiés. \
         Leurs empreintes prouvent lesquels ont été contrôlés."
    )));
    if let Some(books) = pack.books {
        let name = &books.name;
        let text = say!(
            lang,
            "The invoices are listed from the snapshot “{name}”, whose fingerprint is:",
            "Les factures sont tirées de l'instantané «\u{a0}{name}\u{a0}», dont voici \
             l'empreinte\u{a0}:"
        );
        section.paragraph(pack.masked(Plain, &text));
        section.paragraph(Code.of(books.digest));
    }
    section.titled_table(
        say!(lang, "Snapshots and exports", "Instantanés et exports"),
        table(pack),
    );

    let mut copies: Vec<_> = pack.copies.values().collect();
    copies.sort_by_key(|copy| copy.path());
    let rows = copies.into_iter().map(|copy| copy_row(copy, pack));
    section.titled_table(
        say!(lang, "Documents", "Pièces"),
        Table::new(COPY_COLUMNS, lang, rows),
    );
    section
}

fn copy_row(copy: &FileCopy, pack: &Contents<'_>) -> [Cell; 3] {
    let mut place = Cell::from(Quiet.of(copy.path().unwrap_or_default()));
    if let Some(remark) = copy.state.remark() {
        place.push(Warning.of(remark.get(pack.lang)));
    }
    [
        pack.file(&copy.name, copy.digest).into(),
        place,
        Code.of(copy.digest).into(),
    ]
}

/// One content of the books, which several checks may have read under several names.
struct Snapshot<'a> {
    first_check: Check<'a>,
    file: &'a CheckedArtifact,
    names: BTreeSet<&'a str>,
    gates: BTreeSet<&'a str>,
}

/// Each distinct snapshot or export, in the order in which they were first read.
pub(super) fn table(pack: &Contents<'_>) -> Table {
    let mut snapshots = Vec::new();
    let mut index_by_digest = HashMap::new();
    for check in pack.checks() {
        for file in check
            .artifacts()
            .iter()
            .filter(|file| holds_the_books(check, file))
        {
            let index = *index_by_digest
                .entry(file.digest)
                .or_insert(snapshots.len());
            if index == snapshots.len() {
                snapshots.push(Snapshot {
                    first_check: check,
                    file,
                    names: BTreeSet::new(),
                    gates: BTreeSet::new(),
                });
            }
            if let Some(snapshot) = snapshots.get_mut(index) {
                snapshot.names.insert(file_name(&file.name));
                snapshot.gates.insert(words::gate(check.gate(), pack.lang));
            }
        }
    }
    let rows = snapshots.into_iter().map(|found| snapshot_row(found, pack));
    Table::new(SNAPSHOT_COLUMNS, pack.lang, rows)
}

fn holds_the_books(check: Check<'_>, file: &CheckedArtifact) -> bool {
    check.gate() == "fec"
        || ["snapshot", "before", "after", "export", "fec"].contains(&file.input.as_str())
}

fn snapshot_row(snapshot: Snapshot<'_>, pack: &Contents<'_>) -> [Cell; 5] {
    let gates = Vec::from_iter(snapshot.gates);
    [
        pack.when(snapshot.first_check.entry),
        snapshot.names.iter().map(|name| Plain.of(name)).collect(),
        Number.of(snapshot.file.size).into(),
        Code.of(snapshot.file.digest).into(),
        Quiet.of(gates.join(", ")).into(),
    ]
}
