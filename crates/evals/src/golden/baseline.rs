//! What an earlier run got right.

use std::{collections::BTreeMap, fmt};

use gate_core::{Artifact, GateError, Phrase, phrase};
use gate_values::text;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::score::{Case, Set};
use crate::{
    compare::{Field, State, is_within},
    display::{shown, worded},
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
    /// The case's name, without `.json`.
    pub case: String,
    /// The field, as a JSON pointer.
    pub field: String,
    /// The right value, worded for a person.
    pub expected: String,
    /// What the atom now gives, worded likewise.
    pub actual: String,
    /// Whether the case or the field has since been taken out of the set. `actual` is then the last
    /// value seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

impl Baseline {
    #[cfg(feature = "runner")]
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

    /// Reads a scores file. A regression that was not accepted counts as a field that was right.
    pub(crate) fn read(file: &Artifact) -> Result<Self, GateError> {
        let mut baseline: Self = read_scores(file)?;
        for regression in std::mem::take(&mut baseline.regressions) {
            let case = regression.case.clone();
            let states = baseline.cases.entry(case.clone()).or_default();
            states.insert(regression.field.clone(), State::Right);
            baseline
                .unaccepted
                .entry(case)
                .or_default()
                .push(regression);
        }
        Ok(baseline)
    }

    /// The fields of a case that were right, and are now wrong or taken out. A new case has none.
    pub(crate) fn regressions(&self, case: &Case<'_>) -> Vec<Regression> {
        let Some(before) = self.cases.get(case.name) else {
            return Vec::new();
        };

        let mut regressions = Vec::new();
        for field in &case.fields {
            let has_regressed = match before.get(&field.place.pointer) {
                Some(was) => *was == State::Right && field.state != State::Right,
                // A field that was not there was rightly absent.
                None => field.state == State::Invented,
            };
            if has_regressed {
                regressions.push(Regression::new(case.name, field));
            }
        }
        for earlier in self.unaccepted.get(case.name).into_iter().flatten() {
            if earlier.is_removed_from(case) {
                regressions.push(earlier.as_removed());
            }
        }
        regressions
    }

    /// The regressions of the cases that a set no longer has.
    pub(crate) fn orphans<'a>(&'a self, set: &'a Set) -> impl Iterator<Item = Regression> + 'a {
        self.unaccepted
            .values()
            .flatten()
            .filter(|regression| !set.has(&regression.case))
            .map(Regression::as_removed)
    }
}

impl Regression {
    fn new(case: &str, field: &Field<'_>) -> Self {
        let [expected, actual] = field.shown();
        Self {
            case: case.to_owned(),
            field: field.place.pointer.clone(),
            expected,
            actual,
            removed: false,
        }
    }

    /// Whether someone took the field out of the right answer. An invented field that has gone is
    /// mended instead.
    fn is_removed_from(&self, case: &Case<'_>) -> bool {
        let is_readable = !case.fields.is_empty();
        let was_invented = self.expected == shown(None);
        let is_present = case
            .fields
            .iter()
            .any(|field| is_within(&field.place.pointer, &self.field));
        is_readable && !was_invented && !is_present
    }

    pub(super) fn wording(&self) -> Phrase {
        let case = &self.case;
        let field = self.field.trim_start_matches('/');
        let expected = worded(&self.expected);
        let actual = worded(&self.actual);
        if self.removed {
            phrase!(
                "{case}: {field} was right ({expected}), became {actual}, and was taken out of the \
                 set",
                "{case} : {field} était juste ({expected:#}), est devenu {actual:#}, et a été \
                 retiré du jeu"
            )
        } else {
            phrase!(
                "{case}: {field} was right ({expected}), and is now {actual}",
                "{case} : {field} était juste ({expected:#}), et est maintenant {actual:#}"
            )
        }
    }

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
        fmt::Display::fmt(&self.wording(), f)
    }
}
