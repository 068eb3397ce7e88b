use axum::extract::State;
use gate_core::{GateError, Scope, Timestamp};
use gate_engine::Session;
use gate_events::tokens::Role;
use gate_grants::{Effect, Form, Grant, GrantScope, Terms, Tier, desk};
use schemars::JsonSchema;
use serde::Deserialize;

use super::commit;
use crate::{
    access::Caller,
    answer::{Answer, json},
    extract::{Authenticated, Path, Query, Write},
    guard::trace_session,
    route::Route,
    server::Shared,
};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/grants", list)
            .open_to(Role::Approver)
            .about("list_grants", "The grants and deny rules in force")
            .answers::<Vec<Grant>>(),
        Route::post("/grants", create)
            .about(
                "create_grant",
                "Make a grant or a deny rule; one that is in force already is returned",
            )
            .body::<NewGrant>()
            .answers::<Grant>(),
        Route::delete("/grants/{id}", revoke)
            .about(
                "revoke_grant",
                "End a grant or a deny rule; the log keeps it",
            )
            .query::<Signed>()
            .answers::<Grant>(),
    ]
}

/// A rule, in the words of `gate grant create`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewGrant {
    scope: GrantScope,
    /// The one tool that it is about.
    #[serde(alias = "toolName")]
    tool: String,
    /// The highest tier that it allows. A deny or ask rule needs none.
    tier: Option<Tier>,
    /// What it does. The default is `allow`.
    effect: Option<Effect>,
    /// The project's root on the agent's machine.
    #[serde(alias = "projectId")]
    project: Option<String>,
    /// The session.
    #[serde(alias = "sessionId")]
    session: Option<String>,
    /// The stage.
    #[serde(alias = "stageId")]
    stage: Option<String>,
    /// Only the shell commands that begin with these words.
    command: Option<String>,
    /// Whether the command may have no further word.
    #[serde(default)]
    exact: bool,
    /// Options with which the command is not covered.
    #[serde(default)]
    except: Vec<String>,
    /// The most that the command may do.
    form: Option<Form>,
    /// The globs of the paths that the command may reach besides its project's.
    #[serde(default)]
    folders: Vec<String>,
    /// Whether the command may leave the agent's sandbox.
    #[serde(default)]
    unsandboxed: bool,
    /// Only the URLs of this host.
    domain: Option<String>,
    /// Only the calls whose `input` meets this condition, in CEL.
    when: Option<String>,
    /// Only the paths that match this glob: absolute, or relative to the project.
    path: Option<String>,
    /// How long it holds, such as `8h`.
    expires: Option<String>,
    /// Why. The agent reads a deny rule's note.
    note: Option<String>,
    /// The name to record, with the shared operator's token.
    by: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Signed {
    /// The name to record, with the shared operator's token.
    by: Option<String>,
}

impl NewGrant {
    fn terms(self, caller: &Caller, now: Timestamp) -> Result<Terms, GateError> {
        let effect = self.effect.unwrap_or(Effect::Allow);
        let tier = match (self.tier, effect) {
            (Some(tier), _) => tier,
            (None, Effect::Allow) => {
                return Err(GateError::Input("a grant needs a `tier`".to_owned()));
            }
            (None, _) => Tier::T4,
        };
        if let Some(session) = &self.session {
            Session::validate_id(session)?;
        }
        let mut place = Scope::remote(self.project.as_deref());
        place.session = self.session;
        place.stage = self.stage;

        let mut terms = Terms::new(self.scope, &place, &self.tool, tier)?;
        if let Some(prefix) = &self.command {
            terms = terms.command(prefix)?;
        }
        if let Some(glob) = &self.path {
            terms = terms.remote_path(glob)?;
        }
        for glob in &self.folders {
            terms = terms.remote_folder(glob)?;
        }
        if let Some(domain) = &self.domain {
            terms = terms.domain(domain)?;
        }
        if let Some(condition) = &self.when {
            terms = terms.when(condition)?;
        }
        if let Some(text) = &self.expires {
            let lifetime = gate_values::read_duration(text)
                .map_err(|error| GateError::Input(format!("`expires`: {error}")))?;
            terms = terms.lasting(lifetime, now)?;
        }
        terms.effect = effect;
        terms.exact = self.exact;
        terms.except = self.except;
        terms.form = self.form;
        terms.unsandboxed = self.unsandboxed;
        terms.note = self.note;
        terms.granted_by = Some(caller.person(self.by.as_deref()).to_owned());
        Ok(terms)
    }
}

async fn list(State(state): State<Shared>) -> Answer {
    json(&desk::in_force(&state.engine.reader()).await?)
}

async fn create(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Write(new, once): Write<NewGrant>,
) -> Answer {
    let terms = &new.terms(&caller, state.engine.now())?;
    if let Some(session) = &terms.session_id {
        trace_session(session);
    }
    commit(&caller, once, |cx| async move {
        Ok(desk::grant(cx, vec![terms.clone()])
            .await?
            .map(|mut made| made.pop()))
    })
    .await
}

async fn revoke(
    Authenticated(caller): Authenticated,
    Path(id): Path<String>,
    Query(signed): Query<Signed>,
    Write(_, once): Write<serde::de::IgnoredAny>,
) -> Answer {
    let ids = &[id];
    let by = caller.person(signed.by.as_deref());
    commit(&caller, once, |cx| async move {
        Ok(desk::revoke(cx, ids, by)
            .await?
            .map(|mut ended| ended.pop()))
    })
    .await
}
