//! The calls in the log, and the rules that decided them.
//!
//! They are open to the roles that may read every event and artifact, and to no other.

use axum::extract::State;
use gate_core::{GateError, say};
use gate_events::tokens::Role;
use gate_grants::calls::{self, Entry, Filter, Found, RuleRecord};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    answer::{Answer, json},
    extract::{Language, Path, Query},
    guard::trace_session,
    route::Route,
    server::Shared,
};

const LARGEST_RANGE: usize = 1000;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/calls", search)
            .open_to(Role::Approver)
            .about(
                "search_calls",
                "Calls and requests, the latest first, by command, path, person or project",
            )
            .query::<Filter>()
            .answers::<Found>(),
        Route::get("/sessions/{id}/calls", of_session)
            .open_to(Role::Approver)
            .about(
                "list_calls",
                "The calls and requests among some events of a session, oldest first",
            )
            .query::<Range>()
            .answers::<Vec<Entry>>(),
        Route::get("/grants/{id}", rule)
            .open_to(Role::Approver)
            .about(
                "show_grant",
                "A grant or a deny rule, even if it has lapsed or was revoked",
            )
            .answers::<RuleRecord>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Range {
    /// Only the events with a greater `seq`.
    after: Option<u64>,
    /// How many events to look at, up to 1,000, which is the default.
    limit: Option<usize>,
}

async fn search(State(state): State<Shared>, Query(filter): Query<Filter>) -> Answer {
    json(&calls::search(state.engine.log()?.as_ref(), &filter).await?)
}

async fn of_session(
    State(state): State<Shared>,
    Path(id): Path<String>,
    Query(range): Query<Range>,
) -> Answer {
    trace_session(&id);
    let after = range.after.unwrap_or(0);
    let limit = range.limit.unwrap_or(LARGEST_RANGE).min(LARGEST_RANGE);
    json(&calls::of_session(state.engine.log()?.as_ref(), &id, after, limit).await?)
}

async fn rule(
    State(state): State<Shared>,
    Path(id): Path<String>,
    Language(lang): Language,
) -> Answer {
    let found = calls::rule(state.engine.log()?.as_ref(), &id).await?;
    json(&found.ok_or_else(|| {
        GateError::NotFound(say!(
            lang,
            "there is no rule `{id}`",
            "la règle `{id}` n'existe pas"
        ))
    })?)
}
