use std::io::{self, BufWriter, Write};

use gate_core::log::LogError;
use serde::Serialize;
use tokio::sync::mpsc;

use super::{
    Item, Transferred,
    line::{Content, FORMAT, Header, Line, VERSION},
    tally::Tally,
};

/// `None` if the rows stopped before their end. The text then lacks its last line, and no import takes it.
pub(super) fn all(
    mut items: mpsc::Receiver<Item>,
    out: impl Write,
) -> Result<Option<Transferred>, LogError> {
    let failed = |error| LogError::Store(format!("cannot write the export: {error}"));
    let (mut out, mut tally) = (BufWriter::with_capacity(1 << 16, out), Tally::new());
    line(
        &mut out,
        &Header {
            format: FORMAT.to_owned(),
            version: VERSION,
        },
    )
    .map_err(failed)?;
    while let Some(item) = items.blocking_recv() {
        tally.count(&item)?;
        let is_last = matches!(item, Item::End(_));
        line(
            &mut out,
            &Line {
                content: Content::of(item, || tally.head()),
                sum: tally.sum(),
            },
        )
        .map_err(failed)?;
        if is_last {
            out.flush().map_err(failed)?;
            return Ok(Some(tally.total()));
        }
    }
    Ok(None)
}

fn line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
