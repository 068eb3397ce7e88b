//! What a caller asks for.

use std::{collections::BTreeSet, path::PathBuf};

use gate_core::{Artifact, GateError, Lang, Rule, Timestamp};

use crate::{Month, Records, Secrets, Section, sections::custom::SectionMaker};

/// Which pack to write, and where.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// The month.
    pub month: Month,
    /// The project's root, and any other root under which its work was recorded. With none, the
    /// pack holds only what names no project.
    pub project: Vec<PathBuf>,
    /// Whether to take the records that nothing ties to a project, even if the log has other
    /// projects.
    pub unassigned: bool,
    /// The folder to make.
    pub out: PathBuf,
    /// Tells whether the month is over. It is written nowhere, so that the same log gives the same
    /// bytes.
    pub now: Timestamp,
    /// The language.
    pub lang: Lang,
    /// The zone in which the month begins and ends: `Europe/Paris` by default.
    pub timezone: String,
    /// For how many days after the month a check that names no period counts as closing it: 25 by
    /// default.
    pub closing_days: u8,
    /// The books to list invoices from, instead of the last ones that were checked.
    pub snapshot: Option<Artifact>,
    /// Dolibarr's documents folder, or a folder of invoices' files.
    pub documents: Option<PathBuf>,
    /// Whether another pack in that place may be replaced, if it is intact.
    pub replace: bool,
    /// What must not get in.
    pub secrets: Secrets,
    /// The gates' rules, for their titles in the pack's language.
    pub rules: Vec<&'static Rule>,
    /// The atoms' levels over time.
    pub atoms: Vec<AtomHistory>,
    /// The topics whose built-in sections the index shows: all of them by default. The journal,
    /// the gaps and the tables for a spreadsheet are whole either way.
    pub topics: BTreeSet<Topic>,
    pub(crate) custom_sections: Vec<SectionMaker>,
}

impl Request {
    /// A pack in English, with the defaults.
    pub fn new(month: Month, out: impl Into<PathBuf>, now: Timestamp) -> Self {
        Self {
            month,
            project: Vec::new(),
            unassigned: false,
            out: out.into(),
            now,
            lang: Lang::En,
            timezone: "Europe/Paris".to_owned(),
            // A monthly VAT return is due by the 24th at the latest.
            closing_days: 25,
            snapshot: None,
            documents: None,
            replace: false,
            secrets: Secrets::default(),
            rules: Vec::new(),
            atoms: Vec::new(),
            topics: Topic::ALL.into(),
            custom_sections: Vec::new(),
        }
    }

    /// Adds a section of your own to the index, before the journal's.
    ///
    /// `make` gets the month's records, with their secrets masked. It must depend on nothing else
    /// that changes, or the same log will not give the same bytes. If it fails, no pack is written.
    pub fn add_section(
        &mut self,
        make: impl Fn(&Records<'_>) -> Result<Section, GateError> + Send + Sync + 'static,
    ) {
        self.custom_sections.push(SectionMaker::new(make));
    }
}

/// A group of built-in sections, which one family of gates gives rise to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Topic {
    /// Invoices and payments, tax returns, and snapshots and files.
    Books,
    /// Requests, their answers and standing permissions.
    Approvals,
    /// The atoms' levels, their evidence and independent verifications.
    Atoms,
    /// Drills and periodic duties.
    Drills,
}

impl Topic {
    const ALL: [Self; 4] = [Self::Books, Self::Approvals, Self::Atoms, Self::Drills];
}

/// The levels that an atom has had.
#[derive(Debug, Clone)]
pub struct AtomHistory {
    pub(crate) name: String,
    pub(crate) levels: Vec<(Timestamp, String)>,
}

impl AtomHistory {
    /// Each level, such as `A1`, comes with the time at which it was reached, oldest first.
    pub fn new(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = (Timestamp, String)>,
    ) -> Self {
        Self {
            name: name.into(),
            levels: levels.into_iter().collect(),
        }
    }
}
