//! What a value is in its document: by its label, and by net + VAT = total. No rule knows a supplier.

mod amounts;
mod cues;
mod dates;
mod label;
mod names;
mod totals;

use gate_documents::Field;

use crate::value::Kind;
pub(crate) use amounts::is_labelled_amount;
pub(crate) use dates::Dates;
pub(crate) use names::{is_invoice_number, other_role};
pub(crate) use totals::Totals;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Total,
    Net,
    Vat,
    IssueDate,
    DueDate,
    Number,
    Iban,
    SellerVat,
}

const ROLES: [(Role, &str, Kind, Field, &str); 8] = [
    (
        Role::Total,
        "total",
        Kind::Amount,
        Field::Total,
        "the total",
    ),
    (
        Role::Net,
        "nettotal",
        Kind::Amount,
        Field::NetTotal,
        "the net",
    ),
    (
        Role::Vat,
        "vattotal",
        Kind::Amount,
        Field::VatTotal,
        "the VAT",
    ),
    (
        Role::IssueDate,
        "issuedate",
        Kind::Date,
        Field::IssueDate,
        "the date of issue",
    ),
    (
        Role::DueDate,
        "duedate",
        Kind::Date,
        Field::DueDate,
        "the due date",
    ),
    (
        Role::Number,
        "number",
        Kind::Reference,
        Field::Number,
        "the invoice's number",
    ),
    (
        Role::Iban,
        "iban",
        Kind::Iban,
        Field::Iban,
        "the account to pay to",
    ),
    (
        Role::SellerVat,
        "sellervat",
        Kind::VatId,
        Field::SellerVat,
        "the seller's VAT id",
    ),
];

impl Role {
    /// In any letter case, with or without its underscore.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['_', '-', ' '], "");
        ROLES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    fn row(self) -> (Self, &'static str, Kind, Field, &'static str) {
        ROLES
            .into_iter()
            .find(|row| row.0 == self)
            .unwrap_or(ROLES[0])
    }

    pub(crate) fn kind(self) -> Kind {
        self.row().2
    }

    pub(crate) fn field(self) -> Field {
        self.row().3
    }

    pub(crate) fn words(self) -> &'static str {
        self.row().4
    }
}

/// How well a label speaks for a role. One of `CLEAR` or more outweighs a value that has less.
type Weight = u8;
const CLEAR: Weight = 4;

/// A page, and a place on it.
pub(crate) type Spot = (usize, crate::sheet::Span);

/// Why a value that is printed does not have the role.
#[derive(Debug, Clone)]
pub(crate) struct Objection {
    pub why: String,
    /// The value that has it, if one clearly does.
    pub rival: Option<Spot>,
}

fn labelled(sheet: &crate::sheet::Sheet, label: &crate::sheet::Span) -> String {
    format!(
        "it is labelled \"{}\"",
        sheet
            .printed(label.clone())
            .trim_matches(|c: char| !c.is_alphanumeric() && c != '%' && c != ')')
    )
}
