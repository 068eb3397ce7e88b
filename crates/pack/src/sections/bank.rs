//! The month's lines of the books' bank accounts, each with what it pays and where the bank's
//! statement shows it.

use std::collections::HashMap;

use gate_core::{Digest, Lang, Text, say};
use gate_dolibarr::BankLine;
use gate_events::summaries::StatementLine;

use super::{Contents, journal};
use crate::{
    entry::{Check, file_name},
    invoices::{BankStatus, Movement, account_name},
    page::{Cell, PageSection, Span, Style::*, Table},
};

const COLUMNS: [Text; 6] = [
    Text::new("Account", "Compte"),
    Text::new("Bank line", "Écriture de banque"),
    Text::new("Date", "Date"),
    Text::new("Amount", "Montant"),
    Text::new("For", "Objet"),
    Text::new("On the statement", "Sur le relevé"),
];
/// How many lines of a statement are named for one line of the books.
const MOST_NAMED: usize = 8;

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("bank", say!(lang, "Bank accounts", "Comptes bancaires"));
    section.paragraph(Quiet.of(say!(
        lang,
        "Every movement of the month in the books. Money out is negative.",
        "Tous les mouvements du mois dans les comptes. Les sorties sont négatives."
    )));
    section.table(table(pack));
    section.if_no_table(say!(
        lang,
        "No bank movement is listed for the month.",
        "Aucun mouvement bancaire n'est listé pour le mois."
    ));
    section
}

pub(super) fn table(pack: &Contents<'_>) -> Table {
    let mut paid = HashMap::<&str, Vec<String>>::new();
    for linked in &pack.invoices {
        for line in linked.payments.iter().filter_map(|paid| paid.line) {
            let name = format!("{} {}", linked.invoice.reference, linked.party);
            paid.entry(&line.id).or_default().push(name);
        }
    }

    let rows = pack.movements.iter().map(|movement| {
        let invoices = paid.get(movement.line.id.as_str());
        row(movement, invoices.map_or(&[], Vec::as_slice), pack)
    });
    let mut table = Table::new(COLUMNS, pack.lang, rows);
    for (row, movement) in table.rows.iter_mut().zip(&pack.movements) {
        row.id = Some(anchor(movement.line));
    }
    table
}

/// The id of a line's row. The line's own is the snapshot's text, and may not suit a link.
pub(super) fn anchor(line: &BankLine) -> String {
    format!("bank-{}", Digest::of(&line.id).short(12))
}

fn row(movement: &Movement<'_>, invoices: &[String], pack: &Contents<'_>) -> [Cell; 6] {
    let lang = pack.lang;
    let line = movement.line;
    let mut purpose = Cell::from_iter(invoices.iter().map(|name| pack.masked(Plain, name.trim())));
    if invoices.is_empty() {
        purpose.push(pack.masked(Plain, label(line, lang)));
    }

    let mut statement = status(movement.status, pack);
    if statement.0.is_empty() {
        statement.push(Warning.of(say!(lang, "not reconciled", "non rapproché")));
    }
    [
        pack.masked(Short, account_name(movement.account)).into(),
        pack.masked(Short, &line.id).into(),
        Short.of(lang.date(line.date)).into(),
        Number.of(line.amount.round_half_up(2)).into(),
        purpose,
        statement,
    ]
}

/// Dolibarr stores a translation key for the lines that it writes by itself.
fn label(line: &BankLine, lang: Lang) -> &str {
    let text = match line.label.as_str() {
        "(CustomerInvoicePayment)" => Text::new("Customer's payment", "Règlement client"),
        "(CustomerInvoicePaymentBack)" => Text::new("Refund to a customer", "Remboursement client"),
        "(SupplierInvoicePayment)" => Text::new("Payment to a supplier", "Règlement fournisseur"),
        "(SalaryPayment)" => Text::new("Salary", "Salaire"),
        "(VATPayment)" => Text::new("VAT payment", "Règlement de TVA"),
        "(SocialContributionPayment)" => {
            Text::new("Tax or social charge", "Charge fiscale ou sociale")
        }
        other => return other,
    };
    text.get(lang)
}

/// What the last reconciliation said of a line. It is empty if none covered it.
pub(super) fn status(status: BankStatus<'_>, pack: &Contents<'_>) -> Cell {
    let lang = pack.lang;
    match status {
        BankStatus::Reconciled { check, lines: [] } => {
            Cell::from_iter(reconciled_with(check, None, pack))
        }
        BankStatus::Reconciled { check, lines } => {
            let mut cell = Cell::default();
            let mut named = None;
            for line in lines.iter().take(MOST_NAMED) {
                if named.replace(&line.file) != Some(&line.file) {
                    cell.extend(reconciled_with(check, Some(&line.file), pack));
                }
                cell.push(Quiet.of(statement_line(line, lang)));
            }
            if lines.len() > MOST_NAMED {
                cell.push(Quiet.of("…"));
            }
            cell
        }
        BankStatus::NotOnStatement { check, reason } => {
            let mut text = say!(lang, "not on the statement", "absent du relevé");
            if let Some(reason) = reason {
                text += &format!(" ({reason})");
            }
            Warning
                .of(text)
                .linked_to(journal::link(check.entry))
                .into()
        }
        BankStatus::Unchecked => Cell::default(),
    }
}

/// A link to the statement. For `march.zip/04.xml`, it leads to the zip and names both.
fn reconciled_with(check: Check<'_>, path: Option<&str>, pack: &Contents<'_>) -> Option<Span> {
    let path = path.unwrap_or_default();
    let mut files = check.artifacts().iter().filter(|file| file.input == "bank");
    let holder = files.find_map(|file| {
        let member = path.strip_prefix(&file.name)?;
        (member.is_empty() || member.starts_with('/')).then_some((file, member))
    });
    let (file, member) = holder.or_else(|| Some((check.record.input("bank")?, "")))?;

    let name = format!("{}{member}", file_name(&file.name));
    let text = say!(pack.lang, "reconciled with {name}", "rapproché avec {name}");
    Some(Span {
        link: pack.file(&file.name, file.digest).link,
        ..Good.of(text)
    })
}

fn statement_line(line: &StatementLine, lang: Lang) -> String {
    let amount = lang.number(&line.amount);
    let day = lang.date(line.date);
    match line.line {
        Some(number) => say!(
            lang,
            "line {number}: {amount} on {day}",
            "ligne {number}\u{a0}: {amount} le {day}"
        ),
        None => say!(lang, "{amount} on {day}", "{amount} le {day}"),
    }
}
