//! Each invoice as the manifest should leave it.

use std::collections::{BTreeMap, HashSet, VecDeque};

use gate_core::say;
use gate_values::Amount;

use super::{Audit, Discrepancy};
use crate::{
    cell::{self, Cell, Cells, code},
    changes::{Change, ChangeKind},
    manifest::{InvoiceAction, Step},
    pricing::{CONVERTED, TOTALS, price},
    profile::Profile,
    snapshot::{Key, Phase, Record, Snapshot},
    wording,
};

#[derive(Debug)]
pub(super) struct Expected<'a, 'p> {
    /// The first step that names it.
    step: &'a Step<'p>,
    old: Option<&'a Record<'p>>,
    created: bool,
    cells: Cells<'p>,
    /// All its lines, if the manifest writes any.
    lines: Option<Vec<Cells<'p>>>,
    /// The ids that the books gave to the lines that the manifest adds, in order.
    line_ids: VecDeque<String>,
    /// Whether it must end validated, if a step says.
    validated: Option<bool>,
    deleted: bool,
    /// Whether a step makes it available as a credit, which closes it.
    offered: bool,
    /// Whether a step may have closed it.
    pub settled: bool,
    /// Whether a step sets its payment state by hand.
    pub rewritten: bool,
}

impl<'p> Expected<'_, 'p> {
    pub fn is_deleted(&self) -> bool {
        self.deleted
    }

    pub fn explains(&self, change: &Change<'_, 'p>) -> bool {
        let restated = self.cells.by_name.contains_key("status");
        match &change.kind {
            _ if change.is_of_lines() && self.lines.is_some() => true,
            ChangeKind::Field(field, ..) => {
                field.line.is_none() && self.cells.by_name.contains_key(field.name)
            }
            ChangeKind::Removed => self.deleted,
            ChangeKind::Phase(Phase::Draft, _) | ChangeKind::Phase(_, Phase::Draft) => {
                self.validated.is_some() || restated
            }
            ChangeKind::Phase(..) | ChangeKind::Unnumbered => {
                self.settled || self.rewritten || restated
            }
            // A payment closes an invoice only by covering it.
            ChangeKind::ClosedUnpaid(_) => self.rewritten || restated,
            ChangeKind::Added | ChangeKind::Replaced | ChangeKind::LineCount(..) => false,
        }
    }

    fn lines(&mut self) -> &mut Vec<Cells<'p>> {
        self.lines
            .get_or_insert_with(|| self.old.map(|old| old.lines.clone()).unwrap_or_default())
    }

    fn add_line(&mut self, mut line: Cells<'p>) {
        if let Some(id) = self.line_ids.pop_front() {
            line.by_name.insert("id", Cell::Text(id));
        }
        self.lines().push(line);
    }

    fn was_past_draft(&self, profile: &Profile) -> bool {
        self.old
            .is_some_and(|old| old.phase(profile) != Phase::Draft)
    }

    /// The phase that the stored invoice should be in, which is its own if no step decides.
    fn phase(&self, stored: &Record<'p>, drafted: &Cells<'p>, profile: &Profile) -> Phase {
        let found = stored.phase(profile);
        if drafted.by_name.contains_key("status") {
            return found;
        }
        if self.offered && !profile.values.closed.is_empty() {
            return Phase::Closed;
        }

        let may_close = self.settled || self.rewritten || stored.cells.amount("total").is_zero();
        match self.validated {
            Some(true) if found == Phase::Closed && may_close => found,
            Some(true) if self.was_past_draft(profile) => found,
            Some(true) => Phase::Open,
            Some(false) => Phase::Draft,
            None => found,
        }
    }

    /// Its fields and lines, with their totals.
    fn priced(&self, profile: &Profile) -> (Cells<'p>, Option<Vec<Cells<'p>>>) {
        let mut cells = self.cells.clone();
        let Some(mut lines) = self.lines.clone() else {
            return (cells, None);
        };

        // These follow from a rate that the manifest need not give.
        for line in &mut lines {
            line.by_name.retain(|name, _| !CONVERTED.contains(name));
        }
        let holds_type = match self.old {
            Some(old) if !cells.by_name.contains_key("type") => &old.cells,
            _ => &cells,
        };
        let is_credit_note = holds_type.is("type", &profile.values.credit_note);
        price(&mut cells, &mut lines, is_credit_note, profile);
        (cells, Some(lines))
    }

    /// The total that the steps so far give it, or else the one that it had.
    pub fn total(&self, profile: &Profile) -> Amount {
        let (cells, _) = self.priced(profile);
        let stored = self.old.and_then(|old| old.cells.number("total"));
        cells
            .number("total")
            .or(stored)
            .cloned()
            .unwrap_or_default()
    }
}

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn expected(&mut self, step: &'a Step<'p>, key: &Key<'p>) -> &mut Expected<'a, 'p> {
        self.invoices
            .entry(key.clone())
            .or_insert_with(|| Expected {
                step,
                old: self.before.invoices.get(key),
                created: false,
                cells: Cells::default(),
                lines: None,
                line_ids: new_line_ids(
                    self.before.invoices.get(key),
                    self.after.invoices.get(key),
                    self.deleted_lines.get(key),
                ),
                validated: None,
                deleted: false,
                offered: false,
                settled: false,
                rewritten: false,
            })
    }

    pub(super) fn create(
        &mut self,
        step: &'a Step<'p>,
        key: &Key<'p>,
        cells: &Cells<'p>,
        lines: &[Cells<'p>],
        validate: bool,
    ) {
        let key = self.binding.key(key);
        if let Some(invoice) = self.after.invoices.get(&key) {
            self.claimed.insert(&invoice.pointer);
        }

        let mut cells = self.binding.cells(cells);
        cells
            .by_name
            .retain(|name, _| !matches!(*name, "number" | "status"));
        let has_lines = self.profile.line.at.is_some();

        let expected = self.expected(step, &key);
        expected.created = true;
        expected.cells = cells;
        expected.lines = has_lines.then(Vec::new);
        expected.validated = Some(validate);
        for line in lines {
            expected.add_line(line.clone());
        }
    }

    pub(super) fn invoice_action(
        &mut self,
        step: &'a Step<'p>,
        key: &Key<'p>,
        action: &InvoiceAction<'p>,
    ) {
        let lang = self.lang;
        let name = self.after.name(key);
        match action {
            InvoiceAction::Edit(cells) => {
                let cells = self.binding.cells(cells);
                self.expected(step, key).cells.by_name.extend(cells.by_name);
            }
            InvoiceAction::AddLine(line) => self.expected(step, key).add_line(line.clone()),
            InvoiceAction::EditLine(id, cells) => {
                let lines = self.expected(step, key).lines();
                if let Some(line) = lines.iter_mut().find(|line| has_id(line, id)) {
                    line.by_name.retain(|name, _| !TOTALS.contains(name));
                    line.by_name.extend(cells.by_name.clone());
                } else {
                    let what = say!(
                        lang,
                        "{name} has no line {id}",
                        "{name} n'a pas de ligne {id}"
                    );
                    self.report(Discrepancy::Missing, step, "", what);
                }
            }
            InvoiceAction::DeleteLine(id) => {
                let lines = self.expected(step, key).lines();
                if let Some(at) = lines.iter().position(|line| has_id(line, id)) {
                    lines.remove(at);
                } else {
                    let what = say!(
                        lang,
                        "{name} lost no line {id}",
                        "{name} n'a pas perdu de ligne {id}"
                    );
                    self.report(Discrepancy::Missing, step, "", what);
                }
            }
            InvoiceAction::Validate => {
                let profile = self.profile;
                let expected = self.expected(step, key);
                let is_redundant = expected.validated.is_none() && expected.was_past_draft(profile);
                expected.validated = Some(true);
                if is_redundant {
                    let what = say!(
                        lang,
                        "{name} was validated already",
                        "{name} était déjà validée"
                    );
                    self.report(Discrepancy::Missing, step, "", what);
                }
            }
            InvoiceAction::Reopen => self.expected(step, key).validated = Some(false),
            InvoiceAction::Delete => self.expected(step, key).deleted = true,
            InvoiceAction::OfferCredit => {
                let expected = self.expected(step, key);
                expected.offered = true;
                expected.settled = true;
            }
            InvoiceAction::ApplyCredit(_) | InvoiceAction::Deduct(_) => {
                self.apply_credit(step, key)
            }
        }
    }

    pub(super) fn check_invoices(&mut self) {
        let invoices = std::mem::take(&mut self.invoices);
        for (key, expected) in &invoices {
            let lang = self.lang;
            let step = expected.step;
            let name = self.after.name(key);
            let what = match self.after.invoices.get(key) {
                None if expected.deleted => continue,
                None if expected.created => {
                    let total = lang.number(expected.total(self.profile));
                    say!(
                        lang,
                        "no invoice of {total} was created",
                        "aucune facture de {total} n'a été créée"
                    )
                }
                None => say!(
                    lang,
                    "{name} is not in the books",
                    "{name} n'est pas dans les comptes"
                ),
                Some(_) if expected.deleted => {
                    say!(lang, "{name} is still there", "{name} est toujours là")
                }
                Some(stored) => {
                    self.check_invoice(expected, stored, &name);
                    continue;
                }
            };
            self.report(Discrepancy::Missing, step, &key.id, what);
        }
        self.invoices = invoices;
    }

    /// What a creation leaves out must not come back as something else.
    fn fill_defaults(&self, drafted: &mut Cells<'p>, stored: &Record<'p>) {
        // The ERP looks up the rate of a currency that is drafted without one.
        let looked_up =
            drafted.is_set("currency") && drafted.by_name.get("currency") != self.home_currency;
        for (name, field) in &self.profile.invoice.fields {
            if !stored.cells.is_set(name) {
                continue;
            }
            let default = match name.as_str() {
                "exchange_rate" if looked_up => None,
                "currency" => cell::default(field).or_else(|| self.home_currency.cloned()),
                _ => cell::default(field),
            };
            if let Some(default) = default {
                drafted.by_name.entry(name).or_insert(default);
            }
        }
    }

    fn check_invoice(&mut self, expected: &Expected<'a, 'p>, stored: &Record<'p>, name: &str) {
        let lang = self.lang;
        let profile = self.profile;
        let step = expected.step;
        let (mut cells, lines) = expected.priced(profile);
        if expected.created {
            self.fill_defaults(&mut cells, stored);
        }
        self.compare(step, name, stored, &profile.invoice, None, &cells);
        if let Some(lines) = lines {
            self.check_lines(step, name, stored, &lines);
        }

        let phase = stored.phase(profile);
        let wanted = expected.phase(stored, &cells, profile);
        if wanted != phase {
            let found = wording::phase(phase, lang);
            let wanted = wording::phase(wanted, lang);
            let what = say!(
                lang,
                "{name} is in the state {found}, not {wanted}",
                "{name} est à l'état « {found} » au lieu de « {wanted} »"
            );
            self.report(Discrepancy::Mismatch, step, &format!("{phase:?}"), what);
        }
    }

    fn check_lines(
        &mut self,
        step: &Step<'p>,
        name: &str,
        stored: &Record<'p>,
        lines: &[Cells<'p>],
    ) {
        let wanted = lines.len();
        let found = stored.lines.len();
        if wanted != found {
            let what = say!(
                self.lang,
                "{name} has {found} lines, not {wanted}",
                "{name} a {found} lignes au lieu de {wanted}"
            );
            return self.report(Discrepancy::Mismatch, step, &format!("lines {found}"), what);
        }
        for (at, line) in lines.iter().enumerate() {
            self.compare(step, name, stored, &self.profile.line, Some(at), line);
        }
    }
}

/// A snapshot does not name the books' currency, so it is the commonest among the invoices at par.
pub(super) fn home_currency<'a>(books: &'a Snapshot<'_>) -> Option<&'a Cell> {
    let par = Amount::from_cents(100);
    let mut by_code = BTreeMap::<&str, Vec<&Cell>>::new();
    for Record { cells, .. } in &books.invoices.rows {
        let is_at_par = !cells.is_set("exchange_rate") || cells.amount("exchange_rate") == par;
        if is_at_par
            && cells.is_set("currency")
            && let Some(currency) = cells.by_name.get("currency")
        {
            by_code
                .entry(cells.text("currency"))
                .or_default()
                .push(currency);
        }
    }
    let commonest = by_code.into_values().max_by_key(Vec::len)?;
    commonest.first().copied()
}

/// The ids of the lines that were added, in order. Ids rise as lines are made, which places those
/// that were deleted since: 7 and 9 stored, and 8 deleted, give 7, 8, 9.
fn new_line_ids(
    old: Option<&Record<'_>>,
    new: Option<&Record<'_>>,
    deleted: Option<&Vec<&str>>,
) -> VecDeque<String> {
    let mut seen: HashSet<_> = line_ids(old).collect();
    let mut ids: Vec<_> = line_ids(new).collect();
    if let Some(deleted) = deleted {
        ids.extend(deleted);
        ids.sort_by_key(|id| (id.len(), *id));
    }
    ids.retain(|id| seen.insert(id));
    ids.into_iter().map(str::to_owned).collect()
}

fn line_ids<'a>(invoice: Option<&'a Record<'_>>) -> impl Iterator<Item = &'a str> {
    let lines = invoice.map_or(&[][..], |invoice| &invoice.lines);
    lines.iter().map(|line| line.text("id"))
}

fn has_id(line: &Cells<'_>, id: &str) -> bool {
    line.text("id") == code(id)
}
