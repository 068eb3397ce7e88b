use std::io::{self, Write};

use gate_core::{Finding, Lang, Report, Severity, Text};

use crate::{groups, text::inert, words};

const COLUMNS: [Text; 15] = [
    Text::new("gate", "contrôle"),
    Text::new("verdict", "verdict"),
    Text::new("rule", "règle"),
    Text::new("severity", "gravité"),
    Text::new("message", "message"),
    Text::new("occurrences", "occurrences"),
    Text::new("artifact", "fichier"),
    Text::new("line", "ligne"),
    Text::new("column", "colonne"),
    Text::new("page", "page"),
    Text::new("field", "champ"),
    Text::new("excerpt", "extrait"),
    Text::new("help", "aide"),
    Text::new("acknowledged", "justification"),
    Text::new("id", "identifiant"),
];

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let lang = reports.first().map_or(Lang::En, |report| report.lang);
    let mut sheet = vec![COLUMNS.map(|name| name.get(lang).to_owned()).to_vec()];
    for mut row in reports.iter().flat_map(rows) {
        row.resize(COLUMNS.len(), String::new());
        sheet.push(row.iter().map(|cell| inert(cell)).collect());
    }
    write_sheet(sheet, lang, out)
}

/// Writes rows as the CSV that a spreadsheet in this language opens. Foreign text must be [`inert`]
/// already.
pub fn write_sheet(
    rows: impl IntoIterator<Item = Vec<String>>,
    lang: Lang,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Excel needs the mark to read UTF-8.
    out.write_all("\u{feff}".as_bytes())?;

    let mut sheet = csv::WriterBuilder::new()
        .delimiter(lang.csv_delimiter())
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    for row in rows {
        sheet.write_record(row).map_err(to_io_error)?;
    }
    sheet.flush()
}

/// The kind of an I/O error is kept, so that a caller can tell a closed pipe.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// A row stops at its last filled column.
fn rows(report: &Report) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    if let Some(error) = &report.error {
        rows.push(first_cells(report, "", None, error));
    }
    for group in groups::of(report) {
        for finding in &group.findings {
            rows.push(finding_row(report, finding));
        }

        let unlisted = group.unlisted();
        if unlisted > 0 {
            let message = words::unlisted(unlisted, report.lang);
            let mut row = first_cells(report, group.rule, Some(group.severity), &message);
            row.push(unlisted.to_string());
            rows.push(row);
        }
    }
    rows
}

/// The columns from `gate` to `message`.
fn first_cells(
    report: &Report,
    rule: &str,
    severity: Option<Severity>,
    message: &str,
) -> Vec<String> {
    let verdict = words::verdict(report.verdict(), report.lang);
    let severity = severity.map_or("", |severity| words::severity(severity, report.lang));
    let cells = [&report.gate, verdict, rule, severity, message];
    cells.map(str::to_owned).to_vec()
}

fn finding_row(report: &Report, finding: &Finding) -> Vec<String> {
    let at = &finding.location;
    let details = [
        Some(finding.occurrences.to_string()),
        at.artifact.clone(),
        at.line.map(|line| line.to_string()),
        at.column.map(|column| column.to_string()),
        at.page.map(|page| page.to_string()),
        at.field.clone().or(at.pointer.clone()),
        finding.excerpt.as_ref().map(|excerpt| excerpt.text.clone()),
        Some(finding.help.clone()),
        finding.acknowledged.clone(),
        Some(finding.id.clone()),
    ];

    let mut row = first_cells(
        report,
        &finding.rule,
        Some(finding.severity),
        &finding.message,
    );
    row.extend(details.map(Option::unwrap_or_default));
    row
}
