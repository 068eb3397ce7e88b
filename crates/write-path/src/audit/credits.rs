//! Deposits and credit notes: the credits that they become, and the invoices that use those.
//!
//! A credit's amounts are always worked out from its source, one for each VAT rate.

use std::collections::{BTreeMap, HashMap};

use gate_core::say;
use gate_values::Amount;

use super::{Audit, Discrepancy, compare::Compared, expected::Expected};
use crate::{
    cell::{Cell, Cells},
    changes::Subject,
    manifest::{Credit, Step},
    pricing::{TOTALS, negate, one},
    snapshot::{Key, Phase, Record, Snapshot},
};

/// One credit.
struct Part<'a, 'p> {
    /// Its sums, positive, with its `rate` and the id in `credit` where those are known.
    cells: Cells<'p>,
    source: Option<&'a Record<'p>>,
}

/// The closed deposits and credit notes that no invoice has deducted yet, by third party, net and
/// tax. For snapshots that list no credits.
pub(super) struct Deposits<'a, 'p>(HashMap<(&'a str, Amount, Amount), Vec<Cells<'p>>>);

impl<'a, 'p> Deposits<'a, 'p> {
    fn new(before: &'a Snapshot<'p>, after: &'a Snapshot<'p>) -> Self {
        let profile = after.profile;
        let values = &profile.values;
        let mut unused = HashMap::<_, Vec<_>>::new();
        for invoice in &after.invoices.rows {
            let cells = &invoice.cells;
            let is_source =
                cells.is("type", &values.deposit) || cells.is("type", &values.credit_note);
            if is_source && invoice.phase(profile) == Phase::Closed {
                for part in by_rate(invoice) {
                    unused
                        .entry(Self::key(invoice, &part))
                        .or_default()
                        .push(part);
                }
            }
        }

        let mut deposits = Self(unused);
        for invoice in &before.invoices.rows {
            for line in invoice.lines.iter().filter(|line| line.is_set("credit")) {
                deposits.take(invoice, line);
            }
        }
        deposits
    }

    fn key(invoice: &'a Record<'p>, sums: &Cells<'p>) -> (&'a str, Amount, Amount) {
        (
            invoice.cells.text("party"),
            sums.amount("net").abs(),
            sums.amount("tax").abs(),
        )
    }

    /// Uses up the one that this line deducts.
    fn take(&mut self, invoice: &'a Record<'p>, line: &Cells<'p>) -> Option<Cells<'p>> {
        self.0.get_mut(&Self::key(invoice, line))?.pop()
    }
}

/// An invoice's sums at each VAT rate, positive.
fn by_rate<'p>(invoice: &Record<'p>) -> Vec<Cells<'p>> {
    const SUMS: [&str; 6] = [
        "net",
        "tax",
        "total",
        "currency_net",
        "currency_tax",
        "currency_total",
    ];

    let mut groups = BTreeMap::<Amount, Vec<&Cells<'p>>>::new();
    for line in &invoice.lines {
        groups.entry(line.amount("rate")).or_default().push(line);
    }

    let mut parts = Vec::new();
    for (rate, lines) in groups {
        let mut part = Cells::default();
        part.by_name.insert("rate", Cell::Number(rate));
        for name in SUMS {
            let sum: Option<Amount> = lines.iter().map(|line| line.number(name)).sum();
            if let Some(sum) = sum {
                part.by_name.insert(name, Cell::Number(sum.abs()));
            }
        }
        if part.is_set("total") {
            parts.push(part);
        }
    }
    parts
}

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn offer_credit(&mut self, step: &'a Step<'p>, key: &Key<'p>) {
        let expected = self.expected(step, key);
        expected.offered = true;
        expected.settled = true;
    }

    pub(super) fn apply_credit(&mut self, step: &'a Step<'p>, key: &Key<'p>, credit: &Credit<'p>) {
        let profile = self.profile;
        self.expected(step, key).settled = true;
        if let Credit::Of(source) = credit {
            self.offer_credit(step, &self.binding.key(source));
        }

        let name = self.after.name(key);
        let parts = match credit {
            Credit::Id(_) if !self.both_have(&profile.credit) => self.applied_part(key),
            _ => self.parts(key, credit),
        };
        if parts.is_empty() {
            self.report_no_credit(step, &name);
        }

        for part in parts {
            let amount = part.cells.amount("total");
            *self.paid(key) += &amount;
            self.use_credit(step, key, &part);
            self.check_applied_to(step, key, &part);

            let is_credit = |row: &Record<'p>| row.is_applied_credit(profile);
            let is_exact =
                |row: &Record<'p>| is_credit(row) && row.cells.amount("amount") == amount;
            let row = self
                .claim(Subject::Payment, key, is_exact)
                .or_else(|| self.claim(Subject::Payment, key, is_credit));
            let Some(record) = row else {
                self.report_no_credit(step, &name);
                continue;
            };

            let mut drafted = Cells::default();
            drafted.by_name.insert("amount", Cell::Number(amount));
            let compared = Compared {
                step,
                name: &format!("{name}, {}", record.cells.text("id")),
                subject: Subject::Payment,
                record,
                layout: &profile.payment,
                line: None,
            };
            self.compare(&compared, &drafted);
        }
    }

    /// The credit itself must name the invoice that it settles.
    fn check_applied_to(&mut self, step: &Step<'p>, invoice: &Key<'p>, part: &Part<'a, 'p>) {
        let id = part.cells.text("credit");
        let Some(record) = self.after.credits.get(&Key::new("", id)) else {
            return;
        };
        let mut drafted = Cells::default();
        drafted
            .by_name
            .insert("invoice", Cell::Text(invoice.id.clone()));
        let compared = Compared {
            step,
            name: &say!(self.lang, "credit {id}", "crédit {id}"),
            subject: Subject::Credit,
            record,
            layout: &self.profile.credit,
            line: None,
        };
        self.compare(&compared, &drafted);
    }

    pub(super) fn deduct(&mut self, step: &'a Step<'p>, key: &Key<'p>, credit: &Credit<'p>) {
        let parts = match credit {
            Credit::Id(id) if !self.both_have(&self.profile.credit) => self.deducted_part(key, id),
            _ => self.parts(key, credit),
        };
        if parts.is_empty() {
            let name = self.after.name(key);
            let what = say!(
                self.lang,
                "{name} deducts no unused deposit of its third party",
                "{name} ne déduit aucun acompte disponible de son tiers"
            );
            self.report(Discrepancy::Missing, step, "", what);
        }

        for part in parts {
            self.use_credit(step, key, &part);
            let mut line = part.cells;
            line.by_name.insert("quantity", Cell::Number(one()));
            line.by_name
                .insert("price", Cell::Number(line.amount("net")));
            negate(&mut line);
            if !line.is_set("credit") {
                let id = self.deduction_like(key, &line).unwrap_or("?");
                line.by_name.insert("credit", Cell::Text(id.to_owned()));
            }
            self.expected(step, key).lines().push(line);
        }
    }

    /// The credits that a step names, for an invoice of the same ledger as their source.
    fn parts(&self, invoice: &Key<'p>, credit: &Credit<'p>) -> Vec<Part<'a, 'p>> {
        let after = self.after;
        let rows = match credit {
            Credit::Id(id) => Vec::from_iter(after.credits.get(&Key::new("", id))),
            Credit::Of(source) if self.both_have(&self.profile.credit) => {
                after.credits_from(&self.binding.key(source))
            }
            Credit::Of(source) => {
                let source = after.invoices.get(&self.binding.key(source));
                let parts = source.into_iter().flat_map(by_rate);
                return parts.map(|cells| Part { cells, source }).collect();
            }
        };

        let part = |row: &Record<'p>| {
            let source = Key::new(invoice.ledger, row.cells.text("source_invoice"));
            let source = after.invoices.get(&source);
            let mut of_source = source.into_iter().flat_map(by_rate);
            let is_this = |part: &Cells<'p>| {
                TOTALS
                    .iter()
                    .all(|name| part.amount(name) == row.cells.amount(name))
            };

            // A credit that was split, or that has no source, has only its own sums.
            let mut cells = of_source.find(is_this).unwrap_or_default();
            for name in TOTALS {
                cells
                    .by_name
                    .insert(name, Cell::Number(row.cells.amount(name)));
            }
            cells
                .by_name
                .insert("credit", Cell::Text(row.key.id.clone()));
            Part { cells, source }
        };
        rows.into_iter().map(part).collect()
    }

    /// With no list of credits, the applied one is found by the number on the invoice's new row.
    fn applied_part(&self, invoice: &Key<'p>) -> Vec<Part<'a, 'p>> {
        let find = || {
            let rows = self.unclaimed.get(&(Subject::Payment, invoice.clone()))?;
            let row = rows
                .iter()
                .find(|row| row.is_applied_credit(self.profile))?;
            let source = self.after.numbered(invoice.ledger, row.cells.text("id"))?;
            let source = self.after.invoices.get(source)?;

            let amount = row.cells.amount("amount");
            let is_a_part = by_rate(source)
                .iter()
                .any(|part| part.amount("total") == amount);
            let total = if is_a_part {
                amount
            } else {
                source.cells.amount("total").abs()
            };
            let mut cells = Cells::default();
            cells.by_name.insert("total", Cell::Number(total));
            Some(Part {
                cells,
                source: Some(source),
            })
        };
        Vec::from_iter(find())
    }

    /// With no list of credits, the line that bears this id must equal an unused deposit.
    fn deducted_part(&mut self, invoice: &Key<'p>, id: &str) -> Vec<Part<'a, 'p>> {
        let Self { before, after, .. } = *self;
        let deposits = self
            .deposits
            .get_or_insert_with(|| Deposits::new(before, after));
        let mut find = || {
            let invoice = after.invoices.get(invoice)?;
            let line = invoice
                .lines
                .iter()
                .find(|line| line.text("credit") == id)?;
            let mut cells = deposits.take(invoice, line)?;
            cells.by_name.insert("credit", Cell::Text(id.to_owned()));
            Some(Part {
                cells,
                source: None,
            })
        };
        Vec::from_iter(find())
    }

    /// The credit's id on the stored line that deducts these sums.
    fn deduction_like(&self, invoice: &Key<'p>, sums: &Cells<'p>) -> Option<&'a str> {
        let lines = &self.after.invoices.get(invoice)?.lines;
        let is_alike = |line: &&Cells<'p>| {
            line.is_set("credit") && line.amount("total") == sums.amount("total")
        };
        Some(lines.iter().find(is_alike)?.text("credit"))
    }

    /// Notes that a credit is used, which only its own third party may do, and only once.
    fn use_credit(&mut self, step: &Step<'p>, invoice: &Key<'p>, part: &Part<'a, 'p>) {
        let id = part.cells.text("credit");
        if !id.is_empty()
            && !self.used_credits.insert(id.to_owned())
            && !self.freed_credits.remove(id)
        {
            let what = say!(
                self.lang,
                "an earlier step uses credit {id}",
                "une opération antérieure emploie le crédit {id}"
            );
            self.report(Discrepancy::Mismatch, step, id, what);
        }

        if let (Some(source), Some(invoice)) = (part.source, self.after.invoices.get(invoice))
            && source.cells.text("party") != invoice.cells.text("party")
        {
            let source = self.after.name(&source.key);
            let invoice = self.after.name(&invoice.key);
            let what = say!(
                self.lang,
                "{source} and {invoice} are of two third parties",
                "{source} et {invoice} sont de deux tiers différents"
            );
            self.report(Discrepancy::Mismatch, step, "party", what);
        }
    }

    fn report_no_credit(&mut self, step: &Step<'p>, name: &str) {
        let what = say!(
            self.lang,
            "this credit was not applied to {name}",
            "cet avoir n'a pas été imputé sur {name}"
        );
        self.report(Discrepancy::Missing, step, "", what);
    }

    /// Checks the new credits that an offered invoice, or a deposit that is paid, has become.
    pub(super) fn check_credits_from(
        &mut self,
        expected: &Expected<'a, 'p>,
        source: &'a Record<'p>,
        name: &str,
    ) {
        let profile = self.profile;
        let is_paid_deposit = expected.settled
            && source.cells.is("type", &profile.values.deposit)
            && source.phase(profile) == Phase::Closed;
        let credits = self.after.credits_from(&source.key);
        let is_new = |credit: &&Record<'p>| self.before.credits.get(&credit.key).is_none();
        if !(expected.offered || is_paid_deposit)
            || !self.both_have(&profile.credit)
            || !credits.iter().any(is_new)
        {
            return;
        }

        let mut parts = by_rate(source);
        for record in credits {
            let is_alike = |part: &Cells<'p>| part.amount("total") == record.cells.amount("total");
            let at = parts.iter().position(is_alike).unwrap_or_default();
            // One more than the source has rates stays unclaimed, and is reported as such.
            if at >= parts.len() {
                break;
            }
            let mut part = parts.remove(at);
            part.by_name
                .insert("party", Cell::Text(source.cells.text("party").to_owned()));
            self.claimed.insert(&record.pointer);

            let compared = Compared {
                step: expected.step,
                name: &say!(
                    self.lang,
                    "{name}, credit {}",
                    "{name}, crédit {}",
                    record.key.id
                ),
                subject: Subject::Credit,
                record,
                layout: &profile.credit,
                line: None,
            };
            self.compare(&compared, &part);
            if record.cells.is_set("invoice") || record.cells.is_set("line") {
                self.check_used(expected.step, record, name);
            }
        }

        for part in parts {
            let total = self.lang.number(part.amount("total"));
            let what = say!(
                self.lang,
                "{name} left no credit of {total}",
                "{name} n'a pas laissé de crédit de {total}"
            );
            self.report(
                Discrepancy::Missing,
                expected.step,
                &part.amount("rate").to_string(),
                what,
            );
        }
    }

    fn check_used(&mut self, step: &Step<'p>, credit: &Record<'p>, source: &str) {
        if !self.used_credits.contains(&credit.key.id) {
            let what = say!(
                self.lang,
                "the credit from {source} is used up, and no step uses it",
                "le crédit issu de {source} est consommé, sans qu'aucune opération ne l'emploie"
            );
            self.report(Discrepancy::Mismatch, step, &credit.key.id, what);
        }
    }
}
