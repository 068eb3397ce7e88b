//! Which of the profile's operations an entry is.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Flaw, Object};
use crate::{
    cell::{Cause, Unreadable, is_set},
    profile::{Operation, Profile},
};

pub(super) type Captures<'p> = HashMap<&'p str, String>;

pub(super) struct Entry<'p> {
    pub title: String,
    pub body: Object,
    pub operation: Result<(&'p Operation, Captures<'p>), Flaw>,
}

impl<'p> Entry<'p> {
    pub fn read(entry: &Value, profile: &'p Profile) -> Self {
        let text = |key| entry.get(key).and_then(Value::as_str).map(str::trim);
        let mut operations = profile.operations.iter();
        let (title, key, query, operation) = match (text("op"), text("method"), text("path")) {
            (Some(op), None, None) => {
                let found =
                    operations.find(|operation| operation.ops.iter().any(|known| known == op));
                (
                    op.to_owned(),
                    "input",
                    "",
                    found
                        .map(|found| (found, Captures::new()))
                        .ok_or(Flaw::Unknown),
                )
            }
            (None, Some(method), Some(path)) => {
                let (route, query) = path.split_once('?').unwrap_or((path, ""));
                let route = profile
                    .base
                    .as_ref()
                    .and_then(|base| route.split_once(base))
                    .map_or(route, |(_, rest)| rest);
                let words = Vec::from_iter(
                    [method.to_owned()]
                        .into_iter()
                        .chain(words(route).map(decoded)),
                );
                let found = operations.find_map(|operation| {
                    Some((
                        operation,
                        operation
                            .calls
                            .iter()
                            .find_map(|call| captures(call, &words, profile))?,
                    ))
                });
                (
                    format!("{method} {path}"),
                    "body",
                    query,
                    found.ok_or(Flaw::Unknown),
                )
            }
            _ => ("?".to_owned(), "body", "", Err(Flaw::Shapeless)),
        };
        let (mut body, operation) = match entry.get(key) {
            Some(Value::Object(body)) => (body.clone(), operation),
            Some(other) if is_set(other) => {
                let flaw = Flaw::Unreadable(Unreadable(key.to_owned(), Cause::NotAnObject));
                (Object::new(), operation.and(Err(flaw)))
            }
            _ => (Object::new(), operation),
        };
        for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let held = body.entry(decoded(key)).or_insert(Value::Null);
            if !is_set(held) {
                *held = decoded(value).into();
            }
        }
        Self {
            title,
            body,
            operation,
        }
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .map(str::trim)
        .filter(|word| !word.is_empty())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Matches a method and a path against a pattern such as `POST /{ledger}/{id}/validate`.
fn captures<'p>(pattern: &'p str, given: &[String], profile: &Profile) -> Option<Captures<'p>> {
    let (mut found, mut given) = (Captures::new(), given.iter());
    for wanted in words(pattern) {
        if wanted == "**" {
            return Some(found);
        }
        let word = given.next()?;
        match wanted
            .strip_prefix('{')
            .and_then(|name| name.strip_suffix('}'))
        {
            Some("ledger")
                if !profile
                    .ledgers
                    .keys()
                    .any(|key| key.eq_ignore_ascii_case(word)) =>
            {
                return None;
            }
            Some(name) => drop(found.insert(name, word.clone())),
            None if wanted == "*" || wanted.eq_ignore_ascii_case(word) => {}
            None => return None,
        }
    }
    given.next().is_none().then_some(found)
}
