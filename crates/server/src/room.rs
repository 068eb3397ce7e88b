//! Each caller has places of its own, so that a busy or slow one takes none from another.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Limits, answer::Problem};

/// What a request holds a place for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Activity {
    /// It has arrived whole.
    Work,
    /// Its body is large, and comes at the sender's pace.
    Upload,
    /// It waits for a person, or follows a stream.
    Wait,
}

/// The room of each actor that has a request under way.
#[derive(Default)]
pub(crate) struct Rooms(Mutex<HashMap<String, Weak<Room>>>);

pub(crate) struct Room {
    working: Arc<Semaphore>,
    uploading: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
}

impl Rooms {
    pub(crate) fn of(&self, actor: &str, limits: &Limits) -> Arc<Room> {
        let mut rooms = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(room) = rooms.get(actor).and_then(Weak::upgrade) {
            return room;
        }
        rooms.retain(|_, room| room.strong_count() > 0);
        let places = |count: u16| Arc::new(Semaphore::new(count.into()));
        let room = Arc::new(Room {
            working: places(limits.requests),
            uploading: places(limits.requests),
            waiting: places(limits.waits),
        });
        rooms.insert(actor.to_owned(), Arc::downgrade(&room));
        room
    }
}

impl Room {
    pub(crate) fn enter(&self, activity: Activity) -> Result<OwnedSemaphorePermit, Problem> {
        let (places, refusal) = match activity {
            Activity::Work => (&self.working, "too many requests are at work; try again"),
            Activity::Upload => (
                &self.uploading,
                "too many large requests are under way; try again",
            ),
            Activity::Wait => (&self.waiting, "too many requests are waiting; try again"),
        };
        Arc::clone(places)
            .try_acquire_owned()
            .map_err(|_| Problem::new(StatusCode::TOO_MANY_REQUESTS, refusal))
    }
}
