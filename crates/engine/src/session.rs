use gate_core::{
    Change, Context, GateError, Report, Scope, Timestamp,
    log::{Query, StoredEvent},
};
use gate_events::checks::{self, Checked, EngineEvent};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Engine;

/// Streams with this prefix are shared between sessions.
const SHARED: &str = "__";
/// Where a request is recorded when its caller names no session.
pub(crate) const UNNAMED: &str = "no-session";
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
    pub const UNNAMED: &str = UNNAMED;

    /// A fresh id that sorts by time, such as `run-20260131-142501-9f3a`.
    pub fn new_id(prefix: &str, now: Timestamp) -> String {
        format!(
            "{prefix}-{}-{:04x}",
            now.strftime("%Y%m%d-%H%M%S"),
            crate::commit::random() as u16
        )
    }

    /// Refuses an id that is empty, too long, or that of a shared stream.
    pub fn validate_id(id: &str) -> Result<(), GateError> {
        validate(id)
    }
}

impl Engine {
    /// Every session, oldest first.
    pub async fn sessions(&self) -> Result<Vec<Session>, GateError> {
        let mut sessions = Vec::new();
        for stream in self
            .log()?
            .streams()
            .await?
            .iter()
            .filter(|stream| is_session(stream))
        {
            sessions.push(self.session(stream).await?);
        }
        sessions.sort_by_key(|session| session.started_at);
        Ok(sessions)
    }

    /// One session.
    pub async fn session(&self, id: &str) -> Result<Session, GateError> {
        validate(id)?;
        let log = self.log()?;
        let event = async |seq: u64| -> Result<StoredEvent, GateError> {
            let found = log
                .events(&Query::stream(id).after(seq.saturating_sub(1)).limit(1))
                .await?
                .pop();
            found.ok_or_else(|| {
                GateError::NotFound(format!("there is no session `{id}` in this store"))
            })
        };
        let (first, last) = (event(1).await?, event(log.head(id).await?).await?);
        let completed = last.event.kind == checks::SESSION_COMPLETED;
        Ok(Session {
            id: id.to_owned(),
            events: last.seq,
            started_at: first.at,
            updated_at: last.at,
            completed,
        })
    }

    /// The checks recorded in a session, oldest first, each with the gate's own verdict, before its mode.
    pub async fn recorded_checks(&self, id: &str) -> Result<Vec<(Scope, Report)>, GateError> {
        let recorded = |stored: &StoredEvent| {
            let checked = Checked::from_event(stored.event.clone(), id)?;
            Ok((checked.scope.clone(), checked.into_report()))
        };
        self.log()?
            .events(&Query::stream(id).key(checks::CHECKED))
            .await?
            .iter()
            .map(recorded)
            .collect()
    }

    /// The reports of one stage of a session, oldest first, as the caller was told them. Pictures are not kept.
    pub async fn stage_reports(&self, id: &str, stage: &str) -> Result<Vec<Report>, GateError> {
        let reports = self
            .recorded_checks(id)
            .await?
            .into_iter()
            .map(|(_, report)| report);
        let own = reports.filter(|report| report.stage.as_deref() == Some(stage));
        Ok(own
            .map(|report| crate::mode::apply(report.mode, report))
            .collect())
    }

    /// Marks a session as completed, with what each gate concludes from it. Doing it again changes nothing.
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
            change
                .events
                .extend(gate.conclude_dyn(id, &cx).await?.events);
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

pub(crate) fn is_session(stream: &str) -> bool {
    !stream.starts_with(SHARED)
}

pub(crate) fn validate(id: &str) -> Result<(), GateError> {
    let fault = match id {
        _ if id.trim().is_empty() => "is empty".to_owned(),
        _ if id.len() > LONGEST_ID => format!("is longer than {LONGEST_ID} bytes"),
        _ if id.contains(char::is_control) => "holds a control character".to_owned(),
        _ if id.starts_with(SHARED) => {
            format!("begins with `{SHARED}`, which is kept for shared streams")
        }
        _ => return Ok(()),
    };
    Err(GateError::Input(format!("the session id {fault}")))
}
