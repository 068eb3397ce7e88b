//! Read, decide, append; and decide again if what was read has moved.

use std::{
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use gate_core::{
    Change, Context, Event, GateError, Timestamp, Trace,
    log::{Batch, LogError},
};
use gate_events::mentions;
use gate_secrets::Secrets;
use serde_json::Value;

use crate::Engine;

/// How long a commit keeps deciding again after its first conflict.
const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

impl Engine {
    /// Commits a write that is not a check.
    ///
    /// `decide` reads the log through its context. If a stream that it read moves before the
    /// append, nothing is written and it is called again, for up to 30 seconds.
    pub async fn commit<T, F>(&self, decide: impl Fn(Context) -> F) -> Result<T, GateError>
    where
        F: Future<Output = Result<Change<T>, GateError>>,
    {
        self.commit_with(decide, |batch, _| Ok(batch)).await
    }

    /// Like [`commit`](Self::commit), and `finish` may add to each batch once it is admitted.
    pub(crate) async fn commit_with<T, F>(
        &self,
        decide: impl Fn(Context) -> F,
        finish: impl Fn(Batch, &T) -> Result<Batch, GateError>,
    ) -> Result<T, GateError>
    where
        F: Future<Output = Result<Change<T>, GateError>>,
    {
        let log = self.log()?;
        let mut attempts = Attempts::new();
        loop {
            let cx = self.reader();
            let change = decide(cx.clone()).await?;

            let mut batch = attempts.batch(cx.now(), self.actor());
            expect_unchanged(&mut batch, &cx.trace());
            batch.events = change.events;
            for (_, event) in &mut batch.events {
                mask_remarks(event);
            }
            let batch = finish(self.admit(batch).await?, &change.value)?;
            if batch.events.is_empty() {
                return Ok(change.value);
            }

            let appended = log.append(batch).await;
            if attempts.has_succeeded(appended).await? {
                return Ok(change.value);
            }
        }
    }
}

/// People paste commands and error messages into a note or a reason.
fn mask_remarks(event: &mut Event) {
    for name in mentions::REMARK_FIELDS {
        if let Some(Value::String(text)) = event.fields.get_mut(name) {
            *text = Secrets::default().mask(text).into_owned();
        }
    }
}

/// Requires every stream that was read to be unchanged. Of two readings of a stream, the older one
/// counts.
pub(crate) fn expect_unchanged(batch: &mut Batch, trace: &Trace) {
    for (stream, &head) in &trace.positions {
        let expected = batch.expected.entry(stream.clone()).or_insert(head);
        *expected = head.min(*expected);
    }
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

    /// Whether the append went through. After a conflict it pauses at random, so that rivals fall
    /// out of step.
    pub(crate) async fn has_succeeded<T>(
        &mut self,
        appended: Result<T, LogError>,
    ) -> Result<bool, LogError> {
        let stream = match appended {
            Ok(_) => return Ok(true),
            Err(LogError::Conflict { stream }) => stream,
            Err(error) => return Err(error),
        };
        let first_conflict = self.first_conflict.get_or_insert_with(Instant::now);
        if first_conflict.elapsed() >= PATIENCE {
            return Err(LogError::Conflict { stream });
        }

        tracing::debug!(stream, "deciding again after a conflict");
        let percent = (random() % 100) as u32;
        tokio::time::sleep(self.pause * percent / 100).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(false)
    }
}

/// The standard library keys its hashers from the system's random source.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
