//! The names of gates, events, fields and values, for a reader who knows none of them. What is unknown keeps its name.

use std::{collections::HashMap, sync::LazyLock};

use gate_core::{Lang, Rule, Verdict, say};

use crate::page::{Span, Style};

/// Lines of `kind key | English | French`. A gate adds its question in each language, and a rule has only French.
const WORDS: &str = include_str!("words.txt");

fn column(kind: &str, key: &str, column: usize) -> Option<&'static str> {
    static LINES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        WORDS
            .lines()
            .filter_map(|line| line.split_once(" | "))
            .collect()
    });
    LINES
        .get(format!("{kind} {key}").as_str())?
        .split(" | ")
        .nth(column)
}

/// Some gates speak only English, and their rules are translated here.
pub(crate) fn rule(rule: &Rule, lang: Lang) -> &'static str {
    lang.pick(None, column("rule", rule.id, 0))
        .unwrap_or(rule.title.get(lang))
}

pub(crate) fn gate(name: &str, lang: Lang) -> &str {
    column("gate", name, lang.pick(0, 1)).unwrap_or(name)
}

pub(crate) fn question(gate: &str, lang: Lang) -> Option<&'static str> {
    column("gate", gate, lang.pick(2, 3))
}

pub(crate) fn event(kind: &str, lang: Lang) -> &str {
    column(
        "event",
        kind.strip_suffix("Event").unwrap_or(kind),
        lang.pick(0, 1),
    )
    .unwrap_or(kind)
}

pub(crate) fn stream(name: &str, lang: Lang) -> &str {
    column("stream", name, lang.pick(0, 1)).unwrap_or(name)
}

pub(crate) fn field(name: &str, lang: Lang) -> Option<&'static str> {
    column("field", name, lang.pick(0, 1))
}

pub(crate) fn value(word: &str, lang: Lang) -> &str {
    column("value", word, lang.pick(0, 1)).unwrap_or(word)
}

/// Each term of the glossary, with its meaning.
pub(crate) fn terms(lang: Lang) -> impl Iterator<Item = (&'static str, &'static str)> {
    let columns = WORDS
        .lines()
        .filter_map(|line| line.strip_prefix("term | "))
        .map(|line| line.split(" | "));
    columns.filter_map(move |mut columns| Some((columns.nth(lang.pick(0, 1))?, columns.nth(1)?)))
}

pub(crate) fn verdict(verdict: Verdict, lang: Lang) -> Span {
    let style = match verdict {
        Verdict::Pass => Style::Good,
        Verdict::Flag | Verdict::Pending => Style::Warning,
        Verdict::Fail | Verdict::Error => Style::Bad,
    };
    style.of(value(&verdict.to_string(), lang))
}

/// `label: value`, with the space that French sets before a colon.
pub(crate) fn pair(label: &str, value: impl std::fmt::Display, lang: Lang) -> String {
    say!(lang, "{label}: {value}", "{label}\u{a0}: {value}")
}
