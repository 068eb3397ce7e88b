//! Reads a completion, and takes nothing but a whole answer for one.

use serde_json::Value;

/// The finish reasons of a whole answer. The last three are `stop` at Together, at TGI and behind
/// gateways to Bedrock.
const WHOLE: [&str; 5] = ["stop", "tool_calls", "eos", "eos_token", "end_turn"];
const OUT_OF_TOKENS: [&str; 2] = ["length", "model_length"];
/// The parts of a content that are known to hold none of the answer.
const ASIDES: [&str; 4] = ["thinking", "redacted_thinking", "reasoning", "reference"];

/// What the model said.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// Its text, or the arguments of its tool call, without the key.
    pub text: String,
    /// Whether it ran out of tokens. The server still calls that a success.
    pub is_cut_short: bool,
}

impl Reply {
    /// The reply in a choice's `message`, or why there is none.
    pub(crate) fn read(message: &Value, finish_reason: Option<&str>) -> Result<Self, String> {
        if let Some(refusal) = text_at(message, "/refusal") {
            return Err(refused(refusal));
        }
        let is_cut_short = match finish_reason {
            Some(reason) if WHOLE.contains(&reason) => false,
            Some(reason) if OUT_OF_TOKENS.contains(&reason) => true,
            Some(reason) => return Err(format!("its finish reason is `{reason}`")),
            None => return Err("it has no finish reason".to_owned()),
        };

        let mut text = match message.get("content") {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(parts)) => text_of_parts(parts)?,
            Some(_) => return Err("its content is neither text nor a list of parts".to_owned()),
        };
        // The text beside a call only announces it. Some servers end a call with `stop`.
        if let Some(call) = message.pointer("/tool_calls/0") {
            if message.pointer("/tool_calls/1").is_some() {
                return Err("it calls several tools".to_owned());
            }
            text = arguments_of(call);
        } else if finish_reason == Some("tool_calls") {
            return Err("it ends in a tool call, and holds none".to_owned());
        }

        // A model may spend all of its tokens on thinking.
        if after_thinking(&text).trim().is_empty() && !is_cut_short {
            return Err("its answer is empty".to_owned());
        }
        Ok(Self { text, is_cut_short })
    }
}

/// Some servers give the object itself, in place of its JSON.
fn arguments_of(call: &Value) -> String {
    match call.pointer("/function/arguments") {
        Some(Value::String(json)) => json.clone(),
        Some(object @ Value::Object(_)) => object.to_string(),
        _ => String::new(),
    }
}

/// A server that does not set thinking apart leaves it first: `<think>hmm</think>ok` gives `ok`.
fn after_thinking(text: &str) -> &str {
    if !text.trim_start().starts_with("<think>") {
        return text;
    }
    text.split_once("</think>").map_or("", |(_, answer)| answer)
}

fn text_of_parts(parts: &[Value]) -> Result<String, String> {
    let mut text = String::new();
    for part in parts {
        let kind = text_at(part, "/type").unwrap_or_default();
        match (kind, part.get("text")) {
            ("text", Some(Value::String(piece))) => text.push_str(piece),
            ("refusal", _) => return Err(refused(text_at(part, "/refusal").unwrap_or_default())),
            _ if ASIDES.contains(&kind) => {}
            _ => return Err(format!("a part of type `{kind}` cannot be read as text")),
        }
    }
    Ok(text)
}

fn refused(words: &str) -> String {
    format!("the model refused: {words}")
}

/// An empty text is none.
fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    let text = value.pointer(pointer)?.as_str();
    text.filter(|text| !text.is_empty())
}
