//! Both forms of a manifest, read into the same steps.

mod action;
mod bank;
mod call;
mod entry;
mod unread;

use std::{collections::HashMap, fmt};

use gate_core::{Digest, GateError, Lang};
use gate_values::json::Document;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::{
    cell::{Unreadable, scalar},
    file::File,
    profile::Profile,
    wording,
};
pub use action::{Action, Credit, InvoiceAction};
use call::Call;
pub(crate) use entry::{Captures, Entry};

type Object = Map<String, Value>;

/// The fields that hold another record's id, and so may hold an alias.
pub(crate) const LINKS: [&str; 2] = ["party", "source_invoice"];

pub(crate) const MARK_PREFIX: &str = "gate-";

/// One entry of a manifest.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'p> {
    /// Its place in the manifest, from 0.
    pub index: usize,
    /// `POST /invoices`, or the name of an op.
    pub title: String,
    /// Of its content, so that a finding outlives a move in the list.
    pub digest: Digest,
    /// `None` for a business operation.
    pub request: Option<Request>,
    /// The body as it was written, and the query of the path.
    pub body: Map<String, Value>,
    /// What a writer may add to the record that this step creates, to find it again:
    /// `gate-`, 16 hex digits from the whole manifest, `-` and the index.
    pub mark: String,
    /// The keys that it sets and that the profile does not know, such as `lines/0/colour`.
    pub unread: Vec<String>,
    /// What it does.
    pub action: Result<Action<'p>, StepError>,
}

/// A REST call, as the manifest spells it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// Such as `POST`, in either letter case.
    pub method: String,
    /// With its aliases and its query.
    pub path: String,
}

/// Why a step cannot be followed.
#[derive(Debug)]
#[non_exhaustive]
pub enum StepError {
    /// Neither a call nor an op.
    NotAnOperation,
    /// The profile has no such operation.
    Unknown,
    /// It lacks this key.
    MissingArgument(String),
    /// A value is not of its field's kind.
    Unreadable(Unreadable),
    /// No earlier step creates a record of the right kind under this alias.
    UnknownAlias(String),
    /// An earlier step has the same alias.
    RepeatedAlias(String),
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wording::step_error(self, Lang::En))
    }
}

impl std::error::Error for StepError {}

impl From<Unreadable> for StepError {
    fn from(value: Unreadable) -> Self {
        Self::Unreadable(value)
    }
}

impl Step<'_> {
    /// Its place in the manifest as every message gives it, from 1.
    pub fn number(&self) -> usize {
        self.index + 1
    }

    /// Whether it may change the books.
    pub fn writes(&self) -> bool {
        !matches!(self.action, Ok(Action::Nothing))
    }
}

pub(crate) fn read<'p>(
    file: &File,
    profile: &'p Profile,
    zone: &TimeZone,
) -> Result<Vec<Step<'p>>, GateError> {
    let document = Document::parse(&file.text).map_err(|error| file.refused(error))?;
    let shape = "a manifest is an array of {method, path, body} or of {op, ref, input}";
    let entries = document
        .value()
        .as_array()
        .ok_or_else(|| file.refused(shape))?;
    if let Some(pointer) = document.repeated_keys().first() {
        return Err(file.refused(format!(
            "{pointer} is given twice, and readers disagree on which counts"
        )));
    }

    let mark = mark_of(document.value());
    let mut aliases = HashMap::new();
    let steps = entries.iter().enumerate().map(|(index, entry)| {
        let Entry {
            title,
            request,
            body,
            operation,
        } = Entry::read(entry, profile);
        let unread = match &operation {
            Ok((operation, _)) => unread::keys(&body, operation, profile),
            Err(_) => Vec::new(),
        };
        let action = operation.and_then(|(operation, captures)| {
            let mut body = body.clone();
            body.retain(|key, _| !operation.harmless.contains(key));
            for (key, value) in &operation.defaults {
                body.entry(key).or_insert_with(|| value.clone());
            }
            let alias = alias_of(entry, index);
            Call {
                profile,
                zone,
                operation,
                captures,
                body,
                alias,
                aliases: &mut aliases,
            }
            .action()
        });
        Step {
            index,
            title,
            digest: Digest::of(entry.to_string()),
            request,
            body,
            mark: format!("{mark}-{index}"),
            unread,
            action,
        }
    });
    Ok(steps.collect())
}

/// The same for a manifest that is saved again with another layout or order of keys.
fn mark_of(manifest: &Value) -> String {
    let mut sorted = manifest.clone();
    sorted.sort_all_objects();
    let digest = Digest::of(sorted.to_string()).to_string();
    format!("{MARK_PREFIX}{digest:.16}")
}

/// `@acme` for `"ref": "acme"`. An entry with no `ref` gets one from its place in the list.
fn alias_of(entry: &Value, index: usize) -> String {
    match entry.get("ref").and_then(scalar) {
        Some(alias) if !alias.is_empty() => format!("@{}", alias.trim_start_matches('@')),
        _ => format!("@ {index}"),
    }
}
