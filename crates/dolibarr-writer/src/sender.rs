//! Sends one write, once. It never tries again.

use std::time::Duration;

use gate_dolibarr::Client;
use gate_http::ureq::{self, http::Request};
use serde_json::Value;

use crate::plan::Write;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_BYTES: u64 = 64 << 20;

pub(crate) enum Answer {
    Accepted(u16),
    /// Dolibarr has finished with the request, and says that it failed.
    Refused(u16, String),
    /// Nothing came back, or only a proxy's page: Dolibarr may still be at work.
    Lost(String),
}

pub(crate) fn send(client: &Client, write: &Write) -> Answer {
    let reply = match exchange(client, write) {
        Ok(reply) => reply,
        Err(error) => return Answer::Lost(error.to_string()),
    };
    let status = reply.status;
    let json = serde_json::from_str::<Value>(reply.text.trim_start_matches('\u{feff}')).ok();
    let message = json.as_ref().and_then(|json| json.get("error"));
    let message = message.map(|error| client.key().redact(&words_of(error)));

    match (status, message) {
        (200..=299, None) if json.is_some() => Answer::Accepted(status),
        (_, Some(message)) => Answer::Refused(status, format!("{status} ({message:.300})")),
        (300..=499, None) if status != 408 => Answer::Refused(status, status.to_string()),
        _ => Answer::Lost(format!(
            "the server answered {status}, and not as its API does"
        )),
    }
}

fn exchange(client: &Client, write: &Write) -> Result<gate_http::Reply, ureq::Error> {
    let request = Request::builder()
        .method(write.method)
        .uri(format!("{}{}", client.api_url(), write.path))
        .header("DOLAPIKEY", client.key().reveal())
        .header("Accept", "application/json")
        .header("Content-Type", "application/json")
        .body(Value::from(write.body.clone()).to_string())?;

    // A connection of its own, which cannot have gone stale.
    let agent = gate_http::agent(request.uri(), 0);
    let request = agent
        .configure_request(request)
        .timeout_global(Some(TIMEOUT))
        .build();
    gate_http::Reply::read(agent.run(request)?, MOST_BYTES)
}

/// Dolibarr gives the cause beside the message: `{"message": "Error creating invoice", "0":
/// "ErrorRefAlreadyExists"}`.
fn words_of(error: &Value) -> String {
    let fields = error.as_object().into_iter().flatten();
    let texts = fields.filter_map(|(_, value)| value.as_str());
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join("; ")
}
