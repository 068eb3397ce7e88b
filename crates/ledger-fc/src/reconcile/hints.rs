//! What an unmatched line may have to do with another, for its finding to say.

use std::collections::HashMap;

use gate_values::Amount;

use super::{
    line::{Line, Side},
    matching::{Match, MatchKind},
};

/// How many earlier book lines of one amount are searched for a shared reference.
const MOST_EARLIER: usize = 32;

pub(super) struct Hints<'a> {
    /// By amount, the book lines from before the period that may not have cleared then.
    outstanding: HashMap<&'a Amount, Vec<&'a Line>>,
    /// The first line of each side that has an id or a ref.
    holders: HashMap<(Side, &'a str), (&'a Line, MatchKind)>,
    /// The matched book lines that have ids, by those, their amount and their day.
    cleared: HashMap<(&'a [String], &'a Amount, i64), &'a Line>,
}

impl<'a> Hints<'a> {
    pub fn new(matches: &[&Match<'a>], earlier: impl Iterator<Item = &'a Line>) -> Self {
        let mut outstanding = HashMap::<_, Vec<_>>::new();
        for line in earlier {
            outstanding.entry(&line.amount).or_default().push(line);
        }

        let mut holders = HashMap::new();
        let mut cleared = HashMap::new();
        for found in matches {
            for &line in &found.lines {
                for key in line.ids.iter().chain(&line.refs) {
                    holders
                        .entry((line.side, key.as_str()))
                        .or_insert((line, found.kind));
                }
                if found.lines.len() > 1 && line.side == Side::Books && !line.ids.is_empty() {
                    cleared.insert((line.ids.as_slice(), &line.amount, line.day), line);
                }
            }
        }
        Self {
            outstanding,
            holders,
            cleared,
        }
    }

    /// The matched book line that this one repeats, as a payment entered twice does.
    pub fn original_of(&self, line: &'a Line) -> Option<&'a Line> {
        self.cleared
            .get(&(line.ids.as_slice(), &line.amount, line.day))
            .copied()
    }

    /// A line of the other side that shares an id or a ref, and what became of it.
    pub fn partner_of(&self, line: &'a Line) -> Option<(&'a Line, MatchKind)> {
        let mut keys = line.ids.iter().chain(&line.refs);
        keys.find_map(|key| {
            self.holders
                .get(&(line.side.other(), key.as_str()))
                .copied()
        })
    }

    /// An earlier book line of the same amount: the latest that shares a reference, else the
    /// latest.
    pub fn take_outstanding(&mut self, bank: &Line) -> Option<&'a Line> {
        let books = self.outstanding.get_mut(&bank.amount)?;
        let shares_a_reference = |book: &&Line| {
            book.ids.iter().any(|id| bank.ids.contains(id))
                || book.refs.iter().any(|key| bank.refs.contains(key))
        };
        match books
            .iter()
            .rev()
            .take(MOST_EARLIER)
            .position(shares_a_reference)
        {
            Some(from_end) => Some(books.remove(books.len() - 1 - from_end)),
            None => books.pop(),
        }
    }
}
