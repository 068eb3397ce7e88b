//! What a value is in its document: by its label, and by the sums that it is part of. No rule knows
//! a supplier.

mod amounts;
mod codes;
mod cues;
mod dates;
mod evidence;
mod heading;
mod label;
mod loose;
mod names;
mod sums;
mod till;
mod totals;

use gate_core::{Phrase, Text, phrase};
use gate_documents::Field;

use crate::{
    page::{PageText, Place, Span},
    value::Kind,
};
pub(crate) use amounts::{has_amount_label, is_labelled_amount};
pub(crate) use codes::{
    is_called_instalment, is_called_invoice, is_called_invoice_number, why_other_role,
};
pub(crate) use dates::Dates;
pub(crate) use loose::LooseRole;
pub(crate) use names::role_name;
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

impl Role {
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Total | Self::Net | Self::Vat => Kind::Amount,
            Self::IssueDate | Self::DueDate => Kind::Date,
            Self::Number => Kind::Reference,
            Self::Iban => Kind::Iban,
            Self::SellerVat => Kind::VatId,
        }
    }

    /// The element of an e-invoice that has this role.
    pub(crate) fn field(self) -> Field {
        match self {
            Self::Total => Field::Total,
            Self::Net => Field::NetTotal,
            Self::Vat => Field::VatTotal,
            Self::IssueDate => Field::IssueDate,
            Self::DueDate => Field::DueDate,
            Self::Number => Field::Number,
            Self::Iban => Field::Iban,
            Self::SellerVat => Field::SellerVat,
        }
    }

    /// As a message names it.
    pub(crate) fn description(self) -> Text {
        match self {
            Self::Total => Text::new("the total", "le total TTC"),
            Self::Net => Text::new("the net", "le total HT"),
            Self::Vat => Text::new("the VAT", "la TVA"),
            Self::IssueDate => Text::new("the date of issue", "la date d'émission"),
            Self::DueDate => Text::new("the due date", "l'échéance"),
            Self::Number => Text::new("the invoice's number", "le numéro de la facture"),
            Self::Iban => Text::new("the account to pay to", "le compte à créditer"),
            Self::SellerVat => Text::new("the seller's VAT id", "le numéro de TVA du vendeur"),
        }
    }
}

/// How well a label speaks for a role, from 0 to [`CLEAR`].
type Weight = u8;
/// As `Total TTC` for the total. It outweighs any value that has less.
const CLEAR: Weight = 4;
/// As `Amount due` for the total, or `Date` for the date of issue.
const LIKELY: Weight = 3;
/// As a bare `Total` for the total, or `Subtotal` for the net.
const POSSIBLE: Weight = 2;
/// As `Paid` for the total, or the head of a column of items.
const FAINT: Weight = 1;

/// Why a value that is printed does not have the role.
#[derive(Debug, Clone)]
pub(crate) struct WrongRole {
    pub why: Phrase,
    /// The value that has it, if one clearly does.
    pub rival: Option<Place>,
}

/// `Total HT :` gives `it is labelled "Total HT"`.
fn is_labelled_message(page: &PageText, label: &Span) -> Phrase {
    let printed = page.printed(label.clone());
    let words = printed.trim_matches(|c: char| !c.is_alphanumeric() && c != '%' && c != ')');
    phrase!("it is labelled \"{words}\"", "son libellé est « {words} »")
}
