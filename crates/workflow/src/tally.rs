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
    /// `Fail` if an answer was not parseable, else `Error` if a run gave nothing to judge, else
    /// `Pass`.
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
        match report.error {
            Some(error) => Self::Broken(error),
            None => Self::Checked(Box::new(report)),
        }
    }
}

impl Tally {
    /// Each trial comes after its case. With nothing to judge, the first error is returned, or else
    /// `if_none`.
    pub(crate) fn of(
        gate: &str,
        producer: String,
        trials: Vec<(String, Trial)>,
        if_none: &str,
    ) -> Result<Self, GateError> {
        let tried = trials.len();
        let mut cut_short = 0;
        let mut misses = Vec::new();
        let mut errors = Vec::new();
        for (case, trial) in trials {
            match trial {
                Trial::Checked(report) => misses.extend(Miss::of(case, &report)),
                Trial::CutShort => {
                    cut_short += 1;
                    misses.push(Miss::cut_short(case));
                }
                Trial::Broken(cause) => errors.push(format!("{case}: {cause}")),
            }
        }

        let runs = (tried - errors.len()) as u64;
        if runs == 0 {
            return Err(match errors.into_iter().next() {
                Some(first) => GateError::Unavailable(first),
                None => GateError::Input(if_none.to_owned()),
            });
        }

        let parseable = runs - misses.iter().filter(|miss| !miss.parseable).count() as u64;
        let matching = runs - misses.len() as u64;
        let verdict = if parseable < runs {
            Verdict::Fail
        } else if errors.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Error
        };
        Ok(Self {
            verdict,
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
    fn cut_short(case: String) -> Self {
        Self {
            case,
            parseable: false,
            reasons: vec!["the reply was cut short at the model's token limit".to_owned()],
        }
    }

    fn of(case: String, report: &Report) -> Option<Self> {
        let parseable = Parsed::of(&report.outcome).is_ok_and(|parsed| parsed.parseable);
        if parseable && report.verdict().proceeds() {
            return None;
        }
        let errors = report
            .outcome
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error);
        let reasons = errors.map(|finding| finding.message.clone()).collect();
        Some(Self {
            case,
            parseable,
            reasons,
        })
    }
}
