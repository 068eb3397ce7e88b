//! The breaks in the chain from an invoice to its document, its payment and the bank.

use gate_core::{Lang, say};
use gate_dolibarr::Status;

use super::Lack;
use crate::{
    invoices::{Clearing, Paid, Proof, Source, Trail},
    sections::Contents,
};

pub(crate) fn of_invoice(trail: &Trail<'_>, pack: &Contents<'_>) -> Vec<Lack> {
    let lang = pack.lang;
    let state = match trail.invoice.status {
        Status::Draft => Some((
            "draft",
            say!(
                lang,
                "It is still a draft.",
                "Elle est encore à l'état de brouillon."
            ),
        )),
        Status::Abandoned => Some((
            "abandoned",
            say!(lang, "It was abandoned.", "Elle a été abandonnée."),
        )),
        _ if trail.invoice.date.is_none() => Some((
            "no-date",
            say!(lang, "It has no date.", "Elle n'a pas de date."),
        )),
        _ => None,
    };
    let owed = trail.is_booked().then(|| {
        of_sources(trail, lang)
            .into_iter()
            .chain(of_balance(trail, pack))
    });
    let payments = trail
        .payments
        .iter()
        .filter(|paid| paid.payment.is_cash)
        .filter_map(|paid| of_payment(paid, lang));
    state
        .into_iter()
        .chain(owed.into_iter().flatten())
        .chain(payments)
        .collect()
}

fn of_sources(trail: &Trail<'_>, lang: Lang) -> Vec<Lack> {
    let is_held = trail
        .sources
        .iter()
        .any(|source| matches!(source, Source::Found(copy, _) if copy.path().is_some()));
    let lack = |source: &Source<'_>| match source {
        Source::Found(_, Proof::Checked(_, false)) => Some((
            "source-unproved",
            say!(
                lang,
                "The check of its document does not confirm the booked figures.",
                "Le contrôle de sa pièce ne confirme pas les montants comptabilisés."
            ),
        )),
        Source::Differs(name) => Some((
            "source-differs",
            say!(
                lang,
                "The file {name} is not the one that Dolibarr recorded.",
                "Le fichier {name} n'est pas celui que Dolibarr a enregistré."
            ),
        )),
        Source::Listed(name) if !is_held => Some((
            "source-not-copied",
            say!(
                lang,
                "Its document {name} is in Dolibarr, and not in this pack.",
                "Sa pièce {name} est dans Dolibarr, mais pas dans ce dossier."
            ),
        )),
        _ => None,
    };
    let mut lacks = Vec::from_iter(trail.sources.iter().filter_map(lack));
    if lacks.is_empty() && !is_held {
        lacks.push((
            "no-source",
            say!(
                lang,
                "Its source document is missing.",
                "Sa pièce justificative manque."
            ),
        ));
    }
    lacks
}

fn of_balance(trail: &Trail<'_>, pack: &Contents<'_>) -> Option<Lack> {
    let (lang, balance, invoice) = (
        pack.lang,
        Some(trail.balance()).filter(|left| !left.is_zero())?,
        trail.invoice,
    );
    let left = lang.number(balance.abs());
    let due = invoice
        .due_date
        .map(|day| pack.day(day))
        .map(|day| say!(lang, " (due on {day})", " (échéance le {day})"));
    let due = due.unwrap_or_default();
    Some(match () {
        () if invoice.total.is_zero() || balance.is_negative() != invoice.total.is_negative() => (
            "overpaid",
            say!(
                lang,
                "Its payments exceed it by {left}.",
                "Ses règlements la dépassent de {left}."
            ),
        ),
        () if invoice.status == Status::Closed => (
            "closed-unpaid",
            say!(
                lang,
                "It is closed, yet no payment covers {left}.",
                "Elle est classée, mais aucun règlement ne couvre {left}."
            ),
        ),
        () if balance == invoice.total => (
            "no-payment",
            say!(
                lang,
                "No payment is recorded{due}.",
                "Aucun règlement n'est enregistré{due}."
            ),
        ),
        () => (
            "partly-paid",
            say!(
                lang,
                "{left} is left to settle{due}.",
                "Il reste {left} à régler{due}."
            ),
        ),
    })
}

fn of_payment(paid: &Paid<'_>, lang: Lang) -> Option<Lack> {
    let named = paid
        .payment
        .reference
        .as_ref()
        .map(|reference| format!(" ({reference})"));
    let amount = lang.number(&paid.payment.amount) + &named.unwrap_or_default();
    Some(match (paid.line, &paid.clearing) {
        (None, _) => (
            "no-bank-line",
            say!(
                lang,
                "The payment of {amount} has no bank line.",
                "Le règlement de {amount} n'a pas d'écriture de banque."
            ),
        ),
        (_, Clearing::Reconciled(_)) => return None,
        (_, Clearing::Absent(..)) => (
            "not-on-statement",
            say!(
                lang,
                "The payment of {amount} is not on the bank statement.",
                "Le règlement de {amount} manque sur le relevé bancaire."
            ),
        ),
        (_, Clearing::Unchecked) => (
            "not-reconciled",
            say!(
                lang,
                "No reconciliation confirms the payment of {amount}.",
                "Aucun rapprochement ne confirme le règlement de {amount}."
            ),
        ),
    })
}
