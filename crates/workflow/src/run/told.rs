//! What a run tells its caller.

use std::collections::BTreeMap;

use gate_core::{Report, Verdict};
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

/// What came of a stage.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StageRun {
    /// The stage.
    pub name: String,
    /// `command`, `scripted`, `model NAME`, `gates`, or `earlier run`.
    pub producer: String,
    /// Its verdict.
    pub verdict: Verdict,
    /// The number of its last attempt; 0 if an earlier run finished it.
    pub attempts: u32,
    /// The reports of that attempt, in their declared order.
    pub reports: Vec<Report>,
}

impl StageRun {
    pub(super) fn new(name: &str, producer: String) -> Self {
        Self {
            name: name.to_owned(),
            producer,
            verdict: Verdict::Error,
            attempts: 0,
            reports: Vec::new(),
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
