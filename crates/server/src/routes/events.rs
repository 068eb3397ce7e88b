//! A stream's events: a page of them, or all as they come.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::stream;
use gate_core::{
    GateError,
    log::{self, Record, StoredEvent},
};
use gate_events::tokens::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    access::Caller,
    answer::{Answer, JSON, Problem, typed},
    extract::{self, Authenticated, Path, Query},
    guard::trace_session,
    quota::Activity,
    route::Route,
    server::Shared,
};

const LIVE: &str = "text/event-stream";
const LARGEST_PAGE: usize = 1000;
/// Another server may append, so the log is the only one to ask.
const POLL: Duration = Duration::from_millis(150);

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/sessions/{id}/events", events)
            .open_to(Role::Approver)
            .about(
                "list_events",
                "A stream's events, oldest first; live, if `Accept` is `text/event-stream`",
            )
            .query::<Page>()
            .answers::<Vec<StoredEvent>>()
            .answers_as::<String>(LIVE),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Page {
    /// Only the events with a greater `seq`. A live stream also takes it from `Last-Event-ID`.
    after: Option<u64>,
    /// Only this many of the latest events, and those to come.
    last: Option<u64>,
    /// The size of a page, up to 1,000, which is the default. A full page has a `Link` to the next.
    #[schemars(range(min = 1, max = LARGEST_PAGE))]
    limit: Option<usize>,
}

async fn events(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Query(page): Query<Page>,
    headers: HeaderMap,
) -> Answer {
    let is_live = extract::header(&headers, header::ACCEPT).starts_with(LIVE);
    if is_live {
        caller.begin(Activity::Wait)?;
    }
    trace_session(&id);
    let limit = page.limit.unwrap_or(LARGEST_PAGE);
    if !(1..=LARGEST_PAGE).contains(&limit) {
        return Err(Problem::invalid(format!(
            "`limit` goes from 1 to {LARGEST_PAGE}"
        )));
    }

    let log = state.engine.log()?;
    let mut after = page.after.unwrap_or(0);
    if is_live && let Ok(last_seen) = extract::header(&headers, "Last-Event-ID").parse() {
        after = last_seen;
    } else if let Some(last) = page.last {
        let head = log.head(&id).await?;
        after = after.max(head.saturating_sub(last));
    }
    let query = log::Query::stream(id).after(after).limit(limit);
    let records = log.read(&query).await?;

    if is_live {
        let ready = records.into();
        Ok(Follower {
            state,
            caller,
            query,
            ready,
        }
        .into_response())
    } else {
        Ok(paged(&records, limit))
    }
}

fn paged(records: &[Record], limit: usize) -> Response {
    let listed: Vec<&str> = records.iter().map(|record| record.json.as_str()).collect();
    let mut response = typed(JSON, format!("[{}]", listed.join(",")));
    if records.len() == limit
        && let Some(Record { seq, .. }) = records.last()
        && let Ok(next) = format!("<?after={seq}&limit={limit}>; rel=\"next\"").try_into()
    {
        response.headers_mut().insert(header::LINK, next);
    }
    response
}

/// A live stream. It ends when the server stops, the store fails or the token is revoked, and its
/// caller then resumes from the last id that it saw.
struct Follower {
    state: Shared,
    caller: Arc<Caller>,
    query: log::Query,
    /// Read, and not yet sent.
    ready: VecDeque<Record>,
}

impl Follower {
    async fn next(&mut self) -> Result<Option<Event>, GateError> {
        loop {
            if let Some(record) = self.ready.pop_front() {
                self.query.after = record.seq;
                let event = Event::default().id(record.seq.to_string());
                return Ok(Some(event.data(&record.json)));
            }
            if !self.caller.pause(POLL).await {
                return Ok(None);
            }
            self.ready = self.state.engine.log()?.read(&self.query).await?.into();
            // Nothing that was written after a revocation is sent.
            if !self.ready.is_empty() && self.caller.confirm().await.is_err() {
                return Ok(None);
            }
        }
    }
}

impl IntoResponse for Follower {
    fn into_response(self) -> Response {
        let events = stream::try_unfold(self, async |mut follower| {
            let event = follower.next().await?;
            Ok::<_, GateError>(event.map(|event| (event, follower)))
        });
        let live = Sse::new(events).keep_alive(KeepAlive::default());
        // nginx would otherwise hold the events back.
        ([("X-Accel-Buffering", "no")], live).into_response()
    }
}
