use std::{
    io::{BufRead, BufReader, Read},
    mem,
};

use gate_core::log::{LogError, MAX_EVENT_BYTES};

use super::{
    Item, Transferred,
    line::{FORMAT, Header, Line, VERSION},
    tally::Tally,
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
    let (mut tally, mut rows) = (Tally::new(), Rows::default());
    header(lines.next()?.unwrap_or_default()).map_err(LogError::Refused)?;
    loop {
        let Some(line) = lines.next()? else {
            return Err(lines.damaged("the export was cut short before this line"));
        };
        let is_last = add(line, &mut tally, &mut rows).map_err(|problem| match problem {
            LogError::Damaged(problem) => lines.damaged(&problem),
            other => LogError::Refused(format!("line {}: {other}", lines.number)),
        })?;
        if is_last || rows.is_full() {
            take(mem::take(&mut rows))?;
        }
        if is_last {
            return if lines.next()?.is_some() {
                Err(lines.damaged("text follows the end"))
            } else {
                Ok(tally.total())
            };
        }
    }
}

fn header(line: &[u8]) -> Result<(), String> {
    match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)) {
        Ok(Header {
            format,
            version: 1..=VERSION,
        }) if format == FORMAT => Ok(()),
        Ok(Header { format, version }) if format == FORMAT => Err(format!(
            "the export has version {version} and this gate reads up to {VERSION}; upgrade gate"
        )),
        _ => Err(match line {
            [] => "the export is empty",
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                "the export was saved as UTF-16; it must stay UTF-8"
            }
            [0x1f, 0x8b, ..] => "the export is compressed with gzip; unpack it first",
            _ if line.starts_with(b"SQLite format") => {
                "this is a store, not an export; run `gate log export` on it"
            }
            _ => "line 1 is not that of `gate log export`",
        }
        .to_owned()),
    }
}

/// Returns whether it is the last line.
fn add(line: &[u8], tally: &mut Tally, rows: &mut Rows) -> Result<bool, LogError> {
    let Line { content, sum } = serde_json::from_slice(line).map_err(|error| {
        LogError::Damaged(
            if error.is_eof() {
                "the line was cut short"
            } else {
                "the line cannot be read"
            }
            .to_owned(),
        )
    })?;
    let item = content
        .into_item(|| tally.head())
        .map_err(LogError::Damaged)?;
    let event = tally.count(&item)?;
    if sum != tally.sum() {
        return Err(LogError::Damaged(
            "the line was changed or moved, or the one before it is missing".to_owned(),
        ));
    }
    match (item, event) {
        (Item::Event(record), Some(event)) => rows.add_event(record, &event),
        (Item::Blob(digest, bytes), _) => rows.add_blob(digest, bytes),
        (Item::Answer(key, seqs), _) => drop(rows.answers.insert(key, seqs)),
        (item, _) => return Ok(matches!(item, Item::End(_))),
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
            match self
                .text
                .by_ref()
                .take(LONGEST_LINE as u64)
                .read_until(b'\n', &mut self.line)
            {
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
