//! Sessions, and what their checks saw.

use std::cmp::Reverse;

use axum::{extract::State, http::header, response::IntoResponse};
use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Digest, GateError, Picture, Report};
use gate_engine::Session;
use gate_events::tokens::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    answer::{Answer, json, typed},
    extract::{Authenticated, Language, Path, Query, Write},
    guard::trace_session,
    route::Route,
    server::Shared,
};

const BYTES: &str = "application/octet-stream";

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/sessions", list)
            .open_to(Role::Approver)
            .about(
                "list_sessions",
                "The sessions, the last to have changed first",
            )
            .query::<Latest>()
            .answers::<Vec<Session>>(),
        Route::post("/sessions/{id}/complete", complete)
            .about(
                "complete_session",
                "Complete a session, so that its designs become decisions",
            )
            .answers::<Session>(),
        Route::get("/sessions/{id}/checks/{seq}", card)
            .open_to(Role::Approver)
            .about(
                "show_check",
                "A recorded check, with its tables and pictures if it can be replayed",
            )
            .answers::<Card>(),
        Route::get("/artifacts/{sha256}", artifact)
            .open_to(Role::Approver)
            .about(
                "get_artifact",
                "An artifact of a recorded check, if it was small enough to be stored",
            )
            .answers_as::<String>(BYTES),
    ]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Latest {
    /// How many at most. The default is 200.
    limit: Option<usize>,
}

/// A check, as a person who must approve its artifacts sees it.
#[derive(Debug, Serialize, JsonSchema)]
struct Card {
    report: Report,
    pictures: Vec<Drawn>,
}

/// A page of a source.
#[derive(Debug, Serialize, JsonSchema)]
struct Drawn {
    title: String,
    /// The image, as a `data:` URL.
    url: String,
    /// Its width and height, in the unit of the marks.
    size: [f64; 2],
    marks: Vec<gate_core::Mark>,
}

async fn list(State(state): State<Shared>, Query(latest): Query<Latest>) -> Answer {
    let mut sessions = state.engine.sessions().await?;
    sessions.sort_by_key(|session| Reverse(session.updated_at));
    sessions.truncate(latest.limit.unwrap_or(200));
    json(&sessions)
}

async fn complete(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Write(_, once): Write<IgnoredAny>,
) -> Answer {
    trace_session(&id);
    super::commit(&caller, once, |cx| state.engine.completion(cx, &id)).await
}

async fn card(
    State(state): State<Shared>,
    Language(lang): Language,
    Path((id, seq)): Path<(String, u64)>,
) -> Answer {
    trace_session(&id);
    let mut report = state.engine.illustrated_check(&id, seq, lang).await?;
    let pictures = report.outcome.pictures.drain(..).map(inline).collect();
    json(&Card { report, pictures })
}

fn inline(picture: Picture) -> Drawn {
    let encoded = BASE64_STANDARD.encode(&picture.bytes);
    Drawn {
        title: picture.title,
        url: format!("data:{};base64,{encoded}", picture.media_type),
        size: picture.size,
        marks: picture.marks,
    }
}

/// An answer is held in memory.
const LARGEST_DOWNLOAD: u64 = 64 << 20;

async fn artifact(State(state): State<Shared>, Path(digest): Path<Digest>) -> Answer {
    let stored = state.engine.open_artifact(digest, "the artifact").await?;
    let stored = stored
        .ok_or_else(|| GateError::NotFound("no artifact with this digest is stored".to_owned()))?;
    let cx = state.engine.reader();
    let reading = cx.blocking(move |_| Ok(stored.read(LARGEST_DOWNLOAD)?.into_owned()));
    let body = typed(BYTES, reading.await?);
    Ok(([(header::CONTENT_DISPOSITION, "attachment")], body).into_response())
}
