//! One route runs every gate.

mod held;
mod request;
pub(crate) mod schemas;
mod upload;

use axum::{
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, header},
};
use gate_core::{GateError, Lang, Report, Scope, did_you_mean};
use gate_engine::{Check, Once, Session};
use gate_events::tokens::Role;
use tempfile::TempPath;

use crate::{
    Limits, access,
    answer::{Answer, Problem, json},
    extract::{self, Authenticated, Path},
    guard::trace_session,
    limits::read_wait,
    quota::Activity,
    route::Route,
    server::{Offered, Shared},
};
use held::HeldCheck;
use request::CheckRequest;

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
    let (request, spooled) = read(&parts.headers, body, &state.limits).await?;

    access::check_settings(&caller, about, request.settings.keys())?;
    let mut scope = scope(&request, state.lang)?;
    let wait = request.wait.as_deref().map(read_wait).transpose()?;
    let once = match extract::key(&parts)? {
        Some(key) => {
            let digest = request.digest(&gate, &state.engine.reader()).await?;
            Some(Once::new(&key, digest))
        }
        None => None,
    };

    // The server's own settings were validated when it started.
    let has_settings = !request.settings.is_empty();
    let mut check = assemble(offered, request)?;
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
    // With no permit to wait, a check that needs no person still gets its answer, and another is
    // told that it is pending.
    let report = match wait {
        Some(wait) if about.may_ask_people() && caller.begin(Activity::Wait).is_ok() => {
            let held = HeldCheck {
                caller,
                engine,
                check,
                scope,
                _spooled: spooled,
            };
            held.wait(wait).await?
        }
        _ => engine.check(check, &scope).await,
    };

    state.metrics.checked(about.name, report.verdict());
    if let Some(error) = &report.error {
        tracing::warn!(gate, ?error, "could not check");
    }
    json(&report)
}

/// The request, and the temporary files that hold its large artifacts until they are dropped.
async fn read(
    headers: &HeaderMap,
    body: Body,
    limits: &Limits,
) -> Result<(CheckRequest, Vec<TempPath>), Problem> {
    let media_type = extract::header(headers, header::CONTENT_TYPE);
    if upload::is_multipart(media_type) {
        let chunks = extract::chunks(headers, body, limits.upload_bytes)?;
        return upload::read(media_type, chunks).await;
    }
    let bytes = extract::whole(headers, body).await?;
    Ok((extract::parse(&bytes)?, Vec::new()))
}

fn scope(request: &CheckRequest, usual_lang: Lang) -> Result<Scope, GateError> {
    if let Some(session) = &request.session {
        Session::validate_id(session)?;
        trace_session(session);
    }
    let mut scope = Scope::remote(request.project.as_deref());
    scope.session = request.session.clone();
    scope.stage = request.stage.clone();
    scope.lang = request.lang.unwrap_or(usual_lang);
    Ok(scope)
}

/// The server's own check of the gate, with what the request may add to it.
fn assemble(offered: &Offered, request: CheckRequest) -> Result<Check, Problem> {
    let mut check = offered.check.clone();
    for (key, value) in request.settings {
        admit_setting(offered, &key)?;
        check = check.set(key, value);
    }
    for (input, files) in request.inputs {
        for file in files.0 {
            check = check.input(input.clone(), file);
        }
    }
    check.inputs().validate(&offered.descriptor.inputs)?;
    Ok(check)
}

fn admit_setting(Offered { descriptor, check }: &Offered, key: &str) -> Result<(), Problem> {
    let gate = descriptor.about.name;
    let open = descriptor.about.request_settings;
    if !descriptor.settings.iter().any(|own| own.name == key) {
        let hint = did_you_mean(key, open.iter().copied());
        return Err(Problem::invalid(format!(
            "`{gate}` has no setting `{key}` that a request may give; {hint}"
        )));
    }
    if !open.contains(&key) {
        return Err(Problem::forbidden(format!(
            "`{key}` of `{gate}` can be set only in the server's own settings, never in a request"
        )));
    }
    if check.settings().contains_key(key) {
        return Err(Problem::forbidden(format!(
            "the server's own settings have set `{key}` of `{gate}`"
        )));
    }
    Ok(())
}
