//! Where a transaction is in its file.

use std::iter;

use gate_bank::{Format, Statement};

use crate::{
    Source,
    anchor::{Found, Offsets},
};

/// Gives each anchor in that statement its transaction's object or records, or else the lines from
/// its first to the next one's. The file is decoded once for all of them.
pub(crate) fn add(source: &Source, statement: &Statement, found: &mut [Found]) {
    let mut anchors = found
        .iter_mut()
        .flatten()
        .filter(|anchor| anchor.source == source.name && anchor.transaction.is_some())
        .peekable();
    if anchors.peek().is_none() {
        return;
    }
    let Some(Ok(text)) = gate_bank::decode(&source.bytes) else {
        return;
    };

    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.chars().count();
        Some(*end)
    });
    let starts = Vec::from_iter(iter::once(0).chain(ends));
    let start_of = |line: u64| starts.get((line as usize).checked_sub(1)?).copied();

    for anchor in anchors {
        let (Some(line), Some(number)) = (anchor.line, anchor.transaction) else {
            continue;
        };
        let own = number
            .checked_sub(1)
            .and_then(|index| statement.transactions.get(index));
        if let Some(span) = own.and_then(|own| own.span.as_ref()) {
            let characters = |end: usize| text.get(..end).map_or(0, |own| own.chars().count());
            anchor.offsets = Some(Offsets::in_file(
                characters(span.start)..characters(span.end),
            ));
            continue;
        }

        // A fee shares its line with the transaction that it is for.
        let later = statement.transactions.iter().skip(number);
        let next_line = later.filter_map(|next| next.line).find(|next| *next > line);
        let end = match next_line {
            Some(next_line) => start_of(next_line),
            None if statement.format == Format::Csv => start_of(line + 1),
            None => starts.last().copied(),
        };
        if let (Some(start), Some(end)) = (start_of(line), end) {
            anchor.offsets = Some(Offsets::in_file(start..end));
        }
    }
}
