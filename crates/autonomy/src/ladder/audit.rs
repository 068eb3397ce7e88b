//! The random tenth of the clean months' items, which a person verifies again.

use std::str::FromStr;

use gate_core::{Digest, GateError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{event::LadderEvent, months::CleanMonths, state::AtomState};

const ONE_IN: usize = 10;

/// A sample, and what was found in it so far.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The months that it covers, as in `2026-03`.
    pub months: Vec<String>,
    /// How many items those months hold.
    pub population: usize,
    /// The digest of those items and their times. The sample is the tenth with the lowest digest of
    /// seed and id.
    pub seed: Digest,
    /// The items to verify again.
    pub sample: Vec<Sampled>,
}

/// An item of a sample.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sampled {
    /// The id under which it was approved.
    pub item: String,
    /// What was found, once it has been verified.
    pub result: Option<AuditResult>,
    /// Who verified it.
    pub by: Option<String>,
    /// What they noted.
    pub note: Option<String>,
}

/// What an auditor found in an item, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AuditResult {
    /// Nothing.
    Clean,
    /// A flaw with no consequence.
    Minor,
    /// A flaw that matters. It is an incident.
    Material,
}

impl AuditResult {
    /// As it is typed and stored.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Minor => "minor",
            Self::Material => "material",
        }
    }
}

impl FromStr for AuditResult {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let known = [Self::Clean, Self::Minor, Self::Material];
        known
            .into_iter()
            .find(|result| text.trim().eq_ignore_ascii_case(result.as_str()))
            .ok_or_else(|| GateError::Input(gate_core::did_you_mean(text, known.map(Self::as_str))))
    }
}

impl Audit {
    pub(super) fn new(
        months: Vec<String>,
        population: usize,
        seed: Digest,
        sample: Vec<String>,
    ) -> Self {
        let sample = sample
            .into_iter()
            .map(|item| Sampled {
                item,
                result: None,
                by: None,
                note: None,
            })
            .collect();
        Self {
            months,
            population,
            seed,
            sample,
        }
    }

    /// The atom's audit, unless a correction has since made other months count.
    pub(super) fn current<'a>(state: &'a AtomState, months: &CleanMonths) -> Option<&'a Self> {
        state
            .audit
            .as_ref()
            .filter(|audit| audit.months == months.names())
    }

    /// The items that nobody has verified yet.
    pub fn pending(&self) -> impl Iterator<Item = &str> {
        self.sample
            .iter()
            .filter(|sampled| sampled.result.is_none())
            .map(|sampled| sampled.item.as_str())
    }

    pub(super) fn record(&mut self, item: &str, result: AuditResult, by: &str, note: Option<&str>) {
        if let Some(sampled) = self.sample.iter_mut().find(|sampled| sampled.item == item) {
            sampled.result = Some(result);
            sampled.by = Some(by.to_owned());
            sampled.note = note.map(str::to_owned);
        }
    }
}

/// Depends on nothing but months that are over, so neither waiting nor asking again gives another
/// sample.
pub(super) fn draw(atom: &str, months: &CleanMonths) -> LadderEvent {
    let items = months.items().concat();
    let record = Vec::from_iter(items.iter().map(|approved| (&approved.item, approved.at)));
    let seed = Digest::of(json!([atom, record]).to_string());

    let mut sample = Vec::from_iter(items.iter().map(|approved| approved.item.clone()));
    sample.sort_by_cached_key(|item| seed.chain(item));
    sample.truncate(items.len().div_ceil(ONE_IN));
    sample.sort();

    LadderEvent::AuditDrawn {
        atom: atom.to_owned(),
        months: months.names(),
        population: items.len(),
        seed,
        sample,
    }
}
