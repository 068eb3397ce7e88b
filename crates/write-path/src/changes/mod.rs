//! What differs between two snapshots, and which of it no ordinary work explains.

mod fault;

use std::collections::{HashMap, HashSet, VecDeque};

use gate_values::Amount;

use crate::{
    cell::Cell,
    pricing::{CONVERTED, TOTALS},
    profile::{Layout, Profile},
    snapshot::{Phase, Record, Snapshot, Table},
    wording::Spot,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Invoice,
    Party,
    Payment,
    Bank,
    File,
}

#[derive(Debug)]
pub(crate) enum What<'a, 'p> {
    Added,
    Removed,
    /// A file, by another of the same name.
    Replaced,
    Field(Spot<'p>, &'a Cell, &'a Cell),
    LineCount(usize, usize),
    Phase(Phase, Phase),
    /// Closed or marked as paid, with this much still due.
    ClosedUnpaid(Amount),
    /// It left draft and kept its provisional number.
    Unnumbered,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Weight {
    /// A field with no accounting meaning.
    Detail,
    Ordinary,
    Incident,
}

#[derive(Debug)]
pub(crate) struct Change<'a, 'p> {
    pub subject: Subject,
    /// As it is after, unless it was removed.
    pub record: &'a Record<'p>,
    pub what: What<'a, 'p>,
    pub weight: Weight,
}

pub(crate) fn between<'a, 'p>(
    before: &'a Snapshot<'p>,
    after: &'a Snapshot<'p>,
) -> Vec<Change<'a, 'p>> {
    let profile = after.profile;
    let mut diff = Diff {
        before,
        after,
        profile,
        changes: Vec::new(),
    };
    diff.invoices();
    diff.table(
        Subject::Payment,
        &before.payments,
        &after.payments,
        &profile.payment,
        Weight::Incident,
    );
    diff.table(
        Subject::Bank,
        &before.bank,
        &after.bank,
        &profile.bank,
        Weight::Incident,
    );
    diff.parties();
    diff.files();
    diff.changes
}

/// Records side by side.
struct Pairs<'a, 'p> {
    both: Vec<(&'a Record<'p>, &'a Record<'p>)>,
    removed: Vec<&'a Record<'p>>,
    added: Vec<&'a Record<'p>>,
}

/// Pairs the records that have the same key and the same values of `fields`, each at most once.
fn pair<'a, 'p>(
    old: Vec<&'a Record<'p>>,
    new: Vec<&'a Record<'p>>,
    fields: &[&str],
) -> Pairs<'a, 'p> {
    let mark = |row: &'a Record<'p>| {
        (
            &row.key,
            Vec::from_iter(fields.iter().map(|name| row.cells.0.get(name))),
        )
    };
    let mut waiting = HashMap::<_, VecDeque<_>>::new();
    for row in &new {
        waiting.entry(mark(row)).or_default().push_back(*row);
    }
    let (mut both, mut removed) = (Vec::new(), Vec::new());
    for row in old {
        match waiting.get_mut(&mark(row)).and_then(VecDeque::pop_front) {
            Some(twin) => both.push((row, twin)),
            None => removed.push(row),
        }
    }
    let left: HashSet<_> = waiting
        .into_values()
        .flatten()
        .map(|row| row.span.start)
        .collect();
    Pairs {
        both,
        removed,
        added: new
            .into_iter()
            .filter(|row| left.contains(&row.span.start))
            .collect(),
    }
}

struct Diff<'a, 'p> {
    before: &'a Snapshot<'p>,
    after: &'a Snapshot<'p>,
    profile: &'p Profile,
    changes: Vec<Change<'a, 'p>>,
}

impl<'a, 'p> Diff<'a, 'p> {
    fn note(
        &mut self,
        subject: Subject,
        record: &'a Record<'p>,
        what: What<'a, 'p>,
        weight: Weight,
    ) {
        self.changes.push(Change {
            subject,
            record,
            what,
            weight,
        });
    }

    fn invoices(&mut self) {
        let (before, after, profile) = (self.before, self.after, self.profile);
        let weight = |old: &Record<'_>| {
            if old.is_sealed(profile) {
                Weight::Incident
            } else {
                Weight::Ordinary
            }
        };
        for old in before
            .invoices
            .rows
            .iter()
            .filter(|old| after.invoices.get(&old.key).is_none())
        {
            self.note(Subject::Invoice, old, What::Removed, weight(old));
        }
        for new in &after.invoices.rows {
            let old = before.invoices.get(&new.key);
            match old {
                Some(old) => self.invoice(old, new, weight(old)),
                None => self.note(Subject::Invoice, new, What::Added, Weight::Ordinary),
            }
            self.phase(old, new);
        }
    }

    fn invoice(&mut self, old: &'a Record<'p>, new: &'a Record<'p>, weight: Weight) {
        let (layout, profile) = (&self.profile.invoice, self.profile);
        // A new total stands for the sums and the lines behind it.
        let retotalled = old.cells.number("total") != new.cells.number("total");
        let numbered = !old.is_sealed(profile) && new.phase(profile) != Phase::Draft;
        let reconverted = old
            .cells
            .differences(&new.cells)
            .any(|(name, ..)| matches!(name, "currency" | "exchange_rate"));
        for (name, was, is) in old.cells.differences(&new.cells) {
            let implied = match name {
                "status" => true,
                // The mark moves with the status, and is then judged with it.
                "paid" => old.phase(profile) != new.phase(profile),
                "number" => numbered,
                "net" | "tax" => retotalled,
                _ if CONVERTED.contains(&name) => retotalled || reconverted,
                // Validation may fill in a due date.
                _ => numbered && layout.is_free(name) && old.cells.text(name).is_empty(),
            };
            if !implied {
                let weight = if layout.is_free(name) {
                    Weight::Detail
                } else {
                    weight
                };
                self.note(
                    Subject::Invoice,
                    new,
                    What::Field(
                        Spot {
                            layout,
                            name,
                            line: None,
                        },
                        was,
                        is,
                    ),
                    weight,
                );
            }
        }
        if retotalled {
            return;
        }
        if old.lines.len() != new.lines.len() {
            return self.note(
                Subject::Invoice,
                new,
                What::LineCount(old.lines.len(), new.lines.len()),
                weight,
            );
        }
        let layout = &profile.line;
        for (line, (old_line, new_line)) in old.lines.iter().zip(&new.lines).enumerate() {
            let implied = |name| reconverted && CONVERTED.contains(&name);
            for (name, was, is) in old_line
                .differences(new_line)
                .filter(|(name, ..)| !implied(*name))
            {
                let weight = if layout.is_free(name) {
                    Weight::Detail
                } else {
                    weight
                };
                self.note(
                    Subject::Invoice,
                    new,
                    What::Field(
                        Spot {
                            layout,
                            name,
                            line: Some(line),
                        },
                        was,
                        is,
                    ),
                    weight,
                );
            }
        }
    }

    fn phase(&mut self, old: Option<&'a Record<'p>>, new: &'a Record<'p>) {
        let profile = self.profile;
        let (was, is) = (
            old.map_or(Phase::Draft, |old| old.phase(profile)),
            new.phase(profile),
        );
        if was == is {
            return;
        }
        let due = self.due(new);
        let said_paid = is == Phase::Closed || new.cells.is_set("paid");
        let (what, weight) = match (was, is) {
            (Phase::Draft, _) if profile.provisional_id(new.cells.text("number")).is_some() => {
                (What::Unnumbered, Weight::Incident)
            }
            (Phase::Draft, _) | (Phase::Open, Phase::Closed) if said_paid && due > Amount::ZERO => {
                (What::ClosedUnpaid(due), Weight::Incident)
            }
            (Phase::Draft, _) if old.is_none() => return,
            (Phase::Draft, _) | (Phase::Open, Phase::Closed) => {
                (What::Phase(was, is), Weight::Ordinary)
            }
            _ => (What::Phase(was, is), Weight::Incident),
        };
        self.note(Subject::Invoice, new, what, weight);
    }

    /// What payments and applied credits leave to pay. A credit note is negative, so it closes with none.
    fn due(&self, invoice: &Record<'p>) -> Amount {
        if !self.after.has(&self.profile.payment) {
            return Amount::ZERO;
        }
        let payments = self.after.payments.all(&invoice.key);
        let due = payments.fold(invoice.cells.amount("total"), |due, payment| {
            due - &payment.cells.amount("amount")
        });
        due.round_half_up(self.profile.decimals)
    }

    fn parties(&mut self) {
        let (before, after, profile) = (self.before, self.after, self.profile);
        self.table(
            Subject::Party,
            &before.parties,
            &after.parties,
            &profile.party,
            Weight::Ordinary,
        );
        // A validated invoice holds only the id of its third party, so it loses the name with it.
        let sealed = before
            .invoices
            .rows
            .iter()
            .chain(&after.invoices.rows)
            .filter(|row| row.is_sealed(profile));
        let billed: HashSet<_> = sealed.map(|invoice| invoice.cells.text("party")).collect();
        for change in &mut self.changes {
            let lost = change.subject == Subject::Party && matches!(change.what, What::Removed);
            if lost && billed.contains(&*change.record.key.id) {
                change.weight = Weight::Incident;
            }
        }
    }

    fn table(
        &mut self,
        subject: Subject,
        old: &'a Table<'p>,
        new: &'a Table<'p>,
        layout: &'p Layout,
        weight: Weight,
    ) {
        // Rows may share an id, so those that are alike pair first.
        let alike = pair(
            old.rows.iter().collect(),
            new.rows.iter().collect(),
            &["id", "amount", "date"],
        );
        let rest = pair(alike.removed, alike.added, &["id"]);
        for (old, new) in alike.both.into_iter().chain(rest.both) {
            for (name, was, is) in old.cells.differences(&new.cells) {
                let weight = if layout.is_free(name) {
                    Weight::Detail
                } else {
                    weight
                };
                self.note(
                    subject,
                    new,
                    What::Field(
                        Spot {
                            layout,
                            name,
                            line: None,
                        },
                        was,
                        is,
                    ),
                    weight,
                );
            }
        }
        rest.removed
            .into_iter()
            .for_each(|row| self.note(subject, row, What::Removed, weight));
        rest.added
            .into_iter()
            .for_each(|row| self.note(subject, row, What::Added, Weight::Ordinary));
    }

    fn files(&mut self) {
        let (before, after, profile) = (self.before, self.after, self.profile);
        // The ERP draws its own PDF again at each payment, so that one only has to stay.
        let (drawn, new): (Vec<_>, Vec<_>) = after
            .files
            .rows
            .iter()
            .partition(|file| file.is_generated(profile));
        let drawn: HashSet<_> = drawn.into_iter().map(|file| &file.key).collect();
        let issued = |file: &Record<'p>| {
            before
                .invoices
                .get(&file.key)
                .is_some_and(|owner| owner.is_sealed(profile))
        };
        let kept = |file: &&Record<'p>| {
            !file.is_generated(profile) || (issued(file) && !drawn.contains(&file.key))
        };
        let (mut old, mut new) = (Vec::from_iter(before.files.rows.iter().filter(kept)), new);
        // The surest ties come first. Validation renames the files that bear the draft's number.
        let ties: [&[&str]; 5] = [
            &["name", "md5"],
            &["md5"],
            &["name", "id"],
            &["name"],
            &["id"],
        ];
        for fields in ties {
            let (known, unknown): (Vec<_>, Vec<_>) = old
                .into_iter()
                .partition(|file| fields.iter().all(|name| file.cells.is_set(name)));
            let pairs = pair(known, new, fields);
            for (_, file) in pairs
                .both
                .into_iter()
                .filter(|(old, new)| is_replaced(old, new))
            {
                self.note(Subject::File, file, What::Replaced, Weight::Incident);
            }
            (old, new) = ([unknown, pairs.removed].concat(), pairs.added);
        }
        old.sort_by_key(|file| file.span.start);
        old.into_iter()
            .for_each(|file| self.note(Subject::File, file, What::Removed, Weight::Incident));
        new.into_iter()
            .for_each(|file| self.note(Subject::File, file, What::Added, Weight::Ordinary));
    }
}

/// Short of two hashes, an overwrite shows as a new id or another size.
fn is_replaced(old: &Record<'_>, new: &Record<'_>) -> bool {
    let known = |name: &str| old.cells.is_set(name) && new.cells.is_set(name);
    let differs = |name: &str| known(name) && old.cells.0.get(name) != new.cells.0.get(name);
    if known("md5") {
        differs("md5")
    } else {
        differs("id") || differs("size")
    }
}

impl Change<'_, '_> {
    /// Whether it is a change of an invoice's lines, or of their sums.
    pub fn is_of_lines(&self) -> bool {
        match &self.what {
            What::Field(spot, ..) => {
                spot.line.is_some() || TOTALS.contains(&spot.name) || CONVERTED.contains(&spot.name)
            }
            what => matches!(what, What::LineCount(..)),
        }
    }
}
