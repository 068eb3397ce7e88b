//! The order of matching, from the surest evidence to the weakest.

use std::collections::{BTreeMap, HashMap, HashSet};

use gate_core::{Context, GateError};

use super::{
    desk::ManualMatch,
    groups,
    line::{Line, Side},
    pairs::pair,
};

/// A cheque may be cashed months after it was written.
const ID_DAYS: i64 = 180;

/// What accounts for some lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum How {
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

pub(super) struct Match<'a> {
    pub how: How,
    pub lines: Vec<&'a Line>,
}

/// Only [`take`](Self::take) adds a match, and it refuses a line that is in another.
pub(super) struct Matching<'a> {
    lines: Vec<&'a Line>,
    taken: HashSet<(Side, usize)>,
    matches: Vec<Match<'a>>,
}

/// A manual match, with those of its lines that the files hold.
pub(super) struct Recalled<'a> {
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

    pub fn take(&mut self, how: How, lines: Vec<&'a Line>) {
        if !lines.is_empty() && lines.iter().all(|line| self.is_free(line)) {
            self.taken
                .extend(lines.iter().map(|line| (line.side, line.rank)));
            self.matches.push(Match { how, lines });
        }
    }

    /// Applies the manual matches, and returns those that touch the period.
    pub fn recall(&mut self, manual: &'a [ManualMatch]) -> Vec<Recalled<'a>> {
        let by_id =
            HashMap::<_, _>::from_iter(self.lines.iter().map(|line| (line.id.as_str(), *line)));
        let mut recalled = Vec::new();
        for manual in manual {
            let ids = || manual.bank.iter().chain(&manual.books).map(String::as_str);
            let lines = Vec::from_iter(ids().filter_map(|id| by_id.get(id).copied()));
            let missing = Vec::from_iter(ids().filter(|id| !by_id.contains_key(id)));
            let is_in_period = lines.iter().any(|line| line.is_in_period);
            // Lines matched in another statement are not free for this one.
            if missing.is_empty() || !is_in_period {
                self.take(How::Manual, lines.clone());
            }
            if is_in_period {
                recalled.push(Recalled {
                    manual,
                    lines,
                    missing,
                });
            }
        }
        recalled
    }

    pub fn run(&mut self, days: i64, cx: &Context) -> Result<(), GateError> {
        let mut uses = HashMap::<&str, usize>::new();
        for id in self
            .lines
            .iter()
            .filter(|line| line.side == Side::Books)
            .flat_map(|line| &line.ids)
        {
            *uses.entry(id).or_default() += 1;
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
            How::Id,
            |line| line.ids.iter().map(String::as_str).collect(),
            reach,
        );
        self.pair_by(
            How::Ref,
            |line| line.refs.iter().map(String::as_str).collect(),
            |_| days,
        );
        groups::by_keys(self, days);
        self.pair_by(How::AmountAndDate, |_| vec![""], |_| days);
        groups::by_sum(self, days, cx)
    }

    fn pair_by(
        &mut self,
        how: How,
        keys: impl Fn(&'a Line) -> Vec<&'a str>,
        reach: impl Fn(&str) -> i64,
    ) {
        let mut alike = BTreeMap::<_, Vec<&Line>>::new();
        for line in self.free() {
            keys(line)
                .into_iter()
                .for_each(|key| alike.entry((&line.amount, key)).or_default().push(line));
        }
        for ((_, key), mut lines) in alike {
            lines.retain(|line| self.is_free(line));
            pair(&lines, reach(key))
                .into_iter()
                .for_each(|pair| self.take(how, pair.to_vec()));
        }
    }

    /// Names every line of the period that is still free as a delta.
    pub fn give_up(&mut self) {
        for line in self.free().into_iter().filter(|line| line.is_in_period) {
            self.take(
                if line.side == Side::Bank {
                    How::BankOnly
                } else {
                    How::BooksOnly
                },
                vec![line],
            );
        }
    }
}

impl Match<'_> {
    pub fn is_in_period(&self) -> bool {
        self.lines.iter().any(|line| line.is_in_period)
    }
}
