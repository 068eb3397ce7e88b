//! Each invoice as the manifest should leave it.

use std::collections::{BTreeMap, HashMap};

use gate_core::say;
use gate_values::Amount;

use super::{
    Audit, Discrepancy,
    compare::{Compared, MARK},
    expected::Expected,
};
use crate::{
    cell::{self, Cell, Cells, code},
    changes::Subject,
    manifest::{InvoiceAction, Step},
    pricing::{CONVERTED, TOTALS, is_priced_in_currency, one},
    snapshot::{Key, Record, Snapshot},
    wording,
};

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn expected(&mut self, step: &'a Step<'p>, key: &Key<'p>) -> &mut Expected<'a, 'p> {
        self.invoices.entry(key.clone()).or_insert_with(|| {
            let old = self.before.invoices.get(key);
            let new = self.after.invoices.get(key);
            Expected::new(step, old, new, self.deleted_lines.get(key))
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
        let assumed_rate = self.fill_currency(&key, &mut cells);

        let expected = self.expected(step, &key);
        expected.created = true;
        expected.cells = cells;
        expected.assumed_rate = assumed_rate;
        expected.lines = has_lines.then(Vec::new);
        expected.validated = Some(validate);
        for line in lines {
            expected.add_line(line.clone());
        }
    }

    /// The ERP looks up the rate of a currency that is drafted without one. If no snapshot lists
    /// that rate, this gives the stored one, to be taken on trust.
    fn fill_currency(&self, key: &Key<'p>, cells: &mut Cells<'p>) -> Option<Amount> {
        let currency = cells.text("currency");
        if currency.is_empty()
            || Some(currency) == self.home_currency
            || cells.is_set("exchange_rate")
        {
            return None;
        }

        let stored = self.after.invoices.get(key);
        let stored = stored.and_then(|invoice| invoice.cells.number("exchange_rate"));
        let currency = Key::new("", currency);
        let listed =
            [self.before, self.after].map(|books| books.rates.get(&currency)?.cells.number("rate"));
        // The list may have been brought up to date between the two snapshots.
        let rate = if listed.contains(&stored) && stored.is_some() {
            stored
        } else {
            listed.into_iter().flatten().next()
        };
        match rate {
            Some(rate) => {
                cells
                    .by_name
                    .insert("exchange_rate", Cell::Number(rate.clone()));
                None
            }
            None => Some(stored.cloned().unwrap_or_else(one)),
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
            InvoiceAction::AddLine(line) => {
                let mut line = line.clone();
                line.by_name.insert(MARK, Cell::Text(step.mark.clone()));
                self.expected(step, key).add_line(line);
            }
            InvoiceAction::EditLine(id, cells) => {
                let lines = self.expected(step, key).lines();
                if let Some(line) = lines.iter_mut().find(|line| has_id(line, id)) {
                    edit_line(line, cells);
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
                    let line = lines.remove(at);
                    self.freed_credits.insert(line.text("credit").to_owned());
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
            InvoiceAction::Delete => {
                let expected = self.expected(step, key);
                expected.deleted = true;
                let lines = expected.old.into_iter().flat_map(|old| &old.lines);
                self.freed_credits
                    .extend(lines.map(|line| line.text("credit").to_owned()));
            }
            InvoiceAction::OfferCredit => self.offer_credit(step, key),
            InvoiceAction::ApplyCredit(credit) => self.apply_credit(step, key, credit),
            InvoiceAction::Deduct(credit) => self.deduct(step, key, credit),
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

    fn check_invoice(&mut self, expected: &Expected<'a, 'p>, stored: &'a Record<'p>, name: &str) {
        let lang = self.lang;
        let profile = self.profile;
        let step = expected.step;
        let header = Compared {
            step,
            name,
            subject: Subject::Invoice,
            record: stored,
            layout: &profile.invoice,
            line: None,
        };

        self.check_prices_are_known(expected);
        self.check_shown(&header, &expected.cells);
        let (mut cells, lines) = expected.priced(profile);
        if expected.created {
            self.fill_defaults(expected, &mut cells, stored);
            self.check_new(&header, &cells);
        }
        self.compare(&header, &cells);
        if let (Some(drafted), Some(priced)) = (&expected.lines, lines) {
            self.check_lines(&header, expected, drafted, &priced);
        }
        self.check_credits_from(expected, stored, name);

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

    /// The defaults that are not the profile's alone.
    fn fill_defaults(
        &self,
        expected: &Expected<'a, 'p>,
        drafted: &mut Cells<'p>,
        stored: &Record<'p>,
    ) {
        let currency = self.profile.invoice.fields.get("currency");
        let has_default = currency.is_some_and(|field| cell::default(field).is_some());
        if let Some(home) = self.home_currency
            && stored.cells.is_set("currency")
            && !has_default
        {
            drafted
                .by_name
                .entry("currency")
                .or_insert(Cell::Text(home.to_owned()));
        }
        if let Some(rate) = &expected.assumed_rate {
            drafted
                .by_name
                .entry("exchange_rate")
                .or_insert(Cell::Number(rate.clone()));
        }
    }

    /// Reports the prices that only the ERP could know.
    fn check_prices_are_known(&mut self, expected: &Expected<'a, 'p>) {
        let lang = self.lang;
        let lines = || expected.lines.iter().flatten();

        let has_no_rate =
            expected.assumed_rate.is_some() && !expected.cells.is_set("exchange_rate");
        if has_no_rate && lines().any(is_priced_in_currency) {
            let currency = wording::shortened(expected.cells.text("currency"));
            let what = say!(
                lang,
                "neither the manifest nor a snapshot gives the rate of {currency}",
                "ni le manifeste ni un instantané ne donne le cours de {currency}"
            );
            self.report(Discrepancy::Unpredictable, expected.step, "rate", what);
        }

        let has_no_price = |line: &Cells<'p>| {
            line.is_set("product")
                && line.number("price").is_none()
                && !line.is_set("currency_price")
        };
        if lines().any(has_no_price) {
            let what = say!(
                lang,
                "a line names a product and gives no price",
                "une ligne désigne un produit sans donner de prix"
            );
            self.report(Discrepancy::Unpredictable, expected.step, "price", what);
        }
    }

    fn check_lines(
        &mut self,
        header: &Compared<'_, 'p>,
        expected: &Expected<'a, 'p>,
        drafted: &[Cells<'p>],
        priced: &[Cells<'p>],
    ) {
        let Compared {
            step, name, record, ..
        } = *header;
        let wanted = priced.len();
        let found = record.lines.len();
        if wanted != found {
            let what = say!(
                self.lang,
                "{name} has {found} lines, not {wanted}",
                "{name} a {found} lignes au lieu de {wanted}"
            );
            return self.report(Discrepancy::Mismatch, step, &format!("lines {found}"), what);
        }

        let old_lines = expected.old.iter().flat_map(|old| &old.lines);
        let old_lines = HashMap::<_, _>::from_iter(old_lines.map(|line| (line.text("id"), line)));
        for (at, stored_at) in in_order(priced).into_iter().zip(in_order(&record.lines)) {
            let (Some(drafted), Some(priced)) = (drafted.get(at), priced.get(at)) else {
                continue;
            };
            let line = Compared {
                layout: &self.profile.line,
                line: Some(stored_at),
                ..*header
            };
            self.check_shown(&line, drafted);
            self.compare(&line, priced);
            match old_lines.get(drafted.text("id")) {
                Some(old) => self.check_kept(&line, old),
                None => self.check_new(&line, priced),
            }
        }
    }
}

/// The places of the ordinary lines, then those of the deductions, which an ERP may put anywhere.
fn in_order(lines: &[Cells<'_>]) -> Vec<usize> {
    let mut places = Vec::from_iter(lines.iter().enumerate());
    places.sort_by_key(|(_, line)| {
        line.is_set("credit").then(|| {
            (
                line.amount("total"),
                line.amount("net"),
                line.text("credit"),
            )
        })
    });
    places.into_iter().map(|(at, _)| at).collect()
}

/// Sets a line's fields, and drops the amounts that follow from them.
fn edit_line<'p>(line: &mut Cells<'p>, edit: &Cells<'p>) {
    let sets_price = edit.is_set("price") || edit.is_set("currency_price");
    line.by_name.retain(|name, _| match *name {
        "price" | "currency_price" | "with_tax" => !sets_price,
        _ => !TOTALS.contains(name) && !CONVERTED.contains(name),
    });
    line.by_name.extend(edit.by_name.clone());
}

/// The one that the snapshot names, or else the commonest among the invoices at par.
pub(super) fn home_currency<'a>(books: &'a Snapshot<'_>) -> Option<&'a str> {
    if let Some(named) = books.home_currency() {
        return Some(named);
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    for Record { cells, .. } in &books.invoices.rows {
        let is_at_par = !cells.is_set("exchange_rate") || cells.amount("exchange_rate") == one();
        if is_at_par && cells.is_set("currency") {
            *counts.entry(cells.text("currency")).or_default() += 1;
        }
    }
    let (commonest, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    Some(commonest)
}

fn has_id(line: &Cells<'_>, id: &str) -> bool {
    line.text("id") == code(id)
}
