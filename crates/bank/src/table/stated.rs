//! The balances that a title or a footer states. One is used only if all its words are known and
//! one figure is its own.

use gate_values::{Amount, Date, table::Row};

use super::{
    cell,
    conventions::Conventions,
    header::Role,
    layout::Layout,
    tokens::{self, Kind, Token},
    words::{self, Summary},
};
use crate::{Unused, error::Fault, field};

pub struct StatedBalance {
    pub summary: Summary,
    pub date: Option<Date>,
    pub amount: Amount,
    /// Whether its minus may be a mere dash.
    pub is_sign_open: bool,
}

/// Each balance that the row names, or why it is not used. `columns` is given if the row is laid
/// out as the table is.
pub fn read(
    row: &Row,
    columns: Option<&Layout>,
    conventions: &mut Conventions,
) -> Result<Vec<Result<StatedBalance, Unused>>, Fault> {
    if !row.cells.iter().any(|text| words::names_balance(text)) {
        return Ok(Vec::new());
    }
    let tokens = tokens::tokenize(row);
    let clauses = clauses(&tokens);
    let columns = columns.filter(|_| clauses.len() == 1);
    clauses
        .into_iter()
        .map(|clause| balance(clause, row, columns, conventions))
        .collect()
}

/// A clause runs from a balance's name to the next, or to another caption with its own figure:
/// `Ancien solde;10,00;Nouveau solde;20,00;Frais;1,00` has two, and the fees are in neither.
fn clauses(tokens: &[Token]) -> Vec<&[Token]> {
    let mut starts: Vec<_> = (0..tokens.len())
        .filter(|at| tokens.get(*at).is_some_and(is_balance_name))
        .collect();

    // What stands before the first name belongs to it: the row's date, and the amount too if none
    // follows.
    if let Some(first) = starts.first_mut() {
        let (before, after) = tokens.split_at(*first);
        *first = match before.iter().rposition(is_value) {
            Some(value) if after.iter().any(is_figure) => value + 1,
            _ => 0,
        };
    }

    let ends = starts.iter().copied().skip(1).chain([tokens.len()]);
    starts
        .iter()
        .zip(ends)
        .filter_map(|(start, end)| tokens.get(*start..end))
        .filter_map(before_next_caption)
        .collect()
}

fn before_next_caption(clause: &[Token]) -> Option<&[Token]> {
    let name = clause.iter().position(is_balance_name)?;
    let amount = (name..clause.len()).find(|at| clause.get(*at).is_some_and(is_figure));
    let caption = (amount.unwrap_or(clause.len())..clause.len())
        .find(|at| clause.get(*at..).is_some_and(starts_with_caption));
    clause.get(..caption.unwrap_or(clause.len()))
}

/// `Débit;1 200,00` does, while `Débiteur` is the balance's side whatever follows.
fn starts_with_caption(tokens: &[Token]) -> bool {
    let [caption, value, ..] = tokens else {
        return false;
    };
    match caption.kind {
        Kind::Words => is_value(value),
        Kind::Side(_) => {
            is_figure(value) && caption.text.len() > 2 && words::is_out(&caption.text).is_some()
        }
        _ => false,
    }
}

fn is_balance_name(token: &Token) -> bool {
    token.kind == Kind::Words && words::names_balance(&token.text)
}

fn is_value(token: &Token) -> bool {
    matches!(token.kind, Kind::Figure | Kind::Number | Kind::Missing)
}

fn is_figure(token: &Token) -> bool {
    token.kind == Kind::Figure
}

fn balance(
    clause: &[Token],
    row: &Row,
    columns: Option<&Layout>,
    conventions: &mut Conventions,
) -> Result<Result<StatedBalance, Unused>, Fault> {
    let all = |kind| clause.iter().filter(move |token| token.kind == kind);
    let label = Vec::from_iter(all(Kind::Words).map(|token| token.text.as_str())).join(" ");
    let figures = Vec::from_iter(all(Kind::Figure));

    if words::is_other_balance(&label) {
        return Ok(Err(Unused::NotBooked));
    }
    if figures.is_empty() {
        let is_missing = all(Kind::Missing).next().is_some();
        return Ok(Err(if is_missing {
            Unused::UnclearAmount
        } else {
            Unused::NoAmount
        }));
    }
    let summary = match words::summary(&label) {
        None | Some((Summary::Total | Summary::Available, _)) => {
            return Ok(Err(Unused::UnknownWords));
        }
        Some((summary, _)) => summary,
    };

    let Some(figure) = choose(figures, columns, conventions) else {
        return Ok(Err(Unused::UnclearAmount));
    };
    let Some(mut amount) = conventions.figure(&figure.text, row.line)? else {
        return Ok(Err(Unused::NoAmount));
    };

    let says_overdrawn = all(Kind::Side(true)).next().is_some();
    let says_in_credit = all(Kind::Side(false)).next().is_some();
    if says_in_credit && figure.has_loose_dash {
        amount = amount.abs();
    }
    if says_in_credit && (says_overdrawn || amount.is_negative()) {
        return Ok(Err(Unused::UnclearAmount));
    }
    let is_under_debits = columns.is_some() && conventions.is_debit(row, figure.column);
    let is_overdrawn =
        says_overdrawn || !says_in_credit && (is_under_debits || conventions.is_card());

    let date =
        all(Kind::Date).find_map(|token| conventions.date(token.text.trim_matches(['(', ')'])));
    Ok(Ok(StatedBalance {
        summary,
        date,
        is_sign_open: figure.has_loose_dash && !says_overdrawn && !says_in_credit,
        amount: field::signed(amount, is_overdrawn),
    }))
}

/// Of several figures, the one in the balance's column, else the only one that is not zero, else
/// the only one with cents.
fn choose<'a>(
    mut figures: Vec<&'a Token>,
    columns: Option<&Layout>,
    conventions: &Conventions,
) -> Option<&'a Token> {
    let value = |token: &Token| conventions.readable_figure(&token.text);
    let preferences: [&dyn Fn(&Token) -> bool; 3] = [
        &|token| columns.is_some_and(|layout| layout.role(token.column) == Role::Balance),
        &|token| value(token).is_none_or(|amount| !amount.is_zero()),
        &|token| cell::is_money(&token.text) || value(token).is_none(),
    ];
    for is_preferred in preferences {
        if figures.iter().any(|token| is_preferred(token)) {
            figures.retain(|token| is_preferred(token));
        }
    }
    let (first, others) = figures.split_first()?;
    others
        .iter()
        .all(|other| value(other) == value(first))
        .then_some(first)
}
