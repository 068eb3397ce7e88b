//! An operation's arguments, read into what it does.

use std::collections::HashMap;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use gate_values::Amount;
use jiff::tz::TimeZone;
use md5::{Digest as _, Md5};
use serde_json::Value;

use super::{Action, InvoiceAction, LINKS, Object, StepError, entry::Captures};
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
    pub fn action(mut self) -> Result<Action<'p>, StepError> {
        let profile = self.profile;
        let on = |action| {
            let id = self.required("id")?;
            Ok(Action::OnInvoice(self.invoice(&id)?, action))
        };
        match self.operation.does {
            Verb::Read | Verb::Generate => Ok(Action::Nothing),
            Verb::CreateParty => {
                let cells = self.new_cells(&self.body, &profile.party)?;
                Ok(Action::CreateParty(self.define("")?, cells))
            }
            Verb::EditParty => {
                let id = self.required("id")?;
                self.alias_ledger(&id)?;
                Ok(Action::EditParty(
                    Key::new("", &id),
                    self.cells(&self.body, &profile.party)?,
                ))
            }
            Verb::Create => self.create(),
            Verb::Edit => on(InvoiceAction::Edit(
                self.cells(&self.body, &profile.invoice)?,
            )),
            Verb::AddLine => on(InvoiceAction::AddLine(
                self.new_cells(&self.body, &profile.line)?,
            )),
            Verb::EditLine => on(InvoiceAction::EditLine(
                self.required("line")?,
                self.cells(&self.body, &profile.line)?,
            )),
            Verb::DeleteLine => on(InvoiceAction::DeleteLine(self.required("line")?)),
            Verb::Validate => on(InvoiceAction::Validate),
            Verb::Reopen => on(InvoiceAction::Reopen),
            Verb::Delete => on(InvoiceAction::Delete),
            Verb::OfferCredit => on(InvoiceAction::OfferCredit),
            Verb::ApplyCredit => on(InvoiceAction::ApplyCredit),
            Verb::Pay => self.pay(),
            Verb::Rewrite => Ok(Action::Rewrite(
                self.text("id").and_then(|id| self.invoice(&id).ok()),
            )),
            Verb::Upload => self.upload(),
            Verb::Detach => Ok(Action::Detach(self.text("name").unwrap_or_default())),
        }
    }

    fn create(&mut self) -> Result<Action<'p>, StepError> {
        // Defined first, so that one bad value does not also fail each later use of the alias.
        let ledger = self.ledger()?;
        let key = self.define(ledger)?;

        let cells = self.new_cells(&self.body, &self.profile.invoice)?;
        let mut lines = Vec::new();
        if let Some(at) = &self.profile.line.at {
            for line in objects(&self.body, at)? {
                lines.push(self.new_cells(line, &self.profile.line)?);
            }
        }
        Ok(Action::Create {
            key,
            cells,
            lines,
            validate: self.argument("validate").is_some_and(is_set),
        })
    }

    fn pay(&self) -> Result<Action<'p>, StepError> {
        let shares = if self.operation.arguments.contains_key("shares") {
            self.shares()?
        } else {
            let id = self.required("id")?;
            let amount_key = self.operation.arguments.get("amount");
            let amount = amount_key.and_then(|key| self.body.get(key));
            vec![(self.invoice(&id)?, self.amount(amount)?)]
        };
        Ok(Action::Pay {
            shares,
            payment: self.new_cells(&self.body, &self.profile.payment)?,
            bank: self.new_cells(&self.body, &self.profile.bank)?,
        })
    }

    /// `{"7": "12.00", "8": {"amount": "remain"}}` pays 12.00 of invoice 7, and settles invoice 8.
    fn shares(&self) -> Result<Vec<(Key<'p>, Option<Amount>)>, StepError> {
        let given = self
            .argument("shares")
            .and_then(Value::as_object)
            .filter(|shares| !shares.is_empty())
            .ok_or_else(|| StepError::MissingArgument(self.key("shares").to_owned()))?;

        let mut shares = Vec::new();
        for (id, share) in given {
            let amount = match share {
                Value::Object(fields) => fields.get(self.key("amount")),
                amount => Some(amount),
            };
            shares.push((self.invoice(id)?, self.amount(amount)?));
        }
        Ok(shares)
    }

    /// `None` stands for what is left to pay.
    fn amount(&self, value: Option<&Value>) -> Result<Option<Amount>, Unreadable> {
        let Some(value) = value else {
            return Ok(None);
        };
        let unreadable = || Unreadable(self.key("amount").to_owned(), Cause::NotANumber);
        let text = scalar(value).ok_or_else(unreadable)?;
        if text.is_empty() || self.profile.values.remainder.contains(&text) {
            return Ok(None);
        }
        number(&text).map(Some).ok_or_else(unreadable)
    }

    fn upload(&self) -> Result<Action<'p>, StepError> {
        Ok(Action::Upload {
            ledger: self.ledger()?,
            number: self.required("number")?,
            name: self.required("name")?,
            md5: self.content_md5(),
        })
    }

    /// `None` if the content is absent or not valid base64, as when a journal abridges it.
    fn content_md5(&self) -> Option<String> {
        let content = self.argument("content")?.as_str()?;
        let digest = if self.text("encoding").as_deref() == Some("base64") {
            let compact = String::from_iter(content.split_whitespace());
            Md5::digest(STANDARD.decode(compact).ok()?)
        } else {
            Md5::digest(content)
        };
        Some(hex::encode(digest))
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

    fn required(&self, name: &str) -> Result<String, StepError> {
        self.text(name)
            .ok_or_else(|| StepError::MissingArgument(self.key(name).to_owned()))
    }

    fn ledger(&self) -> Result<&'p str, StepError> {
        match self.profile.only_ledger() {
            Some(only) if self.text("ledger").is_none() => Ok(only),
            _ => self
                .profile
                .ledger(&self.required("ledger")?)
                .ok_or(StepError::Unknown),
        }
    }

    fn invoice(&self, id: &str) -> Result<Key<'p>, StepError> {
        match self.alias_ledger(id)? {
            Some("") => Err(StepError::UnknownAlias(id.to_owned())),
            Some(ledger) => Ok(Key::new(ledger, id)),
            None => Ok(Key::new(self.ledger()?, id)),
        }
    }

    /// The ledger of an alias, which is empty for a third party's. `None` for an ordinary id.
    fn alias_ledger(&self, id: &str) -> Result<Option<&'p str>, StepError> {
        if !id.starts_with('@') {
            return Ok(None);
        }
        match self.aliases.get(id) {
            Some(ledger) => Ok(Some(ledger)),
            None => Err(StepError::UnknownAlias(id.to_owned())),
        }
    }

    fn define(&mut self, ledger: &'p str) -> Result<Key<'p>, StepError> {
        match self.aliases.insert(self.alias.clone(), ledger) {
            Some(_) => Err(StepError::RepeatedAlias(self.alias.clone())),
            None => Ok(Key::new(ledger, &self.alias)),
        }
    }

    fn cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, StepError> {
        let mut cells = Cells::sent(object, layout, self.zone)?;
        cells.by_name.retain(|name, cell| {
            *name != "id"
                && !matches!(cell, Cell::Text(text) if self.profile.automatic.contains(text))
        });
        for link in LINKS {
            self.alias_ledger(cells.text(link))?;
        }
        Ok(cells)
    }

    /// For a new record, where the ERP may fill in what is sent empty.
    fn new_cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, StepError> {
        let mut cells = self.cells(object, layout)?;
        cells.by_name.retain(|name, cell| {
            matches!(*name, "type" | "nature") || *cell != Cell::Text(String::new())
        });
        Ok(cells)
    }
}
