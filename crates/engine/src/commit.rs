//! Read, decide, append; and decide again if what was read has moved.

use std::{
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use gate_core::{
    Change, Context, Event, GateError, Timestamp, Trace,
    log::{Batch, LogError},
};
use gate_secrets::Secrets;
use serde_json::Value;

use crate::Engine;

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

impl Engine {
    /// Commits a write that is not a check.
    ///
    /// `decide` reads the log through its context. If a stream that it read moves before the append, nothing is
    /// written and it is called again, for up to 30 seconds.
    pub async fn commit<T, F>(&self, decide: impl Fn(Context) -> F) -> Result<T, GateError>
    where
        F: Future<Output = Result<Change<T>, GateError>>,
    {
        self.commit_with(decide, |batch, _| Ok(batch)).await
    }

    pub(crate) async fn commit_with<T, F>(
        &self,
        decide: impl Fn(Context) -> F,
        finish: impl Fn(Batch, &T) -> Result<Batch, GateError>,
    ) -> Result<T, GateError>
    where
        F: Future<Output = Result<Change<T>, GateError>>,
    {
        let (log, mut attempts) = (self.log()?, Attempts::new());
        loop {
            let cx = self.reader();
            let change = decide(cx.clone()).await?;
            let mut batch = guard(attempts.batch(cx.now(), self.actor()), &cx.trace());
            batch.events = change.events;
            batch
                .events
                .iter_mut()
                .for_each(|(_, event)| mask_remarks(event));
            let batch = finish(self.admit(batch).await?, &change.value)?;
            if batch.events.is_empty() || attempts.settled(log.append(batch).await).await? {
                return Ok(change.value);
            }
        }
    }
}

/// People paste commands and error messages into a note or a reason.
fn mask_remarks(event: &mut Event) {
    for name in ["note", "reason"] {
        if let Some(Value::String(text)) = event.fields.get_mut(name) {
            *text = Secrets::default().mask(text).into_owned();
        }
    }
}

/// Requires every stream that was read to be unchanged. Of two readings of a stream, the older one counts.
pub(crate) fn guard(mut batch: Batch, trace: &Trace) -> Batch {
    for (stream, head) in &trace.positions {
        batch
            .expected
            .entry(stream.clone())
            .and_modify(|known| *known = (*known).min(*head))
            .or_insert(*head);
    }
    batch
}

/// The tries at one commit.
pub(crate) struct Attempts {
    key: String,
    first_conflict: Option<Instant>,
    pause: Duration,
}

impl Attempts {
    pub(crate) fn new() -> Self {
        // Keys that grow land on one page of the store's index.
        let key = format!(
            "{:012x}{:016x}{:08x}",
            Timestamp::now().as_millisecond(),
            random(),
            random() as u32
        );
        Self {
            key,
            first_conflict: None,
            pause: Duration::from_millis(1),
        }
    }

    pub(crate) fn batch(&self, at: Timestamp, actor: Option<&str>) -> Batch {
        let mut batch = Batch::new(&self.key, at);
        // The key is made up, and a try is followed by another only if it wrote nothing.
        batch.keeps_receipt = false;
        batch.actor = actor.map(str::to_owned);
        batch
    }

    /// Whether the append went through. After a conflict it pauses at random, so that rivals fall out of step.
    pub(crate) async fn settled<T>(
        &mut self,
        appended: Result<T, LogError>,
    ) -> Result<bool, LogError> {
        match appended {
            Err(LogError::Conflict { stream })
                if self
                    .first_conflict
                    .get_or_insert_with(Instant::now)
                    .elapsed()
                    < PATIENCE =>
            {
                tracing::debug!(stream, "deciding again after a conflict");
                tokio::time::sleep(self.pause * (random() % 100) as u32 / 100).await;
                self.pause = LONGEST_PAUSE.min(self.pause * 2);
                Ok(false)
            }
            appended => appended.map(|_| true),
        }
    }
}

/// The standard library keys its hashers from the system's random source.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
