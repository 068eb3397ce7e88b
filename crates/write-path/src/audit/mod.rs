//! A manifest against the books: what it should have written, and which changes it accounts for.

mod bank;
mod compare;
mod credits;
mod expected;
mod files;
mod invoices;
mod payments;
mod records;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gate_core::{Lang, say};
use gate_values::Amount;

use crate::{
    binding::Binding,
    cell::{code, is_set},
    changes::{Change, ChangeKind, Impact, Subject},
    manifest::{Action, InvoiceAction, Step},
    profile::{Layout, Profile},
    report::Fault,
    snapshot::{Key, Record, Snapshot},
    wording,
};
use compare::UsualKeys;
use credits::Deposits;
use expected::Expected;
use invoices::home_currency;
use payments::Unlinked;
use records::Drafted;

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
    home_currency: Option<&'a str>,
    unlinked: Unlinked<'a, 'p>,
    invoices: BTreeMap<Key<'p>, Expected<'a, 'p>>,
    /// The other records that steps create or edit.
    records: BTreeMap<(Subject, Key<'p>), Drafted<'a, 'p>>,
    usual_keys: UsualKeys<'a>,
    /// Made when a step first needs it.
    deposits: Option<Deposits<'a, 'p>>,
    /// The ids of the credits that a step uses.
    used_credits: HashSet<String>,
    /// Those that a step frees, by deleting the line that deducts them.
    freed_credits: HashSet<String>,
    /// The same as `paid`, for the salaries that a step pays.
    salaries_paid: HashMap<Key<'p>, Amount>,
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
            records: BTreeMap::new(),
            usual_keys: UsualKeys::of(before),
            deposits: None,
            used_credits: HashSet::new(),
            freed_credits: HashSet::new(),
            salaries_paid: HashMap::new(),
            paid: HashMap::new(),
            unclaimed,
            claimed: HashSet::new(),
            detached: HashSet::new(),
        };
        for step in steps {
            audit.report_unread(step);
            audit.follow(step);
        }
        audit.check_invoices();
        audit.check_records();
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
            (Subject::Credit, ChangeKind::Field(..)) => {
                let id = &record.key.id;
                change.impact == Impact::Ordinary
                    && (self.used_credits.contains(id) || self.freed_credits.contains(id))
            }
            (Subject::Salary, ChangeKind::Field(field, ..)) if field.name == "paid" => {
                change.impact == Impact::Ordinary && self.salaries_paid.contains_key(&record.key)
            }
            (subject, ChangeKind::Field(field, ..)) => self
                .records
                .get(&(subject, record.key.clone()))
                .is_some_and(|drafted| drafted.sets(field.name)),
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
                self.create_record(step, Subject::Party, key, cells)
            }
            Ok(Action::EditParty(key, cells)) => self.edit_record(step, Subject::Party, key, cells),
            Ok(Action::CreatePartyAccount(key, cells)) => {
                self.create_record(step, Subject::PartyAccount, key, cells)
            }
            Ok(Action::EditPartyAccount(key, cells)) => {
                self.edit_record(step, Subject::PartyAccount, key, cells)
            }
            Ok(Action::CreateSalary(key, cells)) => {
                self.create_record(step, Subject::Salary, key, cells)
            }
            Ok(Action::PaySalary {
                salary,
                amount,
                payment,
                bank,
            }) => self.pay_salary(step, salary, amount.as_ref(), payment, bank),
            Ok(Action::BankEntry { key, line, link }) => {
                self.create_record(step, Subject::Bank, key, line);
                if let Some(link) = link {
                    self.link(step, key, link);
                }
            }
            Ok(Action::LinkBankLine(key, link)) => self.link(step, key, link),
            Ok(Action::Transfer { from, to }) => self.transfer(step, from, to),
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
        }
    }

    /// A key that the profile does not know, or forbids, may have any effect.
    fn report_unread(&mut self, step: &Step<'p>) {
        let forbidden = self.profile.forbidden.keys();
        let forbidden = forbidden.filter(|key| step.body.get(*key).is_some_and(is_set));
        let keys = Vec::from_iter(step.unread.iter().chain(forbidden).map(String::as_str));
        if keys.is_empty() || step.action.is_err() {
            return;
        }
        let keys = wording::shortened(&keys.join("`, `"));
        let what = say!(
            self.lang,
            "the profile does not say what `{keys}` does",
            "le profil ne dit pas ce que fait « {keys} »"
        );
        self.report(Discrepancy::Unpredictable, step, "unread", what);
    }

    fn both_have(&self, layout: &Layout) -> bool {
        self.before.has(layout) && self.after.has(layout)
    }

    /// Whether the snapshots can show a step's records. If not, that is reported.
    fn can_show(&mut self, step: &Step<'p>, layout: &Layout) -> bool {
        if self.both_have(layout) {
            return true;
        }
        let what = match &layout.at {
            Some(at) => say!(
                self.lang,
                "it cannot be checked without `{at}` in both snapshots",
                "vérification impossible sans « {at} » dans les deux instantanés"
            ),
            None => say!(
                self.lang,
                "the profile does not say where a snapshot shows it",
                "le profil ne dit pas où un instantané le montre"
            ),
        };
        self.report(Discrepancy::Unpredictable, step, "section", what);
        false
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

    /// `detail` tells it from the step's other discrepancies of the same kind.
    fn report(&mut self, discrepancy: Discrepancy, step: &Step<'p>, detail: &str, what: String) {
        self.discrepancies
            .push((discrepancy, Fault::at_step(step, detail, &what, self.lang)));
    }
}
