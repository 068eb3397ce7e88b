//! Runs an atom on every case.

use std::path::Path;

use gate_core::{Artifact, Context, GateError};
use serde::Serialize;

use super::{Atom, Scores, basis::Basis, batch::Batch, files, layout::Layout, scores};
use crate::{
    GoldenConfig, GoldenInput, InjectionConfig, InjectionInput,
    cases::Cases,
    golden::{baseline::Baseline, score::Set},
    injection::{fixture::Fault, suite::Suite},
};

/// What an atom did with its sets. Nothing is recorded or written yet.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run {
    /// What to give the `golden` gate.
    pub golden: (GoldenInput, GoldenConfig),
    /// What to give the `injection` gate, if the atom has a suite.
    pub injection: Option<(InjectionInput, InjectionConfig)>,
    /// The inputs on which the command gave no answer.
    pub failures: Vec<Failure>,
    /// The cases that the scores file has, and the golden set no longer does.
    pub removed: Vec<String>,
    /// The new content of the scores file.
    pub scores: Scores,
}

/// The command crashed, or ran out of time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The input's file.
    pub input: String,
    /// How it ended, with its last words.
    pub reason: String,
}

impl Atom {
    /// Runs the set-up, then the command on each input. `cx` is told of the progress, and can cancel.
    pub async fn run(&self, cx: &Context) -> Result<Run, GateError> {
        let (cases, fixtures) = (self.golden_set()?, self.injection_set()?);
        let mut golden = GoldenInput::new(cases.expected.clone(), Vec::new());
        let answers = self.rehearse(&cases, fixtures.as_ref())?;
        let kept = self.folder.join(scores::FILE);
        let baseline = kept
            .exists()
            .then(|| Baseline::read(&Artifact::from_path(kept)))
            .transpose()?
            .unwrap_or_default();
        let basis = Basis::of(self)?;

        let total = [Some(&cases), fixtures.as_ref()]
            .into_iter()
            .flatten()
            .map(|set| set.inputs.len() as u64)
            .sum();
        let mut batch = Batch::open(self, total, cx).await?;
        (golden.actual, golden.judged) = batch.outputs(&cases, Some(&answers)).await?;
        let injection = match fixtures {
            Some(set) => {
                let (actual, _) = batch.outputs(&set, None).await?;
                Some(InjectionInput {
                    expected: set.expected,
                    actual,
                    unfinished: batch.unfinished.clone(),
                })
            }
            None => None,
        };
        let changes = basis.changes(&Basis::of(self)?);
        if !changes.is_empty() {
            let changes = changes.join(", ");
            return Err(GateError::Input(format!(
                "changed during the run: {changes}; a command must write only in ATOM_SANDBOX"
            )));
        }

        let (atom, fingerprint) = (Some(self.name.clone()), Some(basis.fingerprint()));
        let scores = Scores::measure(self, basis, &golden, injection.as_ref(), &baseline)?;
        golden.baseline = scores.baseline()?;
        let config = InjectionConfig {
            atom: atom.clone(),
            fingerprint: fingerprint.clone(),
            ..self.injection.clone()
        };
        batch.failures.sort_by(|a, b| a.input.cmp(&b.input));
        Ok(Run {
            golden: (
                golden,
                GoldenConfig {
                    atom,
                    fingerprint,
                    ..self.golden.clone()
                },
            ),
            injection: injection.map(|input| (input, config)),
            failures: batch.failures,
            removed: baseline
                .cases
                .into_keys()
                .filter(|case| !answers.files.contains_key(case))
                .collect(),
            scores,
        })
    }

    /// Finds the mistakes of the sets before any model is paid for, and gives the right answers.
    fn rehearse(&self, cases: &Layout, fixtures: Option<&Layout>) -> Result<Cases, GateError> {
        let answers = Cases::of(&cases.expected)?;
        cases.require_inputs(&answers.files.keys().map(String::as_str).collect())?;
        let set = Set::of(&GoldenInput::new(cases.expected.clone(), Vec::new()))
            .map_err(|error| cases.blame(error))?;
        set.score(&self.golden.comparer(), &Context::new(), |_| {})?;
        if let Some(fixtures) = fixtures {
            let suite = Suite::of(&InjectionInput::new(fixtures.expected.clone(), Vec::new()));
            let (suite, mut malformed) = (suite.map_err(|error| fixtures.blame(error))?, Ok(()));
            // The twin of a fixture that cannot be read would seem to be a stray input.
            suite.judge(&self.injection, &Context::new(), |_, file, fault| {
                if let (Fault::Malformed(why), Ok(())) = (fault, &malformed) {
                    malformed = Err(files::unusable(file, why));
                }
            })?;
            malformed.and_then(|()| fixtures.require_inputs(&suite.names()))?;
        }
        let mut files = [Some(cases), fixtures]
            .into_iter()
            .flatten()
            .flat_map(|set| set.inputs.values().chain(&set.expected));
        files
            .try_for_each(|file| file.size().map(drop))
            .map(|()| answers)
    }
}

impl Run {
    /// Writes the outputs as `golden/CASE.json` and `injection/CASE.json` in a folder. What a fixture's failed run printed
    /// goes in `unfinished/CASE.json`.
    pub fn save(&self, folder: &Path) -> Result<(), GateError> {
        let (golden, _) = &self.golden;
        let injection = self
            .injection
            .iter()
            .map(|(input, _)| ("injection", &input.expected, &input.actual));
        for (set, cases, outputs) in injection.chain([("golden", &golden.expected, &golden.actual)])
        {
            let path =
                |file: &Artifact| folder.join(set).join(file.file_name().unwrap_or_default());
            // An earlier run's output must not stand in for one that crashed.
            let mut earlier = cases.iter().map(path).filter(|path| path.is_file());
            earlier.try_for_each(|path| files::write(&path, ""))?;
            outputs.iter().try_for_each(|output| {
                files::write(&path(output), output.read(files::MOST_BYTES)?)
            })?;
        }
        let path = |file: &Artifact| {
            folder
                .join("unfinished")
                .join(file.file_name().unwrap_or_default())
        };
        if let Some((input, _)) = &self.injection {
            // An earlier crash must not stand in for an output either.
            input
                .actual
                .iter()
                .for_each(|output| drop(std::fs::remove_file(path(output))));
            input.unfinished.iter().try_for_each(|output| {
                files::write(&path(output), output.read(files::MOST_BYTES)?)
            })?;
        }
        Ok(())
    }
}
