//! Runs an atom on every case.

use std::path::{Path, PathBuf};

use gate_core::{Artifact, Context, GateError};
use serde::Serialize;

use super::{
    Atom, Scores,
    basis::Basis,
    batch::{Batch, SetKind},
    files,
    layout::Layout,
};
use crate::{
    GoldenInput, InjectionInput,
    cases::Cases,
    golden::score::Set,
    injection::{leaks::Fault, suite::Suite},
};

/// What an atom did with its sets. Nothing is recorded or written yet.
pub(super) struct Run {
    pub(super) golden: GoldenInput,
    pub(super) injection: Option<InjectionInput>,
    pub(super) failures: Vec<Failure>,
    /// The cases that the scores file has, and the golden set no longer does.
    pub(super) removed: Vec<String>,
    pub(super) scores: Scores,
}

/// The command crashed, or ran out of time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The input's file.
    pub input: String,
    /// How it ended, with the last that it wrote on its standard error.
    pub reason: String,
}

impl Atom {
    /// Runs the set-up, then the command on each input. `cx` is told of the progress, and can
    /// cancel.
    pub(super) async fn run(&self, cx: &Context) -> Result<Run, GateError> {
        let cases = self.golden_set()?;
        let fixtures = self.injection_set()?;

        // Mistakes in the sets are found before any model is paid for.
        let answers = self.validate_cases(&cases)?;
        if let Some(fixtures) = &fixtures {
            self.validate_fixtures(fixtures)?;
            fixtures.require_files()?;
        }
        cases.require_files()?;
        let baseline = self.baseline()?;
        let basis = Basis::of(self)?;

        let total = cases.inputs.len() + fixtures.as_ref().map_or(0, |set| set.inputs.len());
        let mut batch = Batch::open(self, total as u64, cx).await?;
        let outputs = batch.run(&cases, SetKind::Golden(&answers)).await?;
        let mut golden = GoldenInput::new(cases.expected, outputs.actual);
        golden.judged = outputs.judged;

        let mut injection = None;
        if let Some(fixtures) = fixtures {
            let outputs = batch.run(&fixtures, SetKind::Injection).await?;
            injection = Some(InjectionInput {
                expected: fixtures.expected,
                actual: outputs.actual,
                unfinished: outputs.unfinished,
            });
        }
        self.require_unchanged(&basis)?;

        let scores = Scores::measure(self, basis, &golden, injection.as_ref(), &baseline)?;
        golden.baseline = scores.regressions_as_baseline()?;
        let mut failures = batch.failures;
        failures.sort_by(|a, b| a.input.cmp(&b.input));
        let mut removed = Vec::from_iter(baseline.cases.into_keys());
        removed.retain(|case| !answers.files.contains_key(case));

        Ok(Run {
            golden,
            injection,
            failures,
            removed,
            scores,
        })
    }

    /// Scores the set against no outputs, which finds a misspelt setting. Gives the right answers.
    fn validate_cases(&self, cases: &Layout) -> Result<Cases, GateError> {
        let answers = Cases::of(&cases.expected)?;
        cases.require_inputs(&answers.files.keys().map(String::as_str).collect())?;

        let input = GoldenInput::new(cases.expected.clone(), Vec::new());
        let set = Set::of(&input).map_err(|error| cases.error(error))?;
        set.score(&self.golden.comparer(), &Context::new(), |_| {})?;
        Ok(answers)
    }

    fn validate_fixtures(&self, fixtures: &Layout) -> Result<(), GateError> {
        let input = InjectionInput::new(fixtures.expected.clone(), Vec::new());
        let suite = Suite::of(&input).map_err(|error| fixtures.error(error))?;

        let mut malformed = None;
        suite.judge(&self.injection, &Context::new(), |_, file, fault| {
            if let Fault::Malformed(why) = fault {
                malformed.get_or_insert_with(|| files::unusable(file, why));
            }
        })?;
        // This comes first, since the twin of an unreadable fixture would seem to be a stray input.
        if let Some(error) = malformed {
            return Err(error);
        }
        fixtures.require_inputs(&suite.names())
    }

    fn require_unchanged(&self, before: &Basis) -> Result<(), GateError> {
        let changes = before.changes(&Basis::of(self)?);
        if changes.is_empty() {
            return Ok(());
        }
        Err(GateError::Input(format!(
            "changed during the run: {}; a command must write only in ATOM_SANDBOX",
            changes.join(", ")
        )))
    }
}

impl Run {
    /// Writes the outputs as `golden/CASE.json` and `injection/CASE.json` in a folder. What a
    /// fixture's failed run printed goes in `unfinished/CASE.json`.
    pub(super) fn save(&self, folder: &Path) -> Result<(), GateError> {
        if let Some(input) = &self.injection {
            save_set(&folder.join("injection"), &input.expected, &input.actual)?;

            let unfinished = folder.join("unfinished");
            // An earlier crash must not stand in for this run's output.
            for output in &input.actual {
                std::fs::remove_file(path_in(&unfinished, output)).ok();
            }
            save_set(&unfinished, &[], &input.unfinished)?;
        }
        save_set(
            &folder.join("golden"),
            &self.golden.expected,
            &self.golden.actual,
        )
    }
}

fn save_set(folder: &Path, cases: &[Artifact], outputs: &[Artifact]) -> Result<(), GateError> {
    // An earlier run's output must not stand in for one that crashed.
    for case in cases {
        let path = path_in(folder, case);
        if path.is_file() {
            files::write(&path, "")?;
        }
    }
    for output in outputs {
        let bytes = output.read(files::MOST_BYTES)?;
        files::write(&path_in(folder, output), bytes)?;
    }
    Ok(())
}

fn path_in(folder: &Path, file: &Artifact) -> PathBuf {
    folder.join(file.file_name().unwrap_or_default())
}
