//! A whole evaluation: run the sets, have the gates check the outputs, and keep the result.

use std::path::PathBuf;

use gate_core::{Artifact, Change, Context, Gate, GateError, Mode, Report, Verdict};
use gate_events::atoms::{self, Evaluated};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Atom, Destinations, Failure, Scores, run::Run};
use crate::{GoldenConfig, GoldenGate, InjectionGate, injection::InjectionConfig};

const GOLDEN: &str = GoldenGate::ABOUT.name;
const INJECTION: &str = InjectionGate::ABOUT.name;

/// A check for the caller's engine to run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckRequest {
    /// `golden` or `injection`.
    pub gate: &'static str,
    /// Each file, after the name of its input.
    pub inputs: Vec<(&'static str, Artifact)>,
    /// Every setting of the gate. They come from `atom.toml` and override the caller's, so that a
    /// score means the same on any machine.
    pub settings: Map<String, Value>,
}

/// The result of [`Atom::evaluate`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The gates' reports.
    pub reports: Vec<Report>,
    /// The scores of this run.
    pub scores: Scores,
    /// The `scores.json` that they were written to, unless it was left as it was.
    pub scores_file: Option<PathBuf>,
    /// The inputs on which the command gave no answer.
    pub failures: Vec<Failure>,
    /// The cases that were taken out of the golden set since the last run.
    pub removed_cases: Vec<String>,
    /// What could not be written once the gates had run. Their reports hold all the same.
    pub write_error: Option<String>,
}

impl Atom {
    /// Runs the atom on its golden set and its injection suite.
    ///
    /// `check` runs the gates, in the session of `cx`. Without a session this is a trial: `commit`
    /// is not called, and `scores.json` is left as it is. `cx` is also told of the progress, and
    /// can cancel.
    pub async fn evaluate<E: From<GateError>>(
        &self,
        cx: &Context,
        destinations: &Destinations,
        check: impl AsyncFnOnce(Vec<CheckRequest>) -> Result<Vec<Report>, E>,
        commit: impl AsyncFnOnce(Change) -> Result<(), GateError>,
    ) -> Result<Evaluation, E> {
        let run = self.run(cx).await?;
        let reports = check(self.check_requests(&run)).await?;

        // The checks are recorded by now, so one failed write stops none of the others.
        let mut errors = Vec::new();
        let mut scores_file = None;
        if let Some(session) = &cx.scope().session
            && reports.iter().all(|report| report.error.is_none())
        {
            if has_run(&reports, GOLDEN)
                && let Err(error) = commit(self.mark_as_evaluated(session, &reports)?).await
            {
                errors.push(error.to_string());
            }
            match self.write_scores(&run.scores) {
                Ok(path) => scores_file = Some(path),
                Err(error) => errors.push(error.to_string()),
            }
        }
        if let Some(folder) = &destinations.outputs
            && let Err(error) = run.save(folder)
        {
            errors.push(error.to_string());
        }
        if let Err(error) = destinations.write_markdown(|| run.scores.markdown()) {
            errors.push(error.to_string());
        }

        Ok(Evaluation {
            reports,
            scores: run.scores,
            scores_file,
            failures: run.failures,
            removed_cases: run.removed,
            write_error: (!errors.is_empty()).then(|| errors.join("; ")),
        })
    }

    fn check_requests(&self, run: &Run) -> Vec<CheckRequest> {
        let atom = Some(self.name.clone());
        let fingerprint = Some(run.scores.fingerprint.clone());

        let config = GoldenConfig {
            atom: atom.clone(),
            fingerprint: fingerprint.clone(),
            ..self.golden.clone()
        };
        let golden = CheckRequest::new(GOLDEN, &config)
            .input("expected", &run.golden.expected)
            .input("actual", &run.golden.actual)
            .input("judged", &run.golden.judged)
            .input("baseline", run.golden.baseline.as_slice());
        let Some(suite) = &run.injection else {
            return vec![golden];
        };

        let config = InjectionConfig {
            atom,
            fingerprint,
            ..self.injection.clone()
        };
        let injection = CheckRequest::new(INJECTION, &config)
            .input("expected", &suite.expected)
            .input("actual", &suite.actual)
            .input("unfinished", &suite.unfinished);
        vec![golden, injection]
    }

    /// Says that the runner made the outputs of a session. Without it, the ladder marks them as
    /// manual.
    fn mark_as_evaluated(&self, session: &str, reports: &[Report]) -> Result<Change, GateError> {
        let event = Evaluated::new(&self.name, session, has_run(reports, INJECTION));
        Ok(Change::new(()).event(atoms::STREAM, &event, [atoms::key(&self.name)])?)
    }
}

impl Evaluation {
    /// The worst verdict of the gates, or `Error` if something could not be written.
    pub fn verdict(&self) -> Verdict {
        match self.write_error {
            Some(_) => Verdict::Error,
            None => self.gates_verdict(),
        }
    }

    /// The worst verdict of the gates.
    pub fn gates_verdict(&self) -> Verdict {
        self.reports
            .iter()
            .map(Report::verdict)
            .fold(Verdict::Pass, Ord::max)
    }

    /// Why the [verdict](Self::verdict) is `Error`, if it is.
    pub fn error(&self) -> Option<&str> {
        if self.gates_verdict() == Verdict::Error
            && let Some(error) = self
                .reports
                .iter()
                .find_map(|report| report.error.as_deref())
        {
            return Some(error);
        }
        self.write_error.as_deref()
    }

    /// The report of the `golden` gate.
    pub fn golden(&self) -> Option<&Report> {
        self.reports.iter().find(|report| report.gate == GOLDEN)
    }

    /// The report of the `injection` gate, if the atom has a suite.
    pub fn injection(&self) -> Option<&Report> {
        self.reports.iter().find(|report| report.gate == INJECTION)
    }
}

impl CheckRequest {
    fn new(gate: &'static str, config: &impl Serialize) -> Self {
        Self {
            gate,
            inputs: Vec::new(),
            settings: json!(config).as_object().cloned().unwrap_or_default(),
        }
    }

    fn input(mut self, name: &'static str, files: &[Artifact]) -> Self {
        self.inputs
            .extend(files.iter().map(|file| (name, file.clone())));
        self
    }
}

fn has_run(reports: &[Report], gate: &str) -> bool {
    reports
        .iter()
        .any(|report| report.gate == gate && report.mode != Mode::Off)
}
