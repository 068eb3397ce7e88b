mod approvals;
pub(crate) mod check;
mod events;
mod fleet;
mod grants;
mod service;
mod sessions;

use std::sync::Arc;

use gate_core::{Change, Context, GateError};
use gate_engine::Once;
use serde::Serialize;

use crate::{
    access::Caller,
    answer::{Answer, json},
    page,
    route::Route,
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
async fn commit<T: Serialize, F>(
    caller: &Arc<Caller>,
    once: Option<Once>,
    decide: impl Fn(Context) -> F,
) -> Answer
where
    F: Future<Output = Result<Change<T>, GateError>>,
{
    match once {
        Some(once) => json(&caller.engine().commit_once(&once, decide).await?),
        None => json(&caller.engine().commit(decide).await?),
    }
}
