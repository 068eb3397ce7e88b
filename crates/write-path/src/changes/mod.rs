//! What differs between two snapshots, and which of it no ordinary work explains.

mod fault;
mod files;
mod pairs;
mod records;

use gate_values::Amount;

use crate::{
    cell::{Cell, Cells},
    pricing::{CONVERTED, TOTALS},
    profile::Profile,
    snapshot::{Key, Phase, Record, Snapshot},
    unknown::{self, Difference},
    wording::FieldRef,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Subject {
    Invoice,
    Party,
    Payment,
    Bank,
    File,
    Account,
    PartyAccount,
    BankLink,
    Credit,
    Salary,
    SalaryPayment,
    /// A record of one of the profile's `lists`.
    Listed,
    /// A key of the snapshot that is no list of records.
    Section,
}

#[derive(Debug)]
pub(crate) enum ChangeKind<'a, 'p> {
    Added,
    Removed,
    /// A file, by another of the same name.
    Replaced,
    Field(FieldRef<'p>, &'a Cell, &'a Cell),
    /// Under keys that are no field's, in the record or in one of its lines.
    Unknown(Option<usize>, Vec<Difference<'a>>),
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
    /// What decides where money goes or how it is taxed, such as an IBAN. Only a journal explains it.
    Sensitive,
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
    diff.money();
    diff.parties();
    diff.files();
    diff.credits();
    diff.salaries();
    diff.settings();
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

    /// Notes, as one change, all that differs under keys that are no field's.
    fn note_unknown(
        &mut self,
        subject: Subject,
        record: &'a Record<'p>,
        line: Option<usize>,
        [was, is]: [&'a Cells<'p>; 2],
        impact: Impact,
    ) {
        let differences = unknown::differences(&was.unknown, &is.unknown);
        if !differences.is_empty() {
            self.note(
                subject,
                record,
                ChangeKind::Unknown(line, differences),
                impact,
            );
        }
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

        for (name, was, is) in old.cells.changes(&new.cells, layout) {
            let is_implied = match name {
                "status" => true,
                // These move with the status, and are then judged with it.
                "paid" | "closing_reason" | "closing_note" => {
                    old.phase(profile) != new.phase(profile)
                }
                "number" | "validation_date" => is_newly_validated,
                "net" | "tax" => has_new_total,
                _ if CONVERTED.contains(&name) => {
                    has_new_total || has_new_rate(&old.cells, &new.cells)
                }
                // Validation may fill in a due date.
                _ => is_newly_validated && layout.is_free(name) && old.cells.text(name).is_empty(),
            };
            if is_implied {
                continue;
            }

            let field = FieldRef {
                layout,
                name,
                line: None,
            };
            if name == "payment_account" && self.redirects_payment(old, new) {
                let kind = ChangeKind::Field(field, was, is);
                self.note(Subject::Invoice, new, kind, Impact::Sensitive);
            } else {
                self.note_field(Subject::Invoice, new, field, [was, is], impact);
            }
        }

        self.note_unknown(
            Subject::Invoice,
            new,
            None,
            [&old.cells, &new.cells],
            impact,
        );

        if !has_new_total {
            self.lines(old, new, impact);
        }
    }

    /// Whether a new bank account on an invoice tells its customer to pay elsewhere.
    ///
    /// It does not if a new payment into that account has settled the invoice: Dolibarr sets the
    /// account itself when invoices are paid from their list.
    fn redirects_payment(&self, old: &Record<'p>, new: &Record<'p>) -> bool {
        if !old.was_validated(self.profile) || self.profile.is_outgoing(new.key.ledger) {
            return false;
        }

        let is_new_in_account = |payment: &Record<'p>| {
            let key = Key::new("", payment.cells.text("bank_line"));
            let Some(line) = self.after.bank.get(&key) else {
                return false;
            };
            self.before.bank.get(&key).is_none()
                && line.cells.text("account") == new.cells.text("payment_account")
        };
        self.due(new) > Amount::ZERO || !self.after.payments.all(&new.key).any(is_new_in_account)
    }

    fn lines(&mut self, old: &'a Record<'p>, new: &'a Record<'p>, impact: Impact) {
        if old.lines.len() != new.lines.len() {
            let kind = ChangeKind::LineCount(old.lines.len(), new.lines.len());
            return self.note(Subject::Invoice, new, kind, impact);
        }

        let layout = &self.profile.line;
        for (line, (old_line, new_line)) in old.lines.iter().zip(&new.lines).enumerate() {
            for (name, was, is) in old_line.changes(new_line, layout) {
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
            self.note_unknown(
                Subject::Invoice,
                new,
                Some(line),
                [old_line, new_line],
                impact,
            );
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

    /// What payments and applied credits leave to pay. For a credit note, what was neither refunded
    /// nor made a credit, if the snapshot can tell.
    fn due(&self, invoice: &Record<'p>) -> Amount {
        if !self.after.has(&self.profile.payment) {
            return Amount::ZERO;
        }
        let mut due = invoice.cells.amount("total") - &self.after.paid(&invoice.key);
        let lists_credits =
            self.after.has(&self.profile.credit) && !self.profile.is_outgoing(invoice.key.ledger);
        if lists_credits && invoice.cells.is("type", &self.profile.values.credit_note) {
            due = -due;
            for credit in self.after.credits_from(&invoice.key) {
                due -= &credit.cells.amount("total").abs();
            }
        }
        due.round_half_up(self.profile.decimals)
    }
}

fn has_new_rate(old: &Cells<'_>, new: &Cells<'_>) -> bool {
    old.differences(new)
        .any(|(name, ..)| matches!(name, "currency" | "exchange_rate"))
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
