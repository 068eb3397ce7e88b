//! A stream's events: a page of them, or all as they come.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::{HeaderMap, HeaderValue, header},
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
    extract::{Authenticated, Path, Query},
    guard::trace_session,
    room::Activity,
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
    let text = |name: &str| {
        headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    let is_live = text("Accept").starts_with(LIVE);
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
    let after = match (
        text("Last-Event-ID").parse().ok().filter(|_| is_live),
        page.last,
    ) {
        (Some(resumed), _) => resumed,
        (None, Some(last)) => log
            .head(&id)
            .await?
            .saturating_sub(last)
            .max(page.after.unwrap_or(0)),
        (None, None) => page.after.unwrap_or(0),
    };
    let query = log::Query::stream(id).after(after).limit(limit);
    let records = log.read(&query).await?;
    Ok(if is_live {
        follow(state, query, records.into(), caller)
    } else {
        paged(&records, limit)
    })
}

fn paged(records: &[Record], limit: usize) -> Response {
    let listed = Vec::from_iter(records.iter().map(|record| record.json.as_str()));
    let mut response = typed(JSON, format!("[{}]", listed.join(",")));
    let last = records.last().filter(|_| records.len() == limit);
    let next = last.and_then(|last| {
        HeaderValue::try_from(format!("<?after={}&limit={limit}>; rel=\"next\"", last.seq)).ok()
    });
    response
        .headers_mut()
        .extend(next.map(|next| (header::LINK, next)));
    response
}

/// It ends when the server stops, the store fails or the token is revoked. A caller resumes from the last id it saw.
fn follow(
    state: Shared,
    query: log::Query,
    ready: VecDeque<Record>,
    caller: Arc<Caller>,
) -> Response {
    let events = stream::try_unfold(
        (state, query, ready, caller),
        |(state, query, mut ready, caller)| async move {
            loop {
                if let Some(record) = ready.pop_front() {
                    let event = Event::default()
                        .id(record.seq.to_string())
                        .data(&record.json);
                    return Ok::<_, GateError>(Some((
                        event,
                        (state, query.after(record.seq), ready, caller),
                    )));
                }
                if !caller.pause(POLL).await {
                    return Ok(None);
                }
                ready = state.engine.log()?.read(&query).await?.into();
                // Nothing that was written after a revocation is sent.
                if !ready.is_empty() && caller.confirm().await.is_err() {
                    return Ok(None);
                }
            }
        },
    );
    let live = Sse::new(events).keep_alive(KeepAlive::default());
    // nginx would otherwise hold the events back.
    ([("X-Accel-Buffering", "no")], live).into_response()
}
