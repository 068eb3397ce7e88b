//! Puts the inputs of a set to an atom, several at once.

use futures_util::{StreamExt, stream};
use gate_core::{Artifact, Context, GateError};
use serde_json::json;

use super::{
    Atom, Failure, files,
    layout::Layout,
    program::{Stopped, Workshop},
};
use crate::{
    cases::{Cases, read_output},
    golden::score::read_expected,
};

pub(super) struct Batch<'a> {
    atom: &'a Atom,
    workshop: Workshop<'a>,
    cx: &'a Context,
    done: u64,
    total: u64,
    pub(super) failures: Vec<Failure>,
    pub(super) unfinished: Vec<Artifact>,
}

/// An output, with the scorer's verdicts on it.
type Answered = Result<(Artifact, Option<Artifact>), Stopped>;

impl<'a> Batch<'a> {
    /// Runs the set-up. `total` counts the inputs of every set to come.
    pub(super) async fn open(
        atom: &'a Atom,
        total: u64,
        cx: &'a Context,
    ) -> Result<Self, GateError> {
        let workshop = Workshop::open(atom).await?;
        Ok(Self {
            atom,
            workshop,
            cx,
            done: 0,
            total,
            failures: Vec::new(),
            unfinished: Vec::new(),
        })
    }

    /// The outputs and the scorer's verdicts, by name. With no right answers, the inputs are fixtures.
    pub(super) async fn outputs(
        &mut self,
        set: &Layout,
        answers: Option<&Cases>,
    ) -> Result<(Vec<Artifact>, Vec<Artifact>), GateError> {
        let (atom, workshop) = (self.atom, &self.workshop);
        let tasks = Vec::from_iter(set.inputs.iter().map(|(name, input)| async move {
            (input, answer(atom, workshop, name, input, answers).await)
        }));
        let mut running = stream::iter(tasks).buffer_unordered(atom.jobs);
        let (mut outputs, mut verdicts, mut unusable) = (Vec::new(), Vec::new(), 0);
        while let Some((input, answered)) = running.next().await {
            self.done += 1;
            self.cx.checkpoint(self.done, self.total)?;
            match answered? {
                Ok((output, judged)) => {
                    outputs.push(output);
                    verdicts.extend(judged);
                }
                // A program that is not installed says nothing of the atom's accuracy.
                Err(Stopped::Unusable(error)) if unusable + 1 == set.inputs.len() => {
                    return Err(error);
                }
                Err(stopped) => {
                    unusable += usize::from(matches!(stopped, Stopped::Unusable(_)));
                    self.failures.push(Failure {
                        input: input.name().to_owned(),
                        reason: stopped.why(),
                    });
                    if let Stopped::Unfinished(_, printed) = stopped {
                        self.unfinished.push(printed);
                    }
                }
            }
        }
        [&mut outputs, &mut verdicts, &mut self.unfinished]
            .into_iter()
            .for_each(|files| files.sort_by(|a, b| a.name().cmp(b.name())));
        Ok((outputs, verdicts))
    }
}

/// An error ends the run: it is not the atom's doing.
async fn answer(
    atom: &Atom,
    workshop: &Workshop<'_>,
    name: &str,
    input: &Artifact,
    answers: Option<&Cases>,
) -> Result<Answered, GateError> {
    let (fed, file) = (
        input.read(files::MOST_BYTES)?,
        format!("actual/{name}.json"),
    );
    let Some(answers) = answers else {
        return Ok(workshop
            .attack(input, &fed, file)
            .await
            .map(|output| (output, None)));
    };
    let output = match workshop.ask(&atom.command, input, &fed).await {
        Ok(printed) => Artifact::from_bytes(file, printed),
        Err(stopped) => return Ok(Err(stopped)),
    };
    let both = || {
        Some((
            read_expected(answers.files.get(name)?).ok()?,
            read_output(&output).ok()?,
        ))
    };
    let Some((scorer, (expected, actual))) = atom
        .scorer
        .as_ref()
        .and_then(|scorer| Some((scorer, both()?)))
    else {
        return Ok(Ok((output, None)));
    };
    let question = json!({"case": name, "expected": expected, "actual": actual}).to_string();
    let verdicts = workshop.ask(scorer, input, question.as_bytes()).await;
    let failed = |stopped: Stopped| {
        GateError::Unavailable(format!("the scorer failed on {name}: {}", stopped.why()))
    };
    Ok(Ok((
        output,
        Some(Artifact::from_bytes(
            format!("judged/{name}.json"),
            verdicts.map_err(failed)?,
        )),
    )))
}
