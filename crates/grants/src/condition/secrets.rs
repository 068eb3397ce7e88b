//! Whether a condition spells out a secret.

use cel::{
    IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators},
};
use gate_secrets::{Reading, Secrets, is_random, is_secret_name};

use super::children;

/// `input.token == 'hunter2'` and `input.url == 'https://ada:hunter2@a.org'` hold one.
/// `input.token != ''` and `input.token.startsWith('live')` do not.
pub(super) fn is_in(expression: &mut IdedExpr) -> bool {
    let is_here = match &expression.expr {
        Expr::Call(call) => gives_away_field(call),
        Expr::Map(map) => map.entries.iter().any(|entry| is_secret_entry(&entry.expr)),
        _ => text_of(expression).is_some_and(is_in_text),
    };
    is_here || children(expression).into_iter().any(is_in)
}

/// Whether the log would mask a part of this text, if a call held it.
pub(super) fn is_in_text(text: &str) -> bool {
    !Secrets::new(Reading::Command).find(text).is_empty()
}

/// Whether it compares a field that is named like a secret with its whole value, or with a part
/// that looks generated.
fn gives_away_field(call: &CallExpr) -> bool {
    let sides: Vec<&IdedExpr> = call.args.iter().chain(call.target.as_deref()).collect();
    if !sides.iter().any(|side| is_secret_field(side)) {
        return false;
    }

    let mut texts = sides.into_iter().flat_map(texts_of);
    match call.func_name.as_str() {
        operators::EQUALS | operators::NOT_EQUALS | operators::IN => {
            texts.any(|text| !text.is_empty())
        }
        _ => texts.any(is_random),
    }
}

/// `input.password` and `input.headers['Authorization']` are. `has(input.password)` is not.
fn is_secret_field(expression: &IdedExpr) -> bool {
    let name = match &expression.expr {
        Expr::Select(select) if !select.test => Some(select.field.as_str()),
        Expr::Call(call) if call.func_name == operators::INDEX => {
            call.args.last().and_then(text_of)
        }
        _ => None,
    };
    name.is_some_and(is_secret_name)
}

/// The entry of `{'password': 'hunter2'}` is one, and so is any whose key has the shape of a token.
fn is_secret_entry(entry: &EntryExpr) -> bool {
    let EntryExpr::MapEntry(entry) = entry else {
        return false;
    };
    let has_value = text_of(&entry.value).is_some_and(|value| !value.is_empty());
    text_of(&entry.key).is_some_and(|key| is_in_text(key) || (has_value && is_secret_name(key)))
}

/// A string, or those of a list.
fn texts_of(expression: &IdedExpr) -> Vec<&str> {
    match &expression.expr {
        Expr::List(list) => list.elements.iter().filter_map(text_of).collect(),
        _ => Vec::from_iter(text_of(expression)),
    }
}

fn text_of(expression: &IdedExpr) -> Option<&str> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text),
        _ => None,
    }
}
