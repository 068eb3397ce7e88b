//! A manifest against the books: what it should have written, and which changes it accounts for.

mod invoices;
mod payments;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gate_core::{Lang, say};
use gate_values::Amount;

use crate::{
    binding::Binding,
    cell::{Cell, Cells, code},
    changes::{Change, Subject, What},
    manifest::{Action, Deed, Step},
    pricing::TOTALS,
    profile::{Layout, Profile},
    report::{Fault, Side},
    snapshot::{Key, Record, Snapshot},
    wording::{self, Spot, about},
};
use invoices::{Expected, home_currency};
use payments::Unlinked;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Gap {
    /// A write left no trace.
    Missing,
    /// It left another value.
    Mismatch,
    /// Its effect cannot be worked out.
    Unpredictable,
}

pub(crate) struct Audit<'a, 'p> {
    pub gaps: Vec<(Gap, Fault)>,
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
        for change in changes
            .iter()
            .filter(|change| matches!(change.what, What::Added | What::Replaced))
        {
            unclaimed
                .entry((change.subject, change.record.key.clone()))
                .or_default()
                .push_back(change.record);
        }
        let (binding, mut deleted_lines) = (
            Binding::new(steps, before, after),
            HashMap::<_, Vec<_>>::new(),
        );
        for step in steps {
            if let Ok(Action::On(key, Deed::DeleteLine(id))) = &step.action {
                deleted_lines
                    .entry(binding.key(key))
                    .or_default()
                    .push(code(id));
            }
        }
        let mut audit = Self {
            gaps: Vec::new(),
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
        steps.iter().for_each(|step| audit.follow(step));
        audit.check_invoices();
        audit.check_parties();
        audit
    }

    /// Whether the manifest asked for this change. A wrong value is a gap, and is not reported twice.
    pub fn explains(&self, change: &Change<'a, 'p>) -> bool {
        let record = change.record;
        match (change.subject, &change.what) {
            (_, What::Added | What::Replaced) => self.claimed.contains(&*record.pointer),
            (Subject::Invoice, _) => self
                .invoices
                .get(&record.key)
                .is_some_and(|expected| expected.explains(change)),
            (Subject::Party, What::Field(spot, ..)) => self
                .parties
                .get(&record.key)
                .is_some_and(|(_, cells)| cells.0.contains_key(spot.name)),
            (Subject::File, What::Removed) => {
                self.detached.contains(&*format!(
                    "{}/{}",
                    self.before.name(&record.key),
                    record.cells.text("name")
                )) || self
                    .invoices
                    .get(&record.key)
                    .is_some_and(Expected::is_deleted)
            }
            _ => false,
        }
    }

    fn follow(&mut self, step: &'a Step<'p>) {
        let lang = self.lang;
        match &step.action {
            Err(flaw) => self.at_step(Gap::Unpredictable, step, "", wording::flaw(flaw, lang)),
            Ok(Action::Nothing) => {}
            Ok(Action::CreateParty(key, cells)) => {
                let key = self.binding.key(key);
                self.claimed
                    .extend(self.after.parties.get(&key).map(|party| &*party.pointer));
                self.parties.insert(key, (step, cells.clone()));
            }
            Ok(Action::EditParty(key, cells)) => {
                let (_, expected) = self
                    .parties
                    .entry(self.binding.key(key))
                    .or_insert((step, Cells::default()));
                expected.0.extend(cells.0.clone());
            }
            Ok(Action::Create {
                key,
                cells,
                lines,
                validate,
            }) => self.create(step, key, cells, lines, *validate),
            Ok(Action::On(key, deed)) => self.deed(step, &self.binding.key(key), deed),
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
                self.at_step(Gap::Unpredictable, step, "", what);
            }
        }
    }

    fn upload(
        &mut self,
        step: &'a Step<'p>,
        ledger: &'p str,
        number: &str,
        name: &str,
        md5: Option<&str>,
    ) {
        let lang = self.lang;
        let numbered = self
            .after
            .numbered(ledger, number)
            .or(self.before.numbered(ledger, number))
            .cloned();
        let id = self.profile.provisional_id(number).unwrap_or(number);
        let key = numbered.unwrap_or_else(|| self.binding.key(&Key::new(ledger, id)));
        let named = |file: &Record<'p>| file.cells.text("name") == name;
        let alike = |file: &Record<'p>| md5 == Some(file.cells.text("md5"));
        // The ERP may tidy a file's name.
        let Some(file) = self
            .claim(Subject::File, &key, named)
            .or_else(|| self.claim(Subject::File, &key, alike))
        else {
            let what = say!(
                lang,
                "{number} has no new file {name}",
                "{number} n'a pas de nouveau fichier {name}"
            );
            return self.at_step(Gap::Missing, step, "", what);
        };
        if md5.is_some() && !file.cells.text("md5").is_empty() && !alike(file) {
            let what = say!(
                lang,
                "the stored {name} is not the file that was sent",
                "le fichier {name} enregistré n'est pas celui envoyé"
            );
            self.at_step(Gap::Mismatch, step, file.cells.text("md5"), what);
        }
    }

    fn detach(&mut self, step: &'a Step<'p>, path: &'a str) {
        self.detached.insert(path);
        let (number, name) = path.rsplit_once('/').unwrap_or_default();
        let owners = self
            .profile
            .ledgers
            .keys()
            .filter_map(|ledger| self.after.numbered(ledger, number));
        if owners
            .flat_map(|key| self.after.files.all(key))
            .any(|file| file.cells.text("name") == name)
        {
            self.at_step(
                Gap::Missing,
                step,
                "",
                say!(self.lang, "{path} is still there", "{path} est toujours là"),
            );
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
                    let name = if cells.text("name").is_empty() {
                        &key.id
                    } else {
                        cells.text("name")
                    };
                    let what = say!(
                        self.lang,
                        "the third party {name} was not written",
                        "le tiers {name} n'a pas été écrit"
                    );
                    self.at_step(Gap::Missing, step, "", what);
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
        let row = rows.remove(rows.iter().take(LOOKAHEAD).position(|row| fits(row))?)?;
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
        for (name, wanted, found) in drafted
            .differences(stored)
            .filter(|(name, ..)| !(terms_differ && is_sum(name)))
        {
            let spot = Spot { layout, name, line };
            let identity = format!(
                "{}\0{subject}\0{line:?} {name}\0{wanted}\0{found}",
                step.digest
            );
            let (label, wanted, found) = (
                spot.label(lang),
                spot.show(wanted, lang),
                spot.show(found, lang),
            );
            let what = say!(
                lang,
                "{label} is {found}, and the manifest gives {wanted}",
                "{label} vaut {found}, et le manifeste donne {wanted}"
            );
            let (message, pointer) = (
                about(subject, &what, lang),
                spot.pointer(record, self.profile),
            );
            self.gaps.push((
                Gap::Mismatch,
                Fault {
                    message,
                    identity,
                    side: Side::After,
                    pointer,
                },
            ));
        }
    }

    fn at_step(&mut self, gap: Gap, step: &Step<'p>, detail: &str, what: String) {
        self.gaps
            .push((gap, Fault::at_step(step, detail, &what, self.lang)));
    }
}
