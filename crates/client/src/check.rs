use std::{pin::pin, time::Duration};

use gate_core::{Gate, GateError, Report, Scope, Verdict};
use gate_engine::Check;
use gate_events::summaries::Requested;
use gate_grants::{Call, GrantsConfig, GrantsGate, Surroundings};
use gate_values::text;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    Client,
    body::Body,
    exchange::{Request, encoded},
};

/// Short of the time after which proxies drop a silent connection.
const LONG_POLL: Duration = Duration::from_secs(20);
/// Each check is recorded, so a server that ends every wait at once must not get a flood of them.
const SHORTEST_ROUND: Duration = Duration::from_millis(250);
const LARGEST_CALL: u64 = 16 << 20;

#[derive(Deserialize)]
struct RequestStatus {
    #[serde(rename = "open")]
    _is_open: bool,
}

impl Client {
    /// Has the server make a check, and again while a request is open, until `stop` is ready. A
    /// check under way is never cut off, since it may spend an approval.
    ///
    /// The gate's own settings are sent. The mode, the time-out and the severities are the
    /// server's.
    pub async fn check_until(
        &self,
        check: Check,
        scope: &Scope,
        stop: impl Future<Output = ()>,
    ) -> Report {
        self.follow(&check, scope, stop)
            .await
            .unwrap_or_else(|error| Report::error(check.gate(), error))
    }

    async fn follow(
        &self,
        check: &Check,
        scope: &Scope,
        stop: impl Future<Output = ()>,
    ) -> Result<Report, GateError> {
        let mut stop = pin!(stop);
        loop {
            let report = self.check(check, scope).await?;
            let request = Requested::id_in(&report.outcome);
            let Some(request) = request.filter(|_| report.verdict() == Verdict::Pending) else {
                return Ok(report);
            };
            tokio::select! {
                biased;
                () = &mut stop => return Ok(report),
                waited = self.wait_for_change(&request) => waited?,
            }
        }
    }

    async fn check(&self, check: &Check, scope: &Scope) -> Result<Report, GateError> {
        let body = Body::check(fields(check, scope)?, check.inputs())?;
        let path = format!("/gates/{}/check", encoded(check.gate()));
        let report: Report = self.send(Request::post(path, body)).await?;
        if report.gate != check.gate() {
            return Err(
                self.unexpected_answer(format_args!("the report is of the gate `{}`", report.gate))
            );
        }
        // With no session, the server names one.
        if report.verdict() != Verdict::Error
            && scope.session.is_some()
            && report.session != scope.session
        {
            return Err(self.unexpected_answer("the report is of another session"));
        }
        Ok(report)
    }

    /// Ready when it is time to check again. It writes nothing, so it can be dropped.
    async fn wait_for_change(&self, request: &str) -> Result<(), GateError> {
        let round = tokio::time::sleep(SHORTEST_ROUND);
        let path = format!(
            "/approvals/{}?wait={}s",
            encoded(request),
            LONG_POLL.as_secs()
        );
        self.send::<RequestStatus>(Request::get(path).allowing(LONG_POLL))
            .await?;
        round.await;
        Ok(())
    }
}

fn fields(check: &Check, scope: &Scope) -> Result<Map<String, Value>, GateError> {
    let settings = if check.gate() == GrantsGate::ABOUT.name {
        grants_settings(check, scope)?
    } else {
        check.settings().clone()
    };
    let fields = [
        ("settings", settings.into()),
        ("session", json!(scope.session)),
        ("stage", json!(scope.stage)),
        ("project", with_paths(&scope.project)?),
        ("lang", json!(scope.lang)),
    ];
    Ok(fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.to_owned(), value))
        .collect())
}

/// The settings of a `grants` check, with what this machine says of the call's paths, since the
/// server opens none. They are looked up for each check: a link may change while a person decides.
fn grants_settings(check: &Check, scope: &Scope) -> Result<Map<String, Value>, GateError> {
    let config = GrantsConfig::deserialize(check.settings())
        .map_err(|error| GateError::Setting(error.to_string()))?;
    let (_, artifact) = check
        .inputs()
        .iter()
        .next()
        .ok_or_else(|| GateError::Input("there is no call".to_owned()))?;
    let unusable = |cause: String| {
        GateError::Input(format!("{} is not a tool call: {cause}", artifact.name()))
    };
    let bytes = artifact.read(LARGEST_CALL)?;
    let text = text::decode(&bytes).map_err(|error| unusable(error.to_string()))?;
    let call: Call = serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;

    let surroundings = Surroundings::of(&call, scope, &config);

    let mut settings = check.settings().clone();
    settings.retain(|key, _| GrantsGate::ABOUT.request_settings.contains(&key.as_str()));
    settings.insert("surroundings".to_owned(), with_paths(&surroundings)?);
    Ok(settings)
}

/// Unlike `json!`, this does not panic on a path that is not UTF-8.
pub(crate) fn with_paths(value: &impl serde::Serialize) -> Result<Value, GateError> {
    serde_json::to_value(value)
        .map_err(|error| GateError::Input(format!("a path cannot be sent: {error}")))
}
