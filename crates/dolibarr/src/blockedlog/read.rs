use std::borrow::Cow;

use gate_values::text::{self, NotText};
use jiff::civil::DateTime;
use md5::Md5;
use sha2::{Digest, Sha256};

use super::{
    Checksum, Export, Format, Row,
    records::{Record, records},
};
use crate::DolibarrError;

const V1_COLUMNS: usize = 13;
const V2_COLUMNS: usize = 17;

pub(super) fn export(bytes: &[u8]) -> Result<Export, DolibarrError> {
    let text = decode(bytes)?;
    let mut records = records(&text);
    let header = records.next().ok_or_else(|| fault(1, "it is empty"))?;
    let is_utc = header.cell(0).starts_with("BEGIN");
    if header.width() < V1_COLUMNS {
        return Err(fault(
            header.line,
            "its header lacks the export's columns; give the file as it was downloaded",
        ));
    }

    let entity = stated(header.cell(0), "entity=").unwrap_or("1");
    let mut export = Export {
        previous: stated(header.last(), "previoushash=").map(str::to_ascii_lowercase),
        exported_at: stated(header.cell(0), "date=").and_then(|time| time.parse().ok()),
        is_utc,
        rows: Vec::new(),
        checksum: Checksum::Missing,
        last_line: header.line,
    };

    for record in records {
        export.last_line = record.line;
        if export.checksum != Checksum::Missing {
            return Err(fault(
                record.line,
                "it follows the `END` line; check one export at a time",
            ));
        }

        match record.cell(0) {
            end if end.starts_with("END") => {
                export.checksum = checksum(text.get(..record.start).unwrap_or_default(), end);
            }
            first if first.starts_with("SUMMARY") => {}
            _ if is_utc => export.rows.push(v2_row(&record, entity)?),
            _ => {
                if export.rows.is_empty() {
                    export.previous = previous_signature(record.cell(11));
                }
                export.rows.push(v1_row(&record)?);
            }
        }
    }
    Ok(export)
}

/// Signatures cover the UTF-8 that Dolibarr wrote. A guessed charset would make a sound row look
/// tampered with.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, DolibarrError> {
    text::decode(bytes).map_err(|error| match error {
        NotText::Invalid { line, encoding } => {
            let problem = format!("it is not valid {encoding}; give the file as it was downloaded");
            fault(line as u64, problem)
        }
        other => fault(1, other.to_string()),
    })
}

/// A V1 export gives the signature that it continues as the last hash in its first row's status.
fn previous_signature(status: &str) -> Option<String> {
    let is_hash =
        |word: &&str| word.len() >= 32 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    status
        .rsplit([' ', ':'])
        .find(is_hash)
        .map(str::to_ascii_lowercase)
}

fn v1_row(record: &Record<'_>) -> Result<Row, DolibarrError> {
    let cell = |index| record.cell(index);
    // Before the version had a column, the data stood in its place.
    let (data, debug) = if cell(12).starts_with('{') {
        (cell(12), cell(13))
    } else {
        (cell(13), cell(14))
    };
    let hint = |index| {
        debug
            .split('|')
            .nth(index)
            .and_then(|seconds| seconds.parse().ok())
    };
    Ok(Row {
        line: record.line,
        id: id(record, 0, V1_COLUMNS)?,
        action: cell(3).to_owned(),
        reference: cell(8).to_owned(),
        amount: cell(5).parse().ok(),
        logged: time(record, 1)?,
        dated: time(record, 7)?,
        hints: [hint(0), hint(4)],
        signature: cell(9).to_ascii_lowercase(),
        format: Format::V1,
        around: v1_text(cell(3), cell(5), cell(8), cell(2), data),
    })
}

fn v1_text(action: &str, amount: &str, reference: &str, user: &str, data: &str) -> [String; 3] {
    [
        String::new(),
        [action, php_float(amount), reference].join("|"),
        [user, data].join("|"),
    ]
}

fn v2_row(record: &Record<'_>, entity: &str) -> Result<Row, DolibarrError> {
    let cell = |index| record.cell(index);
    let id = id(record, 1, V2_COLUMNS)?;
    let (format, around) = match cell(15) {
        "" | "V1" => (
            Format::V1,
            v1_text(cell(3), cell(7), cell(8), cell(10), cell(13)),
        ),
        "V2" => {
            let between = [
                cell(3),
                cell(4),
                cell(5),
                php_float(cell(6)),
                php_float(cell(7)),
                cell(8),
            ];
            let after = [cell(10), cell(11), cell(12), cell(13)];
            (
                Format::V2,
                [format!("{entity}|"), between.join("|"), after.join("|")],
            )
        }
        other => {
            return Err(fault(
                record.line,
                format!("its signature format `{other:.20}` is not known"),
            ));
        }
    };
    Ok(Row {
        line: record.line,
        id,
        action: cell(3).to_owned(),
        reference: cell(8).to_owned(),
        amount: cell(7).parse().ok(),
        logged: time(record, 2)?,
        dated: time(record, 9)?,
        hints: [None; 2],
        signature: cell(16).to_ascii_lowercase(),
        format,
        around,
    })
}

fn id(record: &Record<'_>, index: usize, columns: usize) -> Result<u64, DolibarrError> {
    if record.width() < columns {
        return Err(fault(
            record.line,
            format!(
                "it has {} columns, and a row has at least {columns}",
                record.width()
            ),
        ));
    }
    record.cell(index).parse().map_err(|_| {
        fault(
            record.line,
            format!("`{:.20}` is not a row id", record.cell(index)),
        )
    })
}

fn time(record: &Record<'_>, index: usize) -> Result<Option<DateTime>, DolibarrError> {
    let text = record.cell(index);
    if text.is_empty() {
        return Ok(None);
    }
    text.parse().map(Some).map_err(|_| {
        let problem =
            format!("`{text:.40}` is not Dolibarr's date; was it saved from a spreadsheet?");
        fault(record.line, problem)
    })
}

/// An amount as PHP prints it: `120.50000000` gives `120.5`.
fn php_float(amount: &str) -> &str {
    if amount.contains('.') {
        amount.trim_end_matches('0').trim_end_matches('.')
    } else {
        amount
    }
}

/// The word after a key such as `entity=`.
fn stated<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_whitespace()
        .find_map(|word| word.strip_prefix(key))
}

fn checksum(before: &str, end: &str) -> Checksum {
    let holds = |text: &str| match stated(end, "sha256=") {
        Some(sum) => hex::encode(Sha256::digest(text)) == sum,
        None => stated(end, "md5=") == Some(&hex::encode(Md5::digest(text))),
    };
    if holds(before) || holds(&before.replace("\r\n", "\n")) {
        Checksum::Intact
    } else {
        Checksum::Broken
    }
}

fn fault(line: u64, problem: impl Into<String>) -> DolibarrError {
    DolibarrError::Export {
        line,
        problem: problem.into(),
    }
}
