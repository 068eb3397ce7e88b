//! What a run tells its caller.

use std::collections::BTreeMap;

use gate_core::{Outcome, Report, Verdict};
use serde::Serialize;

/// What came of a run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The gravest of its stages' verdicts.
    pub verdict: Verdict,
    /// The session.
    pub session: String,
    /// Why it stopped, if it did not complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The stages that were reached.
    pub stages: Vec<StageRun>,
    /// The text of each artifact whose stage finished, unless it is larger than 8 MiB.
    pub artifacts: BTreeMap<String, String>,
}

impl Run {
    /// The name of the last stage that was reached.
    pub fn last_stage(&self) -> Option<&str> {
        self.stages.last().map(|stage| stage.name.as_str())
    }

    /// Why it stopped, if no gate's report says so, as when a command fails.
    pub fn unreported_reason(&self) -> Option<&str> {
        let has_no_report = self.stages.last()?.reports.is_empty();
        self.reason.as_deref().filter(|_| has_no_report)
    }

    /// The reports of every stage's gates, in order. They name no session, since the run does.
    pub fn gate_reports(&self) -> Vec<Report> {
        let mut reports = Vec::new();
        for report in self.stages.iter().flat_map(|stage| &stage.reports) {
            let mut report = report.clone();
            report.session = None;
            reports.push(report);
        }
        reports
    }

    /// The run as a whole, as the report of a gate of this name.
    pub fn to_report(&self, name: &str) -> Report {
        let mut report = Report::new(name, Outcome::bare(self.verdict));
        report.session = Some(self.session.clone());
        if let Some(stage) = self.last_stage()
            && let Some(reason) = self.unreported_reason()
        {
            let reason = format!("{stage}: {reason}");
            match self.verdict {
                Verdict::Pending => report.outcome.feedback = Some(reason),
                _ => report.error = Some(reason),
            }
        }
        report
    }
}

/// What came of a stage.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StageRun {
    /// The stage.
    pub name: String,
    /// `command`, `scripted`, `model NAME`, `gates`, or `earlier run` for one that is in doubt.
    pub producer: String,
    /// Its verdict.
    pub verdict: Verdict,
    /// The number of its last attempt.
    pub attempts: u32,
    /// The reports of that attempt, in their declared order.
    pub reports: Vec<Report>,
    /// Whether it was finished before this run was resumed.
    #[serde(rename = "earlier", skip_serializing_if = "std::ops::Not::not")]
    pub is_earlier: bool,
}

impl StageRun {
    pub(super) fn new(name: &str, producer: String) -> Self {
        Self {
            name: name.to_owned(),
            producer,
            verdict: Verdict::Error,
            attempts: 0,
            reports: Vec::new(),
            is_earlier: false,
        }
    }
}

/// A step of a run, for a display.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Step<'a> {
    /// An attempt begins.
    #[non_exhaustive]
    Attempt {
        /// The stage.
        stage: &'a str,
        /// Who does the work.
        producer: &'a str,
        /// From 1.
        number: u32,
        /// How many there may be.
        of: u32,
    },
    /// An attempt failed, and this goes back to the stage.
    Feedback(&'a str),
    /// A stage has failed that may have taken effect, and this is what a person is asked.
    Question(&'a str),
    /// A stage is over.
    Finished(&'a StageRun),
}
