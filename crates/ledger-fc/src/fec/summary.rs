//! The figures and tables that go with the verdict.

use gate_core::{
    ColumnKind::{Number, Text},
    Lang, Outcome, Table,
};
use gate_values::Amount;

use super::{
    Regime,
    books::{Closed, Row, Totals},
    tcd::Rejections,
};

const MOST_ROWS: usize = 10_000;

pub(super) fn add(
    outcome: Outcome,
    books: &Closed,
    tcd: Rejections,
    regime: Regime,
    lang: Lang,
) -> Outcome {
    let (reasons, Totals { debit, credit, .. }) = (tcd.reasons(), &books.totals);
    let money = |amount: &Amount| match books.totals_complete {
        true => lang.number(amount),
        false => format!(
            "{} ({})",
            lang.number(amount),
            lang.pick("incomplete", "incomplet")
        ),
    };
    let outcome = outcome
        .summary("dataLines", books.data_lines)
        .summary("entries", books.entries)
        .summary("totalDebit", debit.to_string())
        .summary("totalCredit", credit.to_string())
        .summary("totalsComplete", books.totals_complete)
        .summary("regime", regime.to_string())
        .summary(
            "tcd",
            if reasons.is_empty() {
                "conforme"
            } else {
                "non_conforme"
            },
        )
        .highlight(lang.pick("Lines", "Lignes"), lang.number(books.data_lines))
        .highlight(
            lang.pick("Entries", "Écritures"),
            lang.number(books.entries),
        )
        .highlight(lang.pick("Total debit", "Total débit"), money(debit))
        .highlight(lang.pick("Total credit", "Total crédit"), money(credit))
        .highlight(lang.pick("Regime", "Régime"), regime.to_string())
        .highlight(
            lang.pick("Test Compta Demat would say", "Test Compta Demat dirait"),
            if reasons.is_empty() {
                "conforme"
            } else {
                "non conforme"
            },
        )
        .summary("tcdReasons", reasons);
    if books.totals.lines == 0 {
        return outcome;
    }
    let [journal, label] = ["Journal", lang.pick("Label", "Libellé")];
    outcome
        .table(movements(
            lang.pick("Totals by journal", "Totaux par journal"),
            [journal, label],
            &books.journals,
            lang,
        ))
        .table(movements(
            lang.pick(
                "Totals by journal and month",
                "Totaux par journal et par mois",
            ),
            [journal, lang.pick("Month", "Mois")],
            &books.months,
            lang,
        ))
        .table(trial_balance(&books.accounts, lang))
}

fn movements(title: &str, [first, second]: [&str; 2], rows: &[Row], lang: Lang) -> Table {
    let figures = [
        lang.pick("Lines", "Lignes"),
        lang.pick("Debit", "Débit"),
        lang.pick("Credit", "Crédit"),
    ];
    let table = Table::new(
        title,
        [(first, Text), (second, Text)]
            .into_iter()
            .chain(figures.map(|name| (name, Number))),
    );
    fill(table, rows, lang, |rows| {
        let sum: Totals = rows.iter().map(|(_, totals)| totals).sum();
        vec![
            sum.lines.to_string(),
            sum.debit.to_string(),
            sum.credit.to_string(),
        ]
    })
}

fn trial_balance(accounts: &[Row], lang: Lang) -> Table {
    let columns = [
        (lang.pick("Account", "Compte"), Text),
        (lang.pick("Label", "Libellé"), Text),
        (lang.pick("Debit", "Débit"), Number),
        (lang.pick("Credit", "Crédit"), Number),
        (lang.pick("Debit balance", "Solde débiteur"), Number),
        (lang.pick("Credit balance", "Solde créditeur"), Number),
    ];
    fill(
        Table::new(lang.pick("Trial balance", "Balance générale"), columns),
        accounts,
        lang,
        |accounts| {
            let sum: Totals = accounts.iter().map(|(_, totals)| totals).sum();
            let (mut owed, mut owing) = (Amount::ZERO, Amount::ZERO);
            for balance in accounts.iter().map(|(_, totals)| totals.balance()) {
                *(if balance.is_negative() {
                    &mut owing
                } else {
                    &mut owed
                }) += &balance.abs();
            }
            let side = |amount: Amount| {
                if amount.is_zero() {
                    String::new()
                } else {
                    amount.to_string()
                }
            };
            vec![
                sum.debit.to_string(),
                sum.credit.to_string(),
                side(owed),
                side(owing),
            ]
        },
    )
}

/// `figures` sums any run of rows: one, those past the limit, or all.
fn fill(
    mut table: Table,
    rows: &[Row],
    lang: Lang,
    figures: impl Fn(&[Row]) -> Vec<String>,
) -> Table {
    let row = |heading: [String; 2], rows| heading.into_iter().chain(figures(rows)).collect();
    let (listed, rest) = rows.split_at(rows.len().min(MOST_ROWS));
    table.rows = listed
        .iter()
        .map(|one| row(one.0.clone(), std::slice::from_ref(one)))
        .collect();
    if !rest.is_empty() {
        table.rows.push(row(
            [
                "…".to_owned(),
                format!(
                    "{} {}",
                    lang.number(rest.len()),
                    lang.pick("more", "autres")
                ),
            ],
            rest,
        ));
    }
    table.footer = row(["Total".to_owned(), String::new()], rows);
    table
}
