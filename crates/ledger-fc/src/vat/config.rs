use std::collections::BTreeMap;

use gate_core::GateError;
use gate_values::Amount;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use super::period::Period;
use crate::fiscal::{
    boxes::box_name,
    form::{CA3, Kind},
};

/// The settings of [`VatGate`](super::VatGate). In a list, a name is an invoice's ref, the number
/// that its supplier gave it, or a party's name.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct VatConfig {
    /// A month, a quarter or a year: 2027-01, 2027-Q1 or 2027. It is required.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub period: Option<String>,
    /// When VAT on services sold falls due: `receipts` or `invoices`. By default, as Dolibarr is
    /// set up.
    pub basis: Option<Basis>,
    /// When VAT on services bought is deducted. By default, as `basis`, or else as Dolibarr is set
    /// up.
    pub purchase_basis: Option<Basis>,
    /// Whether a line's tax is the rounded sum of the `ledger`, or comes from its rounded `base`.
    pub rounding: Rounding,
    /// Line 27 of the previous return, when that return is not given.
    pub carried_credit: Option<Value>,
    /// Amounts that come from no invoice, by box, such as `{ 5B = 40 }`. Each is added to its box.
    pub declared: BTreeMap<String, Value>,
    /// Sales without VAT that go on line E2, and purchases without VAT that owe none.
    #[serde(deserialize_with = "names")]
    pub exempt: Vec<String>,
    /// Purchases whose VAT the firm declares, though the books do not mark them so.
    #[serde(deserialize_with = "names")]
    pub reverse_charge: Vec<String>,
    /// The rate of a reverse charge, by name. By default its product's, or else 20.
    pub reverse_charge_rates: BTreeMap<String, Value>,
    /// Purchases whose VAT goes on line 19.
    #[serde(deserialize_with = "names")]
    pub fixed_assets: Vec<String>,
    /// Purchases whose VAT is foreign, or gives no right to deduct.
    #[serde(deserialize_with = "names")]
    pub not_deductible: Vec<String>,
    /// Purchases on which a supplier abroad charges French VAT.
    #[serde(deserialize_with = "names")]
    pub french_vat: Vec<String>,
    /// Purchases from suppliers who have opted for VAT on debits, deducted at their date.
    #[serde(deserialize_with = "names")]
    pub on_debits: Vec<String>,
    /// Invoices that count in no box. The report names them.
    #[serde(deserialize_with = "names")]
    pub left_out: Vec<String>,
    /// Lines that take their rate in place of mainland France's, such as 11 overseas or T3 in
    /// Corsica.
    #[serde(deserialize_with = "names")]
    pub rate_lines: Vec<String>,
}

/// When VAT on services falls due. On goods it is due when they are invoiced.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// As they are paid (*sur les encaissements*).
    Receipts,
    /// When they are invoiced (*sur les débits*).
    Invoices,
}

/// How a line's tax is brought to whole euros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rounding {
    /// The invoices' tax is added up, then rounded.
    #[default]
    Ledger,
    /// The rounded base is multiplied by the rate, then rounded.
    Base,
}

impl VatConfig {
    pub(super) fn period(&self) -> Result<Period, GateError> {
        let period = self.period.as_deref().and_then(Period::read);
        period.ok_or_else(|| {
            let why = "set `period` to a month, a quarter or a year: 2027-01, 2027-Q1 or 2027";
            GateError::Setting(why.to_owned())
        })
    }

    pub(super) fn declared(&self) -> Result<Vec<(String, Amount)>, GateError> {
        let mut declared = Vec::new();
        for (key, value) in &self.declared {
            let name = box_name(key, Some(&CA3));
            let is_total = CA3
                .line(&name)
                .is_some_and(|line| matches!(line.kind, Kind::Total(_)));
            if is_total || !CA3.has_box(&name) {
                return Err(GateError::Setting(format!(
                    "`declared` has `{key}`, which is a total or no box of the CA3"
                )));
            }
            declared.push((name, amount("declared", value)?));
        }
        Ok(declared)
    }
}

/// A setting's amount, given as a number or as text.
pub(super) fn amount(setting: &str, value: &Value) -> Result<Amount, GateError> {
    let amount = match value {
        Value::String(text) => Amount::read(text, None).ok(),
        other => other.to_string().parse().ok(),
    };
    amount.ok_or_else(|| GateError::Setting(format!("`{setting}`: {value} is not an amount")))
}

/// One name, or a list. `4711` arrives as a number.
fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let items = match Value::deserialize(deserializer)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    let name = |item| match item {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(D::Error::custom("expected a name, or a list of names")),
    };
    items.into_iter().map(name).collect()
}
