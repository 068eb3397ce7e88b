//! Which new record each creation of a manifest became. A manifest holds no replies, so this goes
//! by content.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
};

use crate::{
    cell::{Cell, Cells},
    manifest::{Action, LINKS, Step},
    pricing::price,
    snapshot::{Key, Record, Snapshot, Table},
};

/// The id behind each alias, and behind each lookup that finds one third party.
#[derive(Debug)]
pub(crate) struct Binding {
    aliases: HashMap<String, String>,
    lookups: HashMap<String, Option<String>>,
}

type Draft<'a, 'p> = (&'a Key<'p>, Cells<'p>);

/// The fields that must be equal at each round of pairing.
const PARTY_ROUNDS: &[&[&str]] = &[&["name"], &[]];
const INVOICE_ROUNDS: &[&[&str]] = &[
    &["party", "total", "date", "supplier_ref"],
    &["party", "total", "date"],
    &["party", "total"],
    &["party"],
    &[],
];

impl Binding {
    pub fn new<'p>(steps: &[Step<'p>], before: &Snapshot<'p>, after: &Snapshot<'p>) -> Self {
        let profile = after.profile;
        let mut binding = Self {
            aliases: HashMap::new(),
            lookups: lookups(after),
        };
        let actions = || steps.iter().filter_map(|step| step.action.as_ref().ok());

        // Third parties come first, since an invoice names its own by an alias.
        let mut parties = Vec::new();
        for action in actions() {
            if let Action::CreateParty(key, cells) = action {
                parties.push((key, cells.clone()));
            }
        }
        binding.bind(parties, &before.parties, &after.parties, PARTY_ROUNDS);

        let mut invoices = Vec::new();
        for action in actions() {
            if let Action::Create {
                key, cells, lines, ..
            } = action
            {
                let mut cells = binding.cells(cells);
                let is_credit_note = cells.is("type", &profile.values.credit_note);
                price(&mut cells, &mut lines.clone(), is_credit_note, profile);
                invoices.push((key, cells));
            }
        }
        binding.bind(invoices, &before.invoices, &after.invoices, INVOICE_ROUNDS);
        binding
    }

    /// Pairs drafts with new records, in order of creation, on fewer fields at each round.
    fn bind<'p>(
        &mut self,
        mut drafts: Vec<Draft<'_, 'p>>,
        before: &Table<'p>,
        after: &Table<'p>,
        rounds: &[&[&str]],
    ) {
        let mut new = Vec::from_iter(
            after
                .rows
                .iter()
                .filter(|row| before.get(&row.key).is_none()),
        );
        new.sort_by_key(|row| (row.key.id.len(), &row.key.id));

        for fields in rounds {
            let mut waiting = HashMap::<_, VecDeque<&Record<'p>>>::new();
            for row in &new {
                waiting
                    .entry(pairing_key(&row.key, &row.cells, fields))
                    .or_default()
                    .push_back(row);
            }
            let mut taken = HashSet::new();
            drafts.retain(|(key, cells)| {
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
