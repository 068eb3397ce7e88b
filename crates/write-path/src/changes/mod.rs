//! What differs between two snapshots, and which of it no ordinary work explains.

mod fault;
mod pairs;

use std::collections::HashSet;

use gate_values::Amount;

use crate::{
    cell::{Cell, Cells},
    pricing::{CONVERTED, TOTALS},
    profile::{Layout, Profile},
    snapshot::{Phase, Record, Snapshot, Table},
    wording::FieldRef,
};
use pairs::pair;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Invoice,
    Party,
    Payment,
    Bank,
    File,
}

#[derive(Debug)]
pub(crate) enum ChangeKind<'a, 'p> {
    Added,
    Removed,
    /// A file, by another of the same name.
    Replaced,
    Field(FieldRef<'p>, &'a Cell, &'a Cell),
    LineCount(usize, usize),
    Phase(Phase, Phase),
    /// Closed or marked as paid, with this much still due.
    ClosedUnpaid(Amount),
    /// It left draft and kept its provisional number.
    Unnumbered,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Impact {
    /// A field with no accounting meaning.
    Detail,
    /// What normal work does: a draft, a validation, a payment.
    Ordinary,
    /// What must never happen to a validated record.
    Incident,
}

#[derive(Debug)]
pub(crate) struct Change<'a, 'p> {
    pub subject: Subject,
    /// As it is after, unless it was removed.
    pub record: &'a Record<'p>,
    pub kind: ChangeKind<'a, 'p>,
    pub impact: Impact,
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
        Impact::Incident,
    );
    diff.table(
        Subject::Bank,
        &before.bank,
        &after.bank,
        &profile.bank,
        Impact::Incident,
    );
    diff.parties();
    diff.files();
    diff.changes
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
        kind: ChangeKind<'a, 'p>,
        impact: Impact,
    ) {
        self.changes.push(Change {
            subject,
            record,
            kind,
            impact,
        });
    }

    /// Notes a changed field. One that the profile marks as free is a detail, whatever the record.
    fn note_field(
        &mut self,
        subject: Subject,
        record: &'a Record<'p>,
        field: FieldRef<'p>,
        [was, is]: [&'a Cell; 2],
        impact: Impact,
    ) {
        let impact = if field.layout.is_free(field.name) {
            Impact::Detail
        } else {
            impact
        };
        self.note(subject, record, ChangeKind::Field(field, was, is), impact);
    }

    fn invoices(&mut self) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        let impact_on = |old: &Record<'_>| {
            if old.was_validated(profile) {
                Impact::Incident
            } else {
                Impact::Ordinary
            }
        };

        for old in &before.invoices.rows {
            if after.invoices.get(&old.key).is_none() {
                self.note(Subject::Invoice, old, ChangeKind::Removed, impact_on(old));
            }
        }
        for new in &after.invoices.rows {
            let old = before.invoices.get(&new.key);
            match old {
                Some(old) => self.invoice(old, new, impact_on(old)),
                None => self.note(Subject::Invoice, new, ChangeKind::Added, Impact::Ordinary),
            }
            self.phase(old, new);
        }
    }

    /// One cause gives one change: a new total stands for the sums and the lines behind it, and a
    /// validation for the number that it gives.
    fn invoice(&mut self, old: &'a Record<'p>, new: &'a Record<'p>, impact: Impact) {
        let profile = self.profile;
        let layout = &profile.invoice;
        let has_new_total = old.cells.number("total") != new.cells.number("total");
        let is_newly_validated = !old.was_validated(profile) && new.phase(profile) != Phase::Draft;

        for (name, was, is) in old.cells.differences(&new.cells) {
            let is_implied = match name {
                "status" => true,
                // The flag moves with the status, and is then judged with it.
                "paid" => old.phase(profile) != new.phase(profile),
                "number" => is_newly_validated,
                "net" | "tax" => has_new_total,
                _ if CONVERTED.contains(&name) => {
                    has_new_total || has_new_rate(&old.cells, &new.cells)
                }
                // Validation may fill in a due date.
                _ => is_newly_validated && layout.is_free(name) && old.cells.text(name).is_empty(),
            };
            if !is_implied {
                let field = FieldRef {
                    layout,
                    name,
                    line: None,
                };
                self.note_field(Subject::Invoice, new, field, [was, is], impact);
            }
        }

        if !has_new_total {
            self.lines(old, new, impact);
        }
    }

    fn lines(&mut self, old: &'a Record<'p>, new: &'a Record<'p>, impact: Impact) {
        if old.lines.len() != new.lines.len() {
            let kind = ChangeKind::LineCount(old.lines.len(), new.lines.len());
            return self.note(Subject::Invoice, new, kind, impact);
        }

        let layout = &self.profile.line;
        for (line, (old_line, new_line)) in old.lines.iter().zip(&new.lines).enumerate() {
            for (name, was, is) in old_line.differences(new_line) {
                let is_implied = CONVERTED.contains(&name) && has_new_rate(&old.cells, &new.cells);
                if !is_implied {
                    let field = FieldRef {
                        layout,
                        name,
                        line: Some(line),
                    };
                    self.note_field(Subject::Invoice, new, field, [was, is], impact);
                }
            }
        }
    }

    fn phase(&mut self, old: Option<&'a Record<'p>>, new: &'a Record<'p>) {
        let profile = self.profile;
        let was = old.map_or(Phase::Draft, |old| old.phase(profile));
        let is = new.phase(profile);
        if was == is {
            return;
        }

        let due = self.due(new);
        let said_paid = is == Phase::Closed || new.cells.is_set("paid");
        let (kind, impact) = match (was, is) {
            (Phase::Draft, _) if profile.provisional_id(new.cells.text("number")).is_some() => {
                (ChangeKind::Unnumbered, Impact::Incident)
            }
            (Phase::Draft, _) | (Phase::Open, Phase::Closed) if said_paid && due > Amount::ZERO => {
                (ChangeKind::ClosedUnpaid(due), Impact::Incident)
            }
            (Phase::Draft, _) if old.is_none() => return,
            (Phase::Draft, _) | (Phase::Open, Phase::Closed) => {
                (ChangeKind::Phase(was, is), Impact::Ordinary)
            }
            _ => (ChangeKind::Phase(was, is), Impact::Incident),
        };
        self.note(Subject::Invoice, new, kind, impact);
    }

    /// What payments and applied credits leave to pay. A credit note is negative, so it closes with
    /// none.
    fn due(&self, invoice: &Record<'p>) -> Amount {
        if !self.after.has(&self.profile.payment) {
            return Amount::ZERO;
        }
        let due = invoice.cells.amount("total") - &self.after.paid(&invoice.key);
        due.round_half_up(self.profile.decimals)
    }

    fn parties(&mut self) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        self.table(
            Subject::Party,
            &before.parties,
            &after.parties,
            &profile.party,
            Impact::Ordinary,
        );

        // A validated invoice holds only the id of its third party, so it loses the name with it.
        let validated = before
            .invoices
            .rows
            .iter()
            .chain(&after.invoices.rows)
            .filter(|row| row.was_validated(profile));
        let billed: HashSet<_> = validated
            .map(|invoice| invoice.cells.text("party"))
            .collect();
        for change in &mut self.changes {
            let lost =
                change.subject == Subject::Party && matches!(change.kind, ChangeKind::Removed);
            if lost && billed.contains(&*change.record.key.id) {
                change.impact = Impact::Incident;
            }
        }
    }

    fn table(
        &mut self,
        subject: Subject,
        old: &'a Table<'p>,
        new: &'a Table<'p>,
        layout: &'p Layout,
        impact: Impact,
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
                let field = FieldRef {
                    layout,
                    name,
                    line: None,
                };
                self.note_field(subject, new, field, [was, is], impact);
            }
        }
        for row in rest.removed {
            self.note(subject, row, ChangeKind::Removed, impact);
        }
        for row in rest.added {
            self.note(subject, row, ChangeKind::Added, Impact::Ordinary);
        }
    }

    fn files(&mut self) {
        // The fields that pair two files, surest first. Names alone would not do, since validation
        // renames the files that bear the draft's number.
        const ROUNDS: [&[&str]; 5] = [
            &["name", "md5"],
            &["md5"],
            &["name", "id"],
            &["name"],
            &["id"],
        ];

        let (mut old, mut new) = self.comparable_files();
        for fields in ROUNDS {
            let (known, unknown): (Vec<_>, Vec<_>) = old
                .into_iter()
                .partition(|file| fields.iter().all(|name| file.cells.is_set(name)));
            let pairs = pair(known, new, fields);
            for (was, is) in pairs.both {
                if is_replaced(was, is) {
                    self.note(Subject::File, is, ChangeKind::Replaced, Impact::Incident);
                }
            }
            old = [unknown, pairs.removed].concat();
            new = pairs.added;
        }

        old.sort_by_key(|file| file.span.start);
        for file in old {
            self.note(Subject::File, file, ChangeKind::Removed, Impact::Incident);
        }
        for file in new {
            self.note(Subject::File, file, ChangeKind::Added, Impact::Ordinary);
        }
    }

    /// The uploads, before and after. The ERP generates its own PDF again at each payment, so that
    /// one counts only if a validated invoice is left with none.
    fn comparable_files(&self) -> (Vec<&'a Record<'p>>, Vec<&'a Record<'p>>) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        let (generated, new): (Vec<_>, Vec<_>) = after
            .files
            .rows
            .iter()
            .partition(|file| file.is_generated(profile));
        let with_pdf: HashSet<_> = generated.into_iter().map(|file| &file.key).collect();

        let lost_its_pdf = |invoice: &Record<'p>| {
            invoice.was_validated(profile) && !with_pdf.contains(&invoice.key)
        };
        let old = before.files.rows.iter().filter(|file| {
            !file.is_generated(profile) || before.invoices.get(&file.key).is_some_and(lost_its_pdf)
        });
        (old.collect(), new)
    }
}

fn has_new_rate(old: &Cells<'_>, new: &Cells<'_>) -> bool {
    old.differences(new)
        .any(|(name, ..)| matches!(name, "currency" | "exchange_rate"))
}

/// Without two hashes, an overwrite shows as a new id or another size.
fn is_replaced(old: &Record<'_>, new: &Record<'_>) -> bool {
    let known = |name: &str| old.cells.is_set(name) && new.cells.is_set(name);
    let differs =
        |name: &str| known(name) && old.cells.by_name.get(name) != new.cells.by_name.get(name);
    if known("md5") {
        differs("md5")
    } else {
        differs("id") || differs("size")
    }
}

impl Change<'_, '_> {
    /// Whether it is a change of an invoice's lines, or of their sums.
    pub fn is_of_lines(&self) -> bool {
        match &self.kind {
            ChangeKind::Field(field, ..) => {
                field.line.is_some()
                    || TOTALS.contains(&field.name)
                    || CONVERTED.contains(&field.name)
            }
            kind => matches!(kind, ChangeKind::LineCount(..)),
        }
    }
}
