//! Idempotency keys. A receipt lands in the same transaction as the write, so it holds across
//! processes and crashes.

use gate_core::{
    Change, Context, Digest, Event, GateError, Report, Verdict,
    log::{Appended, Batch, LogError, Query},
};
use gate_events::receipts::{Receipt, STREAM};
use serde::Serialize;
use serde_json::Value;

use crate::Engine;

/// A caller's key for one request, so that sending the request again writes nothing more.
#[derive(Debug, Clone)]
pub struct Once {
    key: String,
    request: Digest,
}

impl Once {
    /// `request` is a digest of what is asked. The key is refused if it comes back with another.
    pub fn new(key: &str, request: Digest) -> Self {
        // The key is not stored, so with it the digest confirms no guess at a secret in the
        // request.
        let request = Digest::of(format!("{key}\0{request}"));
        Self {
            key: format!("once:{}", Digest::of(key)),
            request,
        }
    }

    /// Adds the receipt, and has the log refuse a second batch under this key.
    fn add_receipt(&self, mut batch: Batch, answer: &impl Serialize) -> Result<Batch, GateError> {
        let receipt = Receipt::RequestAnsweredEvent {
            request: self.request,
            answer: to_json(answer)?,
        };
        batch.key.clone_from(&self.key);
        batch.keeps_receipt = true;
        let event = Event::from_typed(&receipt)?.keyed([self.key.clone()]);
        Ok(batch.event(STREAM, event))
    }
}

fn to_json(answer: &impl Serialize) -> Result<Value, GateError> {
    serde_json::to_value(answer)
        .map_err(|error| GateError::Input(format!("the answer is not JSON: {error}")))
}

impl Engine {
    /// The answer that this key has had, if any.
    pub async fn earlier_answer(&self, once: &Once) -> Result<Option<Value>, GateError> {
        let query = Query::stream(STREAM).key(&once.key).limit(1);
        let Some(stored) = self.log()?.events(&query).await?.pop() else {
            return Ok(None);
        };
        if stored.erased {
            return Err(GateError::NotFound(
                "this idempotency key was used, and its answer has been erased".to_owned(),
            ));
        }
        match stored.event.into_typed()? {
            Receipt::RequestAnsweredEvent { request, answer } if request == once.request => {
                Ok(Some(answer))
            }
            _ => Err(GateError::Input(
                "this idempotency key was used for another request".to_owned(),
            )),
        }
    }

    /// Appends a check with its receipt. If a call with the same key got there first, `report`
    /// becomes its answer.
    pub(crate) async fn append_once(
        &self,
        once: &Once,
        batch: Batch,
        report: &mut Report,
    ) -> Result<Result<Appended, LogError>, GateError> {
        // These are no answer yet, so the key stays free for another try.
        if [Verdict::Pending, Verdict::Error].contains(&report.verdict()) {
            return Ok(self.log()?.append(batch).await);
        }
        let appended = self.log()?.append(once.add_receipt(batch, report)?).await;
        if appended.as_ref().is_ok_and(|appended| appended.repeated) {
            let earlier = self.earlier_answer(once).await?.unwrap_or_default();
            *report = serde_json::from_value(earlier)
                .map_err(|error| GateError::Unavailable(error.to_string()))?;
        }
        Ok(appended)
    }

    /// Like [`commit`](Self::commit), but the same key commits once, and gets the first answer
    /// again.
    pub async fn commit_once<T: Serialize, F>(
        &self,
        once: &Once,
        decide: impl Fn(Context) -> F,
    ) -> Result<Value, GateError>
    where
        F: Future<Output = Result<Change<T>, GateError>>,
    {
        if let Some(earlier) = self.earlier_answer(once).await? {
            return Ok(earlier);
        }
        let committed = self
            .commit_with(decide, |batch, answer| once.add_receipt(batch, answer))
            .await
            .map(drop);
        // A call with the same key may have got there first, which can also have made this one
        // fail.
        if let Some(answer) = self.earlier_answer(once).await? {
            return Ok(answer);
        }
        committed?;
        Err(GateError::Unavailable(
            "the receipt was not kept".to_owned(),
        ))
    }
}
