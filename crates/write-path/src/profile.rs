//! What an ERP calls things, and what may be asked of it.

use std::{
    collections::{BTreeMap, HashSet},
    sync::OnceLock,
};

use gate_core::{Artifact, GateError};
use gate_values::toml::Document;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{cell, file::File};

const DOLIBARR: &str = include_str!("../data/dolibarr.toml");

/// An ERP's records, fields and operations.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub(crate) timezone: Option<String>,
    /// Where the snapshot names the books' currency.
    pub(crate) home_currency: Option<String>,
    /// Where it gives the day before which the ERP posts nothing to its ledger.
    pub(crate) first_posted_day: Option<String>,
    #[serde(default)]
    pub(crate) hashed: bool,
    pub(crate) warnings: Option<String>,
    /// The snapshot's own keys that may change.
    #[serde(default)]
    pub(crate) harmless: Vec<String>,
    /// The snapshot's own keys that must not change, and that a snapshot may lack.
    #[serde(default)]
    pub(crate) settings: Vec<String>,
    pub(crate) decimals: u8,
    /// The ERP keeps this many decimals of a unit price, and works the tax out again from those.
    pub(crate) price_decimals: Option<u8>,
    pub(crate) rounding: Rounding,
    pub(crate) base: Option<String>,
    #[serde(default)]
    pub(crate) automatic: Vec<String>,
    pub(crate) provisional: Option<String>,
    #[serde(default)]
    pub(crate) protected: Vec<String>,
    pub(crate) ledgers: BTreeMap<String, Ledger>,
    pub(crate) values: Values,
    #[serde(default)]
    pub(crate) forbidden: BTreeMap<String, Violation>,
    #[serde(default)]
    pub(crate) lookups: BTreeMap<String, Vec<String>>,
    pub(crate) invoice: Layout,
    #[serde(default)]
    pub(crate) line: Layout,
    #[serde(default)]
    pub(crate) party: Layout,
    #[serde(default)]
    pub(crate) party_account: Layout,
    #[serde(default)]
    pub(crate) account: Layout,
    #[serde(default)]
    pub(crate) payment: Layout,
    #[serde(default)]
    pub(crate) bank: Layout,
    #[serde(default)]
    pub(crate) bank_link: Layout,
    #[serde(default)]
    pub(crate) credit: Layout,
    #[serde(default)]
    pub(crate) salary: Layout,
    #[serde(default)]
    pub(crate) salary_payment: Layout,
    #[serde(default)]
    pub(crate) currency: Layout,
    #[serde(default)]
    pub(crate) file: Layout,
    /// Lists that may grow, such as products, by the snapshot's key.
    #[serde(default)]
    pub(crate) lists: BTreeMap<String, Layout>,
    pub(crate) operations: Vec<Operation>,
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
    pub deposit: Vec<String>,
    pub applied_credit: Vec<String>,
    pub generated: Vec<String>,
    /// The amounts of a payment that stand for what is left to pay.
    pub remainder: Vec<String>,
    /// The type of the link between the two lines of a transfer.
    pub transfer_link: Option<String>,
    /// The type of the link from a bank line to its salary payment.
    pub salary_link: Option<String>,
    /// The type of the link from a salary's bank line to the employee.
    pub employee_link: Option<String>,
    /// The type of the link that makes a bank line a payment of VAT.
    pub vat_link: Option<String>,
    /// The `op` that may only settle a credit note.
    pub refund_op: Option<String>,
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
    /// The keys that may hold anything, stored or sent.
    pub harmless: Vec<String>,
    #[serde(skip)]
    stored_keys: OnceLock<HashSet<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Field {
    pub keys: Vec<String>,
    pub sent: Vec<String>,
    pub kind: Kind,
    pub free: bool,
    /// It may hold the mark of the step that wrote it.
    pub marked: bool,
    /// Some snapshots lack it, so a drafted value is compared only where they have it.
    pub optional: bool,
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
    /// Text that the ERP stores without its double quotes.
    Label,
    /// A code whose spaces and letter case do not count, such as an IBAN.
    Compact,
    /// A list or an object.
    Nested,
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
    /// The keys of its body that leave no trace in the books.
    #[serde(default)]
    pub harmless: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verb {
    Read,
    CreateParty,
    EditParty,
    CreatePartyAccount,
    EditPartyAccount,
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
    Deduct,
    BankEntry,
    LinkBankLine,
    Transfer,
    CreateSalary,
    PaySalary,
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
        let mut profile: Self = serde_path_to_error::deserialize(document.value())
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
        profile
            .party_account
            .validate("party_account", &["id", "party"])?;
        profile.account.validate("account", &["id"])?;
        profile.bank_link.validate("bank_link", &["line", "type"])?;
        profile.credit.validate("credit", &["id", "total"])?;
        profile.salary.validate("salary", &["id", "amount"])?;
        profile
            .salary_payment
            .validate("salary_payment", &["id", "salary", "amount"])?;
        profile.currency.validate("currency", &["id", "rate"])?;
        for (name, list) in &mut profile.lists {
            list.at.get_or_insert_with(|| name.clone());
            list.validate(&format!("lists.{name}"), &["id"])?;
        }
        Ok(profile)
    }

    /// Whether a key of the snapshot itself is read as records, or may change.
    pub(crate) fn knows_section(&self, key: &str) -> bool {
        let layouts = [
            &self.party,
            &self.party_account,
            &self.account,
            &self.payment,
            &self.bank,
            &self.bank_link,
            &self.credit,
            &self.salary,
            &self.salary_payment,
            &self.currency,
            &self.file,
        ];
        let tables = layouts.into_iter().chain(self.lists.values());
        let mut named = tables
            .filter_map(|layout| layout.at.as_ref())
            .chain(self.ledgers.keys())
            .chain(&self.timezone)
            .chain(&self.warnings)
            .chain(&self.harmless);
        named.any(|known| known == key) || (self.hashed && key == "hash")
    }

    /// Whether this ledger's payments leave the bank.
    pub(crate) fn is_outgoing(&self, ledger: &str) -> bool {
        self.ledgers
            .get(ledger)
            .is_some_and(|ledger| ledger.outgoing)
    }

    /// The ledger that goes by this name.
    pub(crate) fn ledger(&self, name: &str) -> Option<&str> {
        let is_name = |known: &String| known.eq_ignore_ascii_case(name);
        self.ledgers
            .iter()
            .find(|(key, ledger)| is_name(key) || ledger.names.iter().any(is_name))
            .map(|(key, _)| key.as_str())
    }

    /// The ledger, if there is no other, which then need not be named.
    pub(crate) fn only_ledger(&self) -> Option<&str> {
        self.ledgers
            .keys()
            .next()
            .filter(|_| self.ledgers.len() == 1)
            .map(String::as_str)
    }

    /// The id in a draft's provisional number: `12` for `(PROV12)`.
    pub(crate) fn provisional_id<'n>(&self, number: &'n str) -> Option<&'n str> {
        let (head, tail) = self.provisional.as_ref()?.split_once("{id}")?;
        number.strip_prefix(head)?.strip_suffix(tail)
    }
}

impl Layout {
    /// Whether the field may change on a validated record.
    pub fn is_free(&self, name: &str) -> bool {
        self.fields.get(name).is_some_and(|field| field.free)
    }

    /// Whether a key of a stored record is a field's, or is harmless.
    pub fn knows_stored(&self, key: &str) -> bool {
        let keys = self.stored_keys.get_or_init(|| {
            let of_fields = self.fields.values().flat_map(|field| &field.keys);
            of_fields.chain(&self.harmless).cloned().collect()
        });
        keys.contains(key)
    }

    /// The same, for a key of a write's body.
    pub fn knows_sent(&self, key: &str) -> bool {
        let mut sent = self.fields.values().flat_map(|field| &field.sent);
        self.knows_stored(key) || sent.any(|known| known == key)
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
            if field.keys.is_empty() && field.sent.is_empty() {
                return Err(format!("`{path}` needs `keys`"));
            }
            if NUMERIC.contains(&name.as_str())
                && !matches!(field.kind, Kind::Amount | Kind::Number)
            {
                return Err(format!("`{path}` must be of kind `amount` or `number`"));
            }
            if field.default.is_some() && cell::default(field).is_none() {
                return Err(format!("`{path}.default` must be of the field's kind"));
            }
        }
        Ok(())
    }
}
