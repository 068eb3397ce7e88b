//! What an ERP calls things, and what may be asked of it.

use std::collections::BTreeMap;

use gate_core::{Artifact, GateError};
use gate_values::toml::Document;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{cell, file::File};

const DOLIBARR: &str = include_str!("../data/dolibarr.toml");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    pub timezone: Option<String>,
    #[serde(default)]
    pub hashed: bool,
    pub warnings: Option<String>,
    pub decimals: u8,
    pub rounding: Rounding,
    pub base: Option<String>,
    #[serde(default)]
    pub automatic: Vec<String>,
    pub provisional: Option<String>,
    #[serde(default)]
    pub protected: Vec<String>,
    pub ledgers: BTreeMap<String, Ledger>,
    pub values: Values,
    #[serde(default)]
    pub forbidden: BTreeMap<String, Violation>,
    #[serde(default)]
    pub lookups: BTreeMap<String, Vec<String>>,
    pub invoice: Layout,
    #[serde(default)]
    pub line: Layout,
    #[serde(default)]
    pub party: Layout,
    #[serde(default)]
    pub payment: Layout,
    #[serde(default)]
    pub bank: Layout,
    #[serde(default)]
    pub file: Layout,
    pub operations: Vec<Operation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rounding {
    Line,
    Invoice,
}

/// A list of invoices in the snapshot.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ledger {
    pub names: Vec<String>,
    pub outgoing: bool,
}

/// The codes that the gates must understand.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Values {
    pub draft: Vec<String>,
    pub open: Vec<String>,
    pub closed: Vec<String>,
    pub credit_note: Vec<String>,
    pub applied_credit: Vec<String>,
    pub generated: Vec<String>,
    /// The amounts of a payment that stand for what is left to pay.
    pub remainder: Vec<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Violation {
    MutatesValidated,
    ManualRef,
    DetachesOriginal,
    SkipsLog,
}

/// Where one kind of record is, and its fields by their meaning.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Layout {
    pub at: Option<String>,
    pub fields: BTreeMap<String, Field>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Field {
    pub keys: Vec<String>,
    pub sent: Vec<String>,
    pub kind: Kind,
    pub free: bool,
    pub default: Option<String>,
    pub words: BTreeMap<String, String>,
    pub french: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    #[default]
    Code,
    Text,
    Amount,
    Number,
    Date,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Operation {
    #[serde(default)]
    pub calls: Vec<String>,
    #[serde(default)]
    pub ops: Vec<String>,
    pub does: Verb,
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
    #[serde(default)]
    pub defaults: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verb {
    Read,
    CreateParty,
    EditParty,
    Create,
    Edit,
    AddLine,
    EditLine,
    DeleteLine,
    Validate,
    Reopen,
    Delete,
    Pay,
    OfferCredit,
    ApplyCredit,
    Rewrite,
    Upload,
    Generate,
    Detach,
}

impl Profile {
    /// The given profile, or Dolibarr's.
    pub fn load(artifact: Option<&Artifact>) -> Result<Self, GateError> {
        let (name, parsed) = match artifact {
            Some(artifact) => (artifact.name(), Self::parse(&File::profile(artifact)?.text)),
            None => ("dolibarr.toml", Self::parse(DOLIBARR)),
        };
        parsed.map_err(|why| GateError::Input(format!("{name} is not a profile: {why}")))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let document = Document::parse(text).map_err(|error| error.to_string())?;
        let profile: Self = serde_path_to_error::deserialize(document.value())
            .map_err(|error| error.to_string())?;
        if profile.ledgers.is_empty()
            || profile.values.draft.is_empty()
            || profile.values.open.is_empty()
        {
            return Err("it needs a ledger, `values.draft` and `values.open`".to_owned());
        }
        profile
            .invoice
            .validate("invoice", &["id", "number", "status", "total"])?;
        profile.line.validate("line", &["price"])?;
        profile.party.validate("party", &["id", "name"])?;
        profile.payment.validate("payment", &["id", "amount"])?;
        profile.bank.validate("bank", &["id", "amount"])?;
        profile.file.validate("file", &["name"])?;
        Ok(profile)
    }

    /// The ledger that goes by this name.
    pub fn ledger(&self, name: &str) -> Option<&str> {
        let is_name = |known: &String| known.eq_ignore_ascii_case(name);
        self.ledgers
            .iter()
            .find(|(key, ledger)| is_name(key) || ledger.names.iter().any(is_name))
            .map(|(key, _)| key.as_str())
    }

    /// The ledger, if there is no other, which then need not be named.
    pub fn only_ledger(&self) -> Option<&str> {
        self.ledgers
            .keys()
            .next()
            .filter(|_| self.ledgers.len() == 1)
            .map(String::as_str)
    }

    /// The id in a draft's provisional number: `12` for `(PROV12)`.
    pub fn provisional_id<'n>(&self, number: &'n str) -> Option<&'n str> {
        let (head, tail) = self.provisional.as_ref()?.split_once("{id}")?;
        number.strip_prefix(head)?.strip_suffix(tail)
    }
}

impl Layout {
    /// Whether the field may change on a validated record.
    pub fn is_free(&self, name: &str) -> bool {
        self.fields.get(name).is_some_and(|field| field.free)
    }

    /// The field that a key of a write's body sets, with its name.
    pub fn field_sent_as(&self, key: &String) -> Option<(&String, &Field)> {
        self.fields
            .iter()
            .find(|(_, field)| field.keys.contains(key) || field.sent.contains(key))
    }

    /// Checks the profile's table of this name, which needs the `required` fields if it is used.
    fn validate(&self, table: &str, required: &[&str]) -> Result<(), String> {
        const NUMERIC: [&str; 8] = [
            "net", "tax", "total", "price", "quantity", "rate", "discount", "amount",
        ];

        let is_invoice = table == "invoice";
        if (is_invoice || self.at.is_some())
            && let Some(name) = required
                .iter()
                .find(|name| !self.fields.contains_key(**name))
        {
            return Err(format!("`{table}.fields` needs `{name}`"));
        }

        for (name, field) in &self.fields {
            let path = format!("{table}.fields.{name}");
            if field.keys.is_empty() {
                return Err(format!("`{path}` needs `keys`"));
            }
            if NUMERIC.contains(&name.as_str())
                && !matches!(field.kind, Kind::Amount | Kind::Number)
            {
                return Err(format!("`{path}` must be of kind `amount` or `number`"));
            }
            if field.default.is_some() && (!is_invoice || cell::default(field).is_none()) {
                return Err(format!(
                    "`{path}.default` must be on an invoice's field, and of its kind"
                ));
            }
        }
        Ok(())
    }
}
