//! Measures whether a stage's producer can live with a gate, before that gate is allowed to stop it.

use gate_core::{About, Arming, Artifact, Change, Digest, GateError, Mode, Report, Verdict};
use gate_values::stats::lower_bound;
use serde::Serialize;

use crate::{
    Runner, Step, WorkflowError,
    event::WorkflowEvent,
    produce::Attempt,
    workflow::{GateUse, Placed, Stage},
};

/// How often a gate could read a stage's answer, and how often it agreed.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tally {
    /// `Pass` only if every answer was parseable.
    pub verdict: Verdict,
    /// The gate.
    pub gate: String,
    /// Who answered.
    pub producer: String,
    /// How many answers were checked.
    pub runs: u64,
    /// How many the gate could read.
    pub parseable: u64,
    /// The rate that this proves, with 95 % confidence.
    pub parseable_at_least: f64,
    /// How many it let through.
    pub matching: u64,
    /// The rate that this proves, with 95 % confidence.
    pub matching_at_least: f64,
    /// The others.
    pub misses: Vec<Miss>,
}

/// An answer that the gate did not let through.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The brief and the run, or the session.
    pub case: String,
    /// Whether the gate could read it.
    pub parseable: bool,
    /// What the gate said.
    pub reasons: Vec<String>,
}

impl Runner<'_> {
    /// Runs one stage `runs` times on each brief, with no retry, and checks each answer with the gate that the stage
    /// could arm, whether or not it does. Each answer and its check are recorded in the session.
    pub async fn arm(&self, stage: &str, briefs: &[Artifact], runs: u32) -> Result<Tally, WorkflowError> {
        let (stage, session) = (self.workflow.stage(stage)?, self.session()?);
        let (trial, source, produces) = self.trial(stage)?;
        let mut artifacts = self.gather(std::iter::empty())?;
        self.preflight([&trial], artifacts.keys().chain([&source]).map(String::as_str).collect())?;
        let (producer, mut answers) = (self.producer(stage), Vec::new());
        for (brief, run) in briefs.iter().flat_map(|brief| (1..=runs).map(move |run| (brief, run))) {
            let case = format!("{} #{run}", brief.file_name().unwrap_or(brief.name()));
            (self.observer)(Step::Attempt {
                stage: &case,
                producer: &producer,
                number: answers.len() as u32 + 1,
                of: runs.saturating_mul(briefs.len() as u32),
            });
            artifacts.remove(&produces);
            artifacts.insert(source.clone(), brief.clone());
            let produced = self.produce(stage, &artifacts, &Attempt { number: 1, ..Attempt::default() }).await?;
            artifacts.insert(produces.clone(), Artifact::from_bytes(&produces, produced.text.as_str()));
            let (stage_name, artifact, digest) = (stage.name.clone(), produces.clone(), Digest::of(&produced.text));
            let created = &WorkflowEvent::ArtifactCreatedEvent {
                stage: stage_name,
                artifact,
                attempt: 1,
                producer: producer.clone(),
                digest,
                content: produced.text,
            };
            self.engine.commit(|_| async move { Ok(Change::new(()).event(session, created, [])?) }).await?;
            for entry in &trial.gates {
                let report =
                    self.engine.check(self.check(entry, &artifacts)?.mode(Mode::Enforce), &self.scope_of(stage)).await;
                if let Some(error) = &report.error {
                    return Err(GateError::Input(format!("{case}: {error}")).into());
                }
                answers
                    .push((if produced.is_cut_short { format!("{case} (cut short)") } else { case.clone() }, report));
            }
        }
        Ok(Tally::of(producer, &answers, "there is no brief to run")?)
    }

    /// Tallies what that gate said of this stage in shadow mode, over the project's past sessions.
    pub async fn tally_shadow(&self, stage: &str) -> Result<Tally, WorkflowError> {
        let (gate, mut answers) = (self.armable(self.workflow.stage(stage)?)?.0.name, Vec::new());
        for session in self.engine.sessions().await? {
            for (scope, report) in self.engine.recorded_checks(&session.id).await? {
                let is_ours =
                    report.gate == gate && scope.stage.as_deref() == Some(stage) && scope.project == self.scope.project;
                answers.extend(
                    (is_ours && report.mode == Mode::Shadow && report.error.is_none())
                        .then(|| (session.id.clone(), report)),
                );
            }
        }
        Ok(Tally::of(
            "past shadow runs".to_owned(),
            &answers,
            &format!("this project has no shadow-mode check of `{stage}` by `{gate}`"),
        )?)
    }

    fn armable(&self, stage: &Stage) -> Result<(About, Arming), GateError> {
        let armable =
            self.engine.registry().iter().map(|gate| gate.about()).filter_map(|about| Some((about, about.arming?)));
        let chosen = armable.max_by_key(|(about, _)| stage.gates.iter().any(|entry| entry.gate == about.name));
        chosen.ok_or_else(|| GateError::Input("no gate can be armed".to_owned()))
    }

    /// The stage with that gate alone, the name of the artifact that a brief stands for, and that of the answer.
    fn trial(&self, stage: &Stage) -> Result<(Stage, String, String), GateError> {
        let (about, arming) = self.armable(stage)?;
        let produces = stage
            .produces
            .clone()
            .ok_or_else(|| GateError::Input(format!("the stage `{}` produces nothing", stage.name)))?;
        let listed = stage.gates.iter().find(|entry| entry.gate == about.name);
        let named = listed
            .and_then(|entry| entry.inputs.iter().find(|(input, _)| input == arming.source))
            .map(|(_, name)| name.value.as_str());
        let source = named
            .or(stage.metadata.get(arming.source_key).and_then(|name| name.as_str()))
            .unwrap_or(arming.source)
            .to_owned();
        let inputs = [(arming.source, &source), (arming.produced, &produces)]
            .map(|(input, name)| (input.to_owned(), Placed { value: name.clone(), line: 1 }));
        let entry =
            GateUse { gate: about.name.to_owned(), inputs: inputs.into(), ..listed.cloned().unwrap_or_default() };
        Ok((Stage { gates: vec![entry], ..stage.clone() }, source, produces))
    }
}

impl Tally {
    fn of(producer: String, answers: &[(String, Report)], if_none: &str) -> Result<Self, GateError> {
        let (_, first) = answers.first().ok_or_else(|| GateError::Input(if_none.to_owned()))?;
        let is_parseable =
            |report: &Report| report.outcome.summary.get("parseable").is_some_and(|parseable| parseable == true);
        let miss = |(case, report): &(String, Report)| {
            let errors =
                report.outcome.findings.iter().filter(|finding| finding.severity == gate_core::Severity::Error);
            Miss {
                case: case.clone(),
                parseable: is_parseable(report),
                reasons: errors.map(|finding| finding.message.clone()).collect(),
            }
        };
        let misses: Vec<Miss> = answers
            .iter()
            .filter(|(_, report)| !report.verdict().proceeds() || !is_parseable(report))
            .map(miss)
            .collect();
        let runs = answers.len() as u64;
        let (parseable, matching) =
            (runs - misses.iter().filter(|miss| !miss.parseable).count() as u64, runs - misses.len() as u64);
        Ok(Self {
            verdict: if parseable == runs { Verdict::Pass } else { Verdict::Fail },
            gate: first.gate.clone(),
            producer,
            runs,
            parseable,
            parseable_at_least: lower_bound(parseable, runs),
            matching,
            matching_at_least: lower_bound(matching, runs),
            misses,
        })
    }
}
