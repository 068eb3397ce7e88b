//! The little of MCP that the proxy reads. Both generations frame a call, and its cancellation, the
//! same way.

use std::collections::HashSet;

use gate_values::json::Document;
use serde_json::{Map, Value};

use super::{
    envelope::{Envelope, Id},
    reply::{INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR},
    surrogates,
};

/// The keys that decide what a message does.
const KEYS: [&str; 5] = ["id", "method", "params", "name", "arguments"];

pub(super) enum FromClient {
    Call(ToolCall),
    /// Any other request.
    Request(Id),
    Cancel(Id),
    /// A call sent as a notification. It is not run, and no notification is answered.
    Dropped,
    /// Another notification, or a response.
    Other,
}

pub(super) struct ToolCall {
    pub id: Id,
    pub name: String,
    pub arguments: Map<String, Value>,
    pub progress_token: Option<Value>,
    /// Whether it goes on with a call for which the server asked for more input.
    pub is_continuation: bool,
}

/// The server might read the line as a call that we did not see, so it goes no further.
pub(super) struct Refusal {
    pub code: i32,
    pub why: &'static str,
}

impl Refusal {
    pub(super) fn invalid(why: &'static str) -> Self {
        Self {
            code: INVALID_REQUEST,
            why,
        }
    }
}

/// The line as it is judged and sent on: without lone surrogates, except in the id, which must come
/// back the same.
pub(super) fn repair(line: &[u8], envelope: Option<&Envelope>) -> Vec<u8> {
    let mut repaired = surrogates::repair(line).into_owned();
    if let Some(envelope) = envelope
        && let Some(written) = line.get(envelope.id_span.clone())
        && let Some(place) = repaired.get_mut(envelope.id_span.clone())
    {
        place.copy_from_slice(written);
    }
    repaired
}

pub(super) fn read(line: &[u8], envelope: Option<&Envelope>) -> Result<FromClient, Refusal> {
    let line = surrogates::repair(line);
    let text = std::str::from_utf8(&line).ok();
    let Some(document) = text.and_then(|text| Document::parse(text).ok()) else {
        return Err(Refusal {
            code: PARSE_ERROR,
            why: "the line is not JSON, or is nested too deeply",
        });
    };

    let message = document.value();
    if !message.is_object() {
        return Err(Refusal::invalid(
            "send one message to a line; batches are not supported",
        ));
    }
    if !document.repeated_keys().is_empty() || has_ambiguous_key(message) {
        return Err(Refusal::invalid(
            "a key is given twice, or in another letter case",
        ));
    }

    let Some(method) = message.get("method") else {
        return Ok(FromClient::Other);
    };
    let id = envelope.and_then(|envelope| envelope.id.clone());
    match (method.as_str(), id) {
        (None, _) => Err(Refusal::invalid("`method` must be text")),
        (Some("tools/call"), None) if message.get("id").is_none() => Ok(FromClient::Dropped),
        (Some("tools/call"), None) => Err(Refusal::invalid("`id` must be text or a number")),
        (Some("tools/call"), Some(id)) => read_call(id, message).map(FromClient::Call),
        (Some("notifications/cancelled"), _) => {
            let cancelled = param(message, "requestId").and_then(Id::of);
            Ok(cancelled.map_or(FromClient::Other, FromClient::Cancel))
        }
        (Some(_), Some(id)) => Ok(FromClient::Request(id)),
        (Some(_), None) => Ok(FromClient::Other),
    }
}

fn read_call(id: Id, message: &Value) -> Result<ToolCall, Refusal> {
    let (name, arguments) = match (param(message, "name"), param(message, "arguments")) {
        (Some(Value::String(name)), None) => (name, Map::new()),
        (Some(Value::String(name)), Some(Value::Object(arguments))) => (name, arguments.clone()),
        _ => {
            return Err(Refusal {
                code: INVALID_PARAMS,
                why: "a call needs a `name`, and its `arguments` must be an object",
            });
        }
    };
    let progress_token = message.pointer("/params/_meta/progressToken");
    Ok(ToolCall {
        id,
        name: name.clone(),
        arguments,
        progress_token: progress_token.filter(|token| !token.is_null()).cloned(),
        is_continuation: param(message, "inputResponses").is_some()
            || param(message, "requestState").is_some(),
    })
}

/// A parameter, unless it is `null`.
fn param<'a>(message: &'a Value, key: &str) -> Option<&'a Value> {
    let params = message.get("params")?;
    params.get(key).filter(|value| !value.is_null())
}

/// Whether the server may read a key otherwise than we do: `"Method"`, or both `path` and `Path`
/// among the arguments.
fn has_ambiguous_key(message: &Value) -> bool {
    has_disguised_key(message)
        || message.get("params").is_some_and(has_disguised_key)
        || param(message, "arguments").is_some_and(has_twin_keys)
}

/// Some JSON readers, such as Go's, match keys in any case.
fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

fn has_disguised_key(object: &Value) -> bool {
    let mut keys = object.as_object().into_iter().flat_map(Map::keys);
    keys.any(|key| !KEYS.contains(&key.as_str()) && KEYS.contains(&folded(key).as_str()))
}

fn has_twin_keys(object: &Value) -> bool {
    let Some(fields) = object.as_object() else {
        return false;
    };
    let distinct: HashSet<String> = fields.keys().map(|key| folded(key)).collect();
    distinct.len() < fields.len()
}

/// A message to look into, or `null` if it is not JSON.
pub(super) fn parse(line: &[u8]) -> Value {
    serde_json::from_slice(&surrogates::repair(line)).unwrap_or_default()
}
