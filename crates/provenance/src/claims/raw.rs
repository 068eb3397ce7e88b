//! One claim as JSON gives it. A key that would not be checked is refused.

use gate_core::Location;
use gate_values::currency;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Claim, Formula, Operation};
use crate::{
    role::Role,
    value::{Kind, Value},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a field, as an object")]
pub(super) struct RawClaim {
    pub name: Option<String>,
    pub kind: Option<String>,
    pub value: Json,
    pub currency: Option<String>,
    pub source: Option<String>,
    pub page: Json,
    pub quote: Option<String>,
    #[serde(alias = "transaction")]
    pub group: Json,
    pub sum: Option<Vec<String>>,
    pub difference: Option<Vec<String>>,
    pub product: Option<Vec<String>>,
    pub quotient: Option<Vec<String>>,
    pub decimals: Option<u8>,
    /// Whether a map gave it a group that may span a document's rows.
    #[serde(skip)]
    pub is_not_a_row: bool,
}

impl RawClaim {
    pub(super) fn into_claim(mut self, location: Location) -> Result<Claim, String> {
        let name = not_blank(self.name.take()).ok_or("it has no `name`")?;
        let role = Role::named(&name);

        // A role fixes the kind, or calling a total `text` would dodge its role.
        let given_kind = self.kind.as_deref().map(read_kind).transpose()?;
        let kind = role.map(Role::kind).or(given_kind).ok_or(
            "it has no `kind`: one of amount, number, percent, date, reference, iban, vat_id and \
             text",
        )?;

        let written = unquoted(&self.value);
        let currency = not_blank(self.currency.take());
        if let Some(currency) = &currency {
            check_currency(currency, kind, &written)?;
        }
        let value = match self.value {
            Json::String(_) | Json::Number(_) => Value::read(kind, &written, currency.as_deref()),
            _ => None,
        };
        let (group, is_in_row) = match &self.group {
            Json::Null => match item_of(&name) {
                Some(item) => (item.to_owned(), true),
                None => (
                    ancestors(&name).next().unwrap_or_default().to_owned(),
                    false,
                ),
            },
            given => (unquoted(given), given != "" && !self.is_not_a_row),
        };

        let claim = Claim {
            formula: self.take_formula(kind)?,
            source: not_blank(self.source),
            page: read_page(&self.page)?,
            quote: not_blank(self.quote),
            name,
            kind,
            role,
            written,
            value,
            alternatives: Vec::new(),
            draft: None,
            group,
            is_in_row,
            is_operand: false,
            location,
        };
        let has_place = claim.source.is_some() || claim.page.is_some() || claim.quote.is_some();
        if claim.formula.is_some() && has_place {
            return Err("it is worked out, so it has no `source`, `page` or `quote`".to_owned());
        }
        Ok(claim)
    }

    fn take_formula(&mut self, kind: Kind) -> Result<Option<Formula>, String> {
        let keys = [
            (Operation::Sum, self.sum.take()),
            (Operation::Difference, self.difference.take()),
            (Operation::Product, self.product.take()),
            (Operation::Quotient, self.quotient.take()),
        ];
        let mut given = keys
            .into_iter()
            .filter_map(|(operation, names)| Some((operation, names?)));

        match (given.next(), given.next()) {
            (Some((operation, names)), None) => {
                Formula::new(operation, names, self.decimals, kind).map(Some)
            }
            (Some((first, _)), Some((second, _))) => Err(format!(
                "it is both a `{}` and a `{}`: claim each step apart",
                first.name(),
                second.name()
            )),
            (None, _) if self.decimals.is_some() => {
                Err("only a sum, difference, product or quotient has `decimals`".to_owned())
            }
            (None, _) => Ok(None),
        }
    }
}

/// `120 USD` cannot have the `currency` EUR, and a date can have none.
fn check_currency(given: &str, kind: Kind, written: &str) -> Result<(), String> {
    if kind != Kind::Amount {
        return Err("only an amount has a `currency`".to_owned());
    }

    if let Some(Value::Amount(_, Some(own))) = Value::read(kind, written, None)
        && let Some(Value::Amount(_, Some(apart))) = Value::read(kind, written, Some(given))
        && !currency::agree(&own, &apart)
    {
        return Err(format!(
            "its `value` is in {own}, and its `currency` is {apart}"
        ));
    }
    Ok(())
}

/// `bank.items[2].amount` is of the item `bank.items[2]`, and `payment.amount` of none.
fn item_of(name: &str) -> Option<&str> {
    ancestors(name).find(|path| {
        path.trim_end_matches(']')
            .ends_with(|c: char| c.is_ascii_digit())
    })
}

/// `a.b.c` has `a` and `a.b`.
fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['.', '/'])
        .filter(|(end, _)| *end > 0)
        .filter_map(|(end, _)| name.get(..end))
}

/// `vat_id` may be written `VAT id` or `vat-id`.
fn read_kind(written: &str) -> Result<Kind, String> {
    let name = written.trim().to_lowercase().replace(['-', ' '], "_");
    Kind::deserialize(Json::from(name)).map_err(|error| format!("its `kind`: {error}"))
}

fn read_page(page: &Json) -> Result<Option<u32>, &'static str> {
    if page.is_null() {
        return Ok(None);
    }
    match unquoted(page).trim().parse() {
        Ok(number) => Ok(Some(number)),
        Err(_) => Err("its `page` is not a number"),
    }
}

fn unquoted(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn not_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
