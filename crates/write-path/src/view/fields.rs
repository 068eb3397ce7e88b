//! The fields that an operation sets, as labelled values.

use gate_card::MarkedValue;
use gate_core::{Text, say};
use jiff::civil::Date;
use serde_json::Value;

use super::{body::Body, records::Books};
use crate::{
    cell::{Cell, Cells, code},
    profile::{Kind, Layout},
    snapshot::Key,
    wording::FieldRef,
};

/// The fields that are read first. The others follow by name.
const ORDER: [&str; 12] = [
    "party",
    "name",
    "description",
    "supplier_ref",
    "iban",
    "amount",
    "account",
    "date",
    "quantity",
    "price",
    "currency_price",
    "rate",
];

/// Labels that say more than a field's name.
const LABELS: [(&str, Text); 9] = [
    ("party", Text::new("third party", "tiers")),
    (
        "supplier_ref",
        Text::new("supplier's number", "référence fournisseur"),
    ),
    (
        "price",
        Text::new("unit price before tax", "prix unitaire HT"),
    ),
    (
        "currency_price",
        Text::new("unit price before tax", "prix unitaire HT"),
    ),
    ("rate", Text::new("VAT rate", "taux de TVA")),
    ("vat_number", Text::new("VAT number", "numéro de TVA")),
    ("mode", Text::new("payment method", "mode de règlement")),
    ("nature", Text::new("kind", "nature")),
    ("with_tax", Text::new("price includes tax", "prix TTC")),
];

const PERCENTAGES: [&str; 5] = ["rate", "discount", "discount_rate", "progress", "retention"];
const FLAGS: [&str; 7] = [
    "customer",
    "supplier",
    "subject_to_vat",
    "reverse_charge",
    "with_tax",
    "default",
    "active",
];

/// By field, the name under which `provenance` looks for its value.
const CLAIMS: [(&str, &str); 6] = [
    ("party", "supplier"),
    ("supplier_ref", "number"),
    ("date", "issue_date"),
    ("due_date", "due_date"),
    ("description", "lines.description"),
    ("iban", "iban"),
];

/// The record that some fields belong to.
pub(super) struct Subject<'s, 'p> {
    pub layout: &'p Layout,
    /// For an invoice or one of its lines.
    pub ledger: Option<&'p str>,
    /// The currency of its amounts, and that of those named `currency_…`.
    pub currencies: [&'s str; 2],
    /// The title under which `provenance` looked for its values.
    pub document: Option<String>,
}

impl<'a, 'p> Books<'a, 'p> {
    pub fn subject(&self, layout: &'p Layout) -> Subject<'a, 'p> {
        Subject {
            layout,
            ledger: None,
            currencies: [self.home_currency(), ""],
            document: None,
        }
    }

    /// Every cell, by its field's name. The keys that they come from are taken from the body.
    pub fn fields(
        &self,
        cells: &Cells<'p>,
        subject: &Subject<'_, 'p>,
        body: &mut Body<'_>,
    ) -> Vec<(&'p str, MarkedValue)> {
        let mut values = Vec::new();
        for (&name, cell) in &cells.by_name {
            let sent = body.take_field(subject.layout, name, cell, self.zone);
            let mut value = self.field(name, cell, sent, subject);

            let claim = CLAIMS.iter().find(|(field, _)| *field == name);
            if let (Some(document), Some((_, claim))) = (&subject.document, claim) {
                let claimed = match name {
                    "party" => value.text.clone(),
                    _ => cell.to_string(),
                };
                self.anchors.mark(&mut value, document, claim, &claimed);
            }
            values.push((name, value));
        }

        let rank = |name: &str| ORDER.iter().position(|first| *first == name);
        values.sort_by_key(|(name, _)| rank(name).unwrap_or(ORDER.len()));
        values
    }

    fn field(
        &self,
        name: &'p str,
        cell: &Cell,
        sent: Option<&Value>,
        subject: &Subject<'_, 'p>,
    ) -> MarkedValue {
        let label = self.label(name, subject.layout);
        match (name, cell, subject.ledger) {
            ("party", Cell::Text(id), Some(ledger)) => self.party(self.party_label(ledger), id),
            ("party", Cell::Text(id), None) => self.party(label, id),
            ("account" | "payment_account", Cell::Text(id), _) => self.account(label, id),
            ("employee", Cell::Text(id), _) => self.listed(label, "users", id),
            ("product", Cell::Text(id), _) => self.listed(label, "products", id),
            ("source_invoice", Cell::Text(id), Some(ledger)) => {
                self.invoice(label, &Key::new(ledger, id))
            }
            _ => MarkedValue::new(label, self.text(name, cell, sent, subject)),
        }
    }

    fn label(&self, name: &'p str, layout: &'p Layout) -> String {
        if let Some((_, label)) = LABELS.iter().find(|(field, _)| *field == name) {
            return label.get(self.lang).to_owned();
        }
        let field = FieldRef {
            layout,
            name,
            line: None,
        };
        field.label(self.lang)
    }

    /// A value, never shortened.
    fn text(
        &self,
        name: &str,
        cell: &Cell,
        sent: Option<&Value>,
        subject: &Subject<'_, 'p>,
    ) -> String {
        let lang = self.lang;
        let field = subject.layout.fields.get(name);
        let kind = field.map(|field| field.kind).unwrap_or_default();
        let text = match cell {
            Cell::Text(text) => text,
            Cell::Number(amount) if kind == Kind::Amount => {
                let [own, other] = subject.currencies;
                let is_other = name.starts_with("currency_");
                return self.money(amount, if is_other { other } else { own });
            }
            Cell::Number(number) => {
                let digits = number.to_string();
                let shown = lang.number(digits.trim_end_matches('0').trim_end_matches('.'));
                if PERCENTAGES.contains(&name) {
                    return format!("{shown}\u{a0}%");
                }
                return shown;
            }
        };

        let stands_for = |word: &str| {
            let value = field.and_then(|field| field.words.get(word));
            value.is_some_and(|value| code(value) == text)
        };
        match (kind, sent) {
            // A cell has lost the markup and the quotes that the ERP is sent.
            (Kind::Text | Kind::Label, Some(Value::String(sent))) if !sent.is_empty() => {
                sent.clone()
            }
            (Kind::Nested, Some(sent)) => sent.to_string(),
            _ if stands_for("product") => say!(lang, "product", "produit"),
            _ if stands_for("service") => "service".to_owned(),
            _ if FLAGS.contains(&name) && text.is_empty() => say!(lang, "no", "non"),
            _ if FLAGS.contains(&name) && text == "1" => say!(lang, "yes", "oui"),
            _ if text.is_empty() => say!(lang, "(none)", "(vide)"),
            (Kind::Date, _) => {
                let day = text.parse::<Date>();
                day.map_or_else(|_| text.clone(), |day| lang.date(day))
            }
            _ => text.clone(),
        }
    }
}
