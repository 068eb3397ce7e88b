//! The journal for people: its section in the index, and its own page.

use std::collections::HashMap;

use gate_core::{Text, say};

use super::{Contents, events};
use crate::{
    Description, LeftOut,
    entry::Entry,
    page::{Cell, PageSection, Style::*, Table},
    words,
};

pub(crate) const TITLE: Text = Text::new("Journal", "Journal");
pub(crate) const PAGE: &str = "journal.html";
pub(crate) const RECORDS: &str = "journal.jsonl";

const STREAM_COLUMNS: [Text; 4] = [
    Text::new("Session or register", "Session ou registre"),
    Text::new("From", "Du"),
    Text::new("To", "Au"),
    Text::new("Records", "Lignes"),
];
const RECORD_COLUMNS: [Text; 5] = [
    Text::new("No.", "N°"),
    Text::new("When", "Date"),
    Text::new("What happened", "Événement"),
    Text::new("Details", "Détails"),
    Text::new("Fingerprint", "Empreinte"),
];

/// The link to a record's row.
pub(super) fn link(entry: &Entry) -> String {
    format!("{PAGE}#{}", entry.anchor())
}

pub(super) fn section(pack: &Contents<'_>, description: &Description) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("journal", TITLE.get(lang));

    let days = pack.request.closing_days;
    section.paragraph(Quiet.of(say!(
        lang,
        "It holds all that was recorded for this project in the month. It also holds the later \
         checks that name the month, those that name no period and were made within {days} days \
         of its end, and the evidence, of any date, for its invoices.",
        "Il contient tout ce qui a été consigné pour ce projet dans le mois. S'y ajoutent les \
         contrôles ultérieurs qui portent sur le mois, ceux qui ne précisent pas de période et \
         datent des {days} jours suivants, et les preuves, de toute date, relatives à ses \
         factures."
    )));
    if pack.left_out != LeftOut::default() {
        let others = lang.number(pack.left_out.other_projects);
        let unassigned = lang.number(pack.left_out.unassigned);
        section.paragraph(Plain.of(say!(
            lang,
            "The same log serves other projects. Records of the month that are left out as \
             theirs: {others}; as no known project's: {unassigned}. The numbers of a register's \
             records may therefore skip.",
            "Le même journal sert à d'autres projets. Lignes du mois écartées parce qu'elles sont \
             les leurs\u{a0}: {others}\u{a0}; parce que leur projet est inconnu\u{a0}: \
             {unassigned}. La numérotation d'un registre peut donc présenter des sauts."
        )));
    }
    if description.masked_records > 0 {
        let masked = lang.number(description.masked_records);
        section.paragraph(Plain.of(say!(
            lang,
            "Records with a part left out, as a precaution against passwords and keys: {masked}. \
             Each is marked, and keeps its fingerprint.",
            "Lignes dont une partie a été retirée, par précaution contre les mots de passe et les \
             clés\u{a0}: {masked}. Chacune est signalée et garde son empreinte."
        )));
    }

    let streams = streams(pack.entries);
    let rows = streams.iter().map(|stream| stream_row(stream, pack));
    section.table(Table::new(STREAM_COLUMNS, lang, rows));
    section.if_no_table(say!(
        lang,
        "Nothing was recorded.",
        "Rien n'a été consigné."
    ));
    section
}

fn stream_row(stream: &Stream<'_>, pack: &Contents<'_>) -> [Cell; 4] {
    let name = Plain.of(words::stream(stream.first.stream(), pack.lang));
    [
        name.linked_to(format!("{PAGE}#{}", stream.anchor())).into(),
        Short.of(pack.time(stream.first.at)).into(),
        Short.of(pack.time(stream.last().at)).into(),
        Number.of(stream.entries.len()).into(),
    ]
}

/// The sections of the journal's own page: one for each stream.
pub(crate) fn page_sections(pack: &Contents<'_>) -> Vec<PageSection> {
    let mut sections = Vec::new();
    for stream in streams(pack.entries) {
        let rows = stream.entries.iter().map(|entry| record_row(entry, pack));
        let mut table = Table::new(RECORD_COLUMNS, pack.lang, rows);
        for (row, entry) in table.rows.iter_mut().zip(&stream.entries) {
            row.id = Some(entry.anchor());
        }

        let title = words::stream(stream.first.stream(), pack.lang);
        let mut section = PageSection::new(stream.anchor(), title);
        section.table(table);
        sections.push(section);
    }
    sections
}

fn record_row(entry: &Entry, pack: &Contents<'_>) -> [Cell; 5] {
    let lang = pack.lang;
    let details = match entry.check() {
        Some(check) => {
            let mut cell = Cell::from(Plain.of(words::gate(check.gate(), lang)));
            cell.push(words::verdict(check.verdict(), lang));
            cell.extend(pack.files_read(check).0);
            cell
        }
        None => events::details(entry, pack),
    };
    let mut fingerprint = Cell::from(Short.of(entry.hash.short(12)));
    if entry.exact.is_none() {
        fingerprint.push(Quiet.of(say!(lang, "part left out", "partie retirée")));
    }
    [
        Number.of(entry.seq).into(),
        Short.of(pack.time(entry.at)).into(),
        Strong.of(words::event(entry.kind(), lang)).into(),
        details,
        fingerprint,
    ]
}

/// The records that the pack holds of one stream.
struct Stream<'a> {
    first: &'a Entry,
    /// All of them, the first included.
    entries: Vec<&'a Entry>,
}

impl Stream<'_> {
    fn last(&self) -> &Entry {
        self.entries.last().unwrap_or(&self.first)
    }

    fn anchor(&self) -> String {
        format!("s{}", self.first.hash.short(16))
    }
}

/// The streams in the order in which they appear.
fn streams(entries: &[Entry]) -> Vec<Stream<'_>> {
    let mut streams: Vec<Stream<'_>> = Vec::new();
    let mut index_by_name = HashMap::new();
    for entry in entries {
        let index = *index_by_name
            .entry(&entry.raw_stream)
            .or_insert(streams.len());
        match streams.get_mut(index) {
            Some(stream) => stream.entries.push(entry),
            None => streams.push(Stream {
                first: entry,
                entries: vec![entry],
            }),
        }
    }
    streams
}
