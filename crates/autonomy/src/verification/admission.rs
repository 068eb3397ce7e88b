//! Admission to verifier duty, by verdict parity with the baseline.

use gate_core::{Change, GateError, Verdict};
use serde::{Deserialize, Serialize};

use super::{Case, Conclusion, Reply, Runtime, STREAM, Verifier, event::VerificationEvent};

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
    /// What the two said of each case.
    pub trials: Vec<Trial>,
}

impl Admission {
    /// `Pass` if the runtime is admitted, else `Fail`.
    pub fn verdict(&self) -> Verdict {
        if self.admitted {
            Verdict::Pass
        } else {
            Verdict::Fail
        }
    }
}

/// A runtime, the baseline, and the cases to put to both.
#[derive(Debug)]
pub struct AdmissionTest<'a> {
    pub(super) baseline: &'a Verifier,
    pub(super) candidate: &'a Verifier,
    pub(super) cases: Vec<Case>,
}

impl AdmissionTest<'_> {
    /// Has `ask` put each case's brief to both, and [decides](admit). `on_case` is told as each
    /// case begins.
    pub async fn run<E: From<GateError>>(
        &self,
        on_case: impl Fn(&Case),
        ask: impl AsyncFn(&Verifier, &Case) -> Result<Reply, E>,
    ) -> Result<Change<Admission>, E> {
        let mut trials = Vec::new();
        for case in &self.cases {
            on_case(case);
            let baseline = ask(self.baseline, case).await?;
            let candidate = ask(self.candidate, case).await?;
            trials.push(Trial::new(case, baseline.conclusion, candidate.conclusion));
        }
        Ok(admit(
            &self.candidate.runtime,
            &self.baseline.runtime,
            &trials,
        )?)
    }
}

/// What the two said of one case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The case's name.
    pub case: String,
    /// The right verdict.
    pub expected: Conclusion,
    /// The baseline's.
    pub baseline: Conclusion,
    /// The runtime's.
    pub runtime: Conclusion,
}

impl Trial {
    /// The two conclusions on a case.
    pub fn new(case: &Case, baseline: Conclusion, runtime: Conclusion) -> Self {
        Self {
            case: case.name.clone(),
            expected: case.expected,
            baseline,
            runtime,
        }
    }
}

/// Admits a runtime, or withdraws its admission. It is an error if the baseline cannot tell good
/// work from bad.
pub fn admit(
    runtime: &Runtime,
    baseline: &Runtime,
    trials: &[Trial],
) -> Result<Change<Admission>, GateError> {
    for conclusion in [Conclusion::Refuted, Conclusion::Confirmed] {
        if !trials
            .iter()
            .any(|trial| trial.expected == conclusion && trial.baseline == conclusion)
        {
            return Err(GateError::Input(format!(
                "the baseline {conclusion} none of the cases that must be {conclusion}, so parity \
                 with it proves nothing"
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
    let event = VerificationEvent::Tested(admission.clone());
    Ok(Change::new(admission).event(STREAM, &event, [])?)
}
