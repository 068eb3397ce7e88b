//! A whole check: invoices, then bank lines, then what is left of the FEC.

use std::collections::{BTreeMap, HashMap};

use gate_core::{ColumnKind, Context, GateError, Lang, Outcome, Table, Text, say};
use gate_dolibarr::Snapshot;
use gate_values::Amount;

use super::{
    CoherenceConfig, CoherenceInput, balances, bank, invoices,
    ledger::{Entry, Ledger, Role},
    parties::Parties,
    period::Period,
    report::Report,
    rules,
};
use crate::{fec::lines, snapshot};

/// What the FEC is held to.
pub(super) struct Books<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) parties: Parties<'a>,
    pub(super) period: Period,
    /// By the product's id.
    pub(super) product_rates: HashMap<&'a str, &'a Amount>,
}

/// How many documents the period has, and how many of them the FEC holds as they are.
#[derive(Default)]
pub(super) struct Count {
    pub(super) due: usize,
    pub(super) tied: usize,
}

pub(super) fn check(
    input: CoherenceInput,
    config: &CoherenceConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let snapshot = snapshot::read(&input.snapshot)?;
    let mut ledger = Ledger::new(&snapshot);
    let file = lines::read(input.fec, cx, |line| ledger.post(line))?;
    check_firm(file.siren.as_deref(), &snapshot)?;

    let entries = ledger.into_entries();
    let books = Books {
        snapshot: &snapshot,
        parties: Parties::new(&snapshot),
        period: Period::new(config, file.closing, &entries, &snapshot)?,
        product_rates: product_rates(&snapshot),
    };
    let lang = cx.scope().lang;
    let mut report = Report::new(cx.findings(), &file, &input.snapshot, lang);

    let (mut opening, ordinary): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| entry.opens_year);
    let (at_bank, mut unexplained): (Vec<&Entry>, Vec<&Entry>) =
        ordinary.iter().partition(|entry| entry.has(Role::Bank));
    let invoices = invoices::check(&books, &mut unexplained, &mut report);
    let bank = bank::check(&books, &at_bank, &mut report);

    opening.extend(&bank.opening_entries);
    opening.extend(unexplained.extract_if(.., |entry| books.period.is_opened_by(entry)));
    balances::check_opening(&books, &opening, &bank.brought_forward, &mut report);
    balances::check_suspense(&entries, &mut report);
    books.period.check(&ordinary, &mut report);
    for entry in &unexplained {
        invoices::report_unexplained(entry, &mut report);
    }

    let mut findings = report.finish();
    let partial = &rules::PARTIAL_SNAPSHOT;
    snapshot::report_warnings(&snapshot, &input.snapshot, partial, lang, &mut findings);
    Ok(summarise(
        findings.into(),
        books.period,
        [invoices, bank.count],
        &unexplained,
        lang,
    ))
}

fn product_rates(snapshot: &Snapshot) -> HashMap<&str, &Amount> {
    let mut rates = HashMap::new();
    for product in snapshot.products.iter().flatten() {
        if let Some(rate) = product.vat_rate.as_ref().filter(|rate| !rate.is_zero()) {
            rates.insert(product.id.as_str(), rate);
        }
    }
    rates
}

fn check_firm(named: Option<&str>, snapshot: &Snapshot) -> Result<(), GateError> {
    let siren = snapshot.firm.as_ref().and_then(|firm| firm.siren.as_ref());
    let digits: String = siren
        .map_or("", String::as_str)
        .matches(char::is_numeric)
        .collect();
    match named {
        Some(named) if digits.len() == named.len() && digits != named => Err(GateError::Input(
            format!("the FEC is named for the SIREN {named}, and the snapshot is of {digits}"),
        )),
        _ => Ok(()),
    }
}

fn summarise(
    outcome: Outcome,
    period: Period,
    [invoices, bank_lines]: [Count; 2],
    others: &[&Entry],
    lang: Lang,
) -> Outcome {
    let share = |count: &Count| {
        let [tied, due] = [count.tied, count.due].map(|number| lang.number(number));
        say!(lang, "{tied} of {due}", "{tied} sur {due}")
    };
    let [opening, closing] = [period.opening, period.closing].map(|day| lang.date(day));

    let outcome = outcome
        .summary("opening", period.opening.to_string())
        .summary("closing", period.closing.to_string())
        .summary("invoices", invoices.due)
        .summary("invoicesTied", invoices.tied)
        .summary("bankLines", bank_lines.due)
        .summary("bankLinesTied", bank_lines.tied)
        .summary("otherEntries", others.len())
        .highlight(
            say!(lang, "Period", "Période"),
            say!(lang, "{opening} to {closing}", "du {opening} au {closing}"),
        )
        .highlight(
            say!(lang, "Invoices tied", "Factures concordantes"),
            share(&invoices),
        )
        .highlight(
            say!(lang, "Bank lines tied", "Lignes bancaires concordantes"),
            share(&bank_lines),
        );
    if others.is_empty() {
        outcome
    } else {
        outcome.table(by_journal(others, lang))
    }
}

fn by_journal(entries: &[&Entry], lang: Lang) -> Table {
    let mut counts = BTreeMap::<&str, usize>::new();
    for entry in entries {
        *counts.entry(&entry.journal).or_default() += 1;
    }

    let title = say!(
        lang,
        "Entries that no document explains",
        "Écritures qu'aucune pièce n'explique"
    );
    let columns = [
        ("Journal", ColumnKind::Text),
        (
            Text::new("Entries", "Écritures").get(lang),
            ColumnKind::Number,
        ),
    ];
    let mut table = Table::new(title, columns);
    for (journal, count) in counts {
        table.rows.push(vec![journal.to_owned(), count.to_string()]);
    }
    table
}
