//! Which new record each creation of a manifest became. A manifest holds no replies, so this goes by content.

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
#[derive(Debug, Default)]
pub(crate) struct Binding {
    aliases: HashMap<String, String>,
    lookups: HashMap<String, Option<String>>,
}

type Draft<'a, 'p> = (&'a Key<'p>, Cells<'p>);

impl Binding {
    pub fn new<'p>(steps: &[Step<'p>], before: &Snapshot<'p>, after: &Snapshot<'p>) -> Self {
        let (profile, mut binding) = (after.profile, Self::default());
        for (prefix, fields) in &profile.lookups {
            for (party, field) in after
                .parties
                .rows
                .iter()
                .flat_map(|party| fields.iter().map(move |field| (party, field)))
            {
                let lookup = format!("{prefix}{}", party.cells.text(field)).to_lowercase();
                let found = binding
                    .lookups
                    .entry(lookup)
                    .or_insert_with(|| Some(party.key.id.clone()));
                found.take_if(|id| *id != party.key.id);
            }
        }
        let actions = || steps.iter().filter_map(|step| step.action.as_ref().ok());
        let parties = actions().filter_map(|action| match action {
            Action::CreateParty(key, cells) => Some((key, cells.clone())),
            _ => None,
        });
        binding.bind(
            parties.collect(),
            &before.parties,
            &after.parties,
            &[&["name"], &[]],
        );
        let invoices = actions().filter_map(|action| match action {
            Action::Create {
                key, cells, lines, ..
            } => {
                let mut cells = binding.cells(cells);
                let credit_note = cells.is("type", &profile.values.credit_note);
                price(&mut cells, &mut lines.clone(), credit_note, profile);
                Some((key, cells))
            }
            _ => None,
        });
        let rounds: [&[&str]; 5] = [
            &["party", "total", "date", "supplier_ref"],
            &["party", "total", "date"],
            &["party", "total"],
            &["party"],
            &[],
        ];
        binding.bind(
            invoices.collect(),
            &before.invoices,
            &after.invoices,
            &rounds,
        );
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
                    .entry(mark(&row.key, &row.cells, fields))
                    .or_default()
                    .push_back(row);
            }
            let mut taken = HashSet::new();
            drafts.retain(|(key, cells)| {
                let Some(row) = waiting
                    .get_mut(&mark(key, cells, fields))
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
        let found = self
            .aliases
            .get(id)
            .or_else(|| self.lookups.get(&id.to_lowercase())?.as_ref());
        found.map_or(id, String::as_str).to_owned()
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
            if let Some(Cell::Text(id)) = cells.0.get_mut(link) {
                *id = self.id(id);
            }
        }
        cells
    }
}

fn mark<'p>(key: &Key<'p>, cells: &Cells<'p>, fields: &[&str]) -> impl Hash + Eq + use<'p> {
    let value = |name: &&str| {
        cells
            .0
            .get(name)
            .filter(|cell| **cell != Cell::Text(String::new()))
            .cloned()
    };
    (key.ledger, Vec::from_iter(fields.iter().map(value)))
}
