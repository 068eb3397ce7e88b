//! The breaks in the chain from an invoice to its document, its payment and the bank.

use gate_core::{Lang, say};
use gate_dolibarr::{Invoice, Status};

use super::{Gap, Gaps};
use crate::{
    invoices::{BankStatus, Basis, LinkedInvoice, LinkedPayment, Source},
    sections::Contents,
};

/// Its messages quote the snapshot, and are not masked yet.
pub(crate) fn of_invoice(linked: &LinkedInvoice<'_>, pack: &Contents<'_>) -> Vec<Gap> {
    let lang = pack.lang;
    let mut gaps = Gaps::about(&linked.invoice.reference);
    add_status_gap(&mut gaps, linked.invoice, lang);
    if linked.is_booked() {
        add_source_gaps(&mut gaps, &linked.sources, lang);
        if linked.due_after(pack.period.month).is_none() {
            add_balance_gap(&mut gaps, linked, lang);
        }
    }
    for paid in linked.payments.iter().filter(|paid| paid.payment.is_cash) {
        add_payment_gap(&mut gaps, paid, lang);
    }
    gaps.found
}

fn add_status_gap(gaps: &mut Gaps, invoice: &Invoice, lang: Lang) {
    if invoice.status == Status::Draft {
        let message = say!(
            lang,
            "It is still a draft.",
            "Elle est encore à l'état de brouillon."
        );
        gaps.add("draft", message);
    } else if invoice.status == Status::Abandoned {
        let message = say!(lang, "It was abandoned.", "Elle a été abandonnée.");
        gaps.add("abandoned", message);
    } else if invoice.date.is_none() {
        let message = say!(lang, "It has no date.", "Elle n'a pas de date.");
        gaps.add("no-date", message);
    }
}

fn add_source_gaps(gaps: &mut Gaps, sources: &[Source<'_>], lang: Lang) {
    let is_in_pack = sources.iter().any(|source| source.path().is_some());
    let count_before = gaps.found.len();
    for source in sources {
        match source {
            Source::Found(_, Basis::Unconfirmed(_)) => {
                let message = say!(
                    lang,
                    "The check of its document does not confirm the booked figures.",
                    "Le contrôle de sa pièce ne confirme pas les montants comptabilisés."
                );
                gaps.add("source-unproved", message);
            }
            Source::Differs(name) => {
                let message = say!(
                    lang,
                    "The file {name} is not the one that Dolibarr recorded.",
                    "Le fichier {name} n'est pas celui que Dolibarr a enregistré."
                );
                gaps.add("source-differs", message);
            }
            Source::Listed(name) if !is_in_pack => {
                let message = say!(
                    lang,
                    "Its document {name} is in Dolibarr, and not in this pack.",
                    "Sa pièce {name} est dans Dolibarr, mais pas dans ce dossier."
                );
                gaps.add("source-not-copied", message);
            }
            Source::Found(..) | Source::Listed(_) => {}
        }
    }
    if !is_in_pack && gaps.found.len() == count_before {
        let message = say!(
            lang,
            "Its source document is missing.",
            "Sa pièce justificative manque."
        );
        gaps.add("no-source", message);
    }
}

fn add_balance_gap(gaps: &mut Gaps, linked: &LinkedInvoice<'_>, lang: Lang) {
    let invoice = linked.invoice;
    let balance = linked.balance();
    if balance.is_zero() {
        return;
    }
    let left = lang.number(balance.abs());
    let due = match invoice.due_date {
        Some(day) => say!(lang, " (due on {})", " (échéance le {})", lang.date(day)),
        None => String::new(),
    };

    if invoice.total.is_zero() || balance.is_negative() != invoice.total.is_negative() {
        let message = say!(
            lang,
            "Its payments exceed it by {left}.",
            "Ses règlements la dépassent de {left}."
        );
        gaps.add("overpaid", message);
    } else if invoice.status == Status::Closed {
        let message = say!(
            lang,
            "It is closed, yet no payment covers {left}.",
            "Elle est classée, mais aucun règlement ne couvre {left}."
        );
        gaps.add("closed-unpaid", message);
    } else if balance == invoice.total {
        let message = say!(
            lang,
            "No payment is recorded{due}.",
            "Aucun règlement n'est enregistré{due}."
        );
        gaps.add("no-payment", message);
    } else {
        let message = say!(
            lang,
            "{left} is left to settle{due}.",
            "Il reste {left} à régler{due}."
        );
        gaps.add("partly-paid", message);
    }
}

fn add_payment_gap(gaps: &mut Gaps, paid: &LinkedPayment<'_>, lang: Lang) {
    let mut amount = lang.number(&paid.payment.amount);
    if let Some(reference) = &paid.payment.reference {
        amount += &format!(" ({reference})");
    }

    if paid.line.is_none() {
        let message = say!(
            lang,
            "The payment of {amount} has no bank line.",
            "Le règlement de {amount} n'a pas d'écriture de banque."
        );
        gaps.add("no-bank-line", message);
        return;
    }
    match paid.status {
        BankStatus::Reconciled { .. } => {}
        BankStatus::NotOnStatement { .. } => {
            let message = say!(
                lang,
                "The payment of {amount} is not on the bank statement.",
                "Le règlement de {amount} manque sur le relevé bancaire."
            );
            gaps.add("not-on-statement", message);
        }
        BankStatus::Unchecked => {
            let message = say!(
                lang,
                "No reconciliation confirms the payment of {amount}.",
                "Aucun rapprochement ne confirme le règlement de {amount}."
            );
            gaps.add("not-reconciled", message);
        }
    }
}
