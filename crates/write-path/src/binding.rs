//! Which new record each creation of a manifest became. A manifest holds no replies, so this goes
//! by content.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
};

use crate::{
    cell::{Cell, Cells},
    manifest::{Action, InvoiceAction, LINKS, Step},
    profile::Profile,
    snapshot::{Key, Record, Snapshot, Table},
};

/// The id behind each alias, and behind each lookup that finds one third party.
#[derive(Debug)]
pub(crate) struct Binding {
    aliases: HashMap<String, String>,
    lookups: HashMap<String, Option<String>>,
}

struct Draft<'a, 'p> {
    key: Key<'p>,
    cells: Cells<'p>,
    mark: &'a str,
}

/// The fields that must be equal at each round of pairing.
const PARTY_ROUNDS: &[&[&str]] = &[&["name"], &[]];
const PARTY_ACCOUNT_ROUNDS: &[&[&str]] = &[&["party", "iban"], &["party"], &["iban"]];
const INVOICE_ROUNDS: &[&[&str]] = &[
    &["party", "total", "date", "supplier_ref", "type"],
    &["party", "total", "date", "type"],
    &["party", "date", "supplier_ref", "type"],
    &["party", "total"],
    &["party"],
    &[],
];
const BANK_ROUNDS: &[&[&str]] = &[
    &["account", "amount", "date", "label", "reference"],
    &["account", "amount", "date", "label"],
    &["account", "amount", "date"],
    &["account", "amount"],
    &["account", "date"],
    &["amount", "date"],
];
const SALARY_ROUNDS: &[&[&str]] = &[&["employee", "amount", "start"], &["employee"], &[]];

/// The aliases of the two lines of a transfer, which no manifest can spell.
pub(crate) fn transfer_keys<'p>(step: &Step<'p>) -> [Key<'p>; 2] {
    ["from", "to"].map(|side| Key::new("", &format!("@ {} {side}", step.index)))
}

/// What a manifest creates, by kind.
#[derive(Default)]
struct Creations<'a, 'p> {
    parties: Vec<Draft<'a, 'p>>,
    party_accounts: Vec<Draft<'a, 'p>>,
    invoices: Vec<Draft<'a, 'p>>,
    bank: Vec<Draft<'a, 'p>>,
    salaries: Vec<Draft<'a, 'p>>,
}

impl<'a, 'p> Creations<'a, 'p> {
    fn of(steps: &'a [Step<'p>], profile: &Profile) -> Self {
        // The first lines of these do not give their total.
        let mut reworked = HashSet::new();
        for step in steps {
            if let Ok(Action::OnInvoice(
                key,
                InvoiceAction::AddLine(_)
                | InvoiceAction::EditLine(..)
                | InvoiceAction::DeleteLine(_)
                | InvoiceAction::Deduct(_),
            )) = &step.action
            {
                reworked.insert(key);
            }
        }

        let mut all = Self::default();
        for step in steps {
            let draft = |key: &Key<'p>, cells: &Cells<'p>| Draft {
                key: key.clone(),
                cells: cells.clone(),
                mark: &step.mark,
            };
            match &step.action {
                Ok(Action::CreateParty(key, cells)) => all.parties.push(draft(key, cells)),
                Ok(Action::CreatePartyAccount(key, cells)) => {
                    all.party_accounts.push(draft(key, cells))
                }
                Ok(Action::Create { key, cells, .. }) if reworked.contains(key) => {
                    all.invoices.push(draft(key, cells))
                }
                Ok(Action::Create {
                    key, cells, lines, ..
                }) => {
                    let (priced, _) = profile.priced(cells, lines);
                    all.invoices.push(draft(key, &priced));
                }
                Ok(Action::BankEntry { key, line, .. }) => all.bank.push(draft(key, line)),
                Ok(Action::Transfer { from, to }) => {
                    let [from_key, to_key] = transfer_keys(step);
                    all.bank
                        .extend([draft(&from_key, from), draft(&to_key, to)]);
                }
                Ok(Action::CreateSalary(key, cells)) => all.salaries.push(draft(key, cells)),
                _ => {}
            }
        }
        all
    }
}

impl Binding {
    pub fn new<'p>(steps: &[Step<'p>], before: &Snapshot<'p>, after: &Snapshot<'p>) -> Self {
        let mut binding = Self {
            aliases: HashMap::new(),
            lookups: lookups(after),
        };
        let drafts = Creations::of(steps, after.profile);

        // Third parties come first, since other records name theirs by an alias.
        binding.bind(
            drafts.parties,
            added(&before.parties, &after.parties),
            PARTY_ROUNDS,
        );
        binding.bind(
            drafts.party_accounts,
            added(&before.party_accounts, &after.party_accounts),
            PARTY_ACCOUNT_ROUNDS,
        );
        binding.bind(
            drafts.invoices,
            added(&before.invoices, &after.invoices),
            INVOICE_ROUNDS,
        );
        binding.bind(
            drafts.salaries,
            added(&before.salaries, &after.salaries),
            SALARY_ROUNDS,
        );

        let of_payments = after.bank_lines_of_payments();
        let mut lines = added(&before.bank, &after.bank);
        lines.retain(|line| !of_payments.contains(&*line.key.id));
        binding.bind(drafts.bank, lines, BANK_ROUNDS);
        binding
    }

    /// Pairs drafts with new records: by their mark, then in order of creation, on fewer fields at
    /// each round.
    fn bind<'p>(
        &mut self,
        mut drafts: Vec<Draft<'_, 'p>>,
        mut new: Vec<&Record<'p>>,
        rounds: &[&[&str]],
    ) {
        let mut marked = HashMap::new();
        for row in new.iter().rev() {
            let last_word = row.cells.text("external_ref").rsplit(' ').next();
            marked.insert((row.key.ledger, last_word.unwrap_or_default()), &row.key);
        }
        let mut taken = HashSet::new();
        drafts.retain(|draft| {
            let Some(key) = marked.get(&(draft.key.ledger, draft.mark)) else {
                return true;
            };
            self.aliases.insert(draft.key.id.clone(), key.id.clone());
            taken.insert(*key);
            false
        });
        new.retain(|row| !taken.contains(&row.key));

        for draft in &mut drafts {
            draft.cells = self.cells(&draft.cells);
        }
        for fields in rounds {
            let mut waiting = HashMap::<_, VecDeque<&Record<'p>>>::new();
            for row in &new {
                waiting
                    .entry(pairing_key(&row.key, &row.cells, fields))
                    .or_default()
                    .push_back(row);
            }
            drafts.retain(|Draft { key, cells, .. }| {
                let Some(row) = waiting
                    .get_mut(&pairing_key(key, cells, fields))
                    .and_then(VecDeque::pop_front)
                else {
                    return true;
                };
                self.aliases.insert(key.id.clone(), row.key.id.clone());
                taken.insert(&row.key);
                false
            });
            new.retain(|row| !taken.contains(&row.key));
        }
    }

    fn id(&self, id: &str) -> String {
        if let Some(bound) = self.aliases.get(id) {
            return bound.clone();
        }
        match self.lookups.get(&id.to_lowercase()) {
            Some(Some(found)) => found.clone(),
            _ => id.to_owned(),
        }
    }

    pub fn key<'p>(&self, key: &Key<'p>) -> Key<'p> {
        Key {
            ledger: key.ledger,
            id: self.id(&key.id),
        }
    }

    pub fn cells<'p>(&self, cells: &Cells<'p>) -> Cells<'p> {
        let mut cells = cells.clone();
        for link in LINKS {
            if let Some(Cell::Text(id)) = cells.by_name.get_mut(link) {
                *id = self.id(id);
            }
        }
        cells
    }
}

/// The records that only the later table has, in order of creation.
fn added<'a, 'p>(before: &Table<'p>, after: &'a Table<'p>) -> Vec<&'a Record<'p>> {
    let is_new = |row: &&Record<'p>| before.get(&row.key).is_none();
    let mut new = Vec::from_iter(after.rows.iter().filter(is_new));
    new.sort_by_key(|row| (row.key.id.len(), &row.key.id));
    new
}

/// The id that each lookup, such as `#thirdparty:name=acme`, finds. It is `None` if several fit.
fn lookups(books: &Snapshot<'_>) -> HashMap<String, Option<String>> {
    let mut lookups = HashMap::new();
    for (prefix, fields) in &books.profile.lookups {
        for party in &books.parties.rows {
            for field in fields {
                let lookup = format!("{prefix}{}", party.cells.text(field)).to_lowercase();
                let found = lookups
                    .entry(lookup)
                    .or_insert_with(|| Some(party.key.id.clone()));
                if found.as_ref() != Some(&party.key.id) {
                    *found = None;
                }
            }
        }
    }
    lookups
}

fn pairing_key<'p>(key: &Key<'p>, cells: &Cells<'p>, fields: &[&str]) -> impl Hash + Eq + use<'p> {
    let value = |name: &&str| {
        cells
            .by_name
            .get(name)
            .filter(|cell| **cell != Cell::Text(String::new()))
            .cloned()
    };
    (key.ledger, Vec::from_iter(fields.iter().map(value)))
}
