//! The ids by which a record with no project is tied to records that have one.

use crate::entry::Entry;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Link {
    Request(String),
    Investigation(String),
    Grant(String),
    Finding(String),
    /// A line of a bank statement, as a reconciliation's finding names it.
    BankLine(String),
    Match(String),
    Declaration(String),
    Atom(String),
}

impl Link {
    pub(super) fn is_bank_line(&self) -> bool {
        matches!(self, Self::BankLine(_))
    }

    /// A grant, an acknowledgement or a sign-off holds for every project that meets it. An atom's items do not.
    pub(super) fn is_of_one_project(&self) -> bool {
        !matches!(
            self,
            Self::Grant(_) | Self::Finding(_) | Self::Declaration(_)
        )
    }
}

type Kind = fn(String) -> Link;

/// The field that says what a record is about, most telling first.
const SUBJECTS: [(&str, Kind); 8] = [
    ("/requestId", Link::Request),
    ("/investigationId", Link::Investigation),
    ("/grantId", Link::Grant),
    ("/finding", Link::Finding),
    ("/bank/0", Link::BankLine),
    ("/matchId", Link::Match),
    ("/declaration", Link::Declaration),
    ("/atom", Link::Atom),
];
/// The same in a check.
const IN_CHECKS: [(&str, Kind); 4] = [
    ("/summary/requestId", Link::Request),
    ("/summary/investigation", Link::Investigation),
    ("/settings/declaration", Link::Declaration),
    ("/settings/atom", Link::Atom),
];

pub(super) fn subject_of(entry: &Entry) -> Option<Link> {
    in_fields(entry, &SUBJECTS).next()
}

pub(super) fn cited_by(entry: &Entry) -> Vec<Link> {
    let mut links = Vec::from_iter(in_fields(entry, &SUBJECTS).chain(in_fields(entry, &IN_CHECKS)));
    let grants = entry
        .text("/reason")
        .split(',')
        .filter_map(|reason| reason.strip_prefix("grant:"));
    links.extend(grants.map(|id| Link::Grant(id.to_owned())));
    for finding in entry.findings() {
        let words = [&finding.message, &finding.help]
            .map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'));
        let lines = words
            .into_iter()
            .flatten()
            .filter(|word| word.starts_with("bank-"));
        links.extend(lines.map(|id| Link::BankLine(id.to_owned())));
        links.push(Link::Finding(finding.id));
    }
    links
}

fn in_fields<'a>(entry: &'a Entry, fields: &'a [(&str, Kind)]) -> impl Iterator<Item = Link> + 'a {
    fields
        .iter()
        .filter_map(|(pointer, kind)| match entry.text(pointer) {
            "" => None,
            id if pointer.ends_with("/declaration") => Some(kind(declaration(id))),
            id => Some(kind(id.to_owned())),
        })
}

/// A check's setting may say `ca-3` where a sign-off says `CA3`.
fn declaration(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "")
        .to_uppercase()
}
