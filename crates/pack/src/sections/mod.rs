//! The parts of the index, each a pure function of the pack's contents.

pub(crate) mod approvals;
mod checks;
mod events;
pub(crate) mod fiscal;
mod guide;
mod invoices;
pub(crate) mod journal;
mod oversight;
pub(crate) mod overview;
mod snapshots;

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Digest, Lang, Timestamp, say};
use gate_values::Date;

use crate::{
    AtomHistory, Description, LeftOut, Request, Secrets,
    books::{Books, is_of_real_books},
    entry::{Entry, file_name},
    files::Copy,
    invoices::Trail,
    month::Period,
    page::{Cell, Page, Section, Span, Style, Table},
    words,
};

/// All that was gathered. The records are masked already; what comes from elsewhere goes through [`Self::foreign`].
pub(crate) struct Contents<'a> {
    pub request: &'a Request,
    pub lang: Lang,
    pub period: Period,
    pub entries: &'a [Entry],
    pub left_out: LeftOut,
    pub atoms: Vec<&'a AtomHistory>,
    pub drills: BTreeSet<&'a str>,
    pub secrets: &'a Secrets,
    pub books: Option<&'a Books>,
    pub trails: Vec<Trail<'a>>,
    pub copies: BTreeMap<Digest, Copy>,
    pub sheets: fiscal::Sheets,
}

pub(crate) fn index(pack: &Contents<'_>, description: &Description) -> Vec<Section> {
    vec![
        overview::section(pack, description),
        overview::gaps(pack, description),
        invoices::section(pack),
        checks::section(pack),
        fiscal::section(pack),
        approvals::section(pack),
        oversight::atoms(pack),
        oversight::drills(pack),
        snapshots::section(pack),
        journal::section(pack, description),
        guide::verifying(pack.lang),
        guide::terms(pack),
    ]
}

/// The tables for a spreadsheet, by path.
pub(crate) fn sheets(pack: &Contents<'_>, description: &Description) -> [(&'static str, Table); 6] {
    [
        ("tables/invoices.csv", invoices::sheet(pack)),
        ("tables/payments.csv", invoices::payments_sheet(pack)),
        ("tables/gaps.csv", overview::gap_table(pack, description)),
        ("tables/checks.csv", checks::table(pack, pack.checks())),
        ("tables/approvals.csv", approvals::table(pack)),
        ("tables/snapshots.csv", snapshots::table(pack)),
    ]
}

impl Contents<'_> {
    pub fn page<'s>(&self, title: &str, sections: &'s [Section]) -> Page<'s> {
        let title = format!("{title} — {}", self.period.month.name(self.lang));
        Page {
            lang: self.lang,
            title,
            subtitle: self.dates(),
            sections,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.request.now >= self.period.end
    }

    /// Whether a check bears on this month's books. One that was made in it may be about the month before.
    pub fn concerns(&self, check: &Entry) -> bool {
        check.is_about(self.period.month).unwrap_or(true) && is_of_real_books(check, &self.drills)
    }

    pub fn day(&self, day: Date) -> String {
        day.strftime(self.lang.pick("%Y-%m-%d", "%d/%m/%Y"))
            .to_string()
    }

    pub fn time(&self, at: Timestamp) -> String {
        let local = self.period.zone.to_datetime(at);
        format!("{} {}", self.day(local.date()), local.strftime("%H:%M"))
    }

    fn dates(&self) -> String {
        let (month, zone) = (self.period.month, self.period.zone_name());
        let (from, to) = (self.day(month.first_day()), self.day(month.last_day()));
        say!(
            self.lang,
            "From {from} to {to}. Time zone: {zone}.",
            "Du {from} au {to}. Fuseau horaire\u{a0}: {zone}."
        )
    }

    /// The checks of work and of the books. Permissions and approvals have their own section.
    fn checks(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| {
            entry
                .gate()
                .is_some_and(|gate| !["grants", "approval", "effect"].contains(&gate))
        })
    }

    fn foreign(&self, style: Style, text: &str) -> Span {
        style.of(self.secrets.mask(text))
    }

    /// A record's time, which leads to its row in the journal.
    fn when(&self, entry: &Entry) -> Cell {
        let outside = match entry.at {
            at if at < self.period.start => self.lang.pick("before the month", "avant le mois"),
            at if at >= self.period.end => self.lang.pick("after the month", "après le mois"),
            _ => "",
        };
        Cell::from_iter([
            Style::Short
                .of(self.time(entry.at))
                .to(journal::link(entry)),
            Style::Quiet.of(outside),
        ])
    }

    /// A file's name, which leads to its copy if there is one.
    fn file(&self, name: &str, digest: Digest) -> Span {
        let link = self
            .copies
            .get(&digest)
            .and_then(Copy::path)
            .map(str::to_owned);
        Span {
            link,
            ..Style::Plain.of(file_name(name))
        }
    }

    fn pair(&self, english: &str, french: &str, value: impl std::fmt::Display) -> String {
        words::pair(self.lang.pick(english, french), value, self.lang)
    }
}
