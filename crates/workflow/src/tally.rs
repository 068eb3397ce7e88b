//! What a series of trial runs proves.

use gate_core::{GateError, Report, Severity, Verdict};
use gate_events::summaries::{Parsed, SummaryPart};
use gate_values::stats::lower_bound;
use serde::Serialize;

/// How often a gate could read a stage's answer, and how often it agreed.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tally {
    /// `Fail` if an answer was not parseable, else `Error` if a run gave nothing to judge, else `Pass`.
    pub verdict: Verdict,
    /// The gate.
    pub gate: String,
    /// Who answered.
    pub producer: String,
    /// How many answers were judged.
    pub runs: u64,
    /// How many were whole, and the gate could read.
    pub parseable: u64,
    /// The rate that this proves, with 95 % confidence.
    pub parseable_at_least: f64,
    /// How many it let through.
    pub matching: u64,
    /// The rate that this proves, with 95 % confidence.
    pub matching_at_least: f64,
    /// How many were cut short. A run refuses those, whatever they hold.
    pub cut_short: u64,
    /// The answers that were not let through.
    pub misses: Vec<Miss>,
    /// The runs that gave nothing to judge, each as `case: cause`. They are in no rate.
    pub errors: Vec<String>,
}

/// An answer that was not let through.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The brief and the run, or the session.
    pub case: String,
    /// Whether it was whole, and the gate could read it.
    pub parseable: bool,
    /// Why it was refused.
    pub reasons: Vec<String>,
}

/// What came of one run.
pub(crate) enum Trial {
    Checked(Box<Report>),
    CutShort,
    Broken(String),
}

impl From<Report> for Trial {
    fn from(report: Report) -> Self {
        report
            .error
            .as_ref()
            .map(ToString::to_string)
            .map_or_else(|| Self::Checked(Box::new(report)), Self::Broken)
    }
}

impl Tally {
    /// Each trial comes after its case. With nothing to judge, the first error is returned, or else `if_none`.
    pub(crate) fn of(
        gate: &str,
        producer: String,
        trials: Vec<(String, Trial)>,
        if_none: &str,
    ) -> Result<Self, GateError> {
        let (tried, mut cut_short, mut misses, mut errors) =
            (trials.len(), 0, Vec::new(), Vec::new());
        for (case, trial) in trials {
            match trial {
                Trial::Checked(report) => misses.extend(Miss::of(case, &report)),
                Trial::CutShort => {
                    cut_short += 1;
                    let reasons =
                        vec!["the reply was cut short at the model's token limit".to_owned()];
                    misses.push(Miss {
                        case,
                        parseable: false,
                        reasons,
                    });
                }
                Trial::Broken(cause) => errors.push(format!("{case}: {cause}")),
            }
        }
        let runs = (tried - errors.len()) as u64;
        if runs == 0 {
            return Err(errors
                .into_iter()
                .next()
                .map_or(GateError::Input(if_none.to_owned()), GateError::Unavailable));
        }
        let parseable = runs - misses.iter().filter(|miss| !miss.parseable).count() as u64;
        let matching = runs - misses.len() as u64;
        Ok(Self {
            verdict: match (parseable == runs, errors.is_empty()) {
                (false, _) => Verdict::Fail,
                (true, false) => Verdict::Error,
                (true, true) => Verdict::Pass,
            },
            gate: gate.to_owned(),
            producer,
            runs,
            parseable,
            parseable_at_least: lower_bound(parseable, runs),
            matching,
            matching_at_least: lower_bound(matching, runs),
            cut_short,
            misses,
            errors,
        })
    }
}

impl Miss {
    fn of(case: String, report: &Report) -> Option<Self> {
        let parseable = Parsed::of(&report.outcome).is_ok_and(|parsed| parsed.parseable);
        let errors = report
            .outcome
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error);
        let reasons = errors.map(|finding| finding.message.clone()).collect();
        (!parseable || !report.verdict().proceeds()).then_some(Self {
            case,
            parseable,
            reasons,
        })
    }
}
