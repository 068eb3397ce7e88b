//! One route runs every gate.

mod asked;
pub(crate) mod schemas;
mod upload;

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
};
use gate_core::{GateError, Report, Scope, Verdict, did_you_mean};
use gate_engine::{Check, Engine, Once, Session};
use gate_events::tokens::Role;
use gate_grants::desk;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{
    access::{self, Caller},
    answer::{Answer, Problem, json},
    extract::{self, Authenticated, Path},
    guard::trace_session,
    limits::read_wait,
    room::Activity,
    route::Route,
    server::{Offered, Shared},
};
use asked::Asked;

pub(crate) const PATH: &str = "/gates/{gate}/check";

pub(super) fn routes() -> Vec<Route> {
    let route = Route::post(PATH, check).open_to(Role::Agent);
    vec![
        route
            .about(
                "check",
                "Run a gate. The status is 200 whatever the verdict",
            )
            .answers::<Report>(),
    ]
}

async fn check(
    State(state): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(gate): Path<String>,
    request: Request,
) -> Answer {
    let offered = state.gate(&gate)?;
    let about = &offered.descriptor.about;
    let (parts, body) = request.into_parts();
    let media_type = parts
        .headers
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    // The spooled files last as long as this value.
    let (asked, files) = match upload::is_multipart(media_type) {
        true => {
            upload::read(
                media_type,
                extract::chunks(&parts.headers, body, state.limits.upload_bytes)?,
            )
            .await?
        }
        false => (
            extract::parse::<Asked>(&extract::whole(&parts.headers, body).await?)?,
            Vec::new(),
        ),
    };
    access::check_settings(&caller, about, asked.settings.keys())?;
    let mut scope = scope(&asked, state.lang)?;
    let wait = asked
        .wait
        .as_deref()
        .map(read_wait)
        .transpose()?
        .filter(|_| about.asks_people);
    let once = match extract::key(&parts)? {
        Some(key) => Some(Once::new(
            &key,
            asked.digest(&gate, &state.engine.reader()).await?,
        )),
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
    let engine = access::checking_engine(&caller, about, &mut scope).await?;
    // With no room to wait, a check that needs no person still gets its answer, and another is told that it is pending.
    let report = match wait {
        Some(wait) if caller.begin(Activity::Wait).is_ok() => {
            // If the connection closes, this handler is dropped, and the task outlives it to close the request.
            let gone = CancellationToken::new();
            let _present = gone.clone().drop_guard();
            let waiting = async move {
                let _files = files;
                hold(caller, engine, check, scope, wait, gone).await
            };
            tokio::spawn(waiting.in_current_span())
                .await
                .map_err(|error| GateError::Unavailable(error.to_string()))?
        }
        _ => engine.check(check, &scope).await,
    };
    state.metrics.checked(about.name, report.verdict());
    if let Some(error) = &report.error {
        tracing::warn!(gate, ?error, "could not check");
    }
    json(&report)
}

/// Checks until a person answers. Nobody should be asked on behalf of a caller that has gone.
async fn hold(
    caller: Arc<Caller>,
    engine: Engine,
    check: Check,
    scope: Scope,
    wait: Duration,
    gone: CancellationToken,
) -> Report {
    let stop = async { _ = gone.run_until_cancelled(caller.pause(wait)).await };
    let report = engine.check_until(check, &scope, stop).await;
    if gone.is_cancelled()
        && report.verdict() == Verdict::Pending
        && let Some(request) = report
            .outcome
            .summary
            .get("requestId")
            .and_then(|id| id.as_str())
    {
        // It fails only if a person has just answered.
        caller
            .engine()
            .commit(|cx| desk::withdraw(cx, request))
            .await
            .ok();
    }
    report
}

fn scope(asked: &Asked, lang: gate_core::Lang) -> Result<Scope, GateError> {
    let mut scope = Scope::remote(asked.project.as_deref());
    (scope.session, scope.stage, scope.lang) = (
        asked.session.clone(),
        asked.stage.clone(),
        asked.lang.unwrap_or(lang),
    );
    scope
        .session
        .as_deref()
        .map(Session::validate_id)
        .transpose()?;
    scope.session.as_deref().map(trace_session);
    Ok(scope)
}

/// The server's own check of the gate, with what the request may add to it.
fn assemble(Offered { descriptor, check }: &Offered, asked: Asked) -> Result<Check, Problem> {
    let gate = descriptor.about.name;
    for key in asked.settings.keys() {
        let (open, known) = (
            descriptor.about.request_settings,
            descriptor.settings.iter().any(|own| own.name == *key),
        );
        if !known {
            let hint = did_you_mean(key, open.iter().copied());
            return Err(Problem::invalid(format!(
                "`{gate}` has no setting `{key}` that a request may give; {hint}"
            )));
        }
        let why = match open.contains(&key.as_str()) {
            false => format!(
                "`{key}` of `{gate}` can be set only in the server's own settings, never in a request"
            ),
            true if check.settings().contains_key(key) => {
                format!("the server's own settings have set `{key}` of `{gate}`")
            }
            true => continue,
        };
        return Err(Problem::new(StatusCode::FORBIDDEN, why));
    }
    let artifacts = asked
        .inputs
        .into_iter()
        .flat_map(|(name, files)| files.0.into_iter().map(move |file| (name.clone(), file)));
    let check = artifacts.fold(check.clone(), |check, (name, artifact)| {
        check.input(name, artifact)
    });
    check.inputs().validate(&descriptor.inputs)?;
    Ok(asked
        .settings
        .into_iter()
        .fold(check, |check, (key, value)| check.set(key, value)))
}
