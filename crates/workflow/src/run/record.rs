//! What a run writes in the log.

use gate_core::{
    Artifact, Change, Context, GateError,
    log::{LogError, Query},
};
use gate_events::workflows::{self, EffectStatus, EffectStatusChanged, WorkflowEvent};

use super::Running;
use crate::{history::Progress, output, scratch::Pinned, workflow::Stage};

impl Running<'_> {
    /// Commits events, unless another runner has written in the session since this one last looked.
    ///
    /// Every start of a stage passes here, so this is what keeps two runners from both starting it.
    pub(super) async fn record(&mut self, events: Vec<WorkflowEvent>) -> Result<(), GateError> {
        let session = self.runner.session()?;
        let mut next = self.history.clone();
        for event in &events {
            next.apply(event.clone());
        }
        let is_in_stage = next.current.progress() == Some(Progress::Running);
        self.locks.is_in_stage |= is_in_stage;

        let status = next.effect_status();
        // Starting over does not undo a write that failed.
        let is_new_run = matches!(
            events.first(),
            Some(WorkflowEvent::WorkflowStartedEvent { .. })
        );
        let is_change =
            status != self.status && !(is_new_run && self.status == EffectStatus::Failed);
        let stage = if next.current.stage.is_empty() {
            &self.history.current.stage
        } else {
            &next.current.stage
        };
        let status_change =
            is_change.then(|| EffectStatusChanged::new(session.to_owned(), stage.clone(), status));

        self.seen = self
            .runner
            .engine
            .commit(|cx| append(cx, session, self.seen, &events, status_change.as_ref()))
            .await?;
        self.history = next;
        self.status = status;
        self.locks.is_in_stage = is_in_stage;
        Ok(())
    }

    pub(super) async fn record_one(&mut self, event: WorkflowEvent) -> Result<(), GateError> {
        self.record(vec![event]).await
    }

    pub(super) async fn record_output(
        &mut self,
        stage: &Stage,
        attempt: u32,
        producer: String,
        artifact: Artifact,
    ) -> Result<(), GateError> {
        let pinned = Pinned::of(artifact)?;
        let output = output::keep(&pinned, self.runner.engine).await?;
        self.artifacts.insert(output.artifact.clone(), pinned);
        self.record_one(WorkflowEvent::ArtifactCreatedEvent {
            stage: stage.name.clone(),
            attempt,
            producer,
            output,
        })
        .await
    }
}

/// The change's value is the `seq` of its last event in the session.
async fn append(
    cx: Context,
    session: &str,
    seen: u64,
    events: &[WorkflowEvent],
    status_change: Option<&EffectStatusChanged>,
) -> Result<Change<u64>, GateError> {
    let unseen = Query::stream(session)
        .key(WorkflowEvent::KEY)
        .after(seen)
        .limit(1);
    if !cx.read(unseen).await?.is_empty() {
        let refusal = format!("another run has taken over the session `{session}`");
        return Err(LogError::Refused(refusal).into());
    }

    let head = cx.trace().positions.get(session).copied().unwrap_or(0);
    let mut change = Change::new(head + events.len() as u64);
    for event in events {
        change = change.event(session, event, [WorkflowEvent::KEY.to_owned()])?;
    }
    if let Some(status_change) = status_change {
        change = change.event(workflows::STREAM, status_change, [])?;
    }
    Ok(change)
}
