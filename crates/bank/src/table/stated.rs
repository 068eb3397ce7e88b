//! The balances that a title or a footer states. One is used only if all its words are known and one figure is its own.

use gate_values::{Amount, Date, table::Row};

use super::{
    cell,
    habits::Habits,
    header::Role,
    layout::Layout,
    pieces::{self, Kind, Piece},
    words::{self, Summary},
};
use crate::{Unused, error::Fault, field};

pub struct Stated {
    pub summary: Summary,
    pub date: Option<Date>,
    pub amount: Amount,
}

/// Each balance that the row names, or why it is not used. `columns` is given if the row is laid out as the table is.
pub fn read(
    row: &Row,
    columns: Option<&Layout>,
    habits: &mut Habits,
) -> Result<Vec<Result<Stated, Unused>>, Fault> {
    if !row.cells.iter().any(|text| words::names_balance(text)) {
        return Ok(Vec::new());
    }
    let pieces = pieces::of(row);
    let clauses = clauses(&pieces);
    let columns = columns.filter(|_| clauses.len() == 1);
    clauses
        .into_iter()
        .map(|clause| balance(clause, row, columns, habits))
        .collect()
}

/// A clause runs from a balance's name to the next, or to another caption with its own figure.
fn clauses(pieces: &[Piece]) -> Vec<&[Piece]> {
    let is_name = |piece: &Piece| piece.kind == Kind::Words && words::names_balance(&piece.text);
    let is_value =
        |piece: &Piece| matches!(piece.kind, Kind::Figure | Kind::Number | Kind::Missing);
    let mut starts =
        Vec::from_iter((0..pieces.len()).filter(|at| pieces.get(*at).is_some_and(is_name)));
    // What stands before the first name belongs to it: the row's date, and the amount too if none follows.
    if let Some(first) = starts.first_mut() {
        let is_followed = pieces
            .iter()
            .skip(*first)
            .any(|piece| piece.kind == Kind::Figure);
        *first = pieces
            .iter()
            .take(*first)
            .rposition(is_value)
            .filter(|_| is_followed)
            .map_or(0, |at| at + 1);
    }
    let ends = starts.iter().copied().skip(1).chain([pieces.len()]);
    let clause = |(start, end): (&usize, usize)| {
        let clause = pieces.get(*start..end)?;
        let name = clause.iter().position(is_name)?;
        let amount = clause
            .iter()
            .skip(name)
            .position(|piece| piece.kind == Kind::Figure);
        let amount = amount.map_or(clause.len(), |at| name + at);
        let is_caption = |at: &usize| match clause.get(*at..) {
            Some(
                [
                    Piece {
                        kind: Kind::Words, ..
                    },
                    value,
                    ..,
                ],
            ) => is_value(value),
            // `Débit;1 200,00` is a caption, and `Débiteur` is the balance's side whatever follows.
            Some(
                [
                    Piece {
                        kind: Kind::Side(_),
                        text,
                        ..
                    },
                    value,
                    ..,
                ],
            ) => value.kind == Kind::Figure && text.len() > 2 && words::is_out(text).is_some(),
            _ => false,
        };
        clause.get(
            ..(amount..clause.len())
                .find(is_caption)
                .unwrap_or(clause.len()),
        )
    };
    starts.iter().zip(ends).filter_map(clause).collect()
}

fn balance(
    clause: &[Piece],
    row: &Row,
    columns: Option<&Layout>,
    habits: &mut Habits,
) -> Result<Result<Stated, Unused>, Fault> {
    let all = |kind| clause.iter().filter(move |piece| piece.kind == kind);
    let label = Vec::from_iter(all(Kind::Words).map(|piece| piece.text.as_str())).join(" ");
    let figures = Vec::from_iter(all(Kind::Figure));
    let summary = match words::summary(&label) {
        _ if words::is_other_balance(&label) => return Ok(Err(Unused::NotBooked)),
        _ if figures.is_empty() && all(Kind::Missing).next().is_some() => {
            return Ok(Err(Unused::UnclearAmount));
        }
        _ if figures.is_empty() => return Ok(Err(Unused::NoAmount)),
        None | Some((Summary::Total | Summary::Available, _)) => {
            return Ok(Err(Unused::UnknownWords));
        }
        Some((summary, _)) => summary,
    };
    let Some(figure) = choose(figures, columns, habits) else {
        return Ok(Err(Unused::UnclearAmount));
    };
    let Some(amount) = habits.figure(&figure.text, row.line)? else {
        return Ok(Err(Unused::NoAmount));
    };
    let says = |is_overdrawn| all(Kind::Side(is_overdrawn)).next().is_some();
    let is_overdrawn = match (says(true), says(false)) {
        (is_overdrawn, true) if is_overdrawn || amount.is_negative() => {
            return Ok(Err(Unused::UnclearAmount));
        }
        (false, false) => columns.is_some() && habits.is_debit(row, figure.column),
        (is_overdrawn, _) => is_overdrawn,
    };
    let date = all(Kind::Date).find_map(|piece| habits.date(piece.text.trim_matches(['(', ')'])));
    Ok(Ok(Stated {
        summary,
        date,
        amount: field::signed(amount, is_overdrawn),
    }))
}

/// Of several figures, the one in the balance's column, else the only one that is not zero, else the only one with cents.
fn choose<'a>(
    mut figures: Vec<&'a Piece>,
    columns: Option<&Layout>,
    habits: &Habits,
) -> Option<&'a Piece> {
    let value = |piece: &Piece| habits.figure(&piece.text, 0).ok().flatten();
    let preferences: [&dyn Fn(&Piece) -> bool; 3] = [
        &|piece| columns.is_some_and(|layout| layout.role(piece.column) == Role::Balance),
        &|piece| value(piece).is_none_or(|amount| !amount.is_zero()),
        &|piece| cell::is_money(&piece.text) || value(piece).is_none(),
    ];
    for is_preferred in preferences {
        if figures.iter().any(|piece| is_preferred(piece)) {
            figures.retain(|piece| is_preferred(piece));
        }
    }
    let (first, others) = figures.split_first()?;
    others
        .iter()
        .all(|other| value(other) == value(first))
        .then_some(first)
}
