//! The little of MCP that the proxy reads. Both generations frame a call, and its cancellation, the same way.

use std::collections::HashSet;

use gate_values::json::Document;
use serde_json::{Map, Value, json};

const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
const INVALID_PARAMS: i32 = -32602;

/// The keys that decide what a message does.
const KEYS: [&str; 5] = ["id", "method", "params", "name", "arguments"];

pub(super) enum FromClient {
    Call(ToolCall),
    Cancel(Value),
    Other,
    /// The server might read it as a call that we did not see. It gets this reply, if any, and goes no further.
    Refused(Option<Value>),
}

pub(super) struct ToolCall {
    pub id: Value,
    pub name: String,
    pub arguments: Map<String, Value>,
    /// Whether it goes on with a call for which the server asked for more input.
    pub is_continuation: bool,
}

pub(super) fn read(line: &[u8]) -> FromClient {
    let Some(document) = std::str::from_utf8(line).ok().and_then(|text| Document::parse(text).ok()) else {
        return FromClient::Refused(Some(error(&Value::Null, PARSE_ERROR, "the line is not JSON")));
    };
    let message = document.value();
    let (id, params) = (message.get("id"), message.get("params"));
    let param = |key: &str| params.and_then(|params| params.get(key)).filter(|value| !value.is_null());
    let refuse = |code, why: &str| FromClient::Refused(Some(error(id.unwrap_or(&Value::Null), code, why)));
    if !message.is_object() {
        return refuse(INVALID_REQUEST, "send one message to a line; batches are not supported");
    }
    let is_ambiguous = [Some(message), params].into_iter().flatten().any(has_disguised_key);
    if is_ambiguous || !document.repeated_keys().is_empty() || param("arguments").is_some_and(has_twin_keys) {
        return refuse(INVALID_REQUEST, "a key is given twice, or in another letter case");
    }
    match (message.get("method").map(Value::as_str), id) {
        (Some(None), _) => refuse(INVALID_REQUEST, "`method` must be text"),
        (Some(Some("tools/call")), None) => FromClient::Refused(None),
        (Some(Some("tools/call")), Some(id)) => {
            let arguments = param("arguments").map_or(Some(Map::new()), |given| given.as_object().cloned());
            let Some((name, arguments)) = param("name").and_then(Value::as_str).zip(arguments) else {
                return refuse(INVALID_PARAMS, "a call needs a `name`, and its `arguments` must be an object");
            };
            let is_continuation = param("inputResponses").or(param("requestState")).is_some();
            FromClient::Call(ToolCall { id: id.clone(), name: name.to_owned(), arguments, is_continuation })
        }
        (Some(Some("notifications/cancelled")), _) => {
            param("requestId").cloned().map_or(FromClient::Other, FromClient::Cancel)
        }
        _ => FromClient::Other,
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
    object
        .as_object()
        .is_some_and(|fields| HashSet::<String>::from_iter(fields.keys().map(|key| folded(key))).len() < fields.len())
}

/// The id that a server's line answers, and whether the answer asks for more input.
pub(super) fn answered(line: &[u8]) -> Option<(Value, bool)> {
    let message: Value = serde_json::from_slice(line).ok()?;
    let id = message.get("id").filter(|_| message.get("method").is_none())?;
    Some((id.clone(), message.pointer("/result/resultType").is_some_and(|kind| kind == "input_required")))
}

/// A failed result, which the model reads, unlike a protocol error.
pub(super) fn denial(id: &Value, reason: &str) -> Value {
    let content = json!([{"type": "text", "text": format!("gate: {reason}")}]);
    json!({"jsonrpc": "2.0", "id": id, "result": {"resultType": "complete", "content": content, "isError": true}})
}

pub(super) fn error(id: &Value, code: i32, why: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": format!("gate: {why}")}})
}
