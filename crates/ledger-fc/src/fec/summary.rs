//! The figures and tables that go with the verdict.

use gate_core::{ColumnKind, Lang, Outcome, Table, Text, say};
use gate_values::Amount;

use super::{
    Regime,
    books::{ClosedBooks, Row, Totals},
    overlooked,
    tcd::Rejections,
    unbalanced::unless_zero,
};

const MOST_ROWS: usize = 10_000;

pub(super) fn add(
    outcome: Outcome,
    books: &ClosedBooks,
    tcd: Rejections,
    regime: Regime,
    lang: Lang,
) -> Outcome {
    let Totals { debit, credit, .. } = &books.totals;
    let money = |amount: &Amount| {
        let amount = lang.number(amount);
        if books.totals_complete {
            amount
        } else {
            say!(lang, "{amount} (incomplete)", "{amount} (incomplet)")
        }
    };
    let reasons = tcd.reasons();
    let (tcd_answer, in_words, overlooked) = if reasons.is_empty() {
        let overlooked = overlooked::causes(&outcome.findings, lang);
        ("conforme", say!(lang, "compliant", "conforme"), overlooked)
    } else {
        let in_words = say!(lang, "not compliant", "non conforme");
        ("non_conforme", in_words, Vec::new())
    };

    let mut outcome = outcome
        .summary("dataLines", books.data_lines)
        .summary("entries", books.entries)
        .summary("totalDebit", debit.to_string())
        .summary("totalCredit", credit.to_string())
        .summary("totalsComplete", books.totals_complete)
        .summary("regime", regime.to_string())
        .summary("tcd", tcd_answer)
        .highlight(say!(lang, "Lines", "Lignes"), lang.number(books.data_lines))
        .highlight(
            say!(lang, "Entries", "Écritures"),
            lang.number(books.entries),
        )
        .highlight(say!(lang, "Total debit", "Total débit"), money(debit))
        .highlight(say!(lang, "Total credit", "Total crédit"), money(credit))
        .highlight(say!(lang, "Regime", "Régime"), regime.to_string())
        .highlight(
            say!(
                lang,
                "Test Compta Demat would say",
                "Test Compta Demat dirait"
            ),
            in_words,
        )
        .summary("tcdReasons", reasons);
    for cause in overlooked {
        let label = say!(lang, "But it does not check", "Mais il ne vérifie pas");
        outcome = outcome.highlight(label, cause);
    }
    if books.totals.lines == 0 {
        return outcome;
    }

    let by_journal = say!(lang, "Totals by journal", "Totaux par journal");
    let by_month = say!(
        lang,
        "Totals by journal and month",
        "Totaux par journal et par mois"
    );
    let label = say!(lang, "Label", "Libellé");
    let month = say!(lang, "Month", "Mois");
    outcome
        .table(movements(by_journal, &label, &books.journals, lang))
        .table(movements(by_month, &month, &books.months, lang))
        .table(trial_balance(&books.accounts, lang))
}

fn movements(title: String, second_column: &str, rows: &[Row], lang: Lang) -> Table {
    let columns = [
        ("Journal", ColumnKind::Text),
        (second_column, ColumnKind::Text),
        (Text::new("Lines", "Lignes").get(lang), ColumnKind::Number),
        (Text::new("Debit", "Débit").get(lang), ColumnKind::Number),
        (Text::new("Credit", "Crédit").get(lang), ColumnKind::Number),
    ];
    fill(Table::new(title, columns), rows, lang, movement_figures)
}

fn movement_figures(rows: &[Row]) -> Vec<String> {
    let sum: Totals = rows.iter().map(|(_, totals)| totals).sum();
    vec![
        sum.lines.to_string(),
        sum.debit.to_string(),
        sum.credit.to_string(),
    ]
}

fn trial_balance(accounts: &[Row], lang: Lang) -> Table {
    let columns = [
        (Text::new("Account", "Compte").get(lang), ColumnKind::Text),
        (Text::new("Label", "Libellé").get(lang), ColumnKind::Text),
        (Text::new("Debit", "Débit").get(lang), ColumnKind::Number),
        (Text::new("Credit", "Crédit").get(lang), ColumnKind::Number),
        (
            Text::new("Debit balance", "Solde débiteur").get(lang),
            ColumnKind::Number,
        ),
        (
            Text::new("Credit balance", "Solde créditeur").get(lang),
            ColumnKind::Number,
        ),
    ];
    let table = Table::new(say!(lang, "Trial balance", "Balance générale"), columns);
    fill(table, accounts, lang, balance_figures)
}

fn balance_figures(accounts: &[Row]) -> Vec<String> {
    let sum: Totals = accounts.iter().map(|(_, totals)| totals).sum();
    let mut debit_balance = Amount::ZERO;
    let mut credit_balance = Amount::ZERO;
    for (_, totals) in accounts {
        let balance = totals.balance();
        if balance.is_negative() {
            credit_balance += &balance.abs();
        } else {
            debit_balance += &balance;
        }
    }

    vec![
        sum.debit.to_string(),
        sum.credit.to_string(),
        unless_zero(&debit_balance),
        unless_zero(&credit_balance),
    ]
}

/// `figures` sums any run of rows: one, those past the limit, or all.
fn fill(mut table: Table, rows: &[Row], lang: Lang, figures: fn(&[Row]) -> Vec<String>) -> Table {
    let cells = |heading: [String; 2], rows| heading.into_iter().chain(figures(rows)).collect();

    let (listed, rest) = rows.split_at(rows.len().min(MOST_ROWS));
    for row @ (heading, _) in listed {
        table
            .rows
            .push(cells(heading.clone(), std::slice::from_ref(row)));
    }
    if !rest.is_empty() {
        let more = say!(lang, "{} more", "{} autres", lang.number(rest.len()));
        table.rows.push(cells(["…".to_owned(), more], rest));
    }
    table.footer = cells(["Total".to_owned(), String::new()], rows);
    table
}
