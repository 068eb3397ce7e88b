//! The flat form. Chunks are split and inspected on every core, then posted to the books in file
//! order.

mod chunk;
mod columns;
mod encoding;
mod header;
mod layout;
mod pipeline;
mod scan;
mod totals;

use gate_core::GateError;

use super::{
    check::{Part, Year},
    excerpts::LineIndex,
    faults::Line,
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
    unseen_ending: Option<Line>,
}

pub(super) fn read(part: &Part<'_>, year: &mut Year) -> Result<LineIndex, GateError> {
    let start = year.lines;
    let dialect = header::read(part, year);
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
        unseen_ending: None,
    };
    let progress = pipeline::run(
        part.stream.chunks(0)?,
        threads,
        progress,
        |offset, text, scan, turn| {
            let encoding = Evidence::of(text);
            let skipped = if offset == 0 {
                dialect.lines_above_data
            } else {
                0
            };
            let chunk = Chunk::parse(text, scan, &dialect, skipped);
            turn.take(|progress| {
                (part.checkpoint)(offset)?;
                let before = progress.year.advance(chunk.lines())?;
                progress.chunks.push(((before - start).into(), offset));
                progress.encoding.extend(encoding, before);
                progress.unseen_ending = progress
                    .unseen_ending
                    .or(chunk.unseen_ending.map(|line| before + line));
                chunk.post(before, progress.year, part.listener);
                Ok(())
            })
        },
    )?;

    let Progress {
        year,
        chunks,
        encoding,
        unseen_ending,
    } = progress;
    encoding.report(&mut year.faults);
    year.faults.tcd.reject_if(
        Kind::LineEndingMixed,
        unseen_ending.is_some_and(|line| line < year.lines),
    );
    Ok(LineIndex {
        stream: part.stream.clone(),
        chunks,
        lines: start + 1..year.lines + 1,
        flat: Some((dialect.layout, dialect.requirements)),
        abandoned: false,
    })
}
