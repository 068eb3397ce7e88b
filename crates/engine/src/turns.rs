//! Parallel calls in one session would each void the others' decision. Within a process, they take turns instead.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<String, Weak<Queue<()>>>>);

impl Turns {
    pub(crate) async fn take(&self, session: &str) -> OwnedMutexGuard<()> {
        self.queue(session).lock_owned().await
    }

    fn queue(&self, session: &str) -> Arc<Queue<()>> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues
            .get(session)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                // Sweeping only when the table is full keeps its size near the number of sessions at work.
                if queues.len() == queues.capacity() {
                    queues.retain(|_, queue| queue.strong_count() > 0);
                }
                let queue = Arc::default();
                queues.insert(session.to_owned(), Arc::downgrade(&queue));
                queue
            })
    }
}
