use std::io::{self, Write};

use gate_core::{Lang, Report};

use crate::{groups, text::inert, words};

const COLUMNS: [(&str, &str); 15] = [
    ("gate", "contrôle"),
    ("verdict", "verdict"),
    ("rule", "règle"),
    ("severity", "gravité"),
    ("message", "message"),
    ("occurrences", "occurrences"),
    ("artifact", "fichier"),
    ("line", "ligne"),
    ("column", "colonne"),
    ("page", "page"),
    ("field", "champ"),
    ("excerpt", "extrait"),
    ("help", "aide"),
    ("acknowledged", "justification"),
    ("id", "identifiant"),
];

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let lang = reports.first().map_or(Lang::En, |report| report.lang);
    let head = COLUMNS
        .map(|(english, french)| lang.pick(english, french).to_owned())
        .to_vec();
    let filled = |mut row: Vec<String>| {
        row.resize(COLUMNS.len(), String::new());
        row.iter().map(|cell| inert(cell)).collect()
    };
    write_sheet(
        [head]
            .into_iter()
            .chain(reports.iter().flat_map(rows).map(filled)),
        lang,
        out,
    )
}

/// Writes rows as the CSV that a spreadsheet in this language opens. Foreign text must be [`inert`] already.
pub fn write_sheet(
    rows: impl IntoIterator<Item = Vec<String>>,
    lang: Lang,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Excel needs the mark to read UTF-8, and splits on semicolons where the decimal mark is a comma.
    out.write_all("\u{feff}".as_bytes())?;
    let mut builder = csv::WriterBuilder::new();
    let mut sheet = builder
        .delimiter(lang.pick(b',', b';'))
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    // The kind of an I/O error is kept, so that a caller can tell a closed pipe.
    let unwrapped = |error: csv::Error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    };
    rows.into_iter()
        .try_for_each(|row| sheet.write_record(row))
        .map_err(unwrapped)?;
    sheet.flush()
}

fn rows(report: &Report) -> Vec<Vec<String>> {
    let lang = report.lang;
    let start = |rule: &str, severity: &str, message: &str| {
        Vec::from(
            [
                &report.gate,
                words::verdict(report.verdict(), lang),
                rule,
                severity,
                message,
            ]
            .map(str::to_owned),
        )
    };
    let mut rows = Vec::from_iter(report.error.iter().map(|error| start("", "", error)));
    for group in groups::of(report) {
        for finding in &group.findings {
            let at = &finding.location;
            let number = |number: Option<u64>| number.map(|number| number.to_string());
            let rest = [
                number(Some(finding.occurrences)),
                at.artifact.clone(),
                number(at.line),
                number(at.column),
                number(at.page.map(u64::from)),
                at.field.clone().or(at.pointer.clone()),
                finding.excerpt.as_ref().map(|excerpt| excerpt.text.clone()),
                Some(finding.help.clone()),
                finding.acknowledged.clone(),
                Some(finding.id.clone()),
            ];
            let mut row = start(
                &finding.rule,
                words::severity(finding.severity, lang),
                &finding.message,
            );
            row.extend(rest.map(Option::unwrap_or_default));
            rows.push(row);
        }
        if group.unlisted() > 0 {
            let mut row = start(
                group.rule,
                words::severity(group.severity, lang),
                &words::unlisted(group.unlisted(), lang),
            );
            row.push(group.unlisted().to_string());
            rows.push(row);
        }
    }
    rows
}
