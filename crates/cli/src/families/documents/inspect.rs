use std::path::PathBuf;

use anyhow::{Result, bail};
use gate_bank::Statement;
use gate_core::Context;
use gate_documents::Document;
use gate_provenance::{Content, Source};
use serde::Serialize;

use crate::{App, inputs::Opener, output::columns, progress::Bar};

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    file: &'a Source,
    attachments: &'a [Source],
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file, or `-` for standard input
    file: PathBuf,
}

pub async fn run(Args { file }: Args, app: &App) -> Result<()> {
    let (mut opener, bar) = (Opener::default(), Bar::new("reading"));
    let (config, cx) = (
        app.settings.config("provenance")?,
        Context::new().with_progress(bar.listener()),
    );
    let sources = gate_provenance::inspect(opener.open(file).await?, &config, &cx).await?;
    drop(bar);
    let [file, attachments @ ..] = sources.as_slice() else {
        bail!("nothing was read")
    };
    app.output.show(&Shown { file, attachments }, || {
        sources.iter().flat_map(lines).collect()
    })
}

fn lines(source: &Source) -> Vec<String> {
    let (kind, body) = match &source.content {
        Content::Statement(statement) => (
            statement.format.to_string(),
            [transactions(statement), balances(statement)].concat(),
        ),
        Content::Document(document) => (document.format.to_string(), text(document)),
        _ => Default::default(),
    };
    [
        vec![format!("{}: {kind}, sha256 {}", source.name, source.sha256)],
        body,
        source.unread.clone(),
        vec![String::new()],
    ]
    .concat()
}

fn transactions(statement: &Statement) -> Vec<String> {
    let rows = statement.transactions.iter().map(|own| {
        let words = Vec::from_iter(
            own.counterparty
                .iter()
                .chain([&own.description])
                .flat_map(|part| part.split_whitespace()),
        );
        let date = own
            .date
            .or(own.value_date)
            .map(|date| date.to_string())
            .unwrap_or_default();
        let amount = format!(
            "{:>12} {}",
            own.amount,
            own.currency.as_deref().unwrap_or_default()
        );
        [
            date,
            amount,
            format!(
                "{}{}",
                if own.is_pending { "(not booked) " } else { "" },
                words.join(" ")
            ),
        ]
    });
    let sum = statement
        .transactions
        .iter()
        .map(|own| &own.amount)
        .sum::<gate_values::Amount>();
    columns(rows.chain([[
        "Sum".to_owned(),
        format!("{sum:>12}"),
        format!("{} transactions", statement.transactions.len()),
    ]]))
}

fn balances(statement: &Statement) -> Vec<String> {
    let read = statement.balances.iter().map(|own| {
        let end = if own.is_closing { "Closing" } else { "Opening" };
        let date = own
            .date
            .map(|date| format!(" on {date}"))
            .unwrap_or_default();
        let account = own
            .account
            .as_ref()
            .map(|account| format!(" of {account}"))
            .unwrap_or_default();
        format!("{end} balance{account}{date}: {}", own.amount)
    });
    let unused = statement.unused_balances.iter();
    read.chain(unused.map(|own| {
        format!(
            "Line {} is not used, as {}: {}",
            own.line, own.cause, own.text
        )
    }))
    .collect()
}

fn text(document: &Document) -> Vec<String> {
    let is_xml = matches!(
        document.format,
        gate_documents::Format::Cii | gate_documents::Format::Ubl
    );
    let mut lines = Vec::new();
    for (number, page) in (1..).zip(&document.pages).filter(|_| !is_xml) {
        lines.extend(page.size.map(|_| format!("--- page {number}")));
        lines.extend(page.lines.iter().map(|line| {
            format!(
                "{}{}",
                if line.is_ocr { "(OCR) " } else { "" },
                line.text.replace('\t', "  |  ")
            )
        }));
    }
    lines.extend(
        document
            .hidden
            .iter()
            .map(|hidden| format!("--- hidden, as {}: {}", hidden.reason, hidden.text)),
    );
    let elements = document
        .elements
        .iter()
        .filter(|element| is_xml || element.field.is_some());
    lines.extend((!is_xml && !document.elements.is_empty()).then(|| "--- embedded XML".to_owned()));
    lines.extend(elements.map(|element| format!("{}: {}", element.path, element.text)));
    lines.extend(
        document
            .embedded_fault
            .iter()
            .map(|why| format!("--- the embedded XML was not read: {why}")),
    );
    lines
}
