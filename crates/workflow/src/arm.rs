//! Measures whether a stage's producer can live with a gate, before that gate is allowed to stop
//! it.

use gate_core::{About, Arming, Artifact, Change, GateError, Mode};
use gate_events::{
    tokens::Role,
    workflows::{Repeat, WorkflowEvent},
};
use serde_json::Value;

use crate::{
    Runner, Step, Tally, WorkflowError,
    locks::RunnerLocks,
    output,
    produce::{Attempt, Produced},
    runner::Artifacts,
    scratch::{Pinned, Scratch},
    tally::Trial,
    workflow::{GateUse, Stage},
};

/// After this many in a row on one brief, its other runs would only wait for the same error.
const MOST_ERRORS: u32 = 3;

/// A stage, set up to be tried against one gate.
struct TrialSetup {
    stage: Stage,
    gate: GateUse,
    /// The name of the artifact that each brief stands for.
    brief_name: String,
    /// The name of the artifact that the stage produces.
    answer_name: String,
}

impl Runner<'_> {
    /// Runs one stage `runs` times on each brief, with no retry, and checks each answer with the
    /// gate that the stage could arm, whether or not it does. Each answer and its check are
    /// recorded in the session. A run that gives no answer is listed, and the others go on.
    pub async fn arm(
        &self,
        stage: &str,
        briefs: &[Artifact],
        runs: u32,
    ) -> Result<Tally, WorkflowError> {
        self.session()?;
        let stage = self.workflow.stage(stage)?;
        if stage.repeat() == Repeat::Never {
            let name = &stage.name;
            let fault = format!(
                "the stage `{name}` runs once for each approval; if it is safe to repeat, say \
                 `repeatable = true`"
            );
            return Err(GateError::Input(fault).into());
        }

        let setup = self.trial_setup(stage)?;
        let mut artifacts = self.original_inputs()?;
        self.preflight(&[&setup.stage], &artifacts, [setup.brief_name.as_str()])
            .await?;

        let producer = self.producer(stage);
        let total = runs.saturating_mul(briefs.len() as u32);
        let mut trials = Vec::new();
        for brief in briefs {
            artifacts.insert(setup.brief_name.clone(), brief.clone());
            let mut errors_in_a_row = 0;
            for run in 1..=runs {
                let case = format!("{} #{run}", brief.file_name().unwrap_or(brief.name()));
                if errors_in_a_row == MOST_ERRORS {
                    let why = format!("not run, after {MOST_ERRORS} errors in a row");
                    trials.push((case, Trial::Broken(why)));
                    continue;
                }
                (self.observer)(Step::Attempt {
                    stage: &case,
                    producer: &producer,
                    number: u32::try_from(trials.len() + 1).unwrap_or(u32::MAX),
                    of: total,
                });
                let trial = self.try_once(&setup, artifacts.clone()).await?;
                match trial {
                    Trial::Broken(_) => errors_in_a_row += 1,
                    _ => errors_in_a_row = 0,
                }
                trials.push((case, trial));
            }
        }
        let if_none = "there is no brief to run";
        Ok(Tally::of(&setup.gate.gate, producer, trials, if_none)?)
    }

    async fn try_once(
        &self,
        setup: &TrialSetup,
        mut artifacts: Artifacts,
    ) -> Result<Trial, GateError> {
        let stage = &setup.stage;
        let locks = RunnerLocks::new()?;
        let scratch = Scratch::within(&locks)?;
        let attempt = Attempt {
            number: 1,
            ..Attempt::default()
        };
        let produced = self
            .produce(
                stage,
                &artifacts,
                &attempt,
                &scratch,
                &locks.command_lock()?,
            )
            .await;
        let is_cut_short = matches!(produced, Ok(Produced::CutShort(_)));
        let answer = match produced {
            Ok(Produced::Artifact(answer) | Produced::CutShort(answer)) => Pinned::of(answer)?,
            Ok(Produced::Nothing) => {
                return Ok(Trial::Broken("the stage produced nothing".to_owned()));
            }
            Ok(Produced::TimedOut(reason)) => return Ok(Trial::Broken(reason)),
            Err(GateError::Cancelled) => return Err(GateError::Cancelled),
            Err(error) => return Ok(Trial::Broken(error.to_string())),
        };

        let created = &WorkflowEvent::ArtifactCreatedEvent {
            stage: stage.name.clone(),
            attempt: 1,
            producer: self.producer(stage),
            output: output::keep(&answer, self.engine).await?,
        };
        artifacts.insert(setup.answer_name.clone(), answer.artifact);
        let session = self.session()?;
        self.engine
            .commit(|_| async move { Ok(Change::new(()).event(session, created, [])?) })
            .await?;
        if is_cut_short {
            return Ok(Trial::CutShort);
        }

        let check = self.check(&setup.gate, &artifacts)?;
        let report = self.engine.check(check, &self.scope_of(stage)).await;
        Ok(report.into())
    }

    /// Tallies what that gate said of this stage in shadow mode, over the project's past sessions.
    pub async fn tally_shadow(&self, stage: &str) -> Result<Tally, WorkflowError> {
        let (about, _) = self.armable_gate(self.workflow.stage(stage)?)?;
        let gate = about.name;

        let mut trials = Vec::new();
        for session in self.engine.sessions().await? {
            for (actor, checked) in self.engine.recorded_checks(&session.id).await? {
                // An agent's token chooses its own inputs, so its checks prove nothing.
                let role = actor.as_deref().and_then(Role::of_actor);
                if role.is_none_or(|role| role == Role::Operator)
                    && checked.gate == gate
                    && checked.mode == Mode::Shadow
                    && checked.scope.stage.as_deref() == Some(stage)
                    && checked.scope.project == self.scope.project
                {
                    trials.push((session.id.clone(), checked.into_report().into()));
                }
            }
        }
        let producer = "past shadow runs".to_owned();
        let if_none = format!("this project has no shadow-mode check of `{stage}` by `{gate}`");
        Ok(Tally::of(gate, producer, trials, &if_none)?)
    }

    /// A gate that a stage can arm: one that it lists, else any.
    fn armable_gate(&self, stage: &Stage) -> Result<(About, Arming), GateError> {
        self.engine
            .registry()
            .iter()
            .map(|gate| gate.about())
            .filter_map(|about| Some((about, about.arming?)))
            .max_by_key(|(about, _)| stage.gate(about.name).is_some())
            .ok_or_else(|| GateError::Input("no gate can be armed".to_owned()))
    }

    fn trial_setup(&self, stage: &Stage) -> Result<TrialSetup, GateError> {
        let (about, arming) = self.armable_gate(stage)?;
        let Some(answer_name) = stage.produces.clone() else {
            let name = &stage.name;
            return Err(GateError::Input(format!(
                "the stage `{name}` produces nothing"
            )));
        };

        let listed = stage.gate(about.name);
        let in_entry = listed.and_then(|entry| entry.input(arming.source));
        let in_metadata = stage
            .metadata
            .get(arming.source_key)
            .and_then(Value::as_str);
        let brief_name = in_entry.or(in_metadata).unwrap_or(arming.source).to_owned();

        let mut gate = listed.cloned().unwrap_or_default();
        gate.gate = about.name.to_owned();
        gate.mode = Some(Mode::Enforce);
        gate.inputs.clear();
        gate.add_input(arming.source, &brief_name, 1);
        gate.add_input(arming.produced, &answer_name, 1);

        let mut stage = stage.clone();
        stage.gates = vec![gate.clone()];
        Ok(TrialSetup {
            stage,
            gate,
            brief_name,
            answer_name,
        })
    }
}
