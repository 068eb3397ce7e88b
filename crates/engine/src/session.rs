//! Sessions: listing them, reading their checks, and completing them.

use gate_core::{
    Change, Context, GateError, Timestamp,
    log::{Query, StoredEvent},
};
use gate_events::{
    checks::{self, Checked, EngineEvent},
    streams::{self, SHARED_PREFIX},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Engine, commit::random};

const LONGEST_ID: usize = 256;

/// A stream of related work. It begins with its first event.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Session {
    /// Its id, which names its stream.
    pub id: String,
    /// How many events it holds.
    pub events: u64,
    /// The time of the first.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    /// The time of the last.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub updated_at: Timestamp,
    /// Whether its last event completed it. Further work opens it again.
    pub completed: bool,
}

impl Session {
    /// Where a gate that is always recorded writes when its caller names no session.
    pub const UNNAMED: &str = streams::UNNAMED_SESSION;

    /// A fresh id that sorts by time, such as `run-20260131-142501-9f3a`.
    pub fn new_id(prefix: &str, now: Timestamp) -> String {
        format!(
            "{prefix}-{}-{:04x}",
            now.strftime("%Y%m%d-%H%M%S"),
            random() as u16
        )
    }

    /// Refuses an id that is empty, too long, or that of a shared stream.
    pub fn validate_id(id: &str) -> Result<(), GateError> {
        let fault = if id.trim().is_empty() {
            "is empty".to_owned()
        } else if id.len() > LONGEST_ID {
            format!("is longer than {LONGEST_ID} bytes")
        } else if id.contains(char::is_control) {
            "holds a control character".to_owned()
        } else if !streams::is_session(id) {
            format!("begins with `{SHARED_PREFIX}`, which is kept for shared streams")
        } else {
            return Ok(());
        };
        Err(GateError::Input(format!("the session id {fault}")))
    }
}

impl Engine {
    /// Every session, oldest first.
    pub async fn sessions(&self) -> Result<Vec<Session>, GateError> {
        let mut sessions = Vec::new();
        for stream in self.log()?.streams().await? {
            if streams::is_session(&stream) {
                sessions.push(self.session(&stream).await?);
            }
        }
        sessions.sort_by_key(|session| session.started_at);
        Ok(sessions)
    }

    /// One session.
    pub async fn session(&self, id: &str) -> Result<Session, GateError> {
        Session::validate_id(id)?;
        let first = self.session_event(id, 1).await?;
        let head = self.log()?.head(id).await?;
        let last = self.session_event(id, head).await?;
        Ok(Session {
            id: id.to_owned(),
            events: last.seq,
            started_at: first.at,
            updated_at: last.at,
            completed: last.event.kind == checks::SESSION_COMPLETED,
        })
    }

    async fn session_event(&self, id: &str, seq: u64) -> Result<StoredEvent, GateError> {
        let query = Query::stream(id).after(seq.saturating_sub(1)).limit(1);
        let found = self.log()?.events(&query).await?.pop();
        found
            .ok_or_else(|| GateError::NotFound(format!("there is no session `{id}` in this store")))
    }

    /// The checks recorded in a session, oldest first, each with the actor that asked for it.
    pub async fn recorded_checks(
        &self,
        id: &str,
    ) -> Result<Vec<(Option<String>, Checked)>, GateError> {
        let query = Query::stream(id).key(checks::CHECKED);
        let mut recorded = Vec::new();
        for stored in self.log()?.events(&query).await? {
            recorded.push((stored.actor, Checked::from_event(stored.event, id)?));
        }
        Ok(recorded)
    }

    /// Marks a session as completed, with what each gate concludes from it. Doing it again changes
    /// nothing.
    pub async fn complete(&self, id: &str) -> Result<Session, GateError> {
        self.commit(|cx| self.completion(cx, id)).await
    }

    /// The change that [`complete`](Self::complete) commits.
    pub async fn completion(&self, cx: Context, id: &str) -> Result<Change<Session>, GateError> {
        // Pins the stream, so that two callers do not both complete it.
        cx.read(Query::stream(id).limit(0)).await?;
        let mut change = Change::new(self.session(id).await?);
        if change.value.completed {
            return Ok(change);
        }

        for gate in self.registry().iter() {
            let concluded = gate.conclude_dyn(id, &cx).await?;
            change.events.extend(concluded.events);
        }
        let change = change.event(id, &EngineEvent::SessionCompletedEvent {}, [])?;

        let added = change
            .events
            .iter()
            .filter(|(stream, _)| stream == id)
            .count() as u64;
        Ok(change.map(|open| Session {
            events: open.events + added,
            updated_at: cx.now(),
            completed: true,
            ..open
        }))
    }
}
