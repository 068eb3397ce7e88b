use std::collections::{BTreeSet, HashMap};

use gate_core::say;

use super::Contents;
use crate::{
    entry::{Entry, Reference, file_name},
    page::{Cell, Section, Style::*, Table},
    words,
};

pub(super) fn section(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new(
        "snapshots",
        lang.pick("Snapshots and files", "Instantanés et fichiers"),
    );
    section.text(Quiet.of(lang.pick(
        "Snapshots and exports hold other months too, so they are not copied in. Their fingerprints prove which ones \
         were checked.",
        "Les instantanés et les exports couvrent aussi d'autres mois et ne sont donc pas copiés. Leurs empreintes \
         prouvent lesquels ont été contrôlés.",
    )));
    if let Some(books) = pack.books {
        let (name, digest) = (&books.name, books.digest);
        let text = say!(
            lang,
            "The invoices are listed from the snapshot “{name}”, whose fingerprint is:",
            "Les factures sont tirées de l'instantané «\u{a0}{name}\u{a0}», dont voici l'empreinte\u{a0}:"
        );
        section.text(pack.foreign(Plain, &text));
        section.text(Code.of(digest));
    }
    section.table(
        lang.pick("Snapshots and exports", "Instantanés et exports"),
        table(pack),
    );
    let mut copies = Vec::from_iter(pack.copies.values());
    copies.sort_by_key(|copy| copy.path());
    let rows = copies.into_iter().map(|copy| {
        let remark = copy.state.remark(lang).map(|remark| Warning.of(remark));
        let place = Cell::from_iter(
            copy.path()
                .map(|path| Quiet.of(path))
                .into_iter()
                .chain(remark),
        );
        [
            pack.file(&copy.name, copy.digest).into(),
            place,
            Code.of(copy.digest).into(),
        ]
    });
    let head = lang.pick(
        "File|In this pack|Fingerprint of the original",
        "Fichier|Dans ce dossier|Empreinte de l'original",
    );
    section.table(lang.pick("Documents", "Pièces"), Table::new(head, rows));
    section
}

/// Each distinct one, in the order in which they were first read.
pub(super) fn table(pack: &Contents<'_>) -> Table {
    let mut found = HashMap::<_, (usize, &Entry, u64, BTreeSet<String>, BTreeSet<&str>)>::new();
    for check in pack.checks() {
        let is_books = |file: &Reference| {
            check.gate() == Some("fec")
                || ["snapshot", "before", "after", "export"].contains(&file.input.as_str())
        };
        for file in check.artifacts().filter(is_books) {
            let first = (
                found.len(),
                check,
                file.size,
                BTreeSet::new(),
                BTreeSet::new(),
            );
            let (.., names, gates) = found.entry(file.digest).or_insert(first);
            names.insert(file_name(&file.name).to_owned());
            gates.insert(words::gate(check.text("/gate"), pack.lang));
        }
    }
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(_, (rank, ..))| *rank);
    let rows = found
        .into_iter()
        .map(|(digest, (_, check, size, names, gates))| {
            let names = names.iter().map(|name| Plain.of(name)).collect();
            let gates = Quiet.of(Vec::from_iter(gates).join(", "));
            [
                pack.when(check),
                names,
                Number.of(size).into(),
                Code.of(digest).into(),
                gates.into(),
            ]
        });
    let head = pack.lang.pick(
        "First read|Name|Bytes|Fingerprint|Read by",
        "Première lecture|Nom|Octets|Empreinte|Lu par",
    );
    Table::new(head, rows)
}
