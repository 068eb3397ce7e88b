//! What could not be checked, for want of a snapshot or of a part of it.

use std::collections::BTreeMap;

use gate_core::{Lang, say};

use super::{Linter, rules::NOT_CHECKED};
use crate::{
    manifest::{Action, InvoiceAction},
    profile::{Layout, Profile},
    report::{Fault, Side},
};

/// A kind of check that reads the books.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Check {
    Parties,
    Invoices,
    Payments,
    Salaries,
    BankLines,
    VatPayments,
}

pub(super) fn check(linter: &mut Linter<'_, '_, '_>) {
    let books = linter.books;
    let lang = linter.lang;

    let mut skipped = BTreeMap::new();
    for check in books.unsent().filter_map(|(_, action)| Check::of(action)) {
        let layout = check.layout(books.profile);
        let is_absent = match (books.snapshot, layout) {
            (None, _) => true,
            (Some(snapshot), Some(layout)) => layout.at.is_some() && !snapshot.has(layout),
            (Some(_), None) => false,
        };
        if is_absent {
            skipped.insert(check, layout.and_then(|layout| layout.at.as_deref()));
        }
    }

    if !skipped.is_empty() {
        let checks = Vec::from_iter(skipped.keys().map(|check| check.describe(lang))).join("; ");
        let (identity, cause) = if books.snapshot.is_some() {
            let keys = Vec::from_iter(skipped.into_values().flatten()).join(", ");
            let cause = say!(
                lang,
                "the snapshot lacks {keys}",
                "l'instantané n'a pas {keys}"
            );
            (keys, cause)
        } else {
            let cause = say!(lang, "there is no snapshot", "il n'y a pas d'instantané");
            (String::new(), cause)
        };
        let message = say!(
            lang,
            "{cause}, so these were not looked for in the books: {checks}",
            "{cause} ; n'ont donc pas été cherchés dans les comptes : {checks}"
        );
        let fault = Fault::in_file(Side::Manifest, &identity, message);
        linter.found.push((&NOT_CHECKED, fault));
    }

    for warning in books.snapshot.iter().flat_map(|own| &own.warnings) {
        let message = gate_dolibarr::warning::message(warning, lang);
        let fault = Fault::in_file(Side::Manifest, warning, message);
        linter.found.push((&NOT_CHECKED, fault));
    }
}

impl Check {
    fn of(action: &Action<'_>) -> Option<Self> {
        match action {
            Action::CreateParty(..) | Action::EditParty(..) => Some(Self::Parties),
            Action::Pay { .. }
            | Action::OnInvoice(_, InvoiceAction::ApplyCredit(_) | InvoiceAction::Deduct(_)) => {
                Some(Self::Payments)
            }
            Action::Create { .. } | Action::OnInvoice(_, InvoiceAction::Validate) => {
                Some(Self::Invoices)
            }
            Action::CreateSalary(..) | Action::PaySalary { .. } => Some(Self::Salaries),
            Action::BankEntry { link: Some(_), .. } | Action::LinkBankLine(..) => {
                Some(Self::VatPayments)
            }
            Action::BankEntry { .. } | Action::Transfer { .. } => Some(Self::BankLines),
            _ => None,
        }
    }

    /// The part that it needs, beside the invoices that every snapshot has.
    fn layout(self, profile: &Profile) -> Option<&Layout> {
        match self {
            Self::Parties => Some(&profile.party),
            Self::Invoices => None,
            Self::Payments => Some(&profile.payment),
            Self::Salaries => Some(&profile.salary),
            Self::BankLines => Some(&profile.bank),
            Self::VatPayments => Some(&profile.bank_link),
        }
    }

    fn describe(self, lang: Lang) -> String {
        match self {
            Self::Parties => say!(lang, "duplicate parties", "les tiers en double"),
            Self::Invoices => say!(
                lang,
                "invoices booked twice, and credit notes beyond their source",
                "les factures en double, et les avoirs au-delà de leur facture"
            ),
            Self::Payments => say!(
                lang,
                "payments made twice or beyond what is owed",
                "les règlements en double ou au-delà du dû"
            ),
            Self::Salaries => say!(lang, "salaries paid twice", "les salaires versés deux fois"),
            Self::BankLines => say!(
                lang,
                "bank lines booked twice",
                "les écritures bancaires en double"
            ),
            Self::VatPayments => say!(lang, "VAT paid twice", "la TVA réglée deux fois"),
        }
    }
}
