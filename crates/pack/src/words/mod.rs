//! The names of gates, events, fields and values, for a reader who knows none of them. What is
//! unknown keeps its own name.

mod events;
mod fields;
mod gates;
mod glossary;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use gate_core::{Lang, Text, Verdict};
use serde_json::Value;

pub(crate) use glossary::GLOSSARY;

use crate::page::{Span, Style};

fn or_own_name(known: Option<Text>, name: &str, lang: Lang) -> &str {
    known.map_or(name, |text| text.get(lang))
}

pub(crate) fn gate(name: &str, lang: Lang) -> &str {
    or_own_name(gates::name(name), name, lang)
}

pub(crate) fn question(gate: &str, lang: Lang) -> Option<&'static str> {
    gates::question(gate).map(|text| text.get(lang))
}

pub(crate) fn event(kind: &str, lang: Lang) -> &str {
    or_own_name(events::event(kind), kind, lang)
}

pub(crate) fn stream(name: &str, lang: Lang) -> &str {
    or_own_name(events::stream(name), name, lang)
}

pub(crate) fn field(name: &str, lang: Lang) -> Option<&'static str> {
    fields::label(name).map(|text| text.get(lang))
}

pub(crate) fn value(word: &str, lang: Lang) -> &str {
    or_own_name(fields::keyword(word), word, lang)
}

pub(crate) fn verdict(verdict: Verdict, lang: Lang) -> Span {
    let style = match verdict {
        Verdict::Pass => Style::Good,
        Verdict::Flag | Verdict::Pending => Style::Warning,
        Verdict::Fail | Verdict::Error => Style::Bad,
    };
    style.of(value(&verdict.to_string(), lang))
}

/// `label: value`.
pub(crate) fn pair(label: &str, value: impl Display, lang: Lang) -> String {
    format!("{label}{} {value}", lang.colon())
}

/// A string without its quotes, and any other value as JSON.
pub(crate) fn plain_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
