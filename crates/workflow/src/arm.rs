//! Measures whether a stage's producer can live with a gate, before that gate is allowed to stop it.

use gate_core::{About, Arming, Artifact, Change, GateError, Mode};
use gate_events::workflows::{Repeat, WorkflowEvent};

use crate::{
    Runner, Step, Tally, WorkflowError,
    hold::Hold,
    output,
    produce::{Attempt, Produced},
    runner::Artifacts,
    scratch::{Pinned, Scratch},
    tally::Trial,
    workflow::{GateUse, Placed, Stage},
};

/// After this many in a row on one brief, its other runs would only wait for the same error.
const MOST_ERRORS: u32 = 3;

impl Runner<'_> {
    /// Runs one stage `runs` times on each brief, with no retry, and checks each answer with the gate that the stage
    /// could arm, whether or not it does. Each answer and its check are recorded in the session. A run that gives no
    /// answer is listed, and the others go on.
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
                "the stage `{name}` runs once for each approval; if it is safe to repeat, say `repeatable = true`"
            );
            return Err(GateError::Input(fault).into());
        }
        let (entry, source, produces) = self.trial_gate(stage)?;
        let (stage, mut artifacts) = (
            Stage {
                gates: vec![entry.clone()],
                ..stage.clone()
            },
            self.gather()?,
        );
        self.preflight(&[&stage], &artifacts, [source.as_str()])
            .await?;
        let (producer, mut trials, mut number) = (self.producer(&stage), Vec::new(), 0_u32);
        let of = runs.saturating_mul(briefs.len() as u32);
        for brief in briefs {
            artifacts.insert(source.clone(), brief.clone());
            let mut errors = 0;
            for run in 1..=runs {
                let case = format!("{} #{run}", brief.file_name().unwrap_or(brief.name()));
                number = number.saturating_add(1);
                if errors == MOST_ERRORS {
                    trials.push((
                        case,
                        Trial::Broken(format!("not run, after {MOST_ERRORS} errors in a row")),
                    ));
                    continue;
                }
                (self.observer)(Step::Attempt {
                    stage: &case,
                    producer: &producer,
                    number,
                    of,
                });
                let trial = self
                    .try_once(&stage, &entry, &produces, artifacts.clone())
                    .await?;
                errors = if matches!(trial, Trial::Broken(_)) {
                    errors + 1
                } else {
                    0
                };
                trials.push((case, trial));
            }
        }
        Ok(Tally::of(
            &entry.gate,
            producer,
            trials,
            "there is no brief to run",
        )?)
    }

    async fn try_once(
        &self,
        stage: &Stage,
        entry: &GateUse,
        produces: &str,
        mut artifacts: Artifacts,
    ) -> Result<Trial, GateError> {
        let hold = Hold::new()?;
        let scratch = Scratch::within(&hold)?;
        let attempt = Attempt {
            number: 1,
            ..Attempt::default()
        };
        let produced = self
            .produce(stage, &artifacts, &attempt, &scratch, &hold.command_lock()?)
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
        artifacts.insert(produces.to_owned(), answer.artifact);
        let session = self.session()?;
        self.engine
            .commit(|_| async move { Ok(Change::new(()).event(session, created, [])?) })
            .await?;
        if is_cut_short {
            return Ok(Trial::CutShort);
        }
        Ok(self
            .engine
            .check(
                self.check(entry, &artifacts)?.mode(Mode::Enforce),
                &self.scope_of(stage),
            )
            .await
            .into())
    }

    /// Tallies what that gate said of this stage in shadow mode, over the project's past sessions.
    pub async fn tally_shadow(&self, stage: &str) -> Result<Tally, WorkflowError> {
        let (gate, mut trials) = (
            self.armable(self.workflow.stage(stage)?)?.0.name,
            Vec::new(),
        );
        for session in self.engine.sessions().await? {
            for (scope, report) in self.engine.recorded_checks(&session.id).await? {
                let is_ours = report.gate == gate
                    && scope.stage.as_deref() == Some(stage)
                    && scope.project == self.scope.project;
                trials.extend(
                    (is_ours && report.mode == Mode::Shadow)
                        .then(|| (session.id.clone(), report.into())),
                );
            }
        }
        let if_none = format!("this project has no shadow-mode check of `{stage}` by `{gate}`");
        Ok(Tally::of(
            gate,
            "past shadow runs".to_owned(),
            trials,
            &if_none,
        )?)
    }

    fn armable(&self, stage: &Stage) -> Result<(About, Arming), GateError> {
        let armable = self
            .engine
            .registry()
            .iter()
            .map(|gate| gate.about())
            .filter_map(|about| Some((about, about.arming?)));
        let chosen = armable
            .max_by_key(|(about, _)| stage.gates.iter().any(|entry| entry.gate == about.name));
        chosen.ok_or_else(|| GateError::Input("no gate can be armed".to_owned()))
    }

    /// That gate's entry, the name of the artifact that a brief stands for, and that of the answer.
    fn trial_gate(&self, stage: &Stage) -> Result<(GateUse, String, String), GateError> {
        let (about, arming) = self.armable(stage)?;
        let produces = stage.produces.clone().ok_or_else(|| {
            GateError::Input(format!("the stage `{}` produces nothing", stage.name))
        })?;
        let listed = stage.gates.iter().find(|entry| entry.gate == about.name);
        let named = listed
            .and_then(|entry| {
                entry
                    .inputs
                    .iter()
                    .find(|(input, _)| input == arming.source)
            })
            .map(|(_, name)| name.value.as_str());
        let source = named
            .or(stage
                .metadata
                .get(arming.source_key)
                .and_then(|name| name.as_str()))
            .unwrap_or(arming.source)
            .to_owned();
        let inputs =
            [(arming.source, &source), (arming.produced, &produces)].map(|(input, name)| {
                (
                    input.to_owned(),
                    Placed {
                        value: name.clone(),
                        line: 1,
                    },
                )
            });
        let entry = GateUse {
            gate: about.name.to_owned(),
            inputs: inputs.into(),
            ..listed.cloned().unwrap_or_default()
        };
        Ok((entry, source, produces))
    }
}
