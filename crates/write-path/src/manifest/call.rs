//! An operation's arguments, read into what it does.

use std::collections::HashMap;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use jiff::tz::TimeZone;
use md5::{Digest as _, Md5};
use serde_json::Value;

use super::{Action, Deed, Flaw, LINKS, Object, entry::Captures};
use crate::{
    cell::{Cause, Cell, Cells, Unreadable, is_set, number, objects, scalar},
    profile::{Layout, Operation, Profile, Verb},
    snapshot::Key,
};

pub(super) struct Call<'a, 'p> {
    pub profile: &'p Profile,
    pub zone: &'a TimeZone,
    pub operation: &'p Operation,
    pub captures: Captures<'p>,
    pub body: Object,
    pub alias: String,
    /// The ledger of each alias so far.
    pub aliases: &'a mut HashMap<String, &'p str>,
}

impl<'p> Call<'_, 'p> {
    pub fn action(mut self) -> Result<Action<'p>, Flaw> {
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
                Ok(Action::EditParty(
                    Key::new("", &id),
                    self.cells(&self.body, &profile.party)?,
                ))
            }
            Verb::Create => self.create(),
            Verb::Edit => on(Deed::Edit(self.cells(&self.body, &profile.invoice)?)),
            Verb::AddLine => on(Deed::AddLine(self.fresh(&self.body, &profile.line)?)),
            Verb::EditLine => on(Deed::EditLine(
                self.needed("line")?,
                self.cells(&self.body, &profile.line)?,
            )),
            Verb::DeleteLine => on(Deed::DeleteLine(self.needed("line")?)),
            Verb::Validate => on(Deed::Validate),
            Verb::Reopen => on(Deed::Reopen),
            Verb::Delete => on(Deed::Delete),
            Verb::OfferCredit => on(Deed::OfferCredit),
            Verb::ApplyCredit => on(Deed::ApplyCredit),
            Verb::Pay => self.pay(),
            Verb::Rewrite => Ok(Action::Rewrite(
                self.text("id").and_then(|id| self.invoice(&id).ok()),
            )),
            Verb::Upload => self.upload(),
            Verb::Detach => Ok(Action::Detach(self.text("name").unwrap_or_default())),
        }
    }

    fn create(&mut self) -> Result<Action<'p>, Flaw> {
        // Defined first, so that one bad value does not also fail each later use of the alias.
        let key = self.define(self.ledger()?)?;
        let cells = self.fresh(&self.body, &self.profile.invoice)?;
        let lines = self
            .profile
            .line
            .at
            .as_ref()
            .map(|at| objects(&self.body, at))
            .transpose()?;
        let lines = lines
            .into_iter()
            .flatten()
            .map(|line| self.fresh(line, &self.profile.line));
        let lines = lines.collect::<Result<_, _>>()?;
        Ok(Action::Create {
            key,
            cells,
            lines,
            validate: self.argument("validate").is_some_and(is_set),
        })
    }

    fn pay(&self) -> Result<Action<'p>, Flaw> {
        let amount = |value: Option<&Value>| match value.map(scalar) {
            None => Ok(None),
            Some(Some(text)) if text.is_empty() || text == "remain" => Ok(None),
            Some(text) => text
                .as_deref()
                .and_then(number)
                .map(Some)
                .ok_or(Unreadable(self.key("amount").to_owned(), Cause::NotANumber)),
        };
        let shares = if self.operation.arguments.contains_key("shares") {
            let shares = self
                .argument("shares")
                .and_then(Value::as_object)
                .filter(|shares| !shares.is_empty());
            let shares = shares
                .ok_or_else(|| Flaw::Lacks(self.key("shares").to_owned()))?
                .iter()
                .map(|(id, share)| {
                    let value = if share.is_object() {
                        share.get(self.key("amount"))
                    } else {
                        Some(share)
                    };
                    Ok((self.invoice(id)?, amount(value)?))
                });
            shares.collect::<Result<_, Flaw>>()?
        } else {
            let named = self
                .operation
                .arguments
                .get("amount")
                .and_then(|key| self.body.get(key));
            vec![(self.invoice(&self.needed("id")?)?, amount(named)?)]
        };
        let (payment, bank) = (
            self.fresh(&self.body, &self.profile.payment)?,
            self.fresh(&self.body, &self.profile.bank)?,
        );
        Ok(Action::Pay {
            shares,
            payment,
            bank,
        })
    }

    fn upload(&self) -> Result<Action<'p>, Flaw> {
        let content = self
            .argument("content")
            .and_then(Value::as_str)
            .map(|content| {
                if self
                    .text("encoding")
                    .is_some_and(|encoding| encoding == "base64")
                {
                    STANDARD
                        .decode(String::from_iter(content.split_whitespace()))
                        .ok()
                } else {
                    Some(content.as_bytes().to_vec())
                }
            });
        // A journal may abridge the content, which then cannot be compared.
        let md5 = content
            .flatten()
            .map(|bytes| hex::encode(Md5::digest(bytes)));
        Ok(Action::Upload {
            ledger: self.ledger()?,
            number: self.needed("number")?,
            name: self.needed("name")?,
            md5,
        })
    }

    /// The body's key for an argument.
    fn key<'n>(&'n self, name: &'n str) -> &'n str {
        self.operation
            .arguments
            .get(name)
            .map_or(name, String::as_str)
    }

    fn argument(&self, name: &str) -> Option<&Value> {
        self.operation
            .arguments
            .get(name)
            .map_or(self.operation.defaults.get(name), |key| self.body.get(key))
    }

    fn text(&self, name: &str) -> Option<String> {
        self.captures
            .get(name)
            .cloned()
            .or_else(|| scalar(self.argument(name)?))
            .filter(|text| !text.is_empty())
    }

    fn needed(&self, name: &str) -> Result<String, Flaw> {
        self.text(name)
            .ok_or_else(|| Flaw::Lacks(self.key(name).to_owned()))
    }

    fn ledger(&self) -> Result<&'p str, Flaw> {
        match self.profile.only_ledger() {
            Some(only) if self.text("ledger").is_none() => Ok(only),
            _ => self
                .profile
                .ledger(&self.needed("ledger")?)
                .ok_or(Flaw::Unknown),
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
        let ledger = || {
            self.aliases
                .get(id)
                .copied()
                .ok_or_else(|| Flaw::UnknownAlias(id.to_owned()))
        };
        id.starts_with('@').then(ledger).transpose()
    }

    fn define(&mut self, ledger: &'p str) -> Result<Key<'p>, Flaw> {
        match self.aliases.insert(self.alias.clone(), ledger) {
            Some(_) => Err(Flaw::RepeatedAlias(self.alias.clone())),
            None => Ok(Key::new(ledger, &self.alias)),
        }
    }

    fn cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, Flaw> {
        let mut cells = Cells::sent(object, layout, self.zone)?;
        cells.0.retain(|name, cell| {
            *name != "id"
                && !matches!(cell, Cell::Text(text) if self.profile.automatic.contains(text))
        });
        for link in LINKS {
            self.aliased(cells.text(link))?;
        }
        Ok(cells)
    }

    /// For a new record, where the ERP may fill in what is sent empty.
    fn fresh(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, Flaw> {
        let mut cells = self.cells(object, layout)?;
        cells.0.retain(|name, cell| {
            matches!(*name, "type" | "nature") || *cell != Cell::Text(String::new())
        });
        Ok(cells)
    }
}
