//! Each caller has permits of its own, so that a busy or slow one takes none from another.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Limits, answer::Problem};

/// What a request holds a permit for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Activity {
    /// It has arrived whole.
    Work,
    /// Its body is large, and comes at the sender's pace.
    Upload,
    /// It waits for a person, or follows a stream.
    Wait,
}

/// The quota of each actor that has a request under way.
#[derive(Default)]
pub(crate) struct Quotas(Mutex<HashMap<String, Weak<Quota>>>);

pub(crate) struct Quota {
    working: Arc<Semaphore>,
    uploading: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
}

impl Quotas {
    pub(crate) fn of(&self, actor: &str, limits: &Limits) -> Arc<Quota> {
        let mut quotas = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(quota) = quotas.get(actor).and_then(Weak::upgrade) {
            return quota;
        }
        quotas.retain(|_, quota| quota.strong_count() > 0);
        let permits = |count: u16| Arc::new(Semaphore::new(count.into()));
        let quota = Arc::new(Quota {
            working: permits(limits.requests),
            uploading: permits(limits.requests),
            waiting: permits(limits.waits),
        });
        quotas.insert(actor.to_owned(), Arc::downgrade(&quota));
        quota
    }
}

impl Quota {
    pub(crate) fn acquire(&self, activity: Activity) -> Result<OwnedSemaphorePermit, Problem> {
        let (permits, refusal) = match activity {
            Activity::Work => (&self.working, "too many requests are at work; try again"),
            Activity::Upload => (
                &self.uploading,
                "too many large requests are under way; try again",
            ),
            Activity::Wait => (&self.waiting, "too many requests are waiting; try again"),
        };
        Arc::clone(permits)
            .try_acquire_owned()
            .map_err(|_| Problem::new(StatusCode::TOO_MANY_REQUESTS, refusal))
    }
}
