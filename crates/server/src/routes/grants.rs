use axum::extract::State;
use gate_core::{GateError, Scope, Timestamp};
use gate_engine::Session;
use gate_grants::{Effect, Grant, GrantScope, Terms, Tier, desk};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{commit, person};
use crate::{
    answer::{Answer, json},
    extract::{Path, Query, Write},
    route::Route,
    server::Shared,
};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/grants", list).about("list_grants", "The grants and deny rules in force").answers::<Vec<Grant>>(),
        Route::post("/grants", create)
            .about("create_grant", "Make a grant or a deny rule; one that is in force already is returned")
            .body::<NewGrant>()
            .answers::<Grant>(),
        Route::delete("/grants/{id}", revoke)
            .about("revoke_grant", "End a grant or a deny rule; the log keeps it")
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
    /// Only the paths that match this glob: absolute, or relative to the project.
    path: Option<String>,
    /// How long it holds, such as `8h`.
    expires: Option<String>,
    /// Why. The agent reads a deny rule's note.
    note: Option<String>,
    /// The name to record.
    by: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Signed {
    /// The name to record.
    by: Option<String>,
}

impl NewGrant {
    fn terms(self, now: Timestamp) -> Result<Terms, GateError> {
        let effect = self.effect.unwrap_or(Effect::Allow);
        let tier = self.tier.or((effect != Effect::Allow).then_some(Tier::T4));
        let tier = tier.ok_or_else(|| GateError::Input("a grant needs a `tier`".to_owned()))?;
        self.session.as_deref().map(Session::validate_id).transpose()?;
        let mut place = Scope::remote(self.project.as_deref());
        (place.session, place.stage) = (self.session, self.stage);

        let mut terms = Terms::new(self.scope, &place, &self.tool, tier)?;
        terms = self.command.iter().try_fold(terms, |terms, prefix| terms.command(prefix))?;
        terms = self.path.iter().try_fold(terms, |terms, glob| terms.remote_path(glob))?;
        if let Some(text) = &self.expires {
            let lifetime =
                gate_values::read_duration(text).map_err(|error| GateError::Input(format!("`expires`: {error}")))?;
            terms = terms.lasting(lifetime, now)?;
        }
        if terms.command.is_empty() && (self.exact || !self.except.is_empty()) {
            return Err(GateError::Input("`exact` and `except` need a `command`".to_owned()));
        }
        (terms.effect, terms.exact, terms.except, terms.note) = (effect, self.exact, self.except, self.note);
        terms.granted_by = Some(person(self.by.as_deref()).to_owned());
        Ok(terms)
    }
}

async fn list(State(state): State<Shared>) -> Answer {
    json(&desk::in_force(&state.engine.reader()).await?)
}

async fn create(State(state): State<Shared>, Write(new, once): Write<NewGrant>) -> Answer {
    let terms = &new.terms(state.engine.now())?;
    terms.session_id.as_deref().map(crate::guard::trace_session);
    commit(&state, once, |cx| async move { Ok(desk::grant(cx, vec![terms.clone()]).await?.map(|mut made| made.pop())) })
        .await
}

async fn revoke(
    State(state): State<Shared>,
    Path(id): Path<String>,
    Query(signed): Query<Signed>,
    Write(_, once): Write<serde::de::IgnoredAny>,
) -> Answer {
    let (ids, by) = (&[id], person(signed.by.as_deref()));
    commit(&state, once, |cx| async move { Ok(desk::revoke(cx, ids, by).await?.map(|mut ended| ended.pop())) }).await
}
