//! An invoice as the steps so far should leave it.

use std::collections::{HashSet, VecDeque};

use gate_values::Amount;

use crate::{
    cell::{Cell, Cells},
    changes::{Change, ChangeKind},
    manifest::Step,
    pricing::{one, price},
    profile::Profile,
    snapshot::{Phase, Record},
};

#[derive(Debug)]
pub(super) struct Expected<'a, 'p> {
    /// The first step that names it.
    pub step: &'a Step<'p>,
    pub old: Option<&'a Record<'p>>,
    pub created: bool,
    pub cells: Cells<'p>,
    /// The rate that the books use, where no step gives one and the snapshots tell none.
    pub assumed_rate: Option<Amount>,
    /// All its lines, if the manifest writes any.
    pub lines: Option<Vec<Cells<'p>>>,
    /// The ids that the books gave to the lines that the manifest adds, in order.
    line_ids: VecDeque<String>,
    /// Whether it must end validated, if a step says.
    pub validated: Option<bool>,
    pub deleted: bool,
    /// Whether a step makes it available as a credit, which closes it.
    pub offered: bool,
    /// Whether a step may have closed it.
    pub settled: bool,
    /// Whether a step sets its payment state by hand.
    pub rewritten: bool,
}

impl<'a, 'p> Expected<'a, 'p> {
    pub fn new(
        step: &'a Step<'p>,
        old: Option<&'a Record<'p>>,
        new: Option<&Record<'p>>,
        deleted_lines: Option<&Vec<&str>>,
    ) -> Self {
        Self {
            step,
            old,
            created: false,
            cells: Cells::default(),
            assumed_rate: None,
            lines: None,
            line_ids: new_line_ids(old, new, deleted_lines),
            validated: None,
            deleted: false,
            offered: false,
            settled: false,
            rewritten: false,
        }
    }

    pub fn is_deleted(&self) -> bool {
        self.deleted
    }

    pub fn explains(&self, change: &Change<'_, 'p>) -> bool {
        let restated = self.cells.by_name.contains_key("status");
        match &change.kind {
            ChangeKind::Unknown(..) => false,
            _ if change.is_of_lines() && self.lines.is_some() => true,
            ChangeKind::Field(field, ..) => {
                field.line.is_none() && self.cells.by_name.contains_key(field.name)
            }
            ChangeKind::Removed => self.deleted,
            ChangeKind::Phase(Phase::Draft, _) | ChangeKind::Phase(_, Phase::Draft) => {
                self.validated.is_some() || restated
            }
            ChangeKind::Phase(..) | ChangeKind::Unnumbered => {
                self.settled || self.rewritten || restated
            }
            // A payment closes an invoice only by covering it.
            ChangeKind::ClosedUnpaid(_) => self.rewritten || restated,
            ChangeKind::Added | ChangeKind::Replaced | ChangeKind::LineCount(..) => false,
        }
    }

    pub fn lines(&mut self) -> &mut Vec<Cells<'p>> {
        self.lines
            .get_or_insert_with(|| self.old.map(|old| old.lines.clone()).unwrap_or_default())
    }

    pub fn add_line(&mut self, mut line: Cells<'p>) {
        if let Some(id) = self.line_ids.pop_front() {
            line.by_name.insert("id", Cell::Text(id));
        }
        self.lines().push(line);
    }

    pub fn was_past_draft(&self, profile: &Profile) -> bool {
        self.old
            .is_some_and(|old| old.phase(profile) != Phase::Draft)
    }

    /// The phase that the stored invoice should be in, which is its own if no step decides.
    pub fn phase(&self, stored: &Record<'p>, drafted: &Cells<'p>, profile: &Profile) -> Phase {
        let found = stored.phase(profile);
        if drafted.by_name.contains_key("status") {
            return found;
        }
        if self.offered && !profile.values.closed.is_empty() {
            return Phase::Closed;
        }

        let may_close = self.settled || self.rewritten || stored.cells.amount("total").is_zero();
        match self.validated {
            Some(true) if found == Phase::Closed && may_close => found,
            Some(true) if self.was_past_draft(profile) => found,
            Some(true) => Phase::Open,
            Some(false) => Phase::Draft,
            None => found,
        }
    }

    /// Its fields and lines, with their totals.
    pub fn priced(&self, profile: &Profile) -> (Cells<'p>, Option<Vec<Cells<'p>>>) {
        let mut cells = self.cells.clone();
        let Some(mut lines) = self.lines.clone() else {
            return (cells, None);
        };

        // What the sums rest on, and no step sets, is lent to the header while it is priced.
        let mut lent = Vec::new();
        for name in ["type", "stamp", "exchange_rate"] {
            let kept = self.old.and_then(|old| old.cells.by_name.get(name));
            let cell = match kept.filter(|cell| cell.is_set()) {
                None if name == "exchange_rate" => {
                    Some(Cell::Number(self.assumed_rate.clone().unwrap_or_else(one)))
                }
                kept => kept.cloned(),
            };
            if let Some(cell) = cell
                && !cells.by_name.contains_key(name)
            {
                cells.by_name.insert(name, cell);
                lent.push(name);
            }
        }

        let is_credit_note = cells.is("type", &profile.values.credit_note);
        price(&mut cells, &mut lines, is_credit_note, profile);
        cells.by_name.retain(|name, _| !lent.contains(name));
        (cells, Some(lines))
    }

    /// The total that the steps so far give it, or else the one that it had.
    pub fn total(&self, profile: &Profile) -> Amount {
        let (cells, _) = self.priced(profile);
        let stored = self.old.and_then(|old| old.cells.number("total"));
        cells
            .number("total")
            .or(stored)
            .cloned()
            .unwrap_or_default()
    }
}

/// The ids of the lines that were added, in order. Ids rise as lines are made, which places those
/// that were deleted since: 7 and 9 stored, and 8 deleted, give 7, 8, 9.
fn new_line_ids(
    old: Option<&Record<'_>>,
    new: Option<&Record<'_>>,
    deleted: Option<&Vec<&str>>,
) -> VecDeque<String> {
    let mut seen: HashSet<_> = line_ids(old).collect();
    let mut ids: Vec<_> = line_ids(new).collect();
    if let Some(deleted) = deleted {
        ids.extend(deleted);
        ids.sort_by_key(|id| (id.len(), *id));
    }
    ids.retain(|id| seen.insert(id));
    ids.into_iter().map(str::to_owned).collect()
}

fn line_ids<'a>(invoice: Option<&'a Record<'_>>) -> impl Iterator<Item = &'a str> {
    let lines = invoice.map_or(&[][..], |invoice| &invoice.lines);
    // A deduction is no line that a step adds: it is matched by its amounts.
    let ordinary = lines.iter().filter(|line| !line.is_set("credit"));
    ordinary.map(|line| line.text("id"))
}
