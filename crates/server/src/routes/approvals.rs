use std::time::{Duration, Instant};

use axum::extract::State;
use gate_core::{Change, Context, GateError, say};
use gate_events::tokens::Role;
use gate_grants::{
    GrantScope,
    desk::{self, Answered, OpenRequest},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::commit;
use crate::{
    access::Caller,
    answer::{Answer, Problem, json},
    extract::{Authenticated, Language, Path, Query, Write},
    guard::trace_session,
    limits::read_wait,
    quota::Activity,
    route::Route,
    server::Shared,
};

const POLL: Duration = Duration::from_millis(100);

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/approvals", list)
            .open_to(Role::Approver)
            .about(
                "list_approvals",
                "The requests that wait for a person, oldest first",
            )
            .answers::<Vec<Listed>>(),
        Route::post("/approvals/{id}", answer)
            .open_to(Role::Approver)
            .about("answer_approval", "Approve or reject a request")
            .body::<Choice>()
            .answers::<Answered>(),
        Route::get("/approvals/{id}", watch)
            .open_to(Role::Agent)
            .about(
                "watch_approval",
                "Whether a request is open. It writes nothing: check again to get the answer",
            )
            .query::<WaitQuery>()
            .answers::<Standing>(),
        Route::delete("/approvals/{id}", withdraw)
            .open_to(Role::Agent)
            .about(
                "withdraw_approval",
                "Close a request that nobody waits for any more",
            )
            .answers::<Answered>(),
    ]
}

/// An open request.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Listed {
    #[serde(flatten)]
    open: OpenRequest,
    /// All that a person needs to decide, as labels and texts. The texts are the agent's own.
    description: Vec<(String, String)>,
    /// What an approval with `grant` would allow from then on, in words.
    grants: Vec<String>,
    /// The same, with `narrow`.
    narrow_grants: Vec<String>,
    /// How many of the description's first lines are the agent's arguments, or the artifacts.
    argument_count: usize,
    /// What an approval would let through that the description and the diff do not show.
    cautions: Vec<String>,
}

/// A person's answer.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Choice {
    decision: Decision,
    /// With `approve`: also make the suggested grants; for a file tool, of the whole project.
    grant: Option<GrantScope>,
    /// With `grant`: make just the suggested grants, for a file tool too.
    #[serde(default)]
    narrow: bool,
    /// With `reject`: what the agent is told.
    reason: Option<String>,
    /// The name to record, with the shared operator's token. A named token's own name is recorded
    /// instead.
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
struct WaitQuery {
    /// How long to wait for the request to close, or for a rule to change, such as `30s`.
    wait: Option<String>,
}

/// Where a request stands.
#[derive(Debug, Serialize, JsonSchema)]
struct Standing {
    /// Whether it still waits for a person.
    open: bool,
}

async fn list(State(state): State<Shared>, Language(lang): Language) -> Answer {
    let mut listed = Vec::new();
    for open in state.diffs().open_requests(&state.engine.reader()).await? {
        let mut description = open.arguments(lang);
        let argument_count = description.len();
        description.extend(open.request.circumstances(lang));
        listed.push(Listed {
            description,
            argument_count,
            cautions: open.cautions(lang),
            grants: open.request.describe_grants(lang),
            narrow_grants: open.request.describe_narrow_grants(lang),
            open,
        });
    }
    json(&listed)
}

async fn answer(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Language(lang): Language,
    Write(choice, once): Write<Choice>,
) -> Answer {
    // With either right, an approver could make any rule.
    if !caller.is_operator() {
        if choice.grant == Some(GrantScope::Global) {
            return Err(Problem::forbidden(say!(
                lang,
                "a global grant needs an operator's token",
                "une autorisation globale demande un jeton d'opérateur"
            )));
        }
        if caller
            .has_made(&desk::Watch::new(&state.engine.reader(), &id).await?)
            .await
        {
            return Err(Problem::forbidden(say!(
                lang,
                "an approver cannot answer their own request",
                "un approbateur ne peut pas répondre à sa propre demande"
            )));
        }
    }
    let by = caller.person(choice.by.as_deref());
    let reason = choice.reason.as_deref().unwrap_or_default();
    let in_language = |cx: Context| {
        let mut scope = cx.scope().clone();
        scope.lang = lang;
        cx.with_scope(scope)
    };
    let answer = match (choice.decision, choice.grant) {
        (_, None) if choice.narrow => Err(Problem::invalid("`narrow` needs a `grant`")),
        (Decision::Approve, Some(scope)) if choice.narrow => {
            commit(&caller, once, |cx| {
                traced(desk::approve_narrowly(in_language(cx), &id, scope, by))
            })
            .await
        }
        (Decision::Approve, grant) => {
            commit(&caller, once, |cx| {
                traced(desk::approve(in_language(cx), &id, grant, by))
            })
            .await
        }
        (Decision::Reject, None) => {
            commit(&caller, once, |cx| {
                traced(desk::reject(in_language(cx), &id, reason, by))
            })
            .await
        }
        (Decision::Reject, Some(_)) => Err(Problem::invalid("a rejection makes no `grant`")),
    };
    state.erase_closed_diffs().await;
    answer
}

async fn withdraw(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Write(_, once): Write<IgnoredAny>,
) -> Answer {
    own_request(&state, &caller, &id).await?;
    let answer = commit(&caller, once, |cx| traced(desk::withdraw(cx, &id))).await;
    state.erase_closed_diffs().await;
    answer
}

/// Finds a request, and refuses it to all but an operator and the caller that made it.
async fn own_request(state: &Shared, caller: &Caller, id: &str) -> Result<desk::Watch, Problem> {
    let request = desk::Watch::new(&state.engine.reader(), id).await?;
    if caller.is_operator() || caller.has_made(&request).await {
        return Ok(request);
    }
    Err(Problem::forbidden(format!(
        "the request `{id}` was made by another caller"
    )))
}

async fn traced(
    answer: impl Future<Output = Result<Change<Answered>, GateError>>,
) -> Result<Change<Answered>, GateError> {
    answer
        .await
        .inspect(|change| trace_session(&change.value.session_id))
}

async fn watch(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Query(patience): Query<WaitQuery>,
) -> Answer {
    caller.begin(Activity::Wait)?;
    let started = Instant::now();
    let wait = patience
        .wait
        .as_deref()
        .map(read_wait)
        .transpose()?
        .unwrap_or_default();
    let mut watch = own_request(&state, &caller, &id).await?;
    trace_session(watch.session());
    while watch.is_open() && started.elapsed() < wait && caller.pause(POLL).await {
        if watch.has_changed(&state.engine.reader()).await? {
            caller.confirm().await?;
            break;
        }
    }
    json(&Standing {
        open: watch.is_open(),
    })
}
