//! Atoms, loops and duties, as `gate atom list`, `gate drill list` and `gate review` give them.

use axum::extract::State;
use gate_core::{Gate, GateError, Scope};
use gate_events::tokens::Role;
use gate_ops::{HeartbeatGate, OverdueGate, Week, duties, loops, review};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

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

/// `/heartbeats`, `/duties` and `/review`.
pub fn operations() -> Vec<Route> {
    vec![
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
