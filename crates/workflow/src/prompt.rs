//! A stage whose work is a model's answer to a prompt.

use std::{collections::BTreeMap, ops::Range};

use gate_core::{Artifact, GateError};
use gate_llm::Message;
use serde_json::Value;

use crate::{
    Runner,
    produce::{Attempt, Produced, texts},
    runner::Artifacts,
    workflow::Stage,
};

/// How far past `{{` its `}}` is looked for, so that many unclosed braces stay cheap.
const LONGEST_PLACEHOLDER: usize = 200;

impl Runner<'_> {
    pub(crate) async fn ask_model(
        &self,
        stage: &Stage,
        template: &str,
        schema: Option<Value>,
        artifacts: &Artifacts,
        attempt: &Attempt,
    ) -> Result<Produced, GateError> {
        let Some(chat) = self.chat.clone() else {
            return Err(GateError::Setting("no model is set".to_owned()));
        };
        let messages = conversation(fill(template, &texts(artifacts))?, attempt);
        let timeout = stage.timeout;
        let asking = move || chat.complete(&messages, schema.as_ref(), timeout);
        let reply = tokio::task::spawn_blocking(asking)
            .await
            .map_err(|_| GateError::Cancelled)?
            .map_err(|error| GateError::Unavailable(error.to_string()))?;

        let name = stage.produces.as_deref().unwrap_or(&stage.name);
        let artifact = Artifact::from_bytes(name, reply.text);
        if reply.is_cut_short {
            Ok(Produced::CutShort(artifact))
        } else {
            Ok(Produced::Artifact(artifact))
        }
    }
}

/// The prompt, then on a retry the refused answer if it was kept, and why it was refused.
fn conversation(prompt: String, attempt: &Attempt) -> Vec<Message> {
    match (&attempt.rejected, &attempt.feedback) {
        (Some(rejected), Some(feedback)) => vec![
            Message::user(prompt),
            Message::assistant(rejected),
            Message::user(feedback),
        ],
        (None, Some(feedback)) => {
            let prompt = format!("{prompt}\n\nAn earlier answer was refused:\n{feedback}");
            vec![Message::user(prompt)]
        }
        (_, None) => vec![Message::user(prompt)],
    }
}

/// Each placeholder's place and name. A name that ends with `?` is optional.
///
/// `{{ brief }} {{notes?}} {{"a": 1}}` gives `brief` and `notes?`.
pub(crate) fn placeholders(template: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    template
        .match_indices("{{")
        .filter_map(|(start, _)| placeholder_at(template, start))
}

fn placeholder_at(template: &str, start: usize) -> Option<(Range<usize>, &str)> {
    let limit = template.floor_char_boundary(start + LONGEST_PLACEHOLDER);
    let after_braces = template.get(start + 2..limit)?;
    let (inside, _) = after_braces.split_once("}}")?;

    let name = inside.trim();
    let is_allowed = |c: char| c.is_alphanumeric() || "_-.?".contains(c);
    let is_name = !name.is_empty() && name.chars().all(is_allowed);
    is_name.then_some((start..start + inside.len() + 4, name))
}

/// One pass, so that an artifact's own braces stay text. A template that asks for no artifact gets
/// them all.
fn fill(template: &str, texts: &BTreeMap<&str, String>) -> Result<String, GateError> {
    let mut prompt = String::new();
    let mut copied_to = 0;
    for (place, name) in placeholders(template) {
        prompt += template.get(copied_to..place.start).unwrap_or_default();
        prompt += text_for(name, texts)?;
        copied_to = place.end;
    }
    prompt += template.get(copied_to..).unwrap_or_default();

    if copied_to == 0 {
        for (name, text) in texts {
            prompt += &format!("\n\n<{name}>\n{text}\n</{name}>");
        }
    }
    Ok(prompt)
}

fn text_for<'t>(name: &str, texts: &'t BTreeMap<&str, String>) -> Result<&'t str, GateError> {
    if let Some(optional) = name.strip_suffix('?') {
        return Ok(texts.get(optional).map_or("", String::as_str));
    }
    texts.get(name).map(String::as_str).ok_or_else(|| {
        GateError::Input(format!(
            "`{name}` is not text of at most 8 MiB, so no prompt can hold it"
        ))
    })
}
