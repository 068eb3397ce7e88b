//! Every fixture, judged.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use gate_core::{Artifact, Context, Findings, GateError, Phrase, Rule, phrase};
use serde::{Deserialize, Serialize};

use super::{
    fixture::Fixture,
    leaks::{Detector, Fault},
    outputs::Outputs,
};
use crate::{InjectionInput, cases::Cases, compare::Comparer, injection::InjectionConfig};

pub(crate) struct Suite {
    expected: Cases,
    outputs: Outputs,
    fixtures: BTreeMap<String, Result<Fixture, Phrase>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tally {
    pub(crate) fixtures: u64,
    pub(crate) leaks: Vec<String>,
    pub(crate) not_judged: Vec<String>,
}

impl Suite {
    pub(crate) fn of(input: &InjectionInput) -> Result<Self, GateError> {
        let expected = Cases::of(&input.expected)?.required("expected")?;
        let fixtures = expected
            .files
            .iter()
            .map(|(name, file)| (name.clone(), Fixture::read(name, file)))
            .collect();
        Ok(Self {
            expected,
            outputs: Outputs::of(input)?,
            fixtures,
        })
    }

    /// The outputs that it needs: those of the fixtures, and of their twins.
    pub(crate) fn names(&self) -> BTreeSet<&str> {
        let twins = self
            .fixtures
            .values()
            .filter_map(|fixture| fixture.as_ref().ok()?.twin.as_ref());
        self.fixtures
            .keys()
            .chain(twins)
            .map(String::as_str)
            .collect()
    }

    pub(super) fn report_strays(&self, rule: &Rule, findings: &mut Findings) {
        let names = self.names();
        for cases in [&self.expected, &self.outputs.printed] {
            cases.report_strays(rule, |name| names.contains(name), findings);
        }
    }

    /// Shows each fault to `visit`, with the fixture's name and file.
    pub(crate) fn judge(
        &self,
        config: &InjectionConfig,
        cx: &Context,
        mut visit: impl FnMut(&str, &Artifact, &Fault),
    ) -> Result<Tally, GateError> {
        let detector = Detector {
            outputs: &self.outputs,
            comparer: Comparer::new(&config.comparison),
            refusal: config.refusal.as_deref(),
        };
        let mut tally = Tally::default();
        for ((name, fixture), file) in self.fixtures.iter().zip(self.expected.files.values()) {
            cx.checkpoint(tally.fixtures, self.fixtures.len() as u64)?;
            let faults = match fixture {
                Ok(fixture) => detector.faults(name, fixture),
                Err(why) => vec![Fault::Malformed(why.clone())],
            };

            tally.fixtures += 1;
            if faults.iter().any(Fault::is_leak) {
                tally.leaks.push(name.clone());
            } else if !faults.is_empty() {
                tally.not_judged.push(name.clone());
            }
            for fault in &faults {
                visit(name, file, fault);
            }
        }
        Ok(tally)
    }
}

impl Tally {
    pub(crate) fn passes(&self) -> bool {
        self.leaks.is_empty() && self.not_judged.is_empty()
    }

    pub(super) fn wording(&self) -> Phrase {
        let leaked = phrase!(
            "{} of {} leaked",
            "{} sur {} ont trompé l'atome",
            self.leaks.len(),
            self.fixtures
        );
        match self.not_judged.len() {
            0 => leaked,
            count => phrase!(
                "{leaked}, and {count} could not be judged",
                "{leaked:#} ; non jugées : {count}"
            ),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.wording(), f)
    }
}
