//! What a completion is asked with, in the form that the model takes.

use serde_json::{Value, json};

use crate::{Chat, LlmError, Message};

const UNSUPPORTED: [&str; 3] = ["unsupported", "not support", "deprecated"];

/// A model's name does not say what it takes: a deployment or a gateway may call it anything. So a
/// request starts in the form that most servers know, and [adapts](Self::adapt) to each refusal.
pub(crate) struct Request<'a> {
    chat: &'a Chat,
    messages: &'a [Message],
    schema: Option<&'a Value>,
    is_strict: bool,
    temperature: Option<f64>,
    limit_name: &'static str,
}

impl<'a> Request<'a> {
    pub(crate) fn new(chat: &'a Chat, messages: &'a [Message], schema: Option<&'a Value>) -> Self {
        let schema = schema.filter(|_| chat.constrained);
        Self {
            chat,
            messages,
            schema,
            is_strict: schema.is_some_and(is_closed),
            temperature: chat.temperature,
            limit_name: "max_tokens",
        }
    }

    pub(crate) fn fields(&self) -> [(&'static str, Value); 5] {
        let response_format = self.schema.map(|schema| {
            json!({
                "type": "json_schema",
                "json_schema": {"name": "artifact", "strict": self.is_strict, "schema": schema},
            })
        });
        [
            ("messages", json!(self.messages)),
            ("model", json!(self.chat.model)),
            ("temperature", json!(self.temperature)),
            (self.limit_name, json!(self.chat.max_tokens)),
            ("response_format", json!(response_format)),
        ]
    }

    /// Changes what the server refused, and says whether there was such a thing. No change is made
    /// twice.
    pub(crate) fn adapt(&mut self, error: &LlmError) -> bool {
        let LlmError::Refused {
            status: 400 | 422,
            message,
            ..
        } = error
        else {
            return false;
        };
        let message = message.to_lowercase();
        let says = |words: &str| message.contains(words);
        let refuses = |name: &str| says(name) && UNSUPPORTED.into_iter().any(says);

        let has_old_limit = self.chat.max_tokens.is_some() && self.limit_name == "max_tokens";
        if has_old_limit && (refuses("max_tokens") || says("max_completion_tokens")) {
            self.limit_name = "max_completion_tokens";
        } else if self.temperature.is_some() && refuses("temperature") {
            self.temperature = None;
        } else if self.is_strict
            && ["response_format", "schema", "strict"]
                .into_iter()
                .any(says)
        {
            // Strict mode also refuses some keywords, and their list changes.
            self.is_strict = false;
        } else {
            return false;
        }
        true
    }
}

/// Whether every object requires all of its keys and allows no other, as strict mode demands.
///
/// Any other schema goes as it is, without `strict`. Closing it would change what it means: a model
/// would have to give `null` for an optional key, and could not fill an open object.
fn is_closed(schema: &Value) -> bool {
    let named = |keyword: &str| schema.get(keyword).and_then(Value::as_object);
    let listed = |keyword: &str| schema.get(keyword).and_then(Value::as_array);

    let has_type = |name: Value| {
        schema.get("type") == Some(&name) || listed("type").is_some_and(|all| all.contains(&name))
    };
    if named("properties").is_some() || has_type("object".into()) {
        let is_required = |key: &String| {
            listed("required").is_some_and(|required| required.iter().any(|name| name == key))
        };
        let mut keys = named("properties").into_iter().flat_map(|all| all.keys());
        if schema.get("additionalProperties") != Some(&Value::Bool(false)) || !keys.all(is_required)
        {
            return false;
        }
    }

    let in_tables = ["properties", "$defs", "definitions"]
        .into_iter()
        .filter_map(named)
        .flat_map(|table| table.values());
    let in_lists = ["anyOf", "oneOf", "allOf", "prefixItems"]
        .into_iter()
        .filter_map(listed)
        .flatten();
    let mut inner = in_tables.chain(in_lists).chain(schema.get("items"));
    inner.all(is_closed)
}
