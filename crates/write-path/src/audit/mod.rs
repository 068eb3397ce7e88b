//! A manifest against the books: what it should have written, and which changes it accounts for.

mod files;
mod invoices;
mod payments;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gate_core::{Lang, say};
use gate_values::Amount;

use crate::{
    binding::Binding,
    cell::{Cell, Cells, code},
    changes::{Change, ChangeKind, Subject},
    manifest::{Action, InvoiceAction, Step},
    pricing::TOTALS,
    profile::{Layout, Profile},
    report::{Fault, Side},
    snapshot::{Key, Record, Snapshot},
    wording::{self, FieldRef, about},
};
use invoices::{Expected, home_currency};
use payments::Unlinked;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Discrepancy {
    /// A write left no trace.
    Missing,
    /// It left another value.
    Mismatch,
    /// Its effect cannot be worked out.
    Unpredictable,
}

pub(crate) struct Audit<'a, 'p> {
    pub discrepancies: Vec<(Discrepancy, Fault)>,
    profile: &'p Profile,
    before: &'a Snapshot<'p>,
    after: &'a Snapshot<'p>,
    lang: Lang,
    binding: Binding,
    home_currency: Option<&'a Cell>,
    unlinked: Unlinked<'a, 'p>,
    invoices: BTreeMap<Key<'p>, Expected<'a, 'p>>,
    parties: BTreeMap<Key<'p>, (&'a Step<'p>, Cells<'p>)>,
    deleted_lines: HashMap<Key<'p>, Vec<&'a str>>,
    /// What is left to pay is the total, less this.
    paid: HashMap<Key<'p>, Amount>,
    /// By invoice, the new payments and files that no step has claimed yet.
    unclaimed: HashMap<(Subject, Key<'p>), VecDeque<&'a Record<'p>>>,
    /// The pointers of the new records that a step accounts for.
    claimed: HashSet<&'a str>,
    /// The paths of the files that a step deletes.
    detached: HashSet<&'a str>,
}

/// How far to look among one invoice's new records for an exact match, so that time stays linear.
const LOOKAHEAD: usize = 256;

impl<'a, 'p> Audit<'a, 'p> {
    pub fn new(
        steps: &'a [Step<'p>],
        before: &'a Snapshot<'p>,
        after: &'a Snapshot<'p>,
        changes: &[Change<'a, 'p>],
        lang: Lang,
    ) -> Self {
        let mut unclaimed = HashMap::<_, VecDeque<_>>::new();
        for change in changes {
            if matches!(change.kind, ChangeKind::Added | ChangeKind::Replaced) {
                let owner = (change.subject, change.record.key.clone());
                unclaimed.entry(owner).or_default().push_back(change.record);
            }
        }

        let binding = Binding::new(steps, before, after);
        let mut deleted_lines = HashMap::<_, Vec<_>>::new();
        for step in steps {
            if let Ok(Action::OnInvoice(key, InvoiceAction::DeleteLine(id))) = &step.action {
                deleted_lines
                    .entry(binding.key(key))
                    .or_default()
                    .push(code(id));
            }
        }

        let mut audit = Self {
            discrepancies: Vec::new(),
            profile: after.profile,
            before,
            after,
            lang,
            binding,
            home_currency: home_currency(before),
            unlinked: Unlinked::new(after, changes),
            deleted_lines,
            invoices: BTreeMap::new(),
            parties: BTreeMap::new(),
            paid: HashMap::new(),
            unclaimed,
            claimed: HashSet::new(),
            detached: HashSet::new(),
        };
        for step in steps {
            audit.follow(step);
        }
        audit.check_invoices();
        audit.check_parties();
        audit
    }

    /// Whether the manifest asked for this change. A wrong value is a discrepancy, and is not
    /// reported twice.
    pub fn explains(&self, change: &Change<'a, 'p>) -> bool {
        let record = change.record;
        match (change.subject, &change.kind) {
            (_, ChangeKind::Added | ChangeKind::Replaced) => {
                self.claimed.contains(&*record.pointer)
            }
            (Subject::Invoice, _) => self
                .invoices
                .get(&record.key)
                .is_some_and(|expected| expected.explains(change)),
            (Subject::Party, ChangeKind::Field(field, ..)) => self
                .parties
                .get(&record.key)
                .is_some_and(|(_, cells)| cells.by_name.contains_key(field.name)),
            (Subject::File, ChangeKind::Removed) => self.deletes_file(record),
            _ => false,
        }
    }

    fn follow(&mut self, step: &'a Step<'p>) {
        let lang = self.lang;
        match &step.action {
            Err(error) => self.report(
                Discrepancy::Unpredictable,
                step,
                "",
                wording::step_error(error, lang),
            ),
            Ok(Action::Nothing) => {}
            Ok(Action::CreateParty(key, cells)) => {
                let key = self.binding.key(key);
                if let Some(party) = self.after.parties.get(&key) {
                    self.claimed.insert(&party.pointer);
                }
                self.parties.insert(key, (step, cells.clone()));
            }
            Ok(Action::EditParty(key, cells)) => {
                let (_, expected) = self
                    .parties
                    .entry(self.binding.key(key))
                    .or_insert((step, Cells::default()));
                expected.by_name.extend(cells.by_name.clone());
            }
            Ok(Action::Create {
                key,
                cells,
                lines,
                validate,
            }) => self.create(step, key, cells, lines, *validate),
            Ok(Action::OnInvoice(key, action)) => {
                self.invoice_action(step, &self.binding.key(key), action)
            }
            Ok(Action::Pay {
                shares,
                payment,
                bank,
            }) => self.pay(step, shares, payment, bank),
            Ok(Action::Upload {
                ledger,
                number,
                name,
                md5,
            }) => self.upload(step, ledger, number, name, md5.as_deref()),
            Ok(Action::Detach(path)) => self.detach(step, path),
            Ok(Action::Rewrite(key)) => {
                if let Some(key) = key {
                    self.expected(step, &self.binding.key(key)).rewritten = true;
                }
                let what = say!(
                    lang,
                    "the effect of this rewrite cannot be predicted",
                    "l'effet de cette réécriture est imprévisible"
                );
                self.report(Discrepancy::Unpredictable, step, "", what);
            }
            Ok(_) => {
                let what = say!(
                    lang,
                    "its effect cannot be predicted",
                    "son effet est imprévisible"
                );
                self.report(Discrepancy::Unpredictable, step, "", what);
            }
        }
    }

    fn check_parties(&mut self) {
        let parties = std::mem::take(&mut self.parties);
        for (key, (step, cells)) in &parties {
            match self.after.parties.get(key) {
                Some(party) => self.compare(
                    step,
                    party.cells.text("name"),
                    party,
                    &self.profile.party,
                    None,
                    cells,
                ),
                None => {
                    let name = match cells.text("name") {
                        "" => &key.id,
                        name => name,
                    };
                    let what = say!(
                        self.lang,
                        "the third party {name} was not written",
                        "le tiers {name} n'a pas été écrit"
                    );
                    self.report(Discrepancy::Missing, step, "", what);
                }
            }
        }
        self.parties = parties;
    }

    /// Takes the first new record of an invoice that fits.
    fn claim(
        &mut self,
        subject: Subject,
        key: &Key<'p>,
        fits: impl Fn(&Record<'p>) -> bool,
    ) -> Option<&'a Record<'p>> {
        let rows = self.unclaimed.get_mut(&(subject, key.clone()))?;
        let at = rows.iter().take(LOOKAHEAD).position(|row| fits(row))?;
        let row = rows.remove(at)?;
        self.claimed.insert(&row.pointer);
        Some(row)
    }

    /// Compares a record, or one of its lines, with what was drafted.
    fn compare(
        &mut self,
        step: &Step<'p>,
        subject: &str,
        record: &Record<'p>,
        layout: &'p Layout,
        line: Option<usize>,
        drafted: &Cells<'p>,
    ) {
        let lang = self.lang;
        let stored = line
            .and_then(|line| record.lines.get(line))
            .unwrap_or(&record.cells);
        // A line's sums follow from its terms, and the invoice's total shows them.
        let is_sum = |name: &str| TOTALS.contains(&name);
        let terms_differ =
            line.is_some() && drafted.differences(stored).any(|(name, ..)| !is_sum(name));

        for (name, wanted, found) in drafted.differences(stored) {
            if terms_differ && is_sum(name) {
                continue;
            }
            let field = FieldRef { layout, name, line };
            let identity = format!(
                "{}\0{subject}\0{line:?} {name}\0{wanted}\0{found}",
                step.digest
            );
            let label = field.label(lang);
            let wanted = field.show(wanted, lang);
            let found = field.show(found, lang);
            let what = say!(
                lang,
                "{label} is {found}, and the manifest gives {wanted}",
                "{label} vaut {found}, et le manifeste donne {wanted}"
            );
            let fault = Fault {
                message: about(subject, &what, lang),
                identity,
                side: Side::After,
                pointer: field.pointer(record, self.profile),
            };
            self.discrepancies.push((Discrepancy::Mismatch, fault));
        }
    }

    /// `detail` tells it from the step's other discrepancies of the same kind.
    fn report(&mut self, discrepancy: Discrepancy, step: &Step<'p>, detail: &str, what: String) {
        self.discrepancies
            .push((discrepancy, Fault::at_step(step, detail, &what, self.lang)));
    }
}
