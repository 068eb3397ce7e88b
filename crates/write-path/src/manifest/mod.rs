//! Both forms of a manifest, read into the same steps.

mod call;
mod entry;

use std::collections::HashMap;

use gate_core::{Digest, GateError};
use gate_values::{Amount, json::Document};
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::{
    cell::{Cells, Unreadable, scalar},
    file::File,
    profile::Profile,
    snapshot::Key,
};
use call::Call;
use entry::Entry;

type Object = Map<String, Value>;

/// The fields that hold another record's id, and so may hold an alias.
pub(crate) const LINKS: [&str; 2] = ["party", "source_invoice"];

#[derive(Debug)]
pub(crate) struct Step<'p> {
    pub index: usize,
    /// `POST /invoices`, or the name of an op.
    pub title: String,
    /// Of its content, so that a finding outlives a move in the list.
    pub digest: Digest,
    /// The body, and the query of the path.
    pub body: Object,
    pub action: Result<Action<'p>, StepError>,
}

/// Why a step cannot be followed.
#[derive(Debug)]
pub(crate) enum StepError {
    /// Neither a call nor an op.
    NotAnOperation,
    Unknown,
    MissingArgument(String),
    Unreadable(Unreadable),
    UnknownAlias(String),
    RepeatedAlias(String),
}

impl From<Unreadable> for StepError {
    fn from(value: Unreadable) -> Self {
        Self::Unreadable(value)
    }
}

/// What a step does. The id of a record that the manifest creates is `@alias`.
#[derive(Debug)]
pub(crate) enum Action<'p> {
    /// Reading, or drawing the ERP's own PDF again.
    Nothing,
    CreateParty(Key<'p>, Cells<'p>),
    EditParty(Key<'p>, Cells<'p>),
    Create {
        key: Key<'p>,
        cells: Cells<'p>,
        lines: Vec<Cells<'p>>,
        validate: bool,
    },
    OnInvoice(Key<'p>, InvoiceAction<'p>),
    /// A share with no amount settles its invoice.
    Pay {
        shares: Vec<(Key<'p>, Option<Amount>)>,
        payment: Cells<'p>,
        bank: Cells<'p>,
    },
    Upload {
        ledger: &'p str,
        number: String,
        name: String,
        md5: Option<String>,
    },
    Detach(String),
    Rewrite(Option<Key<'p>>),
}

/// What is done to one invoice.
#[derive(Debug)]
pub(crate) enum InvoiceAction<'p> {
    Edit(Cells<'p>),
    AddLine(Cells<'p>),
    EditLine(String, Cells<'p>),
    DeleteLine(String),
    Validate,
    Reopen,
    Delete,
    OfferCredit,
    ApplyCredit,
}

impl Step<'_> {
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

    let mut aliases = HashMap::new();
    let steps = entries.iter().enumerate().map(|(index, entry)| {
        let Entry {
            title,
            body,
            operation,
        } = Entry::read(entry, profile);
        let action = operation.and_then(|(operation, captures)| {
            let mut body = body.clone();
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
            body,
            action,
        }
    });
    Ok(steps.collect())
}

/// `@acme` for `"ref": "acme"`. An entry with no `ref` gets one from its place in the list.
fn alias_of(entry: &Value, index: usize) -> String {
    match entry.get("ref").and_then(scalar) {
        Some(alias) if !alias.is_empty() => format!("@{}", alias.trim_start_matches('@')),
        _ => format!("@ {index}"),
    }
}
