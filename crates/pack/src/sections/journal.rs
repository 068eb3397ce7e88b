use std::collections::HashMap;

use gate_core::say;

use super::{Contents, events};
use crate::{
    Description, LeftOut,
    entry::Entry,
    page::{Cell, Section, Style::*, Table},
    words,
};

pub(crate) const PAGE: &str = "journal.html";
pub(crate) const RECORDS: &str = "journal.jsonl";

pub(super) fn link(entry: &Entry) -> String {
    format!("{PAGE}#{}", entry.anchor())
}

pub(super) fn section(pack: &Contents<'_>, description: &Description) -> Section {
    let (lang, masked, days) = (
        pack.lang,
        pack.lang.number(description.masked_records),
        pack.request.closing_days,
    );
    let mut section = Section::new("journal", "Journal");
    section.text(Quiet.of(say!(
        lang,
        "It holds all that was recorded for this project in the month. It also holds the later checks that name the \
         month, those that name no period and were made within {days} days of its end, and the evidence, of any \
         date, for its invoices.",
        "Il contient tout ce qui a été consigné pour ce projet dans le mois. S'y ajoutent les contrôles ultérieurs qui \
         portent sur le mois, ceux qui ne précisent pas de période et datent des {days} jours suivants, et les \
         preuves, de toute date, relatives à ses factures."
    )));
    if pack.left_out != LeftOut::default() {
        let others = lang.number(pack.left_out.other_projects);
        let unassigned = lang.number(pack.left_out.unassigned);
        section.text(Plain.of(say!(
            lang,
            "The same log serves other projects. Records of the month that are left out as theirs: {others}; as no \
             known project's: {unassigned}. The numbers of a register's records may therefore skip.",
            "Le même journal sert à d'autres projets. Lignes du mois écartées parce qu'elles sont les leurs\u{a0}: \
             {others}\u{a0}; parce que leur projet est inconnu\u{a0}: {unassigned}. La numérotation d'un registre peut \
             donc présenter des sauts."
        )));
    }
    if description.masked_records > 0 {
        section.text(Plain.of(say!(
            lang,
            "Records with a part left out, as a precaution against passwords and keys: {masked}. Each is marked, and \
             keeps its fingerprint.",
            "Lignes dont une partie a été retirée, par précaution contre les mots de passe et les clés\u{a0}: \
             {masked}. Chacune est signalée et garde son empreinte."
        )));
    }
    let rows = streams(pack).into_iter().filter_map(|entries| {
        let (first, last) = (entries.first()?, entries.last()?);
        let name = Plain
            .of(words::stream(first.session(), lang))
            .to(format!("{PAGE}#{}", id(first)));
        Some(
            [
                name,
                Short.of(pack.time(first.at)),
                Short.of(pack.time(last.at)),
                Number.of(entries.len()),
            ]
            .map(Cell::from),
        )
    });
    section.table(
        "",
        Table::new(
            lang.pick(
                "Session or register|From|To|Records",
                "Session ou registre|Du|Au|Lignes",
            ),
            rows,
        ),
    );
    section.or_else(lang.pick("Nothing was recorded.", "Rien n'a été consigné."))
}

/// The sections of the journal's own page.
pub(crate) fn sessions(pack: &Contents<'_>) -> Vec<Section> {
    let lang = pack.lang;
    let row = |entry: &&Entry| {
        let details = match entry.gate() {
            Some(gate) => {
                let head = [
                    Plain.of(words::gate(gate, lang)),
                    words::verdict(entry.verdict(), lang),
                ];
                head.into_iter()
                    .chain(
                        entry
                            .artifacts()
                            .map(|file| pack.file(&file.name, file.digest)),
                    )
                    .collect()
            }
            None => events::details(entry, pack),
        };
        let masked = entry
            .exact
            .is_none()
            .then(|| Quiet.of(lang.pick("part left out", "partie retirée")));
        [
            Number.of(entry.seq).into(),
            Short.of(pack.time(entry.at)).into(),
            Strong.of(words::event(entry.kind(), lang)).into(),
            details,
            [Short.of(entry.hash.short(12))]
                .into_iter()
                .chain(masked)
                .collect(),
        ]
    };
    let section = |entries: Vec<&Entry>| {
        let head = lang.pick(
            "No.|When|What happened|Details|Fingerprint",
            "N°|Date|Événement|Détails|Empreinte",
        );
        let mut table = Table::new(head, entries.iter().map(row));
        table
            .rows
            .iter_mut()
            .zip(&entries)
            .for_each(|(row, entry)| row.id = Some(entry.anchor()));
        let mut section = entries
            .first()
            .map(|first| Section::new(id(first), words::stream(first.session(), lang)))?;
        section.table("", table);
        Some(section)
    };
    streams(pack).into_iter().filter_map(section).collect()
}

fn id(first: &Entry) -> String {
    format!("s{}", first.hash.short(16))
}

/// The records of each stream, in the order in which the streams appear.
fn streams<'a>(pack: &Contents<'a>) -> Vec<Vec<&'a Entry>> {
    let mut streams = HashMap::<_, (usize, Vec<_>)>::new();
    for (rank, entry) in pack.entries.iter().enumerate() {
        streams
            .entry(&entry.stream)
            .or_insert((rank, Vec::new()))
            .1
            .push(entry);
    }
    let mut streams = Vec::from_iter(streams.into_values());
    streams.sort_by_key(|(rank, _)| *rank);
    streams.into_iter().map(|(_, entries)| entries).collect()
}
