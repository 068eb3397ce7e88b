//! Whose each record is. One store may serve several projects, and a pack holds one.
//!
//! Checks, requests and decisions name their project. Any other record takes that of the checks around it in its
//! session, or of the records that cite it.

mod links;
mod session;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use gate_core::{Digest, Timestamp};
use serde::Serialize;

use links::Link;
use session::Session;

use crate::entry::Entry;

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
                self.unassigned_checks += usize::from(entry.gate().is_some());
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
    roots: Vec<PathBuf>,
    takes_unassigned: bool,
    /// A project that begins after this does not change the month's pack.
    horizon: Timestamp,
    others: BTreeSet<PathBuf>,
    sessions: HashMap<String, Session>,
    /// The records of shared streams that name a session, each with that session's project at the time.
    copies: HashMap<Digest, Owner>,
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
        let owner = if is_shared(entry) {
            self.note_shared(entry, named)
        } else {
            self.note_in_session(entry, named)
        };
        if let Some(owner) = owner {
            for link in links::cited_by(entry) {
                self.citers.entry(link).or_default().insert(owner);
            }
        }
    }

    fn note_shared(&mut self, entry: &Entry, named: Option<Owner>) -> Option<Owner> {
        let Some(id) = [entry.text("/session"), entry.text("/sessionId")]
            .into_iter()
            .find(|id| !id.is_empty())
        else {
            return named
                .or_else(|| self.by_citers(&links::subject_of(entry).filter(Link::is_bank_line)?));
        };
        let session = self.sessions.entry(id.to_owned()).or_default();
        let latest = session.latest();
        if latest.is_none() || entry.kind() == "DrillStartedEvent" {
            session.announced.push(entry.hash);
        }
        self.copies.extend(latest.map(|owner| (entry.hash, owner)));
        named.or(latest)
    }

    fn note_in_session(&mut self, entry: &Entry, named: Option<Owner>) -> Option<Owner> {
        let session = self.sessions.entry(entry.stream.clone()).or_default();
        session.note(entry, named);
        if let Some(owner) = named {
            self.copies
                .extend(session.announced.drain(..).map(|hash| (hash, owner)));
        }
        session.marked(entry.seq)
    }

    pub fn of(&self, entry: &Entry) -> Owner {
        let session = self.sessions.get(&entry.stream);
        let owner = self
            .named_by(entry)
            .or_else(|| self.copies.get(&entry.hash).copied())
            .or_else(|| session?.marked(entry.seq))
            .or_else(|| self.by_citers(&links::subject_of(entry)?))
            .or_else(|| session?.around(entry.seq));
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
            // It must not take the project of another check in its session.
            None => entry.gate().map(|_| Owner::Unassigned),
        }
    }

    fn by_citers(&self, link: &Link) -> Option<Owner> {
        let citers = self.citers.get(link)?;
        match (
            citers.contains(&Owner::This),
            citers.contains(&Owner::Other),
        ) {
            (true, true) if link.is_of_one_project() => Some(Owner::Unassigned),
            (true, _) => Some(Owner::This),
            (false, true) => Some(Owner::Other),
            (false, false) => None,
        }
    }
}

fn root_of(entry: &Entry) -> Option<&Path> {
    let decided_in = entry
        .text("/project")
        .strip_prefix("project:")
        .unwrap_or_default();
    let roots = [
        entry.text("/scope/project"),
        entry.text("/projectId"),
        decided_in,
    ];
    roots
        .into_iter()
        .find(|root| !root.is_empty())
        .map(Path::new)
}

fn is_shared(entry: &Entry) -> bool {
    entry.stream.starts_with("__")
}
