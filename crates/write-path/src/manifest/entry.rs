//! Which of the profile's operations an entry is.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Object, Request, StepError};
use crate::{
    cell::{Cause, Unreadable, is_set},
    profile::{Operation, Profile},
};

pub(crate) type Captures<'p> = HashMap<&'p str, String>;

pub(crate) struct Entry<'p> {
    pub title: String,
    pub request: Option<Request>,
    pub body: Object,
    pub operation: Result<(&'p Operation, Captures<'p>), StepError>,
}

impl<'p> Entry<'p> {
    pub fn read(entry: &Value, profile: &'p Profile) -> Self {
        let text = |key| entry.get(key).and_then(Value::as_str).map(str::trim);
        match (text("op"), text("method"), text("path")) {
            (Some(op), None, None) => {
                let mut operations = profile.operations.iter();
                let operation = operations
                    .find(|operation| operation.ops.iter().any(|known| known == op))
                    .map(|operation| (operation, Captures::new()))
                    .ok_or(StepError::Unknown);
                Self::new(op.to_owned(), operation).with_body(entry, "input")
            }
            (None, Some(method), Some(path)) => {
                let (route, query) = path.split_once('?').unwrap_or((path, ""));
                let operation = find_call(method, route, profile).ok_or(StepError::Unknown);
                let mut call = Self::new(format!("{method} {path}"), operation);
                call.request = Some(Request {
                    method: method.to_owned(),
                    path: path.to_owned(),
                });
                call.with_body(entry, "body").with_query(query)
            }
            _ => Self::new("?".to_owned(), Err(StepError::NotAnOperation)).with_body(entry, "body"),
        }
    }

    fn new(title: String, operation: Result<(&'p Operation, Captures<'p>), StepError>) -> Self {
        Self {
            title,
            request: None,
            body: Object::new(),
            operation,
        }
    }

    fn with_body(mut self, entry: &Value, key: &str) -> Self {
        match entry.get(key) {
            Some(Value::Object(body)) => self.body.clone_from(body),
            Some(other) if is_set(other) && self.operation.is_ok() => {
                self.operation = Err(Unreadable(key.to_owned(), Cause::NotAnObject).into());
            }
            _ => {}
        }
        self
    }

    /// The ERP takes an argument from the query too, so `?notrigger=1` counts as part of the body.
    fn with_query(mut self, query: &str) -> Self {
        for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let held = self.body.entry(decoded(key)).or_insert(Value::Null);
            if !is_set(held) {
                *held = decoded(value).into();
            }
        }
        self
    }
}

/// The first operation with a call that matches. What precedes the profile's `base` is ignored.
fn find_call<'p>(
    method: &str,
    route: &str,
    profile: &'p Profile,
) -> Option<(&'p Operation, Captures<'p>)> {
    let after_base = profile
        .base
        .as_ref()
        .and_then(|base| route.split_once(base));
    let route = after_base.map_or(route, |(_, rest)| rest);
    let mut given = vec![method.to_owned()];
    given.extend(words(route).map(decoded));

    for operation in &profile.operations {
        for call in &operation.calls {
            if let Some(captures) = captures(call, &given, profile) {
                return Some((operation, captures));
            }
        }
    }
    None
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
    let is_ledger = |word: &str| {
        profile
            .ledgers
            .keys()
            .any(|key| key.eq_ignore_ascii_case(word))
    };

    let mut found = Captures::new();
    let mut given = given.iter();
    for wanted in words(pattern) {
        if wanted == "**" {
            return Some(found);
        }
        let word = given.next()?;
        let placeholder = wanted
            .strip_prefix('{')
            .and_then(|name| name.strip_suffix('}'));
        match placeholder {
            Some("ledger") if !is_ledger(word) => return None,
            Some(name) => {
                found.insert(name, word.clone());
            }
            None if wanted == "*" || wanted.eq_ignore_ascii_case(word) => {}
            None => return None,
        }
    }
    given.next().is_none().then_some(found)
}
