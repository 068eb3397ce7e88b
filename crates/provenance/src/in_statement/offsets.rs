//! Where a transaction's lines are in its file.

use std::iter;

use gate_bank::{Format, Statement};

use crate::{
    Source,
    anchor::{Found, Offsets},
};

/// Gives each anchor in that statement the lines from its transaction's first to the next one's.
/// The file is decoded once for all of them.
pub(crate) fn add(source: &Source, statement: &Statement, found: &mut [Found]) {
    let has_lines = matches!(
        statement.format,
        Format::Csv | Format::Mt940 | Format::Ofx | Format::Camt
    );
    let mut anchors = found
        .iter_mut()
        .flatten()
        .filter(|anchor| anchor.source == source.name && anchor.transaction.is_some())
        .peekable();
    if !has_lines || anchors.peek().is_none() {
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
