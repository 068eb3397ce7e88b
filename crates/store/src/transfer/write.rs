use std::io::{self, BufWriter, Write};

use gate_core::log::LogError;
use serde::Serialize;
use tokio::sync::mpsc;

use super::{
    Item, Transferred,
    checker::Checker,
    line::{Content, FORMAT, Header, Line, VERSION},
};

/// `None` if the rows stopped before their end. The text then lacks its last line, and no import
/// takes it.
pub(super) fn all(
    mut items: mpsc::Receiver<Item>,
    out: impl Write,
) -> Result<Option<Transferred>, LogError> {
    let failed = |error| LogError::Store(format!("cannot write the export: {error}"));
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let header = Header {
        format: FORMAT.to_owned(),
        version: VERSION,
    };
    write_line(&mut out, &header).map_err(failed)?;

    let mut checker = Checker::new();
    while let Some(item) = items.blocking_recv() {
        checker.check(&item)?;
        let is_last = matches!(item, Item::End(_));
        let line = Line {
            content: Content::of(item, checker.head()),
            sum: checker.sum(),
        };
        write_line(&mut out, &line).map_err(failed)?;
        if is_last {
            out.flush().map_err(failed)?;
            return Ok(Some(checker.total()));
        }
    }
    Ok(None)
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
