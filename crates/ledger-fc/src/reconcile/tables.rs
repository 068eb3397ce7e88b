//! The result as an accountant lays it out.

use gate_core::{
    ColumnKind::{Number, Text},
    Lang, Table, say,
};

use super::{
    balances::Balances,
    line::{Line, Side, sum},
    matching::{How, Match},
    wording,
};

const MOST_LINES: usize = 500;

/// From the opening balances to the closing ones, through each kind of line. `matches` is sorted by kind.
pub(super) fn overview(matches: &[&Match<'_>], balances: &Balances, lang: Lang) -> Table {
    let titles = lang.pick(
        ["Item", "Bank lines", "Bank", "Book lines", "Books"],
        [
            "Poste",
            "Lignes du relevé",
            "Banque",
            "Lignes des comptes",
            "Comptes",
        ],
    );
    let columns = titles
        .into_iter()
        .zip([Text, Number, Number, Number, Number]);
    let mut table = Table::new(
        lang.pick("Reconciliation", "État de rapprochement"),
        columns,
    );
    let balance = |title: &str, end: usize| {
        let cell =
            |ends: Option<&[_; 2]>| ends.and_then(|ends| ends.get(end)).map(ToString::to_string);
        let cells = [
            Some(title.to_owned()),
            None,
            cell(balances.bank.as_ref()),
            None,
            cell(Some(&balances.books)),
        ];
        cells.map(Option::unwrap_or_default).to_vec()
    };
    table.rows.push(balance(
        lang.pick("Opening balance", "Solde d'ouverture"),
        0,
    ));
    for alike in matches.chunk_by(|a, b| a.how == b.how).rev() {
        let figures = [Side::Bank, Side::Books].map(|side| {
            let lines = alike.iter().flat_map(|found| &found.lines).copied();
            let lines = lines.filter(|line| line.side == side && line.is_in_period);
            [lines.clone().count().to_string(), sum(lines).to_string()]
        });
        let title = alike.first().map(|found| title(found.how, lang).to_owned());
        table.rows.push(
            title
                .into_iter()
                .chain(figures.into_iter().flatten())
                .collect(),
        );
    }
    table.footer = balance(lang.pick("Closing balance", "Solde de clôture"), 1);
    table
}

/// Each line with its id, the least certain first. The lines of one match share a number.
pub(super) fn lines(matches: &[&Match<'_>], lang: Lang) -> Table {
    let titles = lang.pick(
        ["No.", "Result", "Line", "Date", "Amount", "Label"],
        ["N°", "Résultat", "Ligne", "Date", "Montant", "Libellé"],
    );
    let all = || {
        matches
            .iter()
            .zip(1..)
            .flat_map(|(found, n)| found.lines.iter().map(move |line| (n, found.how, *line)))
    };
    let heading = match all().nth(MOST_LINES) {
        Some(_) => say!(
            lang,
            "The first {MOST_LINES} lines",
            "Les {MOST_LINES} premières lignes"
        ),
        None => lang.pick("Lines", "Lignes").to_owned(),
    };
    let mut table = Table::new(
        heading,
        titles
            .into_iter()
            .zip([Number, Text, Text, Text, Number, Text]),
    );
    let row = |(number, how, line): (usize, How, &Line)| {
        let (date, amount) = (line.date.to_string(), line.amount.to_string());
        vec![
            number.to_string(),
            title(how, lang).to_owned(),
            line.id.clone(),
            date,
            amount,
            wording::label(line),
        ]
    };
    table.rows.extend(all().take(MOST_LINES).map(row));
    table
}

fn title(how: How, lang: Lang) -> &'static str {
    match how {
        How::BankOnly => lang.pick("Bank only", "Sur le relevé seul"),
        How::BooksOnly => lang.pick("Books only", "Dans les comptes seuls"),
        How::OwnTransfer => lang.pick("Own transfer", "Virement interne"),
        How::Fee => lang.pick("Known fee", "Frais connus"),
        How::ClearedEarlier => lang.pick("Cleared earlier", "Passé en banque plus tôt"),
        How::Manual => lang.pick("Matched by hand", "Rapproché à la main"),
        How::Grouped => lang.pick("Grouped payment", "Règlement groupé"),
        How::Split => lang.pick("Split payment", "Règlement fractionné"),
        How::AmountAndDate => lang.pick("By amount and date", "Par montant et date"),
        How::Ref => lang.pick("By ref", "Par référence"),
        How::Id => lang.pick("By transaction id", "Par identifiant"),
    }
}
