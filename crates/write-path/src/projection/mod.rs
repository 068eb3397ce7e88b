//! The parties and invoices as a manifest would leave them, worked out before it is sent.

mod applied;
mod ids;
mod invoice;
mod parties;

use std::{borrow::Cow, collections::HashMap};

use gate_values::Amount;

use crate::{
    cell::Cells,
    manifest::{Action, Credit, InvoiceAction, Step},
    profile::Profile,
    snapshot::{Key, Record, Snapshot, Table},
    wording::operation_name,
};
pub(crate) use applied::Applied;
use ids::Ids;
pub(crate) use ids::Series;
pub(crate) use invoice::{Invoice, without_totals};
use parties::{Identity, Parties};
pub(crate) use parties::{Party, compact, without_legal_form};

#[derive(Debug)]
pub(crate) struct Projection<'a, 'p> {
    pub profile: &'p Profile,
    pub snapshot: Option<&'a Snapshot<'p>>,
    pub applied: &'a Applied,
    pub parties: Parties<'a, 'p>,
    steps: &'a [Step<'p>],
    ids: Ids<'p>,
    invoices: Vec<Invoice<'a, 'p>>,
    positions: HashMap<Key<'p>, usize>,
}

impl<'a, 'p> Projection<'a, 'p> {
    pub fn new(
        steps: &'a [Step<'p>],
        snapshot: Option<&'a Snapshot<'p>>,
        applied: &'a Applied,
        profile: &'p Profile,
    ) -> Self {
        let ids = snapshot.map(|snapshot| Ids::new(steps, snapshot, applied));
        let mut books = Self {
            profile,
            snapshot,
            applied,
            parties: Parties::default(),
            steps,
            ids: ids.unwrap_or_default(),
            invoices: Vec::new(),
            positions: HashMap::new(),
        };
        books.project_parties();
        books.project_invoices();
        books.deduct_deposits();
        books
    }

    fn project_parties(&mut self) {
        let mut parties = Vec::new();
        let mut positions = HashMap::new();
        for record in self.stored(|snapshot| &snapshot.parties) {
            positions.insert(record.key.id.clone(), parties.len());
            parties.push(Party {
                id: record.key.id.clone(),
                cells: Cow::Borrowed(&record.cells),
                step: None,
            });
        }

        for (step, action) in self.unsent() {
            match action {
                Action::CreateParty(key, cells) => {
                    positions.insert(key.id.clone(), parties.len());
                    parties.push(Party {
                        id: key.id.clone(),
                        cells: Cow::Borrowed(cells),
                        step: Some(step),
                    });
                }
                Action::EditParty(key, cells) => {
                    let at = positions.get(self.id(Series::Party, &key.id));
                    if let Some(party) = at.and_then(|at| parties.get_mut(*at)) {
                        let before = Identity::of(&party.cells);
                        party.cells.to_mut().by_name.extend(cells.by_name.clone());
                        if Identity::of(&party.cells) != before {
                            party.step = Some(step);
                        }
                    }
                }
                _ => {}
            }
        }
        self.parties = Parties::new(parties, self.profile);
    }

    fn project_invoices(&mut self) {
        let profile = self.profile;
        for record in self.stored(|snapshot| &snapshot.invoices) {
            self.insert(Invoice::stored(record));
        }

        for (step, action) in self.actions() {
            match action {
                Action::Create {
                    key, cells, lines, ..
                } => self.insert(Invoice::created(self.key(key), step, cells, lines)),
                Action::OnInvoice(key, action) => {
                    if let Some(draft) = self.draft_changed_by(step, key) {
                        draft.change(step, action);
                    }
                }
                _ => {}
            }
        }
        for invoice in &mut self.invoices {
            invoice.price(profile, self.snapshot);
        }
    }

    /// A creation that was cut short stands in for its record, which may lack lines.
    fn insert(&mut self, mut invoice: Invoice<'a, 'p>) {
        let next = self.invoices.len();
        let at = *self.positions.entry(invoice.key.clone()).or_insert(next);
        match self.invoices.get_mut(at) {
            Some(begun) => {
                invoice.stored = begun.stored;
                *begun = invoice;
            }
            None => self.invoices.push(invoice),
        }
    }

    /// `None` if the invoice is unknown or validated, or if its record already shows the step.
    fn draft_changed_by(&mut self, step: &Step<'p>, key: &Key<'p>) -> Option<&mut Invoice<'a, 'p>> {
        let at = *self.positions.get(&self.key(key))?;
        let invoice = self.invoices.get_mut(at)?;
        let is_validated = invoice
            .stored
            .is_some_and(|own| own.was_validated(self.profile));
        let is_pending = !is_validated && !self.applied.has(step);
        (invoice.is_created || is_pending).then_some(invoice)
    }

    fn deduct_deposits(&mut self) {
        for (step, action) in self.actions() {
            if let Action::OnInvoice(key, InvoiceAction::Deduct(credit)) = action
                && let Some(amount) = self.credit_total(credit)
                && let Some(draft) = self.draft_changed_by(step, key)
            {
                draft.deducted += &amount;
            }
        }
    }

    fn credit_total(&self, credit: &Credit<'p>) -> Option<Amount> {
        match credit {
            Credit::Of(source) => self.invoice(source)?.total(),
            Credit::Id(id) => {
                let stored = self.snapshot?.credits.get(&Key::new("", id))?;
                Some(stored.cells.amount("total").abs())
            }
        }
    }

    /// The steps that could be read.
    pub fn actions(&self) -> impl Iterator<Item = (&'a Step<'p>, &'a Action<'p>)> + use<'a, 'p> {
        let steps = self.steps.iter();
        steps.filter_map(|step| Some((step, step.action.as_ref().ok()?)))
    }

    /// Those of them that the snapshot does not show yet.
    pub fn unsent(&self) -> impl Iterator<Item = (&'a Step<'p>, &'a Action<'p>)> + use<'a, 'p> {
        let applied = self.applied;
        self.actions().filter(move |(step, _)| !applied.has(step))
    }

    /// The rows of one of the snapshot's tables.
    pub fn stored(&self, table: fn(&'a Snapshot<'p>) -> &'a Table<'p>) -> &'a [Record<'p>] {
        self.snapshot.map_or(&[], |snapshot| &table(snapshot).rows)
    }

    /// The one id of a record, by whichever name a step gives it.
    pub fn id<'s>(&'s self, series: Series<'p>, name: &'s str) -> &'s str {
        self.ids.get(series, name)
    }

    pub fn key(&self, key: &Key<'p>) -> Key<'p> {
        Key::new(key.ledger, self.id(Series::Ledger(key.ledger), &key.id))
    }

    pub fn invoice(&self, key: &Key<'p>) -> Option<&Invoice<'a, 'p>> {
        self.invoices.get(*self.positions.get(&self.key(key))?)
    }

    /// The invoices that are neither deleted nor abandoned: first those that are in the books as
    /// they stay, then the manifest's, in its order.
    pub fn invoices(&self) -> Vec<&Invoice<'a, 'p>> {
        let mut all = Vec::from_iter(self.invoices.iter().filter(|own| own.stands(self.profile)));
        all.sort_by_key(|invoice| {
            invoice
                .step
                .map(|step| (!self.applied.has(step), step.index))
        });
        all
    }

    /// The invoice that a credit note names as its source.
    pub fn source_of(&self, invoice: &Invoice<'a, 'p>) -> Option<&Invoice<'a, 'p>> {
        let id = invoice.cells.text("source_invoice");
        self.invoice(&Key::new(invoice.key.ledger, id))
    }

    /// The party that a record names.
    pub fn party_of(&self, cells: &Cells<'p>) -> Option<&Party<'a, 'p>> {
        self.parties
            .get(self.id(Series::Party, cells.text("party")))
    }

    /// Its id, or else the name that the record gives it.
    pub fn party_id<'s>(&'s self, cells: &'s Cells<'p>) -> &'s str {
        let party = self.party_of(cells);
        party.map_or(cells.text("party"), |party| &party.id)
    }

    /// The same for all the records of one firm.
    pub fn firm_id<'s>(&'s self, cells: &'s Cells<'p>) -> &'s str {
        let id = self.party_id(cells);
        self.parties.first_record(id).map_or(id, |first| &first.id)
    }

    pub fn party_name(&self, cells: &Cells<'p>) -> String {
        match self.party_of(cells) {
            Some(party) => party.cells.text("name").to_owned(),
            None => format!("party {}", cells.text("party")),
        }
    }

    /// An invoice's number, or else its alias or the place of its operation.
    pub fn name(&self, key: &Key<'p>) -> String {
        let key = self.key(key);
        let index = key.id.strip_prefix("@ ").and_then(|own| own.parse().ok());
        match (index, self.snapshot) {
            (Some(index), _) => operation_name(index),
            _ if key.id.starts_with('@') => key.id,
            (None, Some(snapshot)) => snapshot.name(&key),
            (None, None) => format!("{}/{}", key.ledger, key.id),
        }
    }
}
