//! The ids by which a record with no project is tied to records that have one.

use gate_core::Finding;
use gate_events::{
    approvals::{BY_GRANT, GrantsEvent},
    matches::MatchEvent,
    mentions,
    summaries::Requested,
};

use crate::entry::{Body, Check, Entry};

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
    /// A check's setting may say `ca-3` where a sign-off says `CA3`. Both give `CA3`.
    fn declaration(name: &str) -> Self {
        Self::Declaration(
            name.replace(|c: char| !c.is_alphanumeric(), "")
                .to_uppercase(),
        )
    }

    pub(super) fn is_bank_line(&self) -> bool {
        matches!(self, Self::BankLine(_))
    }

    /// A grant, an acknowledgement or a sign-off holds for every project that meets it. An atom's
    /// items do not.
    pub(super) fn is_of_one_project(&self) -> bool {
        !matches!(
            self,
            Self::Grant(_) | Self::Finding(_) | Self::Declaration(_)
        )
    }
}

/// The one thing that a record is most about.
pub(super) fn subject_of(entry: &Entry) -> Option<Link> {
    subjects(entry).into_iter().next()
}

/// All that a record names.
pub(super) fn cited_by(entry: &Entry) -> Vec<Link> {
    let mut links = subjects(entry);
    if let Some(check) = entry.check() {
        links.extend(cited_by_check(check));
    }
    if let Body::Grants(event) = &entry.body
        && let GrantsEvent::ApprovalDecisionResolvedEvent { reason, .. } = event.as_ref()
    {
        let ids = reason
            .split(',')
            .filter_map(|part| part.strip_prefix(BY_GRANT));
        links.extend(ids.map(|id| Link::Grant(id.to_owned())));
    }
    links
}

/// What a record is about, the most specific first.
fn subjects(entry: &Entry) -> Vec<Link> {
    let mut links = Vec::new();
    match &entry.body {
        Body::Grants(event) => match event.as_ref() {
            GrantsEvent::ApprovalGrantCreatedEvent { grant_id, .. }
            | GrantsEvent::ApprovalGrantExpiredEvent { grant_id, .. } => {
                links.push(Link::Grant(grant_id.clone()));
            }
            event => links.extend(event.request_id().map(|id| Link::Request(id.to_owned()))),
        },
        Body::Fiscal(event) => {
            let investigation = event.investigation_id().map(str::to_owned);
            links.extend(investigation.map(Link::Investigation));
            links.extend(event.declaration().map(Link::declaration));
        }
        Body::Acknowledgement(event) => links.push(Link::Finding(event.finding().to_owned())),
        Body::Match(MatchEvent::ManualMatchMadeEvent { match_id, bank, .. }) => {
            links.extend(bank.first().cloned().map(Link::BankLine));
            links.push(Link::Match(match_id.clone()));
        }
        Body::Match(MatchEvent::ManualMatchUndoneEvent { match_id, .. }) => {
            links.push(Link::Match(match_id.clone()));
        }
        _ => {}
    }
    if let Some(atom) = mentions::atom(entry.event()) {
        links.push(Link::Atom(atom.to_owned()));
    }
    links
}

fn cited_by_check(check: Check<'_>) -> Vec<Link> {
    let mut links = Vec::new();
    links.extend(Requested::id_in(&check.record.outcome).map(Link::Request));
    links.extend(
        check
            .investigation()
            .map(|id| Link::Investigation(id.to_owned())),
    );
    links.extend(check.record.declaration().map(Link::declaration));
    links.extend(check.record.atom().map(|atom| Link::Atom(atom.to_owned())));
    for finding in check.findings() {
        links.extend(bank_lines_in(finding));
        links.push(Link::Finding(finding.id.clone()));
    }
    links
}

/// The ids of bank lines in a finding's words: `match bank-3f9a, or explain it` gives `bank-3f9a`.
fn bank_lines_in(finding: &Finding) -> impl Iterator<Item = Link> {
    [&finding.message, &finding.help]
        .into_iter()
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'))
        .filter(|word| word.starts_with("bank-"))
        .map(|id| Link::BankLine(id.to_owned()))
}
