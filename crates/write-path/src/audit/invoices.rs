//! Each invoice as the manifest should leave it.

use std::collections::{BTreeMap, HashSet, VecDeque};

use gate_core::say;
use gate_values::Amount;

use super::{Audit, Gap};
use crate::{
    cell::{self, Cell, Cells, code},
    changes::{Change, What},
    manifest::{Deed, Step},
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
        let restated = self.cells.0.contains_key("status");
        match &change.what {
            _ if change.is_of_lines() && self.lines.is_some() => true,
            What::Field(spot, ..) => spot.line.is_none() && self.cells.0.contains_key(spot.name),
            What::Removed => self.deleted,
            What::Phase(Phase::Draft, _) | What::Phase(_, Phase::Draft) => {
                self.validated.is_some() || restated
            }
            What::Phase(..) | What::Unnumbered => self.settled || self.rewritten || restated,
            // A payment closes an invoice only by covering it.
            What::ClosedUnpaid(_) => self.rewritten || restated,
            What::Added | What::Replaced | What::LineCount(..) => false,
        }
    }

    fn lines(&mut self) -> &mut Vec<Cells<'p>> {
        self.lines
            .get_or_insert_with(|| self.old.map(|old| old.lines.clone()).unwrap_or_default())
    }

    fn add_line(&mut self, mut line: Cells<'p>) {
        line.0
            .extend(self.line_ids.pop_front().map(|id| ("id", Cell::Text(id))));
        self.lines().push(line);
    }

    /// Its fields and lines, with their totals.
    fn priced(&self, profile: &Profile) -> (Cells<'p>, Option<Vec<Cells<'p>>>) {
        let (mut cells, mut lines) = (self.cells.clone(), self.lines.clone());
        if let Some(lines) = &mut lines {
            // These follow from a rate that the manifest need not give.
            lines
                .iter_mut()
                .for_each(|line| line.0.retain(|name, _| !CONVERTED.contains(name)));
            let typed = self
                .old
                .filter(|_| !cells.0.contains_key("type"))
                .map_or(&cells, |old| &old.cells);
            let credit_note = typed.is("type", &profile.values.credit_note);
            price(&mut cells, lines, credit_note, profile);
        }
        (cells, lines)
    }

    pub fn total(&self, profile: &Profile) -> Amount {
        let stored = || self.old?.cells.number("total").cloned();
        self.priced(profile)
            .0
            .number("total")
            .cloned()
            .or_else(stored)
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
        let (key, mut cells) = (self.binding.key(key), self.binding.cells(cells));
        cells
            .0
            .retain(|name, _| !matches!(*name, "number" | "status"));
        self.claimed.extend(
            self.after
                .invoices
                .get(&key)
                .map(|invoice| &*invoice.pointer),
        );
        let unlined = self.profile.line.at.as_ref().map(|_| Vec::new());
        let expected = self.expected(step, &key);
        (
            expected.created,
            expected.cells,
            expected.lines,
            expected.validated,
        ) = (true, cells, unlined, Some(validate));
        lines
            .iter()
            .for_each(|line| expected.add_line(line.clone()));
    }

    pub(super) fn deed(&mut self, step: &'a Step<'p>, key: &Key<'p>, deed: &Deed<'p>) {
        let (lang, profile, name) = (self.lang, self.profile, self.after.name(key));
        match deed {
            Deed::Edit(cells) => {
                let cells = self.binding.cells(cells);
                self.expected(step, key).cells.0.extend(cells.0);
            }
            Deed::AddLine(line) => self.expected(step, key).add_line(line.clone()),
            Deed::EditLine(id, cells) => {
                let lines = self.expected(step, key).lines();
                match position(lines, id).and_then(|at| lines.get_mut(at)) {
                    Some(line) => {
                        line.0.retain(|name, _| !TOTALS.contains(name));
                        line.0.extend(cells.0.clone());
                    }
                    None => self.at_step(
                        Gap::Missing,
                        step,
                        "",
                        say!(
                            lang,
                            "{name} has no line {id}",
                            "{name} n'a pas de ligne {id}"
                        ),
                    ),
                }
            }
            Deed::DeleteLine(id) => {
                let lines = self.expected(step, key).lines();
                match position(lines, id) {
                    Some(at) => drop(lines.remove(at)),
                    None => self.at_step(
                        Gap::Missing,
                        step,
                        "",
                        say!(
                            lang,
                            "{name} lost no line {id}",
                            "{name} n'a pas perdu de ligne {id}"
                        ),
                    ),
                }
            }
            Deed::Validate => {
                let expected = self.expected(step, key);
                let already = expected.validated.is_none()
                    && expected
                        .old
                        .is_some_and(|old| old.phase(profile) != Phase::Draft);
                expected.validated = Some(true);
                if already {
                    self.at_step(
                        Gap::Missing,
                        step,
                        "",
                        say!(
                            lang,
                            "{name} was validated already",
                            "{name} était déjà validée"
                        ),
                    );
                }
            }
            Deed::Reopen => self.expected(step, key).validated = Some(false),
            Deed::Delete => self.expected(step, key).deleted = true,
            Deed::OfferCredit => {
                let expected = self.expected(step, key);
                (expected.offered, expected.settled) = (true, true);
            }
            Deed::ApplyCredit => self.apply_credit(step, key),
        }
    }

    pub(super) fn check_invoices(&mut self) {
        let invoices = std::mem::take(&mut self.invoices);
        for (key, expected) in &invoices {
            let (lang, step, name) = (self.lang, expected.step, self.after.name(key));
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
            self.at_step(Gap::Missing, step, &key.id, what);
        }
        self.invoices = invoices;
    }

    /// What a creation leaves out must not come back as something else.
    fn fill_defaults(&self, drafted: &mut Cells<'p>, stored: &Record<'p>) {
        // The ERP looks up the rate of a currency that is drafted without one.
        let looked_up =
            drafted.is_set("currency") && drafted.0.get("currency") != self.home_currency;
        for (name, field) in self
            .profile
            .invoice
            .fields
            .iter()
            .filter(|(name, _)| stored.cells.is_set(name))
        {
            let default = match name.as_str() {
                "exchange_rate" if looked_up => None,
                "currency" => cell::default(field).or_else(|| self.home_currency.cloned()),
                _ => cell::default(field),
            };
            if let Some(default) = default {
                drafted.0.entry(name).or_insert(default);
            }
        }
    }

    fn check_invoice(&mut self, expected: &Expected<'a, 'p>, stored: &Record<'p>, name: &str) {
        let (lang, profile, step) = (self.lang, self.profile, expected.step);
        let (mut cells, lines) = expected.priced(profile);
        if expected.created {
            self.fill_defaults(&mut cells, stored);
        }
        self.compare(step, name, stored, &profile.invoice, None, &cells);
        match lines.map(|lines| (lines.len(), stored.lines.len(), lines)) {
            Some((wanted, found, _)) if wanted != found => {
                let what = say!(
                    lang,
                    "{name} has {found} lines, not {wanted}",
                    "{name} a {found} lignes au lieu de {wanted}"
                );
                self.at_step(Gap::Mismatch, step, &format!("lines {found}"), what);
            }
            Some((.., lines)) => {
                for (at, line) in lines.iter().enumerate() {
                    self.compare(step, name, stored, &profile.line, Some(at), line);
                }
            }
            None => {}
        }
        let phase = stored.phase(profile);
        let may_close =
            expected.settled || expected.rewritten || stored.cells.amount("total").is_zero();
        let wanted = match expected.validated {
            _ if cells.0.contains_key("status") => phase,
            _ if expected.offered && !profile.values.closed.is_empty() => Phase::Closed,
            Some(true) if phase == Phase::Closed && may_close => phase,
            Some(true)
                if expected
                    .old
                    .is_some_and(|old| old.phase(profile) != Phase::Draft) =>
            {
                phase
            }
            Some(true) => Phase::Open,
            Some(false) => Phase::Draft,
            None => phase,
        };
        if wanted != phase {
            let (found, wanted) = (wording::phase(phase, lang), wording::phase(wanted, lang));
            let what = say!(
                lang,
                "{name} is in the state {found}, not {wanted}",
                "{name} est à l'état « {found} » au lieu de « {wanted} »"
            );
            self.at_step(Gap::Mismatch, step, &format!("{phase:?}"), what);
        }
    }
}

/// A snapshot does not name the books' currency, so it is the commonest among the invoices at par.
pub(super) fn home_currency<'a>(books: &'a Snapshot<'_>) -> Option<&'a Cell> {
    let (par, mut counts) = (Amount::from_cents(100), BTreeMap::<_, (usize, _)>::new());
    for cells in books.invoices.rows.iter().map(|invoice| &invoice.cells) {
        if cells.is_set("currency")
            && (!cells.is_set("exchange_rate") || cells.amount("exchange_rate") == par)
        {
            counts
                .entry(cells.text("currency"))
                .or_insert((0, cells.0.get("currency")))
                .0 += 1;
        }
    }
    counts.into_values().max_by_key(|(count, _)| *count)?.1
}

/// Ids rise as lines are made, which places those that were deleted since.
fn new_line_ids(
    old: Option<&Record<'_>>,
    new: Option<&Record<'_>>,
    deleted: Option<&Vec<&str>>,
) -> VecDeque<String> {
    let mut seen = HashSet::<_>::from_iter(
        old.into_iter()
            .flat_map(|old| &old.lines)
            .map(|line| line.text("id")),
    );
    let stored = new
        .into_iter()
        .flat_map(|new| &new.lines)
        .map(|line| line.text("id"));
    let mut ids = Vec::from_iter(
        stored
            .chain(deleted.into_iter().flatten().copied())
            .filter(|id| seen.insert(id)),
    );
    if deleted.is_some() {
        ids.sort_by_key(|id| (id.len(), *id));
    }
    ids.into_iter().map(str::to_owned).collect()
}

fn position(lines: &[Cells<'_>], id: &str) -> Option<usize> {
    lines.iter().position(|line| line.text("id") == code(id))
}
