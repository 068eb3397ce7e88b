//! Admission to verifier duty, by verdict parity with the baseline.

use gate_core::{Change, GateError};
use serde::{Deserialize, Serialize};

use super::{Case, Ruling, Runtime, STREAM, event::VerificationEvent};

/// A runtime's test against the baseline. The latest one counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Admission {
    /// Whether it gave the baseline's verdict on every case.
    pub admitted: bool,
    /// The runtime, as it was defined.
    pub runtime: Runtime,
    /// The baseline, as it was defined.
    pub baseline: Runtime,
    /// Each case.
    pub trials: Vec<Trial>,
}

/// What the two said of one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The case's name.
    pub case: String,
    /// The right verdict.
    pub expected: Ruling,
    /// The baseline's.
    pub baseline: Ruling,
    /// The runtime's.
    pub runtime: Ruling,
}

impl Trial {
    /// See the fields.
    pub fn new(case: &Case, baseline: Ruling, runtime: Ruling) -> Self {
        Self {
            case: case.name.clone(),
            expected: case.expected,
            baseline,
            runtime,
        }
    }
}

/// Admits a runtime, or withdraws its admission. It is an error if the baseline cannot tell good work from bad.
pub fn admit(
    runtime: &Runtime,
    baseline: &Runtime,
    trials: &[Trial],
) -> Result<Change<Admission>, GateError> {
    for ruling in [Ruling::Refuted, Ruling::Confirmed] {
        if !trials
            .iter()
            .any(|trial| trial.expected == ruling && trial.baseline == ruling)
        {
            return Err(GateError::Input(format!(
                "the baseline {ruling} none of the cases that must be {ruling}, so parity with it proves nothing"
            )));
        }
    }
    let admitted = trials.iter().all(|trial| trial.runtime == trial.baseline);
    let admission = Admission {
        admitted,
        runtime: runtime.clone(),
        baseline: baseline.clone(),
        trials: trials.into(),
    };
    Ok(Change::new(admission.clone()).event(STREAM, &VerificationEvent::Tested(admission), [])?)
}
