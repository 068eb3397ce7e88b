//! A credit note beyond its source, or for another party.

use std::collections::{HashMap, HashSet};

use gate_core::{Lang, say};
use gate_values::Amount;

use super::{
    Linter,
    credited_net::{CreditedNet, Excess},
    rules::{CREDIT_BEYOND_SOURCE, CREDIT_OTHER_PARTY},
};
use crate::{manifest::Step, projection::Invoice, snapshot::Key, wording::shortened};

/// The sum of the credit notes on each invoice, in that invoice's currency.
#[derive(Default)]
pub(super) struct Credited<'p>(HashMap<Key<'p>, Amount>);

impl<'p> Credited<'p> {
    pub fn is_cancelled(&self, invoice: &Invoice<'_, 'p>) -> bool {
        let credited = self.0.get(&invoice.key);
        credited.is_some_and(|credited| *credited >= invoice.billed())
    }
}

pub(super) fn check<'p>(linter: &mut Linter<'_, '_, 'p>) -> Credited<'p> {
    let books = linter.books;
    let profile = books.profile;
    let mut invoices = books.invoices();
    invoices.retain(|invoice| !invoice.is_idle_draft(profile));
    let (notes, invoices): (Vec<_>, Vec<_>) = invoices
        .into_iter()
        .partition(|invoice| invoice.is_credit_note(profile));

    // What each party was billed, which bounds a credit note that names no source.
    let mut balances = HashMap::<_, Amount>::new();
    for invoice in invoices {
        check_sign(linter, invoice);
        let account = (invoice.key.ledger, books.firm_id(&invoice.cells));
        *balances.entry(account).or_default() += &invoice.total().unwrap_or(invoice.billed());
    }

    let mut credited = Credited::default();
    let mut nets = HashMap::<_, CreditedNet>::new();
    for note in notes {
        let account = (note.key.ledger, books.firm_id(&note.cells));
        let balance = balances.entry(account).or_default();
        let before = balance.clone();
        *balance -= &note.total().unwrap_or_default();

        if let Some(source) = books.source_of(note) {
            let earlier = credited.0.entry(source.key.clone()).or_default();
            let net = nets.entry(&source.key).or_default();
            let amount = check_source(linter, note, source, earlier, net);
            *earlier += &amount;
        } else if let Some(step) = note.step {
            check_without_source(linter, step, note, &before);
        }
    }
    credited
}

/// A sale below zero is a credit note that no source bounds.
fn check_sign<'a, 'p>(linter: &mut Linter<'_, 'a, 'p>, invoice: &Invoice<'a, 'p>) {
    let total = invoice.cells.amount("total");
    if let Some(step) = invoice.step
        && !invoice.is_bill(linter.books.profile)
        && total.is_negative()
    {
        let total = linter.lang.number(total);
        let what = say!(
            linter.lang,
            "bills {total}: draft a credit note, with its source",
            "facture {total} : établissez un avoir, avec sa facture d'origine"
        );
        linter.raise(&CREDIT_BEYOND_SOURCE, step, "", what);
    }
}

/// Returns what the note takes off its source's total, and adds its lines to `net`.
fn check_source<'a, 'p>(
    linter: &mut Linter<'_, 'a, 'p>,
    note: &Invoice<'a, 'p>,
    source: &Invoice<'a, 'p>,
    earlier: &Amount,
    net: &mut CreditedNet,
) -> Amount {
    let books = linter.books;
    let lang = linter.lang;
    let amount = in_currency_of(source, note);
    let Some(step) = note.step else {
        net.add(note, source);
        return amount.unwrap_or_default();
    };
    let name = books.name(&source.key);

    if books.party_id(&note.cells) != books.party_id(&source.cells) {
        let own = shortened(&books.party_name(&note.cells));
        let other = shortened(&books.party_name(&source.cells));
        let what = say!(
            lang,
            "credits {own}, and its source {name} is for {other}",
            "crédite {own}, alors que sa facture d'origine {name} concerne {other}"
        );
        linter.raise(&CREDIT_OTHER_PARTY, step, &name, what);
        return Amount::ZERO;
    }
    let Some(amount) = amount else {
        let what = say!(
            lang,
            "is in another currency than its source {name}",
            "est dans une autre devise que sa facture d'origine {name}"
        );
        linter.unverified(step, &name, what);
        return Amount::ZERO;
    };

    net.add(note, source);

    let profile = books.profile;
    let is_creditable =
        source.stands(profile) && !source.is_idle_draft(profile) && !source.is_credit_note(profile);
    if !is_creditable {
        let what = say!(
            lang,
            "credits {name}, which is a draft, a credit note or abandoned",
            "crédite {name}, qui est un brouillon, un avoir ou abandonnée"
        );
        linter.raise(&CREDIT_BEYOND_SOURCE, step, &name, what);
    } else if amount.clone() + earlier > source.billed() {
        let [amount, total, earlier] = [&amount, &source.billed(), earlier].map(|n| lang.number(n));
        let what = say!(
            lang,
            "credits {amount} on {name}, which bills {total}, of which {earlier} is already credited",
            "crédite {amount} sur {name}, qui s'élève à {total}, dont {earlier} déjà crédités"
        );
        linter.raise(&CREDIT_BEYOND_SOURCE, step, &name, what);
    } else if let Some(rate) = rate_not_charged(note, source) {
        let rate = lang.number(rate);
        let what = say!(
            lang,
            "credits VAT at {rate} %, which {name} does not charge",
            "crédite une TVA à {rate} %, que {name} ne facture pas"
        );
        linter.raise(&CREDIT_BEYOND_SOURCE, step, &name, what);
    } else if let Some(excess) = net.excess(source) {
        let what = describe_excess(&excess, &name, lang);
        linter.raise(&CREDIT_BEYOND_SOURCE, step, &name, what);
    }
    amount
}

fn describe_excess(excess: &Excess, source: &str, lang: Lang) -> String {
    let credited = lang.number(&excess.credited);
    let billed = lang.number(&excess.billed);
    let at_rate = match &excess.rate {
        Some(rate) => {
            let rate = lang.number(rate);
            say!(lang, " at {rate} %", " à {rate} %")
        }
        None => String::new(),
    };
    say!(
        lang,
        "brings the credits on {source} to {credited} net{at_rate}, and it bills {billed}",
        "porte les avoirs sur {source} à {credited} HT{at_rate}, pour {billed} facturés"
    )
}

/// A credit note may leave the VAT out, but cannot take back what was never charged.
fn rate_not_charged(note: &Invoice<'_, '_>, source: &Invoice<'_, '_>) -> Option<Amount> {
    if source.lines.is_empty() {
        return None;
    }
    let charged = HashSet::<_>::from_iter(source.lines.iter().map(|line| line.amount("rate")));
    let mut rates = note.lines.iter().map(|line| line.amount("rate"));
    rates.find(|rate| !rate.is_zero() && !charged.contains(rate))
}

/// `None` if that would take a rate of exchange.
fn in_currency_of(source: &Invoice<'_, '_>, note: &Invoice<'_, '_>) -> Option<Amount> {
    if !source.is_foreign() {
        return note.total();
    }
    let is_same = note.is_foreign() && note.cells.text("currency") == source.cells.text("currency");
    is_same.then(|| note.billed())
}

fn check_without_source<'a, 'p>(
    linter: &mut Linter<'_, 'a, 'p>,
    step: &Step<'p>,
    note: &Invoice<'a, 'p>,
    balance: &Amount,
) {
    let books = linter.books;
    let lang = linter.lang;
    if note.cells.is_set("source_invoice") {
        let source = Key::new(note.key.ledger, note.cells.text("source_invoice"));
        return linter.not_in_snapshot(step, &books.name(&source));
    }

    if books.snapshot.is_some()
        && let Some(amount) = note.total()
        && amount > *balance
    {
        let party = shortened(&books.party_name(&note.cells));
        let [amount, balance] = [&amount, balance].map(|amount| lang.number(amount));
        let what = say!(
            lang,
            "credits {amount} with no source, and all the invoices of {party} leave {balance}",
            "crédite {amount} sans facture d'origine, et toutes celles de {party} laissent {balance}"
        );
        linter.raise(&CREDIT_BEYOND_SOURCE, step, "", what);
    }
}
