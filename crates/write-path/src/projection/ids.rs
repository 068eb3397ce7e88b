//! The one id of a record that a manifest may name in several ways.

use std::collections::HashMap;

use super::Applied;
use crate::{
    manifest::{Action, Credit, InvoiceAction, Step},
    snapshot::{Key, Snapshot, Table},
};

/// A series of ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Series<'p> {
    Party,
    Ledger(&'p str),
    Salary,
}

/// A stored record goes by its id, and one that is yet to be created by its alias.
#[derive(Debug, Default)]
pub(super) struct Ids<'p>(HashMap<Series<'p>, HashMap<String, String>>);

/// What a manifest creates in one series.
struct Creations<'a> {
    aliases: Vec<&'a str>,
    /// The id that the first will get.
    first_id: u64,
}

impl<'p> Ids<'p> {
    /// A REST call names a new record by the id that it will get. Ids are given in order, so if the
    /// books end at 4 and two creations precede `POST /invoices/9/lines`, they are 8 and 9.
    pub fn new(steps: &[Step<'p>], snapshot: &Snapshot<'p>, applied: &Applied) -> Self {
        let mut ids = Self::default();
        let mut by_series = HashMap::<Series, Creations>::new();
        for step in steps {
            let Ok(action) = &step.action else { continue };
            for (series, id) in named_by(action) {
                if let Some(creations) = by_series.get_mut(&series)
                    && let Ok(id) = id.parse::<u64>()
                {
                    let lowest = id.saturating_sub(creations.aliases.len() as u64 - 1);
                    creations.first_id = creations.first_id.max(lowest);
                }
            }

            let Some((series, key)) = created_by(action) else {
                continue;
            };
            if let Some(id) = applied.id(step) {
                ids.insert(series, key.id.clone(), id);
                continue;
            }
            let creations = by_series.entry(series).or_insert_with(|| Creations {
                aliases: Vec::new(),
                first_id: series.last_id(snapshot).saturating_add(1),
            });
            creations.aliases.push(&key.id);
        }

        for (series, creations) in by_series {
            for (alias, id) in creations.aliases.iter().zip(creations.first_id..=u64::MAX) {
                ids.insert(series, id.to_string(), alias);
            }
        }
        ids
    }

    fn insert(&mut self, series: Series<'p>, name: String, id: &str) {
        self.0
            .entry(series)
            .or_default()
            .insert(name, id.to_owned());
    }

    pub fn get<'s>(&'s self, series: Series<'p>, name: &'s str) -> &'s str {
        let id = self.0.get(&series).and_then(|ids| ids.get(name));
        id.map_or(name, String::as_str)
    }
}

impl<'p> Series<'p> {
    fn table<'a>(self, snapshot: &'a Snapshot<'p>) -> (&'a Table<'p>, &'p str) {
        match self {
            Self::Party => (&snapshot.parties, ""),
            Self::Ledger(ledger) => (&snapshot.invoices, ledger),
            Self::Salary => (&snapshot.salaries, ""),
        }
    }

    pub(super) fn holds(self, id: &str, snapshot: &Snapshot<'p>) -> bool {
        let (table, ledger) = self.table(snapshot);
        table.get(&Key::new(ledger, id)).is_some()
    }

    fn last_id(self, snapshot: &Snapshot<'p>) -> u64 {
        let (table, ledger) = self.table(snapshot);
        let own = table.rows.iter().filter(|row| row.key.ledger == ledger);
        let ids = own.filter_map(|row| row.key.id.parse::<u64>().ok());
        ids.max().unwrap_or(0)
    }
}

pub(super) fn created_by<'a, 'p>(action: &'a Action<'p>) -> Option<(Series<'p>, &'a Key<'p>)> {
    match action {
        Action::CreateParty(key, _) => Some((Series::Party, key)),
        Action::Create { key, .. } => Some((Series::Ledger(key.ledger), key)),
        Action::CreateSalary(key, _) => Some((Series::Salary, key)),
        _ => None,
    }
}

fn named_by<'a, 'p>(action: &'a Action<'p>) -> Vec<(Series<'p>, &'a str)> {
    let invoice = |key: &'a Key<'p>| (Series::Ledger(key.ledger), key.id.as_str());
    match action {
        Action::EditParty(key, _) => vec![(Series::Party, &key.id)],
        Action::CreatePartyAccount(_, cells) | Action::EditPartyAccount(_, cells) => {
            vec![(Series::Party, cells.text("party"))]
        }
        Action::Create { key, cells, .. } => vec![
            (Series::Party, cells.text("party")),
            (Series::Ledger(key.ledger), cells.text("source_invoice")),
        ],
        Action::OnInvoice(
            key,
            InvoiceAction::ApplyCredit(Credit::Of(source))
            | InvoiceAction::Deduct(Credit::Of(source)),
        ) => vec![invoice(key), invoice(source)],
        Action::OnInvoice(key, _) => vec![invoice(key)],
        Action::Pay { shares, .. } => shares.iter().map(|(key, _)| invoice(key)).collect(),
        Action::PaySalary { salary, .. } => vec![(Series::Salary, &salary.id)],
        _ => Vec::new(),
    }
}
