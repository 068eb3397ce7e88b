//! The routes of gate's own families, for [`Server::routes`](crate::Server::routes).

mod approvals;
mod calls;
mod card;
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

pub use fleet::{atoms, operations};

use crate::{
    access::Caller,
    answer::{Answer, json},
    page,
    route::Route,
};

/// What every server has: checks, sessions, events and the web page.
pub(crate) fn general() -> Vec<Route> {
    let mut routes = service::routes();
    routes.extend(check::routes());
    routes.extend(sessions::routes());
    routes.extend(events::routes());
    routes.extend(page::routes());
    routes
}

/// `/grants`, `/approvals` and `/calls`.
pub fn grants_and_approvals() -> Vec<Route> {
    let mut routes = grants::routes();
    routes.extend(approvals::routes());
    routes.extend(calls::routes());
    routes.push(card::route());
    routes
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
