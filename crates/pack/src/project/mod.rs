//! Whose each record is. One store may serve several projects, and a pack holds one.
//!
//! Checks, requests and decisions name their project. Any other record takes that of the checks
//! around it in its session, or of the records that cite it.

mod links;
mod session;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use gate_core::{Digest, Timestamp};
use gate_events::{checks, duties::DutyEvent, mentions, streams::is_session};
use serde::Serialize;

use links::Link;
use session::Session;

use crate::entry::{Body, Entry};

/// How many of the month's records a pack does not hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LeftOut {
    /// Those of other projects.
    pub other_projects: usize,
    /// Those that nothing ties to a project.
    pub unassigned: usize,
    /// The checks among these.
    pub unassigned_checks: usize,
}

impl LeftOut {
    pub(crate) fn count(&mut self, owner: Owner, entry: &Entry) {
        match owner {
            Owner::This => {}
            Owner::Other => self.other_projects += 1,
            Owner::Unassigned => {
                self.unassigned += 1;
                self.unassigned_checks += usize::from(entry.kind() == checks::CHECKED);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    This,
    Other,
    Unassigned,
}

/// What a first reading of the whole log says of its records' projects.
pub(crate) struct Owners {
    /// The roots of the pack's own project.
    roots: Vec<PathBuf>,
    takes_unassigned: bool,
    /// A project that begins after this does not change the month's pack.
    horizon: Timestamp,
    others: BTreeSet<PathBuf>,
    sessions: HashMap<String, Session>,
    /// The records of shared streams that name a session, each with that session's project at the
    /// time.
    copies: HashMap<Digest, Owner>,
    /// The projects whose records cite each id.
    citers: HashMap<Link, BTreeSet<Owner>>,
}

impl Owners {
    pub fn new(roots: Vec<PathBuf>, takes_unassigned: bool, horizon: Timestamp) -> Self {
        Self {
            roots,
            takes_unassigned,
            horizon,
            others: BTreeSet::new(),
            sessions: HashMap::new(),
            copies: HashMap::new(),
            citers: HashMap::new(),
        }
    }

    /// Takes every record, in the log's order.
    pub fn note(&mut self, entry: &Entry) {
        let named = self.named_by(entry);
        if named == Some(Owner::Other) && entry.at < self.horizon {
            self.others.extend(root_of(entry).map(Path::to_owned));
        }
        let owner = if is_session(&entry.raw_stream) {
            self.note_in_session(entry, named)
        } else {
            self.note_shared(entry, named)
        };
        if let Some(owner) = owner {
            for link in links::cited_by(entry) {
                self.citers.entry(link).or_default().insert(owner);
            }
        }
    }

    /// Returns the record's project, as far as the log has shown it yet.
    fn note_shared(&mut self, entry: &Entry, named: Option<Owner>) -> Option<Owner> {
        let Some(id) = mentions::session(entry.event()) else {
            // A manual match belongs to whoever was shown its bank line.
            let bank_line = links::subject_of(entry).filter(Link::is_bank_line);
            return named.or_else(|| self.by_citers(&bank_line?));
        };

        let session = self.sessions.entry(id.to_owned()).or_default();
        let latest = session.latest_owner();
        let starts_drill = matches!(entry.body, Body::Duty(DutyEvent::DrillStartedEvent { .. }));
        if latest.is_none() || starts_drill {
            session.awaiting_owner.push(entry.hash);
        }
        if let Some(owner) = latest {
            self.copies.insert(entry.hash, owner);
        }
        named.or(latest)
    }

    fn note_in_session(&mut self, entry: &Entry, named: Option<Owner>) -> Option<Owner> {
        let session = self.sessions.entry(entry.raw_stream.clone()).or_default();
        session.note(entry, named);
        if let Some(owner) = named {
            for hash in session.awaiting_owner.drain(..) {
                self.copies.insert(hash, owner);
            }
        }
        session.owner_at(entry.seq)
    }

    /// A record's project, by the most direct evidence that there is.
    pub fn of(&self, entry: &Entry) -> Owner {
        let session = self.sessions.get(&entry.raw_stream);
        let owner = self
            .named_by(entry)
            .or_else(|| self.copies.get(&entry.hash).copied())
            .or_else(|| session?.owner_at(entry.seq))
            .or_else(|| self.by_citers(&links::subject_of(entry)?))
            .or_else(|| session?.owner_around(entry.seq));
        match owner.unwrap_or(Owner::Unassigned) {
            Owner::Unassigned if self.holds_unassigned() => Owner::This,
            owner => owner,
        }
    }

    /// Whether the pack may show an atom's levels.
    pub fn has_atom(&self, name: &str) -> bool {
        match self.citers.get(&Link::Atom(name.to_owned())) {
            Some(citers) if citers.contains(&Owner::This) => true,
            Some(citers) if citers.contains(&Owner::Other) => false,
            _ => self.holds_unassigned(),
        }
    }

    pub fn other_projects(&self) -> Vec<PathBuf> {
        self.others.iter().cloned().collect()
    }

    /// In a log of one project, there is nobody else whose they could be.
    fn holds_unassigned(&self) -> bool {
        self.takes_unassigned || self.others.is_empty()
    }

    fn named_by(&self, entry: &Entry) -> Option<Owner> {
        match root_of(entry) {
            Some(root) if self.roots.iter().any(|own| own == root) => Some(Owner::This),
            Some(_) => Some(Owner::Other),
            // A check must not take the project of another check in its session.
            None => (entry.kind() == checks::CHECKED).then_some(Owner::Unassigned),
        }
    }

    fn by_citers(&self, link: &Link) -> Option<Owner> {
        let citers = self.citers.get(link)?;
        let is_ours = citers.contains(&Owner::This);
        let is_theirs = citers.contains(&Owner::Other);
        match (is_ours, is_theirs) {
            (true, true) if link.is_of_one_project() => Some(Owner::Unassigned),
            (true, _) => Some(Owner::This),
            (false, true) => Some(Owner::Other),
            (false, false) => None,
        }
    }
}

/// The root of the project that a record names.
fn root_of(entry: &Entry) -> Option<&Path> {
    match entry.check() {
        Some(check) => check.record.scope.project.as_deref(),
        None => mentions::project(entry.event()).map(Path::new),
    }
}
