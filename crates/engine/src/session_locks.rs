//! Parallel calls in one session would each void the others' decision. Within a process, they wait
//! for each other instead.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

#[derive(Default)]
pub(crate) struct SessionLocks(Mutex<HashMap<String, Weak<AsyncMutex<()>>>>);

impl SessionLocks {
    pub(crate) async fn lock(&self, session: &str) -> OwnedMutexGuard<()> {
        self.mutex_of(session).lock_owned().await
    }

    fn mutex_of(&self, session: &str) -> Arc<AsyncMutex<()>> {
        let mut mutexes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(mutex) = mutexes.get(session).and_then(Weak::upgrade) {
            return mutex;
        }

        // Sweeping only when the table is full keeps its size near the number of sessions at work.
        if mutexes.len() == mutexes.capacity() {
            mutexes.retain(|_, mutex| mutex.strong_count() > 0);
        }
        let mutex = Arc::default();
        mutexes.insert(session.to_owned(), Arc::downgrade(&mutex));
        mutex
    }
}
