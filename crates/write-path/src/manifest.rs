//! Both forms of a manifest, read into the same steps.

use std::collections::HashMap;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use gate_core::{Digest, GateError};
use gate_values::{Amount, json::Document};
use jiff::tz::TimeZone;
use md5::{Digest as _, Md5};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::{
    cell::{Cell, Cells, Unreadable, is_set, number, scalar},
    profile::{Layout, Operation, Profile, Verb},
    report::File,
    snapshot::Key,
};

type Object = Map<String, Value>;

#[derive(Debug)]
pub(crate) struct Step<'p> {
    pub index: usize,
    /// `POST /invoices`, or the name of an op.
    pub title: String,
    /// Of its content, so that a finding outlives a move in the list.
    pub digest: Digest,
    /// The body, and the query of the path.
    pub body: Object,
    pub action: Result<Action<'p>, Flaw>,
}

/// Why a step cannot be followed.
#[derive(Debug)]
pub(crate) enum Flaw {
    Unknown,
    Lacks(String),
    Unreadable(String),
    UnknownAlias(String),
    RepeatedAlias(String),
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
    On(Key<'p>, Deed<'p>),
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
pub(crate) enum Deed<'p> {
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

pub(crate) fn read<'p>(file: &File, profile: &'p Profile, zone: &TimeZone) -> Result<Vec<Step<'p>>, GateError> {
    let document = Document::parse(&file.text).map_err(|error| file.refused(error))?;
    let shape = "a manifest is an array of {method, path, body} or of {op, ref, input}";
    let entries = document.value().as_array().ok_or_else(|| file.refused(shape))?;
    if let Some(pointer) = document.repeated_keys().first() {
        return Err(file.refused(format!("{pointer} is given twice, and readers disagree on which counts")));
    }
    let mut aliases = HashMap::new();
    let steps = entries.iter().enumerate().map(|(index, entry)| {
        let Entry { title, body, operation } = Entry::read(entry, profile);
        let action = operation.and_then(|(operation, captures)| {
            let mut body = body.clone();
            for (key, value) in &operation.defaults {
                body.entry(key).or_insert_with(|| value.clone());
            }
            let alias = entry.get("ref").and_then(scalar).filter(|alias| !alias.is_empty());
            let alias = alias.map_or(format!("@ {index}"), |alias| format!("@{}", alias.trim_start_matches('@')));
            Call { profile, zone, operation, captures, body, alias, aliases: &mut aliases }.action()
        });
        Step { index, title, digest: Digest::of(entry.to_string()), body, action }
    });
    Ok(steps.collect())
}

type Captures<'p> = HashMap<&'p str, String>;

struct Entry<'p> {
    title: String,
    body: Object,
    operation: Result<(&'p Operation, Captures<'p>), Flaw>,
}

impl<'p> Entry<'p> {
    fn read(entry: &Value, profile: &'p Profile) -> Self {
        let text = |key| entry.get(key).and_then(Value::as_str).map(str::trim);
        let mut operations = profile.operations.iter();
        let (title, key, query, operation) = match (text("op"), text("method"), text("path")) {
            (Some(op), None, None) => {
                let found = operations.find(|operation| operation.ops.iter().any(|known| known == op));
                (op.to_owned(), "input", "", found.map(|found| (found, Captures::new())).ok_or(Flaw::Unknown))
            }
            (None, Some(method), Some(path)) => {
                let (route, query) = path.split_once('?').unwrap_or((path, ""));
                let route =
                    profile.base.as_ref().and_then(|base| route.split_once(base)).map_or(route, |(_, rest)| rest);
                let words = Vec::from_iter([method.to_owned()].into_iter().chain(words(route).map(decoded)));
                let found = operations.find_map(|operation| {
                    Some((operation, operation.calls.iter().find_map(|call| captures(call, &words, profile))?))
                });
                (format!("{method} {path}"), "body", query, found.ok_or(Flaw::Unknown))
            }
            _ => ("?".to_owned(), "body", "", Err(Flaw::Unknown)),
        };
        let (mut body, operation) = match entry.get(key) {
            Some(Value::Object(body)) => (body.clone(), operation),
            Some(other) if is_set(other) => (Object::new(), operation.and(Err(Flaw::Unreadable(key.to_owned())))),
            _ => (Object::new(), operation),
        };
        for (key, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let held = body.entry(decoded(key)).or_insert(Value::Null);
            if !is_set(held) {
                *held = decoded(value).into();
            }
        }
        Self { title, body, operation }
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').map(str::trim).filter(|word| !word.is_empty())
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
        match wanted.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some("ledger") if !profile.ledgers.keys().any(|key| key.eq_ignore_ascii_case(word)) => return None,
            Some(name) => drop(found.insert(name, word.clone())),
            None if wanted == "*" || wanted.eq_ignore_ascii_case(word) => {}
            None => return None,
        }
    }
    given.next().is_none().then_some(found)
}

struct Call<'a, 'p> {
    profile: &'p Profile,
    zone: &'a TimeZone,
    operation: &'p Operation,
    captures: Captures<'p>,
    body: Object,
    alias: String,
    /// The ledger of each alias so far.
    aliases: &'a mut HashMap<String, &'p str>,
}

impl<'p> Call<'_, 'p> {
    fn action(mut self) -> Result<Action<'p>, Flaw> {
        let profile = self.profile;
        let on = |deed| Ok(Action::On(self.invoice(&self.needed("id")?)?, deed));
        match self.operation.does {
            Verb::Read | Verb::Generate => Ok(Action::Nothing),
            Verb::CreateParty => {
                let cells = self.fresh(&self.body, &profile.party)?;
                Ok(Action::CreateParty(self.define("")?, cells))
            }
            Verb::EditParty => {
                let id = self.needed("id")?;
                self.aliased(&id)?;
                Ok(Action::EditParty(Key::new("", &id), self.cells(&self.body, &profile.party)?))
            }
            Verb::Create => self.create(),
            Verb::Edit => on(Deed::Edit(self.cells(&self.body, &profile.invoice)?)),
            Verb::AddLine => on(Deed::AddLine(self.fresh(&self.body, &profile.line)?)),
            Verb::EditLine => on(Deed::EditLine(self.needed("line")?, self.cells(&self.body, &profile.line)?)),
            Verb::DeleteLine => on(Deed::DeleteLine(self.needed("line")?)),
            Verb::Validate => on(Deed::Validate),
            Verb::Reopen => on(Deed::Reopen),
            Verb::Delete => on(Deed::Delete),
            Verb::OfferCredit => on(Deed::OfferCredit),
            Verb::ApplyCredit => on(Deed::ApplyCredit),
            Verb::Pay => self.pay(),
            Verb::Rewrite => Ok(Action::Rewrite(self.text("id").and_then(|id| self.invoice(&id).ok()))),
            Verb::Upload => self.upload(),
            Verb::Detach => Ok(Action::Detach(self.text("name").unwrap_or_default())),
        }
    }

    fn create(&mut self) -> Result<Action<'p>, Flaw> {
        // Defined first, so that one bad value does not also fail each later use of the alias.
        let key = self.define(self.ledger()?)?;
        let cells = self.fresh(&self.body, &self.profile.invoice)?;
        let mut lines = Vec::new();
        if let Some(at) = &self.profile.line.at
            && let Some(given) = self.body.get(at).filter(|given| is_set(given))
        {
            let unreadable = || Flaw::Unreadable(at.clone());
            for line in given.as_array().ok_or_else(unreadable)? {
                lines.push(self.fresh(line.as_object().ok_or_else(unreadable)?, &self.profile.line)?);
            }
        }
        Ok(Action::Create { key, cells, lines, validate: self.argument("validate").is_some_and(is_set) })
    }

    fn pay(&self) -> Result<Action<'p>, Flaw> {
        let amount = |value: Option<&Value>| match value.map(scalar) {
            None => Ok(None),
            Some(Some(text)) if text.is_empty() || text == "remain" => Ok(None),
            Some(text) => {
                text.as_deref().and_then(number).map(Some).ok_or(Flaw::Unreadable(self.key("amount").to_owned()))
            }
        };
        let shares = if self.operation.arguments.contains_key("shares") {
            let shares = self.argument("shares").and_then(Value::as_object).filter(|shares| !shares.is_empty());
            let shares = shares.ok_or_else(|| Flaw::Lacks(self.key("shares").to_owned()))?.iter().map(|(id, share)| {
                let value = if share.is_object() { share.get(self.key("amount")) } else { Some(share) };
                Ok((self.invoice(id)?, amount(value)?))
            });
            shares.collect::<Result<_, _>>()?
        } else {
            let named = self.operation.arguments.get("amount").and_then(|key| self.body.get(key));
            vec![(self.invoice(&self.needed("id")?)?, amount(named)?)]
        };
        let (payment, bank) =
            (self.fresh(&self.body, &self.profile.payment)?, self.fresh(&self.body, &self.profile.bank)?);
        Ok(Action::Pay { shares, payment, bank })
    }

    fn upload(&self) -> Result<Action<'p>, Flaw> {
        let content = self.argument("content").and_then(Value::as_str).map(|content| {
            if self.text("encoding").is_some_and(|encoding| encoding == "base64") {
                STANDARD.decode(String::from_iter(content.split_whitespace())).ok()
            } else {
                Some(content.as_bytes().to_vec())
            }
        });
        // A journal may abridge the content, which then cannot be compared.
        let md5 = content.flatten().map(|bytes| hex::encode(Md5::digest(bytes)));
        Ok(Action::Upload { ledger: self.ledger()?, number: self.needed("number")?, name: self.needed("name")?, md5 })
    }

    /// The body's key for an argument.
    fn key<'n>(&'n self, name: &'n str) -> &'n str {
        self.operation.arguments.get(name).map_or(name, String::as_str)
    }

    fn argument(&self, name: &str) -> Option<&Value> {
        self.operation.arguments.get(name).map_or(self.operation.defaults.get(name), |key| self.body.get(key))
    }

    fn text(&self, name: &str) -> Option<String> {
        self.captures.get(name).cloned().or_else(|| scalar(self.argument(name)?)).filter(|text| !text.is_empty())
    }

    fn needed(&self, name: &str) -> Result<String, Flaw> {
        self.text(name).ok_or_else(|| Flaw::Lacks(self.key(name).to_owned()))
    }

    fn ledger(&self) -> Result<&'p str, Flaw> {
        match self.profile.ledgers.keys().next() {
            Some(only) if self.profile.ledgers.len() == 1 && self.text("ledger").is_none() => Ok(only),
            _ => self.profile.ledger(&self.needed("ledger")?).ok_or(Flaw::Unknown),
        }
    }

    fn invoice(&self, id: &str) -> Result<Key<'p>, Flaw> {
        match self.aliased(id)? {
            Some("") => Err(Flaw::UnknownAlias(id.to_owned())),
            Some(ledger) => Ok(Key::new(ledger, id)),
            None => Ok(Key::new(self.ledger()?, id)),
        }
    }

    fn aliased(&self, id: &str) -> Result<Option<&'p str>, Flaw> {
        let ledger = || self.aliases.get(id).copied().ok_or_else(|| Flaw::UnknownAlias(id.to_owned()));
        id.starts_with('@').then(ledger).transpose()
    }

    fn define(&mut self, ledger: &'p str) -> Result<Key<'p>, Flaw> {
        match self.aliases.insert(self.alias.clone(), ledger) {
            Some(_) => Err(Flaw::RepeatedAlias(self.alias.clone())),
            None => Ok(Key::new(ledger, &self.alias)),
        }
    }

    fn cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, Flaw> {
        let mut cells = Cells::sent(object, layout, self.zone).map_err(|Unreadable(key)| Flaw::Unreadable(key))?;
        cells.0.retain(|name, cell| {
            *name != "id" && !matches!(cell, Cell::Text(text) if self.profile.automatic.contains(text))
        });
        for link in LINKS {
            self.aliased(cells.text(link))?;
        }
        Ok(cells)
    }

    /// For a new record, where the ERP may fill in what is sent empty.
    fn fresh(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, Flaw> {
        let mut cells = self.cells(object, layout)?;
        cells.0.retain(|name, cell| matches!(*name, "type" | "nature") || *cell != Cell::Text(String::new()));
        Ok(cells)
    }
}

/// The fields that hold another record's id, and so may hold an alias.
pub(crate) const LINKS: [&str; 2] = ["party", "source_invoice"];
