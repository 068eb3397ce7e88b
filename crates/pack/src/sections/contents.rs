//! All that was gathered for a pack, and the pieces that several sections make of it.

use std::collections::BTreeMap;

use gate_core::{Digest, Lang, Text, Timestamp, say};
use gate_events::{
    approvals::{APPROVAL_GATE, GRANTS_GATE},
    workflows::EFFECT_GATE,
};

use super::{fiscal::Returns, journal};
use crate::{
    AtomHistory, Firm, LeftOut, Request, Secrets, Topic,
    books::Books,
    entry::{Check, Drills, Entry, checks, file_name},
    files::FileCopy,
    invoices::{LinkedInvoice, Movement},
    month::Period,
    page::{Cell, Page, PageSection, Span, Style},
};

/// The records are masked already. Text from anywhere else goes through [`Self::masked`].
pub(crate) struct Contents<'a> {
    pub request: &'a Request,
    pub lang: Lang,
    pub period: Period,
    pub entries: &'a [Entry],
    pub left_out: LeftOut,
    pub atoms: Vec<&'a AtomHistory>,
    pub drills: Drills<'a>,
    pub secrets: &'a Secrets,
    pub books: Option<&'a Books>,
    pub invoices: Vec<LinkedInvoice<'a>>,
    /// The month's lines of the books' bank accounts.
    pub movements: Vec<Movement<'a>>,
    pub copies: BTreeMap<Digest, FileCopy>,
    pub returns: Returns,
}

impl<'a> Contents<'a> {
    pub fn page<'s>(&self, title: Text, sections: &'s [PageSection]) -> Page<'s> {
        let lang = self.lang;
        let month = self.period.month;
        let from = lang.date(month.first_day());
        let to = lang.date(month.last_day());
        let zone = self.period.zone_name();
        let mut subtitle = String::new();
        if let Some(firm) = self.firm() {
            let mut names = vec![firm.name];
            names.extend(firm.siren.map(|siren| format!("SIREN {siren}")));
            names.extend(
                firm.vat_id
                    .map(|id| say!(lang, "VAT number {id}", "n° de TVA {id}")),
            );
            names.retain(|name| !name.is_empty());
            subtitle = Style::Plain.of(names.join(", ") + ". ").text;
        }
        subtitle += &say!(
            lang,
            "From {from} to {to}. Time zone: {zone}.",
            "Du {from} au {to}. Fuseau horaire\u{a0}: {zone}."
        );
        Page {
            lang,
            title: format!("{} — {}", title.get(lang), month.name(lang)),
            subtitle,
            sections,
        }
    }

    pub fn firm(&self) -> Option<Firm> {
        let firm = self.books?.snapshot.firm.as_ref()?;
        let masked = |text: &str| self.secrets.mask(text).into_owned();
        // A SIRET is the SIREN, then the five digits of an establishment.
        let in_siret = firm
            .siret
            .as_ref()
            .map(|siret| String::from_iter(siret.chars().filter(char::is_ascii_digit).take(9)));
        Some(Firm {
            name: masked(&firm.name),
            siren: firm.siren.as_deref().or(in_siret.as_deref()).map(masked),
            vat_id: firm.vat_id.as_deref().map(masked),
        })
    }

    pub fn shows(&self, topic: Topic) -> bool {
        self.request.topics.contains(&topic)
    }

    pub fn is_finished(&self) -> bool {
        self.request.now >= self.period.end
    }

    /// Whether a check bears on this month's books. One that was made in it may be about the month
    /// before.
    pub fn concerns(&self, check: Check<'_>) -> bool {
        check.is_about(self.period.month).unwrap_or(true) && check.is_of_real_books(&self.drills)
    }

    /// An instant in the month's time zone, to the minute.
    pub fn time(&self, at: Timestamp) -> String {
        let local = self.period.zone.to_datetime(at);
        format!(
            "{} {}",
            self.lang.date(local.date()),
            local.strftime("%H:%M")
        )
    }

    /// The checks of work and of the books. Permissions and approvals have their own section.
    pub(super) fn checks(&self) -> impl Iterator<Item = Check<'a>> + use<'a> {
        checks(self.entries)
            .filter(|check| ![GRANTS_GATE, APPROVAL_GATE, EFFECT_GATE].contains(&check.gate()))
    }

    pub(super) fn masked(&self, style: Style, text: &str) -> Span {
        style.of(self.secrets.mask(text))
    }

    /// A record's time, which leads to its row in the journal.
    pub(super) fn when(&self, entry: &Entry) -> Cell {
        let lang = self.lang;
        let time = Style::Short.of(self.time(entry.at));
        let mut cell = Cell::from(time.linked_to(journal::link(entry)));
        if entry.at < self.period.start {
            cell.push(Style::Quiet.of(say!(lang, "before the month", "avant le mois")));
        } else if entry.at >= self.period.end {
            cell.push(Style::Quiet.of(say!(lang, "after the month", "après le mois")));
        }
        cell
    }

    /// A file's name, which leads to its copy if there is one.
    pub(super) fn file(&self, name: &str, digest: Digest) -> Span {
        let span = Style::Plain.of(file_name(name));
        match self.copies.get(&digest).and_then(FileCopy::path) {
            Some(path) => span.linked_to(path),
            None => span,
        }
    }

    /// The names of the files that a check read.
    pub(super) fn files_read(&self, check: Check<'_>) -> Cell {
        let files = check.artifacts().iter();
        files
            .map(|file| self.file(&file.name, file.digest))
            .collect()
    }
}
