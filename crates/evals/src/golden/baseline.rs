//! What an earlier run got right.

use std::{collections::BTreeMap, fmt};

use gate_core::{Artifact, GateError};
use gate_values::text;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::score::{Case, Set};
use crate::{
    compare::{Field, State},
    words::shown,
};

const MOST_BYTES: u64 = 256 << 20;

/// The part of a scores file that tells of each field.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// These fields still count as having been right, so a second run lists them again.
    pub(crate) regressions: Vec<Regression>,
    /// By case, then by pointer.
    pub(crate) cases: BTreeMap<String, BTreeMap<String, State>>,
    /// The regressions of a file that was read, by case.
    #[serde(skip)]
    unaccepted: BTreeMap<String, Vec<Regression>>,
}

/// A field that was right, and no longer is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regression {
    /// The case.
    pub case: String,
    /// The field, as a JSON pointer.
    pub field: String,
    /// The right value, worded for a person.
    pub expected: String,
    /// What the atom now gives, worded likewise.
    pub actual: String,
    /// Whether the case or the field has since been taken out of the set. `actual` is then the last value seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

impl Baseline {
    pub(crate) fn new(
        regressions: Vec<Regression>,
        cases: BTreeMap<String, BTreeMap<String, State>>,
    ) -> Self {
        Self {
            regressions,
            cases,
            unaccepted: BTreeMap::new(),
        }
    }

    /// The state that each field is to be held to.
    pub(crate) fn read(file: &Artifact) -> Result<Self, GateError> {
        let mut baseline: Self = read_scores(file)?;
        for lost in std::mem::take(&mut baseline.regressions) {
            baseline
                .cases
                .entry(lost.case.clone())
                .or_default()
                .insert(lost.field.clone(), State::Right);
            baseline
                .unaccepted
                .entry(lost.case.clone())
                .or_default()
                .push(lost);
        }
        Ok(baseline)
    }

    /// A new case has none. A field that was not there was rightly absent.
    pub(crate) fn regressions<'a>(
        &'a self,
        case: &'a Case<'_>,
    ) -> impl Iterator<Item = Regression> + 'a {
        let before = self.cases.get(case.name);
        let has_regressed =
            move |field: &&Field<'_>| match before.map(|before| before.get(&field.place.pointer)) {
                Some(Some(was)) => *was == State::Right && field.state != State::Right,
                Some(None) => field.state == State::Invented,
                None => false,
            };
        let present = case.fields.iter().filter(has_regressed).map(|field| {
            let [expected, actual] = field.shown();
            Regression {
                case: case.name.to_owned(),
                field: field.place.pointer.clone(),
                expected,
                actual,
                removed: false,
            }
        });
        // An invented field that has gone is mended. An expected one has been taken out of the case.
        let is_gone = |lost: &&Regression| {
            let mut rests = case
                .fields
                .iter()
                .filter_map(|field| field.place.pointer.strip_prefix(&lost.field));
            !case.fields.is_empty()
                && lost.expected != shown(None)
                && !rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        present.chain(
            self.unaccepted
                .get(case.name)
                .into_iter()
                .flatten()
                .filter(is_gone)
                .map(Regression::as_removed),
        )
    }

    /// The regressions of the cases that a set no longer has.
    pub(crate) fn orphans<'a>(&'a self, set: &'a Set) -> impl Iterator<Item = Regression> + 'a {
        self.unaccepted
            .values()
            .flatten()
            .filter(|lost| !set.has(&lost.case))
            .map(Regression::as_removed)
    }
}

impl Regression {
    fn as_removed(&self) -> Self {
        Self {
            removed: true,
            ..self.clone()
        }
    }
}

pub(crate) fn read_scores<T: DeserializeOwned>(file: &Artifact) -> Result<T, GateError> {
    let unusable = |why: String| {
        GateError::Input(format!(
            "{} is not a scores file: {why}; restore it, or delete it to start afresh",
            file.name()
        ))
    };
    let bytes = file.read(MOST_BYTES)?;
    let text = text::decode(&bytes).map_err(|error| unusable(error.to_string()))?;
    serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (
            Self {
                case,
                expected,
                actual,
                ..
            },
            field,
        ) = (self, self.field.trim_start_matches('/'));
        match self.removed {
            true => write!(
                f,
                "{case}: {field} was right ({expected}), became {actual}, and was taken out of the set"
            ),
            false => write!(
                f,
                "{case}: {field} was right ({expected}), and is now {actual}"
            ),
        }
    }
}
