//! One invoice, as the manifest leaves it.

use std::borrow::Cow;

use gate_values::Amount;

use crate::{
    cell::{Cell, Cells, code},
    manifest::{InvoiceAction, Step},
    pricing::{TOTALS, is_priced_in_currency},
    profile::Profile,
    snapshot::{Key, Phase, Record, Snapshot},
};

const CURRENCY_TOTALS: [&str; 3] = ["currency_net", "currency_tax", "currency_total"];

#[derive(Debug)]
pub(crate) struct Invoice<'a, 'p> {
    pub key: Key<'p>,
    pub cells: Cow<'a, Cells<'p>>,
    pub lines: Cow<'a, [Cells<'p>]>,
    pub stored: Option<&'a Record<'p>>,
    /// The first step that creates, edits or validates it.
    pub step: Option<&'a Step<'p>>,
    /// Whether a step changes a line by an id that only the ERP's reply would give.
    pub has_unknown_lines: bool,
    /// The unit price of each new line as it was drafted, which may be with tax.
    pub drafted_prices: Vec<Option<Amount>>,
    /// The deposits that the manifest deducts from it.
    pub(super) deducted: Amount,
    pub(super) is_created: bool,
    is_deleted: bool,
    needs_pricing: bool,
}

impl<'a, 'p> Invoice<'a, 'p> {
    pub(super) fn stored(record: &'a Record<'p>) -> Self {
        Self {
            key: record.key.clone(),
            cells: Cow::Borrowed(&record.cells),
            lines: Cow::Borrowed(&record.lines),
            stored: Some(record),
            step: None,
            has_unknown_lines: false,
            drafted_prices: Vec::new(),
            deducted: Amount::ZERO,
            is_created: false,
            is_deleted: false,
            needs_pricing: false,
        }
    }

    pub(super) fn created(
        key: Key<'p>,
        step: &'a Step<'p>,
        cells: &'a Cells<'p>,
        lines: &[Cells<'p>],
    ) -> Self {
        Self {
            key,
            cells: Cow::Borrowed(cells),
            lines: lines.iter().map(without_totals).collect(),
            stored: None,
            step: Some(step),
            has_unknown_lines: false,
            drafted_prices: Vec::new(),
            deducted: Amount::ZERO,
            is_created: true,
            is_deleted: false,
            needs_pricing: true,
        }
    }

    /// Follows a step on a draft.
    pub(super) fn change(&mut self, step: &'a Step<'p>, action: &InvoiceAction<'p>) {
        match action {
            InvoiceAction::Edit(cells) => {
                let changes = without_totals(cells).by_name;
                self.cells.to_mut().by_name.extend(changes);
            }
            InvoiceAction::AddLine(line) => self.lines_to_price().push(without_totals(line)),
            InvoiceAction::EditLine(id, cells) => {
                let at = self.find_line(id);
                if let Some(line) = at.and_then(|at| self.lines_to_price().get_mut(at)) {
                    // The one price follows from the other.
                    if cells.is_set("price") || cells.is_set("currency_price") {
                        line.by_name.remove("price");
                        line.by_name.remove("currency_price");
                    }
                    line.by_name.extend(cells.by_name.clone());
                    *line = without_totals(line);
                }
            }
            InvoiceAction::DeleteLine(id) => {
                if let Some(at) = self.find_line(id) {
                    self.lines_to_price().remove(at);
                }
            }
            InvoiceAction::Delete => self.is_deleted = true,
            InvoiceAction::Validate | InvoiceAction::Deduct(_) => {}
            InvoiceAction::Reopen | InvoiceAction::OfferCredit | InvoiceAction::ApplyCredit(_) => {
                return;
            }
        }
        self.step.get_or_insert(step);
    }

    fn lines_to_price(&mut self) -> &mut Vec<Cells<'p>> {
        self.needs_pricing = true;
        self.lines.to_mut()
    }

    /// An id that no stored line has is that of the new line, if there is only one.
    fn find_line(&mut self, id: &str) -> Option<usize> {
        let with_id = |wanted: &str| {
            let lines = self.lines.iter().enumerate();
            let fitting = lines.filter(|(_, line)| line.text("id") == wanted);
            let mut fitting = fitting.map(|(at, _)| at);
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let at = with_id(code(id)).or_else(|| with_id(""));
        self.has_unknown_lines |= at.is_none();
        at
    }

    /// The ERP works the totals out from the lines, whatever totals it is sent.
    pub(super) fn price(&mut self, profile: &Profile, snapshot: Option<&Snapshot<'p>>) {
        if self.needs_pricing && profile.line.at.is_some() {
            // It also looks up the rate of a currency that is drafted without one.
            let currency = Key::new("", self.cells.text("currency"));
            if !self.cells.is_set("exchange_rate")
                && let Some(listed) = snapshot.and_then(|snapshot| snapshot.rates.get(&currency))
            {
                let rate = Cell::Number(listed.cells.amount("rate"));
                self.cells.to_mut().by_name.insert("exchange_rate", rate);
            }

            self.drafted_prices = self.lines.iter().map(drafted_price).collect();
            let (cells, lines) = profile.priced(&without_totals(&self.cells), &self.lines);
            self.cells = Cow::Owned(cells);
            self.lines = Cow::Owned(lines);
        }
    }

    /// Whether it is neither deleted nor abandoned.
    pub fn stands(&self, profile: &Profile) -> bool {
        let is_abandoned = |stored: &Record| stored.phase(profile) == Phase::Abandoned;
        !self.is_deleted && !self.stored.is_some_and(is_abandoned)
    }

    /// Whether it is a stored draft that the manifest leaves alone.
    pub fn is_idle_draft(&self, profile: &Profile) -> bool {
        let is_draft = |stored: &Record| !stored.was_validated(profile);
        self.step.is_none() && self.stored.is_some_and(is_draft)
    }

    /// Whether it comes from a supplier.
    pub fn is_bill(&self, profile: &Profile) -> bool {
        let ledger = profile.ledgers.get(self.key.ledger);
        ledger.is_some_and(|ledger| ledger.outgoing)
    }

    pub fn is_credit_note(&self, profile: &Profile) -> bool {
        self.cells.is("type", &profile.values.credit_note)
    }

    /// In the books' currency, without its sign. It is unknown while the ERP has to look up a rate.
    pub fn total(&self) -> Option<Amount> {
        let total = self.cells.number("total")?.clone();
        Some((total - &self.deducted).abs())
    }

    /// Whether its own amounts are other than those in the books' currency.
    pub fn is_foreign(&self) -> bool {
        self.cells.is_set("currency_total")
            && self.cells.number("currency_total") != self.cells.number("total")
    }

    /// The total that it prints, without its sign.
    pub fn billed(&self) -> Amount {
        if self.is_foreign() {
            return self.cells.amount("currency_total").abs();
        }
        self.total().unwrap_or_default()
    }
}

fn drafted_price(line: &Cells<'_>) -> Option<Amount> {
    let name = if is_priced_in_currency(line) {
        "currency_price"
    } else {
        "price"
    };
    line.number(name).filter(|_| !line.is_set("id")).cloned()
}

pub(crate) fn without_totals<'p>(cells: &Cells<'p>) -> Cells<'p> {
    let mut cells = cells.clone();
    cells
        .by_name
        .retain(|name, _| !TOTALS.contains(name) && !CURRENCY_TOTALS.contains(name));
    cells
}
