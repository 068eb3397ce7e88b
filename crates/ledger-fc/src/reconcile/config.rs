use gate_values::{Amount, Date, DecimalMark};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

use crate::setting::{date, text};

/// The settings of [`ReconcileGate`](super::ReconcileGate).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ReconcileConfig {
    /// The account in the books: its id, ref, label or IBAN. By default the only one, or the
    /// statement's IBAN.
    #[serde(deserialize_with = "text")]
    pub account: Option<String>,
    /// For a statement of several accounts, the one to take, as the file names it.
    #[serde(deserialize_with = "text")]
    pub bank_account: Option<String>,
    /// The first day of the period. By default the statement's.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub from: Option<Date>,
    /// The last day of the period. By default the statement's.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub to: Option<Date>,
    /// The bank's balance before the statement's first line, if the file gives none.
    #[serde(deserialize_with = "amount", serialize_with = "as_text")]
    #[schemars(with = "Option<String>")]
    pub opening: Option<Amount>,
    /// The bank's balance after the statement's last line, if the file gives none.
    #[serde(deserialize_with = "amount", serialize_with = "as_text")]
    #[schemars(with = "Option<String>")]
    pub closing: Option<Amount>,
    /// How many days may lie between a bank line and its book line.
    pub days: u8,
    /// Known fees: words of their label, such as
    /// `["cotisation carte", {"label": "frais", "max": "15.00"}]`.
    #[serde(deserialize_with = "fees")]
    pub fees: Vec<Fee>,
    /// The firm's other accounts: their IBANs, or words that mark a transfer to or from them.
    pub own_accounts: Vec<String>,
}

impl Default for ReconcileConfig {
    fn default() -> Self {
        Self {
            account: None,
            bank_account: None,
            from: None,
            to: None,
            opening: None,
            closing: None,
            days: 7,
            fees: Vec::new(),
            own_accounts: Vec::new(),
        }
    }
}

/// A debit that the bank makes by itself, and that may be booked later.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fee {
    /// Whole words of its label, in any case, with or without accents.
    pub label: String,
    /// The most that it may cost.
    #[serde(default, deserialize_with = "amount", serialize_with = "as_text")]
    #[schemars(with = "Option<String>")]
    pub max: Option<Amount>,
}

impl Fee {
    /// A fee with these words in its label, of at most `max`.
    pub fn new(label: impl Into<String>, max: Option<Amount>) -> Self {
        Self {
            label: label.into(),
            max,
        }
    }
}

fn fees<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Fee>, D::Error> {
    let items = match Value::deserialize(deserializer)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let fee = |item| match item {
        Value::String(label) => Ok(Fee::new(label, None)),
        other => Fee::deserialize(other).map_err(D::Error::custom),
    };
    items.into_iter().map(fee).collect()
}

fn amount<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Amount>, D::Error> {
    let read = |text: String| {
        Amount::read(&text, Some(DecimalMark::Point))
            .map_err(|error| D::Error::custom(format!("`{text}`: {error}")))
    };
    text(deserializer)?.map(read).transpose()
}

fn as_text<S: Serializer>(amount: &Option<Amount>, serializer: S) -> Result<S::Ok, S::Error> {
    amount.as_ref().map(Amount::to_string).serialize(serializer)
}
