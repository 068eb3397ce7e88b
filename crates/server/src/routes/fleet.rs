//! Atoms, loops and duties, as `gate atom list`, `gate drill list`, `gate digest` and `gate review`
//! give them.

use axum::extract::State;
use gate_autonomy::verification::verifications;
use gate_core::{Gate, GateError, Scope};
use gate_events::tokens::Role;
use gate_ops::{
    HeartbeatGate, OverdueGate, Week,
    digest::{self, Options, Refutation},
    duties, loops, review,
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{
    answer::{Answer, json},
    extract::{Language, Query},
    route::Route,
    server::Shared,
};

type Object = Map<String, Value>;

const RECENT_BEATS: usize = 48;

/// `/atoms`.
pub fn atoms() -> Vec<Route> {
    vec![
        Route::get("/atoms", list_atoms)
            .open_to(Role::Approver)
            .about("list_atoms", "Each atom's level, and what it lacks")
            .answers::<Vec<Object>>(),
    ]
}

/// `/digest`, `/heartbeats`, `/duties` and `/review`.
pub fn operations() -> Vec<Route> {
    vec![
        Route::get("/digest", health)
            .open_to(Role::Approver)
            .about(
                "show_digest",
                "What `gate digest --dry-run` would say, with the loops and duties behind it",
            )
            .answers::<Object>(),
        Route::get("/heartbeats", heartbeats)
            .open_to(Role::Approver)
            .about(
                "list_heartbeats",
                "Each loop's state, with its latest beats",
            )
            .answers::<Vec<Object>>(),
        Route::get("/duties", due)
            .open_to(Role::Approver)
            .about(
                "list_duties",
                "Drills and regular checks, and when they are due",
            )
            .answers::<Vec<Object>>(),
        Route::get("/review", trends)
            .open_to(Role::Approver)
            .about("show_review", "A week's rates and costs, with their trends")
            .query::<Weeks>()
            .answers::<Object>(),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Weeks {
    /// The week, such as `2026-W09`. The default is the present one.
    week: Option<String>,
    /// How many weeks the trends cover. The default is 8.
    #[schemars(range(min = 1, max = 104))]
    weeks: Option<usize>,
}

async fn list_atoms(State(state): State<Shared>, Language(lang): Language) -> Answer {
    let mut scope = Scope::default();
    scope.lang = lang;
    json(&gate_autonomy::list(&state.engine.reader().with_scope(scope)).await?)
}

async fn health(State(state): State<Shared>, Language(lang): Language) -> Answer {
    let mut scope = Scope::default();
    scope.lang = lang;
    let cx = state.engine.reader().with_scope(scope);

    let mut options = match &state.digest_settings {
        Some(settings) => settings(lang)?,
        None => Options::new(
            config(&state, HeartbeatGate::ABOUT.name)?,
            config(&state, OverdueGate::ABOUT.name)?,
        ),
    };
    for request in gate_grants::desk::open_requests(&cx).await? {
        options.requests.push(request.at);
    }
    for given in verifications(&cx).await? {
        if given.is_unresolved() {
            let about = given.about();
            let reason = given.attestation.reasons.join("; ");
            let refutation = Refutation::new(given.attestation.id, given.at, about, reason);
            options.refutations.push(refutation);
        }
    }

    json(&json!({
        "digest": digest::compose(&cx, &options).await?,
        "loops": digest::watched_loops(&cx, &options, RECENT_BEATS).await?,
        "duties": duties::status(&cx, &options.overdue).await?,
    }))
}

async fn heartbeats(State(state): State<Shared>) -> Answer {
    let config = config(&state, HeartbeatGate::ABOUT.name)?;
    json(&loops::status(&state.engine.reader(), &config, RECENT_BEATS).await?)
}

async fn due(State(state): State<Shared>) -> Answer {
    let config = config(&state, OverdueGate::ABOUT.name)?;
    json(&duties::status(&state.engine.reader(), &config).await?)
}

async fn trends(State(state): State<Shared>, Query(asked): Query<Weeks>) -> Answer {
    let week = match asked.week {
        Some(week) => week.parse()?,
        None => Week::of(state.engine.now()),
    };
    let weeks = asked.weeks.unwrap_or(8);
    json(&review::review(&state.engine.reader(), week, weeks).await?)
}

/// A gate's settings on this server; the defaults, if it is not offered.
fn config<T: DeserializeOwned>(state: &Shared, gate: &str) -> Result<T, GateError> {
    let settings = state
        .gates
        .get(gate)
        .map(|offered| offered.check.settings().clone())
        .unwrap_or_default();
    serde_json::from_value(settings.into()).map_err(|error| GateError::Setting(error.to_string()))
}
