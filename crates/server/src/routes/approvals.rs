use std::time::{Duration, Instant};

use axum::{Extension, extract::State};
use gate_core::{Change, GateError};
use gate_grants::{
    GrantScope,
    desk::{self, Answered, OpenRequest},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{commit, person};
use crate::{
    answer::{Answer, Problem, json},
    extract::{Path, Query, Write},
    guard::trace_session,
    limits::read_wait,
    route::Route,
    server::Shared,
    tokens::Role,
};

const POLL: Duration = Duration::from_millis(100);

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/approvals", list)
            .about("list_approvals", "The requests that wait for a person, oldest first")
            .answers::<Vec<Listed>>(),
        Route::post("/approvals/{id}", answer)
            .about("answer_approval", "Approve or reject a request")
            .body::<Choice>()
            .answers::<Answered>(),
        Route::get("/approvals/{id}", watch)
            .open_to(Role::Agent)
            .may_wait()
            .about("watch_approval", "Whether a request is open. It writes nothing: check again to get the answer")
            .query::<Patience>()
            .answers::<Standing>(),
        Route::delete("/approvals/{id}", withdraw)
            .open_to(Role::Agent)
            .about("withdraw_approval", "Close a request that nobody waits for any more")
            .answers::<Answered>(),
    ]
}

/// An open request.
#[derive(Debug, Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    open: OpenRequest,
    /// All that a person needs to decide, as labels and texts. The texts are the agent's own.
    description: Vec<(String, String)>,
}

/// A person's answer.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Choice {
    decision: Decision,
    /// With `approve`: also grant the tool up to the call's tier; for a shell, the suggested prefix.
    grant: Option<GrantScope>,
    /// With `reject`: what the agent is told.
    reason: Option<String>,
    /// The name to record.
    by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Decision {
    Approve,
    Reject,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Patience {
    /// How long to wait for the request to close, or for a rule to change, such as `30s`.
    wait: Option<String>,
}

/// Where a request stands.
#[derive(Debug, Serialize, JsonSchema)]
struct Standing {
    /// Whether it still waits for a person.
    open: bool,
}

async fn list(State(state): State<Shared>) -> Answer {
    let open = desk::open_requests(&state.engine.reader()).await?.into_iter();
    json(&Vec::from_iter(open.map(|open| Listed { description: open.request.describe(), open })))
}

async fn answer(State(state): State<Shared>, Path(id): Path<String>, Write(choice, once): Write<Choice>) -> Answer {
    let (id, by, reason) = (&id, person(choice.by.as_deref()), choice.reason.as_deref().unwrap_or_default());
    match (choice.decision, choice.grant) {
        (Decision::Approve, grant) => commit(&state, once, |cx| traced(desk::approve(cx, id, grant, by))).await,
        (Decision::Reject, None) => commit(&state, once, |cx| traced(desk::reject(cx, id, reason, by))).await,
        (Decision::Reject, Some(_)) => Err(Problem::invalid("a rejection makes no `grant`")),
    }
}

async fn withdraw(State(state): State<Shared>, Path(id): Path<String>, Write(_, once): Write<IgnoredAny>) -> Answer {
    commit(&state, once, |cx| traced(desk::withdraw(cx, &id))).await
}

async fn traced(
    answer: impl Future<Output = Result<Change<Answered>, GateError>>,
) -> Result<Change<Answered>, GateError> {
    answer.await.inspect(|change| trace_session(&change.value.session_id))
}

async fn watch(
    State(state): State<Shared>,
    Extension(role): Extension<Role>,
    Path(id): Path<String>,
    Query(patience): Query<Patience>,
) -> Answer {
    let (_place, started) = (state.room(role).wait()?, Instant::now());
    let wait = patience.wait.as_deref().map(read_wait).transpose()?.unwrap_or_default();
    let mut watch = desk::Watch::new(&state.engine.reader(), &id).await?;
    trace_session(watch.session());
    while watch.is_open() && started.elapsed() < wait && state.pause(POLL).await {
        if watch.has_news(&state.engine.reader()).await? {
            break;
        }
    }
    json(&Standing { open: watch.is_open() })
}
