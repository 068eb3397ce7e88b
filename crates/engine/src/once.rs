//! Idempotency keys. A receipt lands in the same transaction as the write, so it holds across processes and crashes.

use gate_core::{
    Change, Context, Digest, Event, GateError,
    log::{Batch, Query},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Engine;

const STREAM: &str = "__receipts__";

/// A caller's key for one request, so that sending the request again writes nothing more.
#[derive(Debug, Clone)]
pub struct Once {
    key: String,
    request: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum Receipt {
    RequestAnsweredEvent { request: Digest, answer: Value },
}

impl Once {
    /// `request` is a digest of what is asked. The key is refused if it comes back with another.
    pub fn new(key: &str, request: Digest) -> Self {
        Self { key: format!("once:{}", Digest::of(key)), request }
    }

    pub(crate) fn sign(&self, mut batch: Batch, answer: &impl Serialize) -> Result<Batch, GateError> {
        let receipt = Receipt::RequestAnsweredEvent { request: self.request, answer: to_json(answer)? };
        batch.key.clone_from(&self.key);
        Ok(batch.event(STREAM, Event::from_typed(&receipt)?.keyed([self.key.clone()])))
    }
}

fn to_json(answer: &impl Serialize) -> Result<Value, GateError> {
    serde_json::to_value(answer).map_err(|error| GateError::Input(format!("the answer is not JSON: {error}")))
}

impl Engine {
    /// The answer that this key has had, if any.
    pub async fn earlier_answer(&self, once: &Once) -> Result<Option<Value>, GateError> {
        let Some(stored) = self.log()?.events(&Query::stream(STREAM).key(&once.key).limit(1)).await?.pop() else {
            return Ok(None);
        };
        match stored.event.into_typed()? {
            Receipt::RequestAnsweredEvent { request, answer } if request == once.request => Ok(Some(answer)),
            _ => Err(GateError::Input("this idempotency key was used for another request".to_owned())),
        }
    }

    /// Like [`commit`](Self::commit), but the same key commits once, and gets the first answer again.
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
        let committed = self.commit_with(decide, |batch, answer| once.sign(batch, answer)).await.map(drop);
        // A twin may have got there first, which can also have made this one fail.
        match self.earlier_answer(once).await? {
            Some(answer) => Ok(answer),
            None => committed.and(Err(GateError::Unavailable("the receipt was not kept".to_owned()))),
        }
    }
}
