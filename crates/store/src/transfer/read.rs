use std::{
    io::{BufRead, BufReader, Read},
    mem,
};

use gate_core::log::{LogError, MAX_EVENT_BYTES};

use super::{
    Item, Transferred,
    checker::Checker,
    line::{FORMAT, Header, Line, VERSION},
};
use crate::rows::Rows;

/// Quoting an event's JSON at most doubles it.
const LONGEST_LINE: usize = 2 * MAX_EVENT_BYTES + (1 << 16);

/// Checks an export line by line, and hands over its rows.
pub(super) fn all(
    text: impl Read,
    mut take: impl FnMut(Rows) -> Result<(), LogError>,
) -> Result<Transferred, LogError> {
    let mut lines = Lines {
        text: BufReader::with_capacity(1 << 16, text),
        line: Vec::new(),
        number: 0,
    };
    let first_line = lines.next()?.unwrap_or_default();
    check_header(first_line).map_err(LogError::Refused)?;

    let mut checker = Checker::new();
    let mut rows = Rows::default();
    let mut has_ended = false;
    while !has_ended {
        let Some(line) = lines.next()? else {
            return Err(lines.damaged("the export was cut short before this line"));
        };
        has_ended = add(line, &mut checker, &mut rows).map_err(|problem| match problem {
            LogError::Damaged(problem) => lines.damaged(&problem),
            other => LogError::Refused(format!("line {}: {other}", lines.number)),
        })?;
        if has_ended || rows.is_full() {
            take(mem::take(&mut rows))?;
        }
    }

    if lines.next()?.is_some() {
        return Err(lines.damaged("text follows the end"));
    }
    Ok(checker.total())
}

fn check_header(line: &[u8]) -> Result<(), String> {
    let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let version = match serde_json::from_slice(json) {
        Ok(Header { format, version }) if format == FORMAT => version,
        _ => return Err(why_no_header(line).to_owned()),
    };
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "the export has version {version} and this gate reads up to {VERSION}; upgrade gate"
        ));
    }
    Ok(())
}

fn why_no_header(line: &[u8]) -> &'static str {
    match line {
        [] => "the export is empty",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "the export was saved as UTF-16; it must stay UTF-8",
        [0x1f, 0x8b, ..] => "the export is compressed with gzip; unpack it first",
        _ if line.starts_with(b"SQLite format") => {
            "this is a store, not an export; run `gate log export` on it"
        }
        _ => "line 1 is not that of `gate log export`",
    }
}

/// Returns whether it is the last line.
fn add(line: &[u8], checker: &mut Checker, rows: &mut Rows) -> Result<bool, LogError> {
    let damaged = |problem: &str| LogError::Damaged(problem.to_owned());
    let Line { content, sum } = match serde_json::from_slice(line) {
        Ok(line) => line,
        Err(error) if error.is_eof() => return Err(damaged("the line was cut short")),
        Err(_) => return Err(damaged("the line cannot be read")),
    };

    let item = content.into_item(checker.head()).map_err(damaged)?;
    let event = checker.check(&item)?;
    if sum != checker.sum() {
        return Err(damaged(
            "the line was changed or moved, or the one before it is missing",
        ));
    }

    match item {
        Item::Event(record) => {
            if let Some(event) = event {
                rows.add_event(record, &event);
            }
        }
        Item::Blob(digest, bytes) => rows.add_blob(digest, bytes),
        Item::Receipt(key, seqs) => {
            rows.receipts.insert(key, seqs);
        }
        Item::End(_) => return Ok(true),
    }
    Ok(false)
}

struct Lines<R> {
    text: BufReader<R>,
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    /// The next that is not blank.
    fn next(&mut self) -> Result<Option<&[u8]>, LogError> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut bounded = self.text.by_ref().take(LONGEST_LINE as u64);
            match bounded.read_until(b'\n', &mut self.line) {
                Err(error) => {
                    return Err(LogError::Store(format!("cannot read the export: {error}")));
                }
                Ok(0) => return Ok(None),
                Ok(LONGEST_LINE) => return Err(self.damaged("the line is longer than any event")),
                Ok(_) if self.line.trim_ascii().is_empty() => {}
                Ok(_) => return Ok(Some(self.line.trim_ascii())),
            }
        }
    }

    fn damaged(&self, problem: &str) -> LogError {
        LogError::Damaged(format!("line {}: {problem}", self.number))
    }
}
