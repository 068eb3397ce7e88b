//! The flat form. Chunks are split and inspected on every core, then posted to the books in file order.

mod chunk;
mod encoding;
mod header;
mod layout;
mod pipeline;
mod scan;
mod totals;

use gate_core::GateError;

use super::{
    excerpts::Atlas,
    faults::Line,
    reading::{Part, Year},
    rules::Kind,
    stream::CHUNK,
};
use chunk::Chunk;
use encoding::Evidence;
pub(super) use layout::Layout;

/// Posting is serial, and bounds what more threads could add.
const MOST_THREADS: usize = 4;

/// What the chunks of a part add up to.
struct Progress<'a> {
    year: &'a mut Year,
    chunks: Vec<(u64, u64)>,
    encoding: Evidence,
    /// The first line whose ending TCD would not see.
    glued: Option<Line>,
}

pub(super) fn read(part: &Part<'_>, year: &mut Year) -> Result<Atlas, GateError> {
    let start = year.lines;
    let form = header::read(part, year);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if part.size > CHUNK as u64 {
        cores.min(MOST_THREADS)
    } else {
        1
    };
    let progress = Progress {
        year,
        chunks: Vec::new(),
        encoding: Evidence::default(),
        glued: None,
    };
    let progress = pipeline::run(
        part.stream.chunks(0)?,
        threads,
        progress,
        |offset, text, scan, turn| {
            let encoding = Evidence::of(text);
            let chunk = Chunk::parse(
                text,
                scan,
                &form,
                if offset == 0 {
                    form.lines_above_data
                } else {
                    0
                },
            );
            turn.take(|progress| {
                (part.checkpoint)(offset)?;
                let before = progress.year.advance(chunk.lines())?;
                progress.chunks.push(((before - start).into(), offset));
                progress.encoding.extend(encoding, before);
                progress.glued = progress.glued.or(chunk.glued.map(|line| before + line));
                chunk.post(before, progress.year);
                Ok(())
            })
        },
    )?;
    let Progress {
        year,
        chunks,
        encoding,
        glued,
    } = progress;
    encoding.report(&mut year.faults);
    year.faults.tcd.reject_if(
        Kind::LineEndingMixed,
        glued.is_some_and(|line| line < year.lines),
    );
    Ok(Atlas {
        stream: part.stream.clone(),
        chunks,
        layout: Some(form.layout),
        abandoned: false,
    })
}
