//! Runs an atom on the inputs of a set, several at once.

use futures_util::{StreamExt, stream};
use gate_core::{Artifact, Context, GateError};
use serde_json::json;

use super::{
    Atom, Failure, files,
    layout::Layout,
    sandbox::{CommandError, Sandbox},
};
use crate::{
    cases::{Cases, read_output},
    golden::score::read_expected,
};

/// The sets of one run, which share a sandbox and a progress count.
pub(super) struct Batch<'a> {
    atom: &'a Atom,
    sandbox: Sandbox<'a>,
    cx: &'a Context,
    done: u64,
    total: u64,
    pub(super) failures: Vec<Failure>,
}

/// What the inputs of a set are.
#[derive(Clone, Copy)]
pub(super) enum SetKind<'a> {
    /// Golden cases, with their right answers.
    Golden(&'a Cases),
    Injection,
}

/// What a set gave. Each list is sorted by name.
#[derive(Default)]
pub(super) struct SetOutputs {
    pub(super) actual: Vec<Artifact>,
    /// The scorer's verdicts on golden cases.
    pub(super) judged: Vec<Artifact>,
    /// What the atom printed for a fixture before it failed.
    pub(super) unfinished: Vec<Artifact>,
}

enum CaseResult {
    Answered {
        output: Artifact,
        judged: Option<Artifact>,
    },
    Failed(CommandError),
}

impl<'a> Batch<'a> {
    /// Runs the set-up. `total` counts the inputs of every set to come.
    pub(super) async fn open(
        atom: &'a Atom,
        total: u64,
        cx: &'a Context,
    ) -> Result<Self, GateError> {
        Ok(Self {
            atom,
            sandbox: Sandbox::open(atom).await?,
            cx,
            done: 0,
            total,
            failures: Vec::new(),
        })
    }

    pub(super) async fn run(
        &mut self,
        set: &Layout,
        kind: SetKind<'_>,
    ) -> Result<SetOutputs, GateError> {
        let atom = self.atom;
        let sandbox = &self.sandbox;
        let mut tasks = Vec::new();
        for (name, input) in &set.inputs {
            tasks.push(async move { (input, run_case(atom, sandbox, name, input, kind).await) });
        }
        let mut running = stream::iter(tasks).buffer_unordered(atom.jobs);

        let mut outputs = SetOutputs::default();
        let mut not_started = 0;
        while let Some((input, result)) = running.next().await {
            self.done += 1;
            self.cx.checkpoint(self.done, self.total)?;
            let error = match result? {
                CaseResult::Answered { output, judged } => {
                    outputs.actual.push(output);
                    outputs.judged.extend(judged);
                    continue;
                }
                CaseResult::Failed(error) => error,
            };

            self.failures.push(Failure {
                input: input.name().to_owned(),
                reason: error.reason(),
            });
            match error {
                CommandError::Unusable(error) => {
                    not_started += 1;
                    // A program that is not installed says nothing of the atom's accuracy.
                    if not_started == set.inputs.len() {
                        return Err(error);
                    }
                }
                CommandError::Unfinished { printed, .. } => outputs.unfinished.push(printed),
                CommandError::Failed(_) => {}
            }
        }

        for files in [
            &mut outputs.actual,
            &mut outputs.judged,
            &mut outputs.unfinished,
        ] {
            files.sort_by(|a, b| a.name().cmp(b.name()));
        }
        Ok(outputs)
    }
}

/// An error is not the atom's doing, and ends the run.
async fn run_case(
    atom: &Atom,
    sandbox: &Sandbox<'_>,
    name: &str,
    input: &Artifact,
    kind: SetKind<'_>,
) -> Result<CaseResult, GateError> {
    let stdin = input.read(files::MOST_BYTES)?;
    let output_name = format!("actual/{name}.json");
    let result = match kind {
        SetKind::Golden(_) => {
            let printed = sandbox.run(&atom.command, input, &stdin).await;
            printed.map(|printed| Artifact::from_bytes(output_name, printed))
        }
        SetKind::Injection => sandbox.run_fixture(input, &stdin, output_name).await,
    };
    let output = match result {
        Ok(output) => output,
        Err(error) => return Ok(CaseResult::Failed(error)),
    };

    let mut judged = None;
    if let SetKind::Golden(answers) = kind
        && let Some(scorer) = &atom.scorer
        && let Some(question) = scorer_question(name, answers, &output)
    {
        let verdicts = sandbox
            .run(scorer, input, question.as_bytes())
            .await
            .map_err(|error| {
                GateError::Unavailable(format!("the scorer failed on {name}: {}", error.reason()))
            })?;
        judged = Some(Artifact::from_bytes(
            format!("judged/{name}.json"),
            verdicts,
        ));
    }
    Ok(CaseResult::Answered { output, judged })
}

/// What a scorer reads. There is nothing to ask if either side is not JSON.
fn scorer_question(name: &str, answers: &Cases, output: &Artifact) -> Option<String> {
    let file = answers.files.get(name)?;
    let expected = read_expected(file).ok()?;
    let actual = read_output(output).ok()?;
    Some(json!({"case": name, "expected": expected, "actual": actual}).to_string())
}
