//! Since 2026-07-28, a request repeats parts of its body in headers, and a server refuses one where
//! they differ.

use std::collections::{HashMap, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_http::ureq::http::HeaderName;
use gate_values::json::child;
use serde_json::Value;

const ANNOTATION: &str = "x-mcp-header";
/// Keywords of a schema that hold data, where a key of that name is no annotation.
const DATA_KEYWORDS: &[&str] = &["const", "default", "enum", "examples"];

pub(super) type Headers = Vec<(String, String)>;

/// The version that a request names. Only those of the newer generation do.
pub(super) fn version(request: &Value) -> Option<&str> {
    request
        .pointer("/params/_meta")?
        .get("io.modelcontextprotocol/protocolVersion")?
        .as_str()
}

/// For each tool, the arguments that its schema wants in headers.
#[derive(Debug, Default)]
pub(super) struct HeaderParams(HashMap<String, Vec<HeaderParam>>);

#[derive(Debug)]
struct HeaderParam {
    header: HeaderName,
    /// Into the call's arguments.
    pointer: String,
}

impl HeaderParams {
    /// Notes the tools in a response to `tools/list`. Those with an invalid annotation are taken
    /// out of it, as the specification requires. Says whether any was.
    pub(super) fn learn(&mut self, response: &mut Value) -> bool {
        let Some(Value::Array(tools)) = response.pointer_mut("/result/tools") else {
            return false;
        };
        let listed = tools.len();
        tools.retain(|tool| {
            let name = tool.get("name").and_then(Value::as_str).unwrap_or_default();
            let Some(header_params) =
                header_params(tool.get("inputSchema").unwrap_or(&Value::Null))
            else {
                tracing::warn!(
                    tool = ?name,
                    "a tool is left out, since its `{ANNOTATION}` is invalid"
                );
                return false;
            };
            self.0.insert(name.to_owned(), header_params);
            true
        });
        tools.len() < listed
    }

    pub(super) fn headers(&self, request: &Value) -> Headers {
        let text = |pointer| request.pointer(pointer).and_then(Value::as_str);
        let Some(method) = text("/method") else {
            return Vec::new();
        };
        let mut headers = vec![("mcp-method".to_owned(), encode(method))];
        let name = match method {
            "tools/call" | "prompts/get" => text("/params/name"),
            "resources/read" => text("/params/uri"),
            _ => None,
        };
        let Some(name) = name else { return headers };
        headers.push(("mcp-name".to_owned(), encode(name)));

        let header_params = self.0.get(name).filter(|_| method == "tools/call");
        for param in header_params.into_iter().flatten() {
            let value = match request.pointer(&format!("/params/arguments{}", param.pointer)) {
                Some(Value::String(text)) => encode(text),
                Some(plain @ (Value::Number(_) | Value::Bool(_))) => plain.to_string(),
                _ => continue,
            };
            headers.push((format!("mcp-param-{}", param.header), value));
        }
        headers
    }
}

/// `None` if an annotation is invalid.
fn header_params(schema: &Value) -> Option<Vec<HeaderParam>> {
    let mut found = Vec::new();
    collect(schema, Some(""), &mut found)?;
    let distinct: HashSet<&HeaderName> = found.iter().map(|param| &param.header).collect();
    (distinct.len() == found.len()).then_some(found)
}

/// `pointer` is `None` where the way from the root is not through `properties` alone. No annotation
/// may be there.
fn collect(schema: &Value, pointer: Option<&str>, found: &mut Vec<HeaderParam>) -> Option<()> {
    for item in schema.as_array().into_iter().flatten() {
        collect(item, None, found)?;
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            ANNOTATION => {
                let header = HeaderName::try_from(value.as_str()?).ok()?;
                let pointer = pointer.filter(|_| is_primitive(schema))?;
                found.push(HeaderParam {
                    header,
                    pointer: pointer.to_owned(),
                });
            }
            "properties" => {
                for (name, property) in value.as_object().into_iter().flatten() {
                    let below = pointer.map(|pointer| child(pointer, name));
                    collect(property, below.as_deref(), found)?;
                }
            }
            data if DATA_KEYWORDS.contains(&data) => {}
            _ => collect(value, None, found)?,
        }
    }
    Some(())
}

fn is_primitive(schema: &Value) -> bool {
    let is_allowed = |kind: &Value| matches!(kind.as_str(), Some("string" | "integer" | "boolean"));
    match schema.get("type") {
        Some(Value::Array(kinds)) => kinds.iter().all(|kind| is_allowed(kind) || kind == "null"),
        kind => kind.is_some_and(is_allowed),
    }
}

/// A text as a header's value: `a b` stays as it is, and `é` becomes `=?base64?w6k=?=`.
fn encode(text: &str) -> String {
    let is_plain = text
        .bytes()
        .all(|byte| byte == b' ' || byte.is_ascii_graphic())
        && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if is_plain && !looks_encoded {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::HeaderParams;

    fn annotated(kind: &str, header: &str) -> Value {
        json!({"type": kind, "x-mcp-header": header})
    }

    #[test]
    fn a_call_repeats_its_method_name_and_annotated_arguments() {
        let properties = json!({
            "a/b": {"properties": {"city": annotated("string", "City")}},
            "absent": annotated("string", "Absent"),
            "count": annotated("integer", "Count"),
        });
        let mut header_params = HeaderParams::default();
        let tool = json!({"name": " go", "inputSchema": {"properties": properties}});
        header_params.learn(&mut json!({"result": {"tools": [tool]}}));
        let arguments = json!({"a/b": {"city": "é"}, "absent": null, "count": -7});
        let headers = header_params.headers(
            &json!({"method": "tools/call", "params": {"name": " go", "arguments": arguments}}),
        );
        let expected = json!([
            ["mcp-method", "tools/call"],
            ["mcp-name", "=?base64?IGdv?="],
            ["mcp-param-city", "=?base64?w6k=?="],
            ["mcp-param-count", "-7"],
        ]);
        assert_eq!(json!(headers), expected);
    }

    #[test]
    fn a_tool_with_an_invalid_annotation_is_not_listed() {
        for properties in [
            json!({"a": annotated("string", "")}),
            json!({"a": annotated("string", "A\r\nB")}),
            json!({"a": annotated("number", "A")}),
            json!({"a": annotated("string", "A"), "b": annotated("string", "a")}),
            json!({"a": {"items": annotated("string", "A")}}),
            json!({"a": {"anyOf": [{"properties": {"b": annotated("string", "B")}}]}}),
        ] {
            let bad = json!({"name": "bad", "inputSchema": {"properties": properties}});
            let tools = json!([bad, {"name": "good"}]);
            let mut response = json!({"result": {"tools": tools}});
            assert!(HeaderParams::default().learn(&mut response));
            assert_eq!(response["result"]["tools"], json!([{"name": "good"}]));
        }
    }
}
