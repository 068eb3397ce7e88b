//! What a person sees of the files that a request asks to approve.

use axum::extract::State;
use gate_card::ApprovalCard;
use gate_core::{GateError, Lang, say};
use gate_events::tokens::Role;
use gate_grants::desk;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    answer::{Answer, json},
    extract::{Language, Path, Query},
    guard::trace_session,
    route::Route,
    server::Shared,
};

pub(super) fn route() -> Route {
    Route::get("/approvals/{id}/card", card)
        .open_to(Role::Approver)
        .about(
            "show_approval_card",
            "The drafts of an open request in words, and the checks of those very bytes",
        )
        .query::<Reader>()
        .answers::<ApprovalCard>()
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reader {
    /// The language, in place of that of `Accept-Language`.
    lang: Option<Lang>,
}

async fn card(
    State(state): State<Shared>,
    Language(accepted): Language,
    Path(id): Path<String>,
    Query(reader): Query<Reader>,
) -> Answer {
    let lang = reader.lang.unwrap_or(accepted);
    let requests = desk::open_requests(&state.engine.reader()).await?;
    let open = requests.into_iter().find(|open| open.id == id);
    let open = open.ok_or_else(|| {
        GateError::NotFound(say!(
            lang,
            "no request `{id}` is open",
            "aucune demande « {id} » n'est ouverte"
        ))
    })?;

    let session = &open.request.session_id;
    trace_session(session);
    let files = open.request.files();
    json(&state.engine.approval_card(session, &files, lang).await?)
}
