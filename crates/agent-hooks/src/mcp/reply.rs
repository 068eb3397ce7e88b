//! The messages that the proxy itself writes.

use serde_json::{Value, json};

use super::envelope::Id;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const INTERNAL_ERROR: i32 = -32603;

/// A failed result, which the model reads, unlike a protocol error.
pub(super) fn denial(id: &Id, reason: &str) -> Vec<u8> {
    let content = json!([{"type": "text", "text": format!("gate: {reason}")}]);
    response(
        Some(id),
        "result",
        &json!({"resultType": "complete", "content": content, "isError": true}),
    )
}

pub(super) fn error(id: Option<&Id>, code: i32, why: &str) -> Vec<u8> {
    response(
        id,
        "error",
        &json!({"code": code, "message": format!("gate: {why}")}),
    )
}

pub(super) fn response(id: Option<&Id>, key: &str, outcome: &Value) -> Vec<u8> {
    let id = id.map_or("null".to_owned(), Id::to_string);
    format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{outcome}}}"#).into_bytes()
}
