//! The result as an accountant lays it out.

use gate_core::{ColumnKind, Lang, Table, Text, say};
use gate_values::Amount;

use super::{
    balances::Balances,
    line::{Side, sum},
    matching::{Match, MatchKind},
    wording,
};

const MOST_LINES: usize = 500;

/// From the opening balances to the closing ones, through each kind of line. `matches` is sorted by
/// kind.
pub(super) fn overview(matches: &[&Match<'_>], balances: &Balances, lang: Lang) -> Table {
    let columns = [
        (Text::new("Item", "Poste").get(lang), ColumnKind::Text),
        (
            Text::new("Bank lines", "Lignes du relevé").get(lang),
            ColumnKind::Number,
        ),
        (Text::new("Bank", "Banque").get(lang), ColumnKind::Number),
        (
            Text::new("Book lines", "Lignes des comptes").get(lang),
            ColumnKind::Number,
        ),
        (Text::new("Books", "Comptes").get(lang), ColumnKind::Number),
    ];
    let mut table = Table::new(
        say!(lang, "Reconciliation", "État de rapprochement"),
        columns,
    );

    let as_text = |ends: &[Amount; 2]| ends.each_ref().map(Amount::to_string);
    let [bank_opening, bank_closing] = balances.bank.as_ref().map(as_text).unwrap_or_default();
    let [books_opening, books_closing] = as_text(&balances.books);
    let balance_row = |title, bank, books| vec![title, String::new(), bank, String::new(), books];

    let opening = say!(lang, "Opening balance", "Solde d'ouverture");
    table
        .rows
        .push(balance_row(opening, bank_opening, books_opening));
    for alike in matches.chunk_by(|a, b| a.kind == b.kind).rev() {
        let [first, ..] = alike else { continue };
        let mut row = vec![title(first.kind, lang)];
        for side in [Side::Bank, Side::Books] {
            let lines = alike.iter().flat_map(|found| &found.lines).copied();
            let lines = lines.filter(|line| line.side == side && line.is_in_period);
            row.push(lines.clone().count().to_string());
            row.push(sum(lines).to_string());
        }
        table.rows.push(row);
    }
    let closing = say!(lang, "Closing balance", "Solde de clôture");
    table.footer = balance_row(closing, bank_closing, books_closing);
    table
}

/// Each line with its id, the least certain first. The lines of one match share a number.
pub(super) fn lines(matches: &[&Match<'_>], lang: Lang) -> Table {
    let columns = [
        (Text::new("No.", "N°").get(lang), ColumnKind::Number),
        (Text::new("Result", "Résultat").get(lang), ColumnKind::Text),
        (Text::new("Line", "Ligne").get(lang), ColumnKind::Text),
        (Text::new("Date", "Date").get(lang), ColumnKind::Text),
        (Text::new("Amount", "Montant").get(lang), ColumnKind::Number),
        (Text::new("Label", "Libellé").get(lang), ColumnKind::Text),
    ];
    let all = || {
        matches
            .iter()
            .zip(1..)
            .flat_map(|(found, n)| found.lines.iter().map(move |line| (n, found.kind, *line)))
    };
    let heading = match all().nth(MOST_LINES) {
        Some(_) => say!(
            lang,
            "The first {MOST_LINES} lines",
            "Les {MOST_LINES} premières lignes"
        ),
        None => say!(lang, "Lines", "Lignes"),
    };
    let mut table = Table::new(heading, columns);
    for (number, kind, line) in all().take(MOST_LINES) {
        table.rows.push(vec![
            number.to_string(),
            title(kind, lang),
            line.id.clone(),
            line.date.to_string(),
            line.amount.to_string(),
            wording::label(line),
        ]);
    }
    table
}

fn title(kind: MatchKind, lang: Lang) -> String {
    match kind {
        MatchKind::BankOnly => say!(lang, "Bank only", "Sur le relevé seul"),
        MatchKind::BooksOnly => say!(lang, "Books only", "Dans les comptes seuls"),
        MatchKind::OwnTransfer => say!(lang, "Own transfer", "Virement interne"),
        MatchKind::Fee => say!(lang, "Known fee", "Frais connus"),
        MatchKind::ClearedEarlier => say!(lang, "Cleared earlier", "Passé en banque plus tôt"),
        MatchKind::Manual => say!(lang, "Matched by hand", "Rapproché à la main"),
        MatchKind::Grouped => say!(lang, "Grouped payment", "Règlement groupé"),
        MatchKind::Split => say!(lang, "Split payment", "Règlement fractionné"),
        MatchKind::AmountAndDate => say!(lang, "By amount and date", "Par montant et date"),
        MatchKind::Ref => say!(lang, "By ref", "Par référence"),
        MatchKind::Id => say!(lang, "By transaction id", "Par identifiant"),
    }
}
