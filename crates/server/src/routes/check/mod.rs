//! One route runs every gate.

mod asked;
pub(crate) mod schemas;
mod upload;

use axum::{
    Extension,
    extract::{Request, State},
    http::{StatusCode, header},
};
use gate_core::{GateError, Report, Scope, did_you_mean};
use gate_engine::{Check, Once, Session};

use crate::{
    answer::{Answer, Problem, json},
    extract::{self, Path},
    guard::trace_session,
    limits::read_wait,
    route::Route,
    server::{Offered, Shared},
    tokens::Role,
};
use asked::Asked;

pub(crate) const PATH: &str = "/gates/{gate}/check";

pub(super) fn routes() -> Vec<Route> {
    let route = Route::post(PATH, check).open_to(Role::Agent).may_wait();
    vec![route.about("check", "Run a gate. The status is 200 whatever the verdict").answers::<Report>()]
}

async fn check(
    State(state): State<Shared>,
    Extension(role): Extension<Role>,
    Path(gate): Path<String>,
    request: Request,
) -> Answer {
    let (offered, mut _place) = (state.gate(&gate)?, state.room(role).work()?);
    let (parts, body) = request.into_parts();
    let media_type = parts.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // The spooled files last as long as this value.
    let (asked, _files) = match upload::is_multipart(media_type) {
        true => upload::read(media_type, extract::chunks(&parts.headers, body, state.limits.upload_bytes)?).await?,
        false => (extract::parse::<Asked>(&extract::whole(&parts.headers, body).await?)?, Vec::new()),
    };
    let scope = scope(&asked, state.lang)?;
    let wait = asked.wait.as_deref().map(read_wait).transpose()?.filter(|_| offered.descriptor.about.asks_people);
    let once = match extract::key(&parts)? {
        Some(key) => Some(Once::new(&key, asked.digest(&gate, &state.engine.reader()).await?)),
        None => None,
    };
    let (has_settings, mut check) = (!asked.settings.is_empty(), assemble(offered, asked)?);
    if has_settings {
        check.validate(state.engine.registry())?;
    }
    if let Some(once) = once {
        if let Some(earlier) = state.engine.earlier_answer(&once).await? {
            return json(&earlier);
        }
        check = check.once(once);
    }
    // With no room to wait, a check that needs no person still gets its answer, and another is told that it is pending.
    let report = match wait.and_then(|wait| Some((wait, state.room(role).wait().ok()?))) {
        Some((wait, waiting)) => {
            _place = waiting;
            state.engine.check_until(check, &scope, async { _ = state.pause(wait).await }).await
        }
        None => state.engine.check(check, &scope).await,
    };
    state.metrics.checked(offered.descriptor.about.name, report.verdict());
    if let Some(error) = &report.error {
        tracing::warn!(gate, ?error, "could not check");
    }
    json(&report)
}

fn scope(asked: &Asked, lang: gate_core::Lang) -> Result<Scope, GateError> {
    let mut scope = Scope::remote(asked.project.as_deref());
    (scope.session, scope.stage, scope.lang) = (asked.session.clone(), asked.stage.clone(), asked.lang.unwrap_or(lang));
    scope.session.as_deref().map(Session::validate_id).transpose()?;
    scope.session.as_deref().map(trace_session);
    Ok(scope)
}

/// The server's own check of the gate, with what the request may add to it.
fn assemble(Offered { descriptor, check }: &Offered, asked: Asked) -> Result<Check, Problem> {
    let gate = descriptor.about.name;
    for key in asked.settings.keys() {
        let (open, known) = (descriptor.about.request_settings, descriptor.settings.iter().any(|own| own.name == *key));
        if !known {
            let hint = did_you_mean(key, open.iter().copied());
            return Err(Problem::invalid(format!("`{gate}` has no setting `{key}` that a request may give; {hint}")));
        }
        let why = match open.contains(&key.as_str()) {
            false => format!("`{key}` of `{gate}` can be set only in the server's own settings, never in a request"),
            true if check.settings().contains_key(key) => {
                format!("the server's own settings have set `{key}` of `{gate}`")
            }
            true => continue,
        };
        return Err(Problem::new(StatusCode::FORBIDDEN, why));
    }
    let artifacts =
        asked.inputs.into_iter().flat_map(|(name, files)| files.0.into_iter().map(move |file| (name.clone(), file)));
    let check = artifacts.fold(check.clone(), |check, (name, artifact)| check.input(name, artifact));
    check.inputs().validate(&descriptor.inputs)?;
    Ok(asked.settings.into_iter().fold(check, |check, (key, value)| check.set(key, value)))
}
