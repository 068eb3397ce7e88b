//! `gate inspect`: a file as the gates read it.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gate_bank::{Balance, Statement, Transaction};
use gate_core::{Context, Gate};
use gate_documents::{Document, Element, Page};
use gate_provenance::{Content, ProvenanceGate, Source};
use gate_values::Amount;
use serde::Serialize;

use crate::{App, inputs::Opener, output::columns, progress::Bar};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file, or `-` for standard input
    file: PathBuf,
}

#[derive(Serialize)]
struct Inspection<'a> {
    #[serde(flatten)]
    file: &'a Source,
    attachments: &'a [Source],
}

pub async fn run(Args { file }: Args, app: &App) -> Result<()> {
    let config = app.settings.config(ProvenanceGate::ABOUT.name)?;
    let mut opener = Opener::default();
    let file = opener.open(file).await?;

    let bar = Bar::new("reading");
    let cx = Context::new().with_progress(bar.listener());
    let sources = gate_provenance::inspect(file, &config, &cx).await?;
    drop(bar);

    let [file, attachments @ ..] = sources.as_slice() else {
        bail!("nothing was read")
    };
    app.output.show(&Inspection { file, attachments }, || {
        sources.iter().flat_map(source_lines).collect()
    })
}

fn source_lines(source: &Source) -> Vec<String> {
    let (format, body) = match &source.content {
        Content::Statement(statement) => (statement.format.to_string(), statement_lines(statement)),
        Content::Document(document) => (document.format.to_string(), document_lines(document)),
        _ => (String::new(), Vec::new()),
    };

    let title = format!("{}: {format}, sha256 {}", source.name, source.sha256);
    let mut lines = vec![title];
    lines.extend(body);
    lines.extend_from_slice(&source.unread);
    lines.push(String::new());
    lines
}

fn statement_lines(statement: &Statement) -> Vec<String> {
    let transactions = &statement.transactions;
    let sum: Amount = transactions.iter().map(|own| &own.amount).sum();
    let mut rows = Vec::from_iter(transactions.iter().map(transaction_row));
    rows.push([
        "Sum".to_owned(),
        format!("{sum:>12}"),
        format!("{} transactions", transactions.len()),
    ]);

    let mut lines = columns(rows);
    lines.extend(statement.balances.iter().map(balance_line));
    for period in &statement.periods {
        lines.push(format!("Period: {} to {}", period.from, period.to));
    }
    for missing in statement.missing(None) {
        lines.push(format!("Not whole: it lacks {missing}"));
    }
    for unused in &statement.unused_balances {
        lines.push(format!(
            "Line {} is not used, as {}: {}",
            unused.line, unused.cause, unused.text
        ));
    }
    lines
}

fn transaction_row(transaction: &Transaction) -> [String; 3] {
    let date = transaction.date.or(transaction.value_date);
    let currency = transaction.currency.as_deref().unwrap_or_default();
    let status = if transaction.is_pending {
        "(not booked) "
    } else {
        ""
    };

    let counterparty = transaction.counterparty.as_deref().unwrap_or_default();
    let mut words = Vec::from_iter(counterparty.split_whitespace());
    words.extend(transaction.description.split_whitespace());

    [
        date.map(|date| date.to_string()).unwrap_or_default(),
        format!("{:>12} {currency}", transaction.amount),
        format!("{status}{}", words.join(" ")),
    ]
}

fn balance_line(balance: &Balance) -> String {
    let end = if balance.is_closing {
        "Closing"
    } else {
        "Opening"
    };
    let mut label = format!("{end} balance");
    if let Some(account) = &balance.account {
        label += &format!(" of {account}");
    }
    if let Some(date) = balance.date {
        label += &format!(" on {date}");
    }
    format!("{label}: {}", balance.amount)
}

fn document_lines(document: &Document) -> Vec<String> {
    let element_line = |element: &Element| format!("{}: {}", element.path, element.text);
    if document.format.is_xml() {
        return document.elements.iter().map(element_line).collect();
    }

    let mut lines = Vec::new();
    for (number, page) in (1..).zip(&document.pages) {
        add_page(&mut lines, number, page);
    }
    for hidden in &document.hidden {
        lines.push(format!("--- hidden, as {}: {}", hidden.reason, hidden.text));
    }

    if !document.elements.is_empty() {
        lines.push("--- embedded XML".to_owned());
        let known = document.elements.iter().filter(|own| own.field.is_some());
        lines.extend(known.map(element_line));
    }
    if let Some(why) = &document.embedded_fault {
        lines.push(format!("--- the embedded XML was not read: {why}"));
    }
    lines
}

fn add_page(lines: &mut Vec<String>, number: usize, page: &Page) {
    if page.size.is_some() {
        lines.push(format!("--- page {number}"));
    }
    for line in &page.lines {
        let mark = if line.is_ocr { "(OCR) " } else { "" };
        lines.push(format!("{mark}{}", line.text.replace('\t', "  |  ")));
    }
}
