//! The bank accounts that moved in the month, and that no reconciliation covers whole.

use gate_core::say;

use super::Gap;
use crate::{
    invoices::{BankStatus, Movement, account_name},
    sections::Contents,
};

pub(super) fn gaps(pack: &Contents<'_>) -> Vec<Gap> {
    pack.movements
        .chunk_by(|a, b| a.account.id == b.account.id)
        .filter_map(|movements| of_account(movements, pack))
        .collect()
}

/// `movements` are in order of date.
fn of_account(movements: &[Movement<'_>], pack: &Contents<'_>) -> Option<Gap> {
    let lang = pack.lang;
    let unchecked: Vec<_> = movements
        .iter()
        .filter(|movement| matches!(movement.status, BankStatus::Unchecked))
        .collect();
    let first = unchecked.first()?;
    let name = account_name(first.account);
    let from = lang.date(first.line.date);
    let to = lang.date(unchecked.last()?.line.date);
    let count = unchecked.len();
    let all = movements.len();
    Some(Gap {
        kind: "unreconciled-account",
        subject: say!(lang, "Bank account {name}", "Compte bancaire {name}"),
        message: say!(
            lang,
            "Movements of the month that no reconciliation covers: {count} of {all}, from {from} \
             to {to}.",
            "Mouvements du mois qu'aucun rapprochement ne couvre\u{a0}: {count} sur {all}, du \
             {from} au {to}."
        ),
    })
}
