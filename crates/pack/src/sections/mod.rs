//! The parts of the index, each a pure function of the pack's contents.

pub(crate) mod approvals;
mod atoms;
mod bank;
mod checks;
mod contents;
pub(crate) mod custom;
mod drills;
mod events;
pub(crate) mod fiscal;
mod guide;
mod invoices;
pub(crate) mod journal;
mod overview;
mod snapshots;
pub(crate) mod summary;
mod vat;

use gate_core::{GateError, Text};

pub(crate) use contents::Contents;

use crate::{
    Description, Topic,
    page::{PageSection, Table},
};

pub(crate) const TITLE: Text = Text::new("Audit pack", "Dossier d'audit");

type MakeSection = fn(&Contents<'_>) -> PageSection;

/// The sections between the gaps and the journal, in order, each with the topic that asks for it.
const BUILT_IN: [(Option<Topic>, MakeSection); 9] = [
    (Some(Topic::Books), invoices::section),
    (Some(Topic::Books), vat::section),
    (Some(Topic::Books), bank::section),
    (None, checks::section),
    (Some(Topic::Books), fiscal::section),
    (Some(Topic::Approvals), approvals::section),
    (Some(Topic::Atoms), atoms::section),
    (Some(Topic::Drills), drills::section),
    (Some(Topic::Books), snapshots::section),
];

pub(crate) fn index(
    pack: &Contents<'_>,
    description: &Description,
) -> Result<Vec<PageSection>, GateError> {
    let mut sections = vec![
        overview::section(pack, description),
        overview::gaps_section(pack, description),
    ];
    for (topic, make) in BUILT_IN {
        if topic.is_none_or(|topic| pack.shows(topic)) {
            sections.push(make(pack));
        }
    }
    sections.extend(custom::sections(pack)?);
    sections.push(journal::section(pack, description));
    sections.push(guide::verifying(pack.lang));
    sections.push(guide::terms(pack.lang));
    Ok(sections)
}

/// The tables for a spreadsheet, by path.
pub(crate) fn sheets(pack: &Contents<'_>, description: &Description) -> [(&'static str, Table); 8] {
    [
        ("tables/invoices.csv", invoices::sheet(pack)),
        ("tables/payments.csv", invoices::payments_sheet(pack)),
        ("tables/vat.csv", vat::table(pack)),
        ("tables/bank.csv", bank::table(pack)),
        ("tables/gaps.csv", overview::gap_table(pack, description)),
        ("tables/checks.csv", checks::table(pack, pack.checks())),
        ("tables/approvals.csv", approvals::table(pack)),
        ("tables/snapshots.csv", snapshots::table(pack)),
    ]
}
