mod approvals;
pub(crate) mod check;
mod events;
mod fleet;
mod grants;
mod service;
mod sessions;

use gate_core::{Change, Context, GateError};
use gate_engine::Once;
use serde::Serialize;

use crate::{
    answer::{Answer, json},
    page,
    route::Route,
    server::State,
};

pub(crate) fn all() -> Vec<Route> {
    let groups = [
        service::routes,
        check::routes,
        sessions::routes,
        events::routes,
        grants::routes,
        approvals::routes,
        fleet::routes,
        page::routes,
    ];
    groups.iter().flat_map(|routes| routes()).collect()
}

/// Commits a change, once if the request has an idempotency key, and answers with its value.
async fn commit<T: Serialize, F>(state: &State, once: Option<Once>, decide: impl Fn(Context) -> F) -> Answer
where
    F: Future<Output = Result<Change<T>, GateError>>,
{
    match once {
        Some(once) => json(&state.engine.commit_once(&once, decide).await?),
        None => json(&state.engine.commit(decide).await?),
    }
}

/// The name under which an operator's choice is recorded.
fn person(by: Option<&str>) -> &str {
    by.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("operator")
}
