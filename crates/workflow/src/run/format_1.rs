//! Sessions of the first format, whose runner recorded neither the start of a stage nor the files
//! that gates named.

use std::path::Path;

use gate_core::{GateError, log::Query};
use gate_events::checks::{CHECKED, Checked, CheckedArtifact};
use gate_events::workflows::{Repeat, Started, WorkflowEvent};

use super::Running;

impl Running<'_> {
    /// The events that such a runner would have written. It began each stage as soon as the last
    /// had finished.
    pub(super) fn unrecorded_start(&self) -> Vec<WorkflowEvent> {
        let history = &self.history;
        if history.workflow.is_none()
            || history.lock_folder.is_some()
            || history.is_completed
            || self.changed_stage().is_some()
        {
            return Vec::new();
        }
        let next = self.runner.workflow.stages.get(history.finished.len());
        let Some(stage) = next.filter(|stage| stage.repeat() != Repeat::Freely) else {
            return Vec::new();
        };

        let current = &history.current;
        let name = || stage.name.clone();
        let attempt = current.failed.number + 1;
        let mut events = vec![WorkflowEvent::StageStartedEvent(Started {
            stage: name(),
            attempt,
            repeat: stage.repeat(),
            approved_write: stage.is_approved_write(),
            deadline: self.runner.engine.now(),
        })];
        if let Some(output) = current.output.clone() {
            let producer = "earlier run".to_owned();
            events.push(WorkflowEvent::ArtifactCreatedEvent {
                stage: name(),
                attempt,
                producer,
                output,
            });
        } else if current.is_unjudged {
            events.push(WorkflowEvent::StageRanEvent {
                stage: name(),
                attempt,
            });
        }
        if current.is_unjudged {
            return events;
        }

        match &current.failed.feedback {
            Some(feedback) if current.has_failed => {
                let attempt = current.failed.number;
                events.push(WorkflowEvent::AttemptFailedEvent {
                    stage: name(),
                    attempt,
                    feedback: feedback.clone(),
                });
            }
            _ => events.push(WorkflowEvent::StageInterruptedEvent { stage: name() }),
        }
        events
    }

    /// Takes from the recorded checks the digests of the files that the finished stages' gates
    /// named.
    pub(super) async fn pin_files_of_format_1(&mut self) -> Result<(), GateError> {
        if !self.history.began_in_format_1 {
            return Ok(());
        }
        let query = Query::stream(self.runner.session()?).key(CHECKED);
        let mut checks = Vec::new();
        for stored in self.runner.engine.log()?.events(&query).await? {
            checks.push(Checked::from_event(stored.event, &stored.stream)?);
        }

        let history = &mut self.history;
        let is_artifact = |name: &str| {
            history.inputs.contains_key(name)
                || history.outputs.iter().any(|output| output.artifact == name)
        };
        let stages = &self.runner.workflow.stages;
        for (stage, completed) in stages.iter().zip(&mut history.finished) {
            for (input, name) in stage.gates.iter().flat_map(|entry| &entry.inputs) {
                let name = &name.value;
                if !is_artifact(name)
                    && let Some(file) = last_read(&checks, &stage.name, input, name)
                {
                    completed.files.entry(name.clone()).or_insert(file.digest);
                }
            }
        }
        Ok(())
    }
}

/// The file of this name that a stage's latest check took as this input.
fn last_read<'c>(
    checks: &'c [Checked],
    stage: &str,
    input: &str,
    name: &str,
) -> Option<&'c CheckedArtifact> {
    checks
        .iter()
        .rev()
        .filter(|check| check.scope.stage.as_deref() == Some(stage))
        .flat_map(|check| &check.artifacts)
        .find(|file| file.input == input && Path::new(&file.name).ends_with(name))
}
