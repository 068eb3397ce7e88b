//! What differs among the records that are neither invoices nor files.

use std::collections::{HashMap, HashSet};

use super::{Change, ChangeKind, Diff, Impact, Subject, pairs::pair};
use crate::{
    profile::Layout,
    snapshot::{Key, Record, Snapshot},
    wording::FieldRef,
};

impl<'a, 'p> Diff<'a, 'p> {
    pub(super) fn money(&mut self) {
        let profile = self.profile;
        self.table(
            Subject::Payment,
            &profile.payment,
            Impact::Incident,
            |books| &books.payments.rows,
        );
        self.table(Subject::Bank, &profile.bank, Impact::Incident, |books| {
            &books.bank.rows
        });
        self.table(
            Subject::BankLink,
            &profile.bank_link,
            Impact::Incident,
            |books| &books.bank_links.rows,
        );
        self.table(
            Subject::Account,
            &profile.account,
            Impact::Sensitive,
            |books| &books.accounts.rows,
        );
    }

    pub(super) fn parties(&mut self) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;

        // A validated invoice holds only the id of its third party, so it loses the name with it.
        let invoices = before.invoices.rows.iter().chain(&after.invoices.rows);
        let billed: HashSet<_> = invoices
            .filter(|invoice| invoice.was_validated(profile))
            .map(|invoice| invoice.cells.text("party"))
            .collect();
        for change in self.table(Subject::Party, &profile.party, Impact::Sensitive, |books| {
            &books.parties.rows
        }) {
            if matches!(change.kind, ChangeKind::Removed) {
                change.impact = if billed.contains(&*change.record.key.id) {
                    Impact::Incident
                } else {
                    Impact::Ordinary
                };
            }
        }

        // A further account for a known supplier diverts its payments as surely as a new IBAN.
        for change in self.table(
            Subject::PartyAccount,
            &profile.party_account,
            Impact::Sensitive,
            |books| &books.party_accounts.rows,
        ) {
            let party = Key::new("", change.record.cells.text("party"));
            let is_known =
                before.parties.get(&party).is_some() && after.parties.get(&party).is_some();
            if matches!(change.kind, ChangeKind::Added | ChangeKind::Removed) {
                change.impact = if is_known {
                    Impact::Sensitive
                } else {
                    Impact::Ordinary
                };
            }
        }
    }

    pub(super) fn credits(&mut self) {
        let mut deductions = HashMap::<&str, usize>::new();
        for invoice in &self.after.invoices.rows {
            if !self.profile.is_outgoing(invoice.key.ledger) {
                for line in &invoice.lines {
                    *deductions.entry(line.text("credit")).or_default() += 1;
                }
            }
        }

        let layout = &self.profile.credit;
        for change in self.table(Subject::Credit, layout, Impact::Incident, |books| {
            &books.credits.rows
        }) {
            // Using a credit is ordinary. Moving it from one invoice to another leaves the first
            // one short, and a second line that deducts it leaves the first in place.
            let is_ordinary = match change.kind {
                ChangeKind::Field(field, was, _) if field.name == "invoice" => !was.is_set(),
                ChangeKind::Field(field, ..) if field.name == "line" => deductions
                    .get(&*change.record.key.id)
                    .is_none_or(|count| *count == 1),
                _ => false,
            };
            if is_ordinary {
                change.impact = Impact::Ordinary;
            }
        }
    }

    pub(super) fn salaries(&mut self) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        self.table(
            Subject::SalaryPayment,
            &profile.salary_payment,
            Impact::Incident,
            |books| &books.salary_payments.rows,
        );

        for change in self.table(
            Subject::Salary,
            &profile.salary,
            Impact::Incident,
            |books| &books.salaries.rows,
        ) {
            let salary = change.record;
            let is_ordinary = match change.kind {
                ChangeKind::Field(field, _, is) if field.name == "paid" => {
                    is.is_set() && after.salary_paid(&salary.key) >= salary.cells.amount("amount")
                }
                // Until its first payment, a salary is like a draft.
                _ => before.salary_payments.get(&salary.key).is_none(),
            };
            if is_ordinary && change.impact == Impact::Incident {
                change.impact = Impact::Ordinary;
            }
        }
    }

    /// The profile's `lists` and `settings`, and the parts of the snapshot that it does not know.
    pub(super) fn settings(&mut self) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        for (name, layout) in &profile.lists {
            if before.has(layout) {
                let [old, new] = [before, after].map(|books| {
                    Vec::from_iter(
                        books
                            .listed
                            .rows
                            .iter()
                            .filter(|row| row.key.ledger == name),
                    )
                });
                self.rows(Subject::Listed, layout, Impact::Sensitive, old, new);
            }
        }

        let is_compared = |section: &&Record<'p>| {
            !section.cells.unknown.is_empty() && !before.omitted.contains(&section.key.id.as_str())
        };
        for old in before.sections.rows.iter().filter(is_compared) {
            match after.sections.get(&old.key) {
                Some(new) => self.note_unknown(
                    Subject::Section,
                    new,
                    None,
                    [&old.cells, &new.cells],
                    Impact::Sensitive,
                ),
                None => self.note(
                    Subject::Section,
                    old,
                    ChangeKind::Removed,
                    Impact::Sensitive,
                ),
            }
        }
        for new in after.sections.rows.iter().filter(is_compared) {
            match before.sections.get(&new.key) {
                Some(old) if old.cells.unknown.is_empty() => self.note_unknown(
                    Subject::Section,
                    new,
                    None,
                    [&old.cells, &new.cells],
                    Impact::Sensitive,
                ),
                Some(_) => {}
                None => self.note(Subject::Section, new, ChangeKind::Added, Impact::Sensitive),
            }
        }
    }

    /// Notes what differs in a table that both snapshots have, and gives those changes. `impact` is
    /// that of an edit or a removal.
    fn table(
        &mut self,
        subject: Subject,
        layout: &'p Layout,
        impact: Impact,
        rows: impl Fn(&'a Snapshot<'p>) -> &'a Vec<Record<'p>>,
    ) -> &mut [Change<'a, 'p>] {
        let first = self.changes.len();
        if self.before.has(layout) {
            let old = rows(self.before).iter().collect();
            let new = rows(self.after).iter().collect();
            self.rows(subject, layout, impact, old, new);
        }
        self.changes.get_mut(first..).unwrap_or_default()
    }

    fn rows(
        &mut self,
        subject: Subject,
        layout: &'p Layout,
        impact: Impact,
        old: Vec<&'a Record<'p>>,
        new: Vec<&'a Record<'p>>,
    ) {
        // Rows may share an id, or have none, so those that are alike pair first.
        let alike = pair(old, new, &["id", "amount", "date", "type", "target"]);
        let rest = pair(alike.removed, alike.added, &["id"]);

        for (old, new) in alike.both.into_iter().chain(rest.both) {
            let mut changes = old.cells.changes(&new.cells, layout);
            if changes.iter().any(|(name, ..)| *name == "country_code") {
                changes.retain(|(name, ..)| *name != "country");
            }
            for (name, was, is) in changes {
                let field = FieldRef {
                    layout,
                    name,
                    line: None,
                };
                self.note_field(subject, new, field, [was, is], impact);
            }
            self.note_unknown(subject, new, None, [&old.cells, &new.cells], impact);
        }
        for row in rest.removed {
            self.note(subject, row, ChangeKind::Removed, impact);
        }
        for row in rest.added {
            self.note(subject, row, ChangeKind::Added, Impact::Ordinary);
        }
    }
}
