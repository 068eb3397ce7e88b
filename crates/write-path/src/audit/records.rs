//! The third parties, their bank accounts, the bank entries and the salaries that steps write.

use gate_core::say;

use super::{Audit, Discrepancy, compare::Compared};
use crate::{
    cell::Cells,
    changes::Subject,
    manifest::Step,
    profile::Layout,
    snapshot::{Key, Table},
    wording,
};

/// What the steps so far set on one record.
pub(super) struct Drafted<'a, 'p> {
    /// The first step that names it.
    step: &'a Step<'p>,
    pub cells: Cells<'p>,
    created: bool,
}

impl Drafted<'_, '_> {
    pub fn sets(&self, name: &str) -> bool {
        let has = |name| self.cells.by_name.contains_key(name);
        has(name) || (name == "country_code" && has("country"))
    }
}

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn create_record(
        &mut self,
        step: &'a Step<'p>,
        subject: Subject,
        key: &Key<'p>,
        cells: &Cells<'p>,
    ) {
        let (table, layout) = self.table(subject);
        if !self.can_show(step, layout) {
            return;
        }
        let key = self.binding.key(key);
        if let Some(record) = table.get(&key) {
            self.claimed.insert(&record.pointer);
        }
        let drafted = Drafted {
            step,
            cells: self.binding.cells(cells),
            created: true,
        };
        self.records.insert((subject, key), drafted);
    }

    pub(super) fn edit_record(
        &mut self,
        step: &'a Step<'p>,
        subject: Subject,
        key: &Key<'p>,
        cells: &Cells<'p>,
    ) {
        let (_, layout) = self.table(subject);
        if !self.can_show(step, layout) {
            return;
        }
        let cells = self.binding.cells(cells);
        let drafted = self
            .records
            .entry((subject, self.binding.key(key)))
            .or_insert(Drafted {
                step,
                cells: Cells::default(),
                created: false,
            });
        drafted.cells.by_name.extend(cells.by_name);
    }

    pub(super) fn check_records(&mut self) {
        let records = std::mem::take(&mut self.records);
        for ((subject, key), drafted) in &records {
            let (table, layout) = self.table(*subject);
            let Some(record) = table.get(key) else {
                let what = self.not_written(*subject, key, &drafted.cells);
                let detail = drafted.cells.text("account");
                self.report(Discrepancy::Missing, drafted.step, detail, what);
                continue;
            };

            let compared = Compared {
                step: drafted.step,
                name: &self.name_of(*subject, key, &record.cells),
                subject: *subject,
                record,
                layout,
                line: None,
            };
            self.check_shown(&compared, &drafted.cells);
            self.compare(&compared, &drafted.cells);
            if drafted.created {
                self.check_new(&compared, &drafted.cells);
            }
        }
        self.records = records;
    }

    fn table(&self, subject: Subject) -> (&'a Table<'p>, &'p Layout) {
        let Self { after, profile, .. } = *self;
        match subject {
            Subject::PartyAccount => (&after.party_accounts, &profile.party_account),
            Subject::Bank => (&after.bank, &profile.bank),
            Subject::Salary => (&after.salaries, &profile.salary),
            _ => (&after.parties, &profile.party),
        }
    }

    fn name_of(&self, subject: Subject, key: &Key<'p>, cells: &Cells<'p>) -> String {
        let id = &key.id;
        match subject {
            Subject::Bank => say!(self.lang, "bank line {id}", "écriture bancaire {id}"),
            Subject::Salary => say!(self.lang, "salary {id}", "salaire {id}"),
            Subject::PartyAccount => {
                let party = Key::new("", cells.text("party"));
                match self.after.parties.get(&party) {
                    Some(party) => party.cells.text("name").to_owned(),
                    None => party.id,
                }
            }
            _ if cells.is_set("name") => cells.text("name").to_owned(),
            _ => id.clone(),
        }
    }

    fn not_written(&self, subject: Subject, key: &Key<'p>, cells: &Cells<'p>) -> String {
        let lang = self.lang;
        let name = wording::shortened(&self.name_of(subject, key, cells));
        let amount = lang.number(cells.amount("amount"));
        let account = wording::shortened(cells.text("account"));
        match subject {
            Subject::Bank => say!(
                lang,
                "account {account} has no new line of {amount}",
                "le compte {account} n'a pas de nouvelle écriture de {amount}"
            ),
            Subject::Salary => say!(
                lang,
                "no salary of {amount} was created",
                "aucun salaire de {amount} n'a été créé"
            ),
            Subject::PartyAccount => say!(
                lang,
                "the bank account of {name} was not written",
                "le compte bancaire de {name} n'a pas été écrit"
            ),
            _ => say!(
                lang,
                "the third party {name} was not written",
                "le tiers {name} n'a pas été écrit"
            ),
        }
    }
}
