//! An operation's arguments, read into what it does.

use std::collections::HashMap;

use base64::{Engine as _, engine::general_purpose::STANDARD};
use gate_values::Amount;
use jiff::tz::TimeZone;
use md5::{Digest as _, Md5};
use serde_json::Value;

use super::{Action, Credit, InvoiceAction, Object, StepError, entry::Captures};
use crate::{
    cell::{Cause, Cell, Cells, Unreadable, cell, is_set, number, objects, scalar},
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
    /// What each alias so far stands for.
    pub aliases: &'a mut HashMap<String, Target<'p>>,
}

/// A kind of record that a step can create.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target<'p> {
    /// In this ledger.
    Invoice(&'p str),
    Party,
    PartyAccount,
    BankLine,
    Salary,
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
            Verb::CreateParty => Ok(Action::CreateParty(
                self.define(Target::Party)?,
                self.new_cells(&self.body, &profile.party)?,
            )),
            Verb::EditParty => Ok(Action::EditParty(
                self.record("id", Target::Party)?,
                self.cells(&self.body, &profile.party)?,
            )),
            Verb::CreatePartyAccount => Ok(Action::CreatePartyAccount(
                self.define(Target::PartyAccount)?,
                self.new_record(&profile.party_account, &["party"])?,
            )),
            Verb::EditPartyAccount => Ok(Action::EditPartyAccount(
                self.record("id", Target::PartyAccount)?,
                self.cells(&self.body, &profile.party_account)?,
            )),
            Verb::Create => self.create(),
            Verb::Edit => on(InvoiceAction::Edit(
                self.cells(&self.body, &profile.invoice)?,
            )),
            Verb::AddLine => on(InvoiceAction::AddLine(self.new_line(&self.body)?)),
            Verb::EditLine => on(InvoiceAction::EditLine(
                self.required("line")?,
                self.with_one_price(self.cells(&self.body, &profile.line)?)?,
            )),
            Verb::DeleteLine => on(InvoiceAction::DeleteLine(self.required("line")?)),
            Verb::Validate => on(InvoiceAction::Validate),
            Verb::Reopen => on(InvoiceAction::Reopen),
            Verb::Delete => on(InvoiceAction::Delete),
            Verb::OfferCredit => on(InvoiceAction::OfferCredit),
            Verb::ApplyCredit => on(InvoiceAction::ApplyCredit(self.credit()?)),
            Verb::Deduct => on(InvoiceAction::Deduct(self.credit()?)),
            Verb::BankEntry => self.bank_entry(),
            Verb::LinkBankLine => Ok(Action::LinkBankLine(
                self.record("id", Target::BankLine)?,
                self.new_record(&profile.bank_link, &["type"])?,
            )),
            Verb::Transfer => self.transfer(),
            Verb::CreateSalary => Ok(Action::CreateSalary(
                self.define(Target::Salary)?,
                self.new_record(&profile.salary, &["amount"])?,
            )),
            Verb::PaySalary => self.pay_salary(),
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
        let key = self.define(Target::Invoice(ledger))?;

        let cells = self.new_cells(&self.body, &self.profile.invoice)?;
        let mut lines = Vec::new();
        if let Some(at) = &self.profile.line.at {
            for line in objects(&self.body, at)? {
                lines.push(self.new_line(line)?);
            }
        }
        Ok(Action::Create {
            key,
            cells,
            lines,
            validate: self.argument("validate").is_some_and(is_set),
        })
    }

    fn new_line(&self, object: &Object) -> Result<Cells<'p>, StepError> {
        self.with_one_price(self.new_cells(object, &self.profile.line)?)
    }

    /// Turns a `gross_price` into a `price` that is `with_tax`.
    fn with_one_price(&self, mut line: Cells<'p>) -> Result<Cells<'p>, StepError> {
        let Some(gross) = line.by_name.remove("gross_price").filter(Cell::is_set) else {
            return Ok(line);
        };
        if line.is_set("price") || line.is_set("currency_price") {
            let key = sent_key(&self.profile.line, "gross_price");
            return Err(Unreadable(key, Cause::SecondPrice).into());
        }
        line.by_name.insert("price", gross);
        line.by_name.insert("with_tax", Cell::Text("1".to_owned()));
        Ok(line)
    }

    /// A credit's own id, or the invoice that it comes from. An alias is always an invoice's.
    fn credit(&self) -> Result<Credit<'p>, StepError> {
        if self.operation.arguments.contains_key("source") {
            return Ok(Credit::Of(self.invoice(&self.required("source")?)?));
        }
        let id = self.text("credit").unwrap_or_default();
        if id.starts_with('@') {
            Ok(Credit::Of(self.invoice(&id)?))
        } else {
            Ok(Credit::Id(Key::new("", &id).id))
        }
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
    pub fn amount(&self, value: Option<&Value>) -> Result<Option<Amount>, Unreadable> {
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
    pub fn key<'n>(&'n self, name: &'n str) -> &'n str {
        self.operation
            .arguments
            .get(name)
            .map_or(name, String::as_str)
    }

    pub fn argument(&self, name: &str) -> Option<&Value> {
        self.operation
            .arguments
            .get(name)
            .map_or(self.operation.defaults.get(name), |key| self.body.get(key))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.captures
            .get(name)
            .cloned()
            .or_else(|| scalar(self.argument(name)?))
            .filter(|text| !text.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<String, StepError> {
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
        match self.aliases.get(id) {
            Some(Target::Invoice(ledger)) => Ok(Key::new(ledger, id)),
            _ if id.starts_with('@') => Err(StepError::UnknownAlias(id.to_owned())),
            _ => Ok(Key::new(self.ledger()?, id)),
        }
    }

    /// The record that an argument names, which is no invoice.
    pub fn record(&self, argument: &str, target: Target<'p>) -> Result<Key<'p>, StepError> {
        let id = self.required(argument)?;
        self.check_alias(&id, target)?;
        Ok(Key::new("", &id))
    }

    fn check_alias(&self, id: &str, target: Target<'p>) -> Result<(), StepError> {
        if id.starts_with('@') && self.aliases.get(id) != Some(&target) {
            return Err(StepError::UnknownAlias(id.to_owned()));
        }
        Ok(())
    }

    pub fn define(&mut self, target: Target<'p>) -> Result<Key<'p>, StepError> {
        if self.aliases.insert(self.alias.clone(), target).is_some() {
            return Err(StepError::RepeatedAlias(self.alias.clone()));
        }
        Ok(match target {
            Target::Invoice(ledger) => Key::new(ledger, &self.alias),
            _ => Key::new("", &self.alias),
        })
    }

    /// The fields that an object sets, and those that the path captures under a field's name.
    fn cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, StepError> {
        let mut cells = Cells::sent(object, layout, self.zone)?;
        for name in ["party", "account"] {
            if let Some(captured) = self.captures.get(name)
                && let Some(field) = layout.fields.get(name)
            {
                let value = cell(&captured.as_str().into(), field, self.zone)
                    .map_err(|cause| Unreadable(name.to_owned(), cause))?;
                cells.by_name.insert(name, value);
            }
        }
        cells.by_name.retain(|name, cell| {
            *name != "id"
                && !matches!(cell, Cell::Text(text) if self.profile.automatic.contains(text))
        });

        self.check_alias(cells.text("party"), Target::Party)?;
        if cells.text("source_invoice").starts_with('@') {
            self.invoice(cells.text("source_invoice"))?;
        }
        Ok(cells)
    }

    /// For a new record, where the ERP may fill in what is sent empty. In a few fields, `0` is a
    /// choice like any other.
    pub fn new_cells(&self, object: &Object, layout: &'p Layout) -> Result<Cells<'p>, StepError> {
        let mut cells = self.cells(object, layout)?;
        cells.by_name.retain(|name, cell| {
            matches!(
                *name,
                "type" | "nature" | "customer" | "supplier" | "subject_to_vat"
            ) || *cell != Cell::Text(String::new())
        });
        Ok(cells)
    }

    /// The body as a new record, which must set these fields.
    pub fn new_record(
        &self,
        layout: &'p Layout,
        required: &[&str],
    ) -> Result<Cells<'p>, StepError> {
        let cells = self.new_cells(&self.body, layout)?;
        match required.iter().find(|name| !cells.is_set(name)) {
            Some(name) => Err(StepError::MissingArgument(sent_key(layout, name))),
            None => Ok(cells),
        }
    }
}

/// The key by which a write sets a field.
pub(super) fn sent_key(layout: &Layout, name: &str) -> String {
    let field = layout.fields.get(name);
    let key = field.and_then(|field| field.sent.first().or(field.keys.first()));
    key.map_or(name, String::as_str).to_owned()
}
