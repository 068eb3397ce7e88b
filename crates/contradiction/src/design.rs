//! The text of a design, from JSON or Markdown.

use gate_values::{
    answer::{self, Missing},
    json::Document,
};
use serde_json::Value;

use crate::outline::Outline;

pub(crate) const MOST_BYTES: u64 = 1 << 20;
const MOST_CHARACTERS: usize = 8000;
const LONGEST_TITLE: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Design {
    pub title: String,
    pub text: String,
}

impl Design {
    /// With no text, the title stands for it.
    pub(crate) fn new(title: &str, text: &str) -> Self {
        let text = if text.trim().is_empty() { title } else { text };
        Self {
            title: title.trim().chars().take(LONGEST_TITLE).collect(),
            text: text.trim().chars().take(MOST_CHARACTERS).collect(),
        }
    }

    /// What to search for: the design in the text, as a check reads it, or else the text as it is.
    pub(crate) fn from_query(text: &str) -> Self {
        match parse(text) {
            Ok((design, _)) if design.text.contains(char::is_alphanumeric) => design,
            _ => Self::new("", text),
        }
    }
}

/// The design and its offset. A `Decision` section comes first, since JSON in such a document is
/// only an example. Then comes an `approach` in JSON, and last the whole of any other prose. A text
/// whose `approach` never closes was cut short, and is refused whatever else it has.
pub(crate) fn parse(text: &str) -> Result<(Design, usize), String> {
    let starts_as_json = text.trim_start().starts_with('{');
    let outline = Outline::of(if starts_as_json { "" } else { text });
    let decision = outline.decision();
    let root = match decision {
        Some(_) => Value::Null,
        None => answer::whole(text).unwrap_or_default(),
    };
    let is_json = starts_as_json || root.is_object() || root.is_array();

    match (decision, json_field(&root, text, "approach")) {
        (_, Err(Missing::Unclosed)) => Err(why_no_approach(text, &root)),
        (Some((decision, offset)), _) => Ok((Design::new(&outline.title(), &decision), offset)),
        (None, Ok((approach, offset))) => {
            let (title, _) = json_field(&root, text, "title").unwrap_or_default();
            Ok((Design::new(&title, &approach), offset))
        }
        (None, Err(_)) if is_json => Err(why_no_approach(text, &root)),
        (None, Err(_)) => Ok((Design::new(&outline.title(), &outline.body()), 0)),
    }
}

fn why_no_approach(text: &str, root: &Value) -> String {
    match Document::parse(text) {
        Err(error) if !root.is_object() => error.to_string(),
        _ => "it has no `approach`, as text".to_owned(),
    }
}

/// The text under a key, and its offset. A key of the root object is preferred to one that is
/// nested, or in a fence.
fn json_field(root: &Value, text: &str, key: &str) -> Result<(String, usize), Missing> {
    let anywhere = answer::find(text, key, &|value| prose(value).is_some());

    let mut fields = root.as_object().into_iter().flatten();
    let at_root = fields.find(|(name, _)| name.eq_ignore_ascii_case(key));
    match at_root.and_then(|(_, value)| prose(value)) {
        Some(own) => Ok((own, anywhere.map_or(0, |found| found.offset))),
        None => anywhere.map(|found| (prose(&found.value).unwrap_or_default(), found.offset)),
    }
}

/// What is embedded of a design or a decision.
pub(crate) fn wording(title: &str, text: &str) -> String {
    if title.is_empty() || title == text {
        text.to_owned()
    } else {
        format!("{title}. {text}")
    }
}

/// A text, or a list of texts.
fn prose(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            let lines: Option<Vec<&str>> = items.iter().map(Value::as_str).collect();
            Some(lines?.join("\n"))
        }
        _ => None,
    }
}
