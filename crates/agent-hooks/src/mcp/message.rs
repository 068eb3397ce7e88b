//! The little of MCP that the proxy reads. Both generations frame a call, and its cancellation, the same way.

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

/// The line as it is judged and sent on: without lone surrogates, except in the id, which must come back the same.
pub(super) fn mend(line: &[u8], envelope: Option<&Envelope>) -> Vec<u8> {
    let mut mended = surrogates::mend(line).into_owned();
    if let Some(envelope) = envelope
        && let Some(written) = line.get(envelope.id_span.clone())
        && let Some(place) = mended.get_mut(envelope.id_span.clone())
    {
        place.copy_from_slice(written);
    }
    mended
}

pub(super) fn read(line: &[u8], envelope: Option<&Envelope>) -> Result<FromClient, Refusal> {
    let invalid = |why| Refusal {
        code: INVALID_REQUEST,
        why,
    };
    let line = surrogates::mend(line);
    let Some(document) = std::str::from_utf8(&line)
        .ok()
        .and_then(|text| Document::parse(text).ok())
    else {
        return Err(Refusal {
            code: PARSE_ERROR,
            why: "the line is not JSON, or is nested too deeply",
        });
    };
    let message = document.value();
    let params = message.get("params");
    let param = |key: &str| {
        params
            .and_then(|params| params.get(key))
            .filter(|value| !value.is_null())
    };
    if !message.is_object() {
        return Err(invalid(
            "send one message to a line; batches are not supported",
        ));
    }
    let is_disguised = has_disguised_key(message) || params.is_some_and(has_disguised_key);
    if is_disguised
        || !document.repeated_keys().is_empty()
        || param("arguments").is_some_and(has_twin_keys)
    {
        return Err(invalid("a key is given twice, or in another letter case"));
    }

    let Some(method) = message.get("method") else {
        return Ok(FromClient::Other);
    };
    let id = envelope.and_then(|envelope| envelope.id.clone());
    match (method.as_str(), id) {
        (None, _) => Err(invalid("`method` must be text")),
        (Some("tools/call"), None) if message.get("id").is_none() => Ok(FromClient::Dropped),
        (Some("tools/call"), None) => Err(invalid("`id` must be text or a number")),
        (Some("tools/call"), Some(id)) => {
            let name = param("name").and_then(Value::as_str);
            let arguments =
                param("arguments").map_or(Some(Map::new()), |given| given.as_object().cloned());
            let (Some(name), Some(arguments)) = (name, arguments) else {
                let why = "a call needs a `name`, and its `arguments` must be an object";
                return Err(Refusal {
                    code: INVALID_PARAMS,
                    why,
                });
            };
            Ok(FromClient::Call(ToolCall {
                id,
                name: name.to_owned(),
                arguments,
                progress_token: message
                    .pointer("/params/_meta/progressToken")
                    .filter(|token| !token.is_null())
                    .cloned(),
                is_continuation: param("inputResponses").or(param("requestState")).is_some(),
            }))
        }
        (Some("notifications/cancelled"), _) => Ok(param("requestId")
            .and_then(Id::of)
            .map_or(FromClient::Other, FromClient::Cancel)),
        (Some(_), Some(id)) => Ok(FromClient::Request(id)),
        (Some(_), None) => Ok(FromClient::Other),
    }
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
    serde_json::from_slice(&surrogates::mend(line)).unwrap_or_default()
}
