//! The order of matching, from the surest evidence to the weakest.

use std::collections::{BTreeMap, HashMap, HashSet};

use gate_core::{Context, GateError};

use super::{
    differences, groups,
    line::{Line, Side},
    manual::ManualMatch,
    pairs::pair,
};

/// A cheque may be cashed months after it was written.
const ID_DAYS: i64 = 180;

/// What accounts for some lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchKind {
    BankOnly,
    BooksOnly,
    OwnTransfer,
    Fee,
    ClearedEarlier,
    Manual,
    Grouped,
    Split,
    AmountAndDate,
    Ref,
    Id,
}

impl MatchKind {
    pub fn is_unmatched(self) -> bool {
        matches!(self, Self::BankOnly | Self::BooksOnly)
    }
}

pub(super) struct Match<'a> {
    pub kind: MatchKind,
    pub lines: Vec<&'a Line>,
}

/// Only [`take`](Self::take) adds a match, and it refuses a line that is in another.
pub(super) struct Matching<'a> {
    lines: Vec<&'a Line>,
    taken: HashSet<(Side, usize)>,
    matches: Vec<Match<'a>>,
}

/// A manual match, with those of its lines that the files hold.
pub(super) struct ManualLines<'a> {
    pub manual: &'a ManualMatch,
    pub lines: Vec<&'a Line>,
    pub missing: Vec<&'a str>,
}

impl<'a> Matching<'a> {
    pub fn new(bank: &'a [Line], books: &'a [Line]) -> Self {
        let mut lines = Vec::from_iter(bank.iter().chain(books));
        lines.sort_by_key(|line| (line.side, line.order()));
        Self {
            lines,
            taken: HashSet::new(),
            matches: Vec::new(),
        }
    }

    pub fn is_free(&self, line: &Line) -> bool {
        !self.taken.contains(&(line.side, line.rank))
    }

    /// The bank's, then the books', each by date.
    pub fn free(&self) -> Vec<&'a Line> {
        self.lines
            .iter()
            .copied()
            .filter(|line| self.is_free(line))
            .collect()
    }

    pub fn matches(&self) -> &[Match<'a>] {
        &self.matches
    }

    pub fn take(&mut self, kind: MatchKind, lines: Vec<&'a Line>) {
        if !lines.is_empty() && lines.iter().all(|line| self.is_free(line)) {
            self.taken
                .extend(lines.iter().map(|line| (line.side, line.rank)));
            self.matches.push(Match { kind, lines });
        }
    }

    /// Applies the manual matches, and returns those that touch the period.
    pub fn apply_manual(&mut self, manual: &'a [ManualMatch]) -> Vec<ManualLines<'a>> {
        let by_id =
            HashMap::<_, _>::from_iter(self.lines.iter().map(|line| (line.id.as_str(), *line)));
        let mut manual_lines = Vec::new();
        for manual in manual {
            let ids = || manual.bank.iter().chain(&manual.books).map(String::as_str);
            let lines = Vec::from_iter(ids().filter_map(|id| by_id.get(id).copied()));
            let missing = Vec::from_iter(ids().filter(|id| !by_id.contains_key(id)));
            let is_in_period = lines.iter().any(|line| line.is_in_period);
            // Lines matched in another statement are not free for this one.
            if missing.is_empty() || !is_in_period {
                self.take(MatchKind::Manual, lines.clone());
            }
            if is_in_period {
                manual_lines.push(ManualLines {
                    manual,
                    lines,
                    missing,
                });
            }
        }
        manual_lines
    }

    pub fn run(&mut self, days: i64, cx: &Context) -> Result<(), GateError> {
        let mut uses = HashMap::<&str, usize>::new();
        for line in self.lines.iter().filter(|line| line.side == Side::Books) {
            for id in &line.ids {
                *uses.entry(id).or_default() += 1;
            }
        }
        // An id that comes back each month is a mandate's, and says nothing of which month.
        let reach = |id: &str| {
            if uses.get(id) == Some(&1) {
                days.max(ID_DAYS)
            } else {
                days
            }
        };
        self.pair_by(
            MatchKind::Id,
            |line| line.ids.iter().map(String::as_str).collect(),
            reach,
        );
        self.pair_by(
            MatchKind::Ref,
            |line| line.refs.iter().map(String::as_str).collect(),
            |_| days,
        );
        groups::by_keys(self, days);
        self.pair_by(MatchKind::AmountAndDate, |_| vec![""], |_| days);
        differences::match_all(self, days);
        groups::by_sum(self, days, cx)
    }

    /// Pairs the lines that have the same amount and share a key, within that key's reach in days.
    fn pair_by(
        &mut self,
        kind: MatchKind,
        keys: impl Fn(&'a Line) -> Vec<&'a str>,
        reach: impl Fn(&str) -> i64,
    ) {
        let mut alike = BTreeMap::<_, Vec<&Line>>::new();
        for line in self.free() {
            for key in keys(line) {
                alike.entry((&line.amount, key)).or_default().push(line);
            }
        }
        for ((_, key), mut lines) in alike {
            lines.retain(|line| self.is_free(line));
            for found in pair(&lines, reach(key)) {
                self.take(kind, found.to_vec());
            }
        }
    }

    /// Records every line of the period that is still free as being on its own side only.
    pub fn mark_unmatched(&mut self) {
        for line in self.free().into_iter().filter(|line| line.is_in_period) {
            let kind = match line.side {
                Side::Bank => MatchKind::BankOnly,
                Side::Books => MatchKind::BooksOnly,
            };
            self.take(kind, vec![line]);
        }
    }
}

impl Match<'_> {
    pub fn is_in_period(&self) -> bool {
        self.lines.iter().any(|line| line.is_in_period)
    }
}
