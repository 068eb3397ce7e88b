//! The snapshot, indexed, with what the settings add to it.

use std::collections::{HashMap, HashSet};

use gate_core::GateError;
use gate_dolibarr::{Invoice, InvoiceKind, Line, Side, Snapshot, Status, ThirdParty};
use gate_values::{Amount, fold};

use super::{Basis, VatConfig, config};
use crate::fiscal::form::CA3;

/// The line of each rate. Mainland France's come first, since 2.1 % and 10 % have several.
const RATE_LINES: [&str; 9] = ["08", "09", "9B", "T6", "10", "T1", "T2", "T5", "TC"];

/// What a setting says of the invoices that it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Exempt,
    ReverseCharge,
    FixedAsset,
    NotDeductible,
    FrenchVat,
    OnDebits,
    LeftOut,
}

pub(super) struct Books<'a> {
    pub snapshot: &'a Snapshot,
    pub sales_basis: Basis,
    pub purchase_basis: Basis,
    pub rate_lines: Vec<&'static str>,
    parties: HashMap<&'a str, &'a ThirdParty>,
    by_id: HashMap<(Side, &'a str), &'a Invoice>,
    by_reference: HashMap<(Side, &'a str), &'a Invoice>,
    /// By the id of the invoice that each replaces.
    replacements: HashMap<(Side, &'a str), &'a Invoice>,
    /// The invoice that each discount came from.
    discount_sources: HashMap<&'a str, &'a str>,
    product_rates: HashMap<&'a str, &'a Amount>,
    /// These two are by folded name.
    marks: HashMap<String, Vec<Mark>>,
    rates: HashMap<String, Amount>,
}

impl<'a> Books<'a> {
    pub fn new(snapshot: &'a Snapshot, config: &VatConfig) -> Result<Self, GateError> {
        let sales_basis = config
            .basis
            .or(set_up_basis(snapshot, "TAX_MODE_SELL_SERVICE"));
        let sales_basis = sales_basis
            .ok_or_else(|| GateError::Setting("set `basis` to receipts or invoices".to_owned()))?;
        let purchase_basis = config.purchase_basis.or(config.basis);
        let purchase_basis = purchase_basis.or(set_up_basis(snapshot, "TAX_MODE_BUY_SERVICE"));

        let mut books = Self {
            snapshot,
            sales_basis,
            purchase_basis: purchase_basis.unwrap_or(sales_basis),
            rate_lines: rate_lines(config)?,
            parties: HashMap::new(),
            by_id: HashMap::new(),
            by_reference: HashMap::new(),
            replacements: HashMap::new(),
            discount_sources: HashMap::new(),
            product_rates: HashMap::new(),
            marks: HashMap::new(),
            rates: HashMap::new(),
        };
        books.index();
        books.read_names(config)?;
        Ok(books)
    }

    pub fn party(&self, invoice: &Invoice) -> Option<&'a ThirdParty> {
        self.parties.get(invoice.third_party.as_deref()?).copied()
    }

    pub fn party_name(&self, invoice: &Invoice) -> &'a str {
        self.party(invoice).map_or("", |party| &party.name)
    }

    pub fn invoice_numbered(&self, side: Side, reference: &'a str) -> Option<&'a Invoice> {
        self.by_reference.get(&(side, reference)).copied()
    }

    pub fn replacement(&self, invoice: &'a Invoice) -> Option<&'a Invoice> {
        let key = (invoice.side, invoice.id.as_str());
        self.replacements.get(&key).copied()
    }

    /// Whether it is a deposit, or a credit note that cancels one.
    pub fn is_deposit(&self, invoice: &'a Invoice) -> bool {
        let source = invoice.source_invoice.as_deref();
        let source = source.and_then(|id| self.by_id.get(&(invoice.side, id)));
        match invoice.kind {
            InvoiceKind::Deposit => true,
            InvoiceKind::CreditNote => source.is_some_and(|it| it.kind == InvoiceKind::Deposit),
            _ => false,
        }
    }

    /// The customer's deposit or credit note that a line deducts.
    pub fn deducted_by(&self, line: &Line) -> Option<&'a Invoice> {
        let source = self.discount_sources.get(line.discount.as_deref()?)?;
        self.by_id.get(&(Side::Customer, *source)).copied()
    }

    pub fn marks(&self, invoice: &Invoice) -> Vec<Mark> {
        if self.marks.is_empty() {
            return Vec::new();
        }
        let lists = self.names(invoice).filter_map(|name| self.marks.get(&name));
        lists.flatten().copied().collect()
    }

    /// Dolibarr stores no rate on a reverse-charged bill, and its own journal takes the product's.
    pub fn reverse_charge_rate(&self, invoice: &Invoice, line: &Line) -> Amount {
        let named = self.names(invoice).find_map(|name| self.rates.get(&name));
        let of_line = line.vat_rate.as_ref().filter(|rate| !rate.is_zero());
        let product = line.product.as_deref();
        let of_product = product.and_then(|id| self.product_rates.get(id).copied());
        let rate = named.or(of_line).or(of_product);
        rate.cloned().unwrap_or(Amount::from_cents(2_000))
    }

    /// The names by which a setting may know an invoice, folded, the most exact first.
    fn names(&self, invoice: &Invoice) -> impl Iterator<Item = String> + use<> {
        let names = [
            Some(invoice.reference.as_str()),
            invoice.supplier_reference.as_deref(),
            self.party(invoice).map(|party| party.name.as_str()),
        ];
        names.map(|name| name.map(fold::text)).into_iter().flatten()
    }

    fn index(&mut self) {
        let snapshot = self.snapshot;
        for party in &snapshot.third_parties {
            self.parties.insert(&party.id, party);
        }
        for invoice in snapshot.all_invoices() {
            let side = invoice.side;
            self.by_id.insert((side, &invoice.id), invoice);
            self.by_reference
                .insert((side, &invoice.reference), invoice);
            if invoice.kind == InvoiceKind::Replacement
                && invoice.status != Status::Draft
                && let Some(source) = &invoice.source_invoice
            {
                self.replacements.insert((side, source), invoice);
            }
        }
        for discount in snapshot.discounts.iter().flatten() {
            self.discount_sources
                .insert(&discount.id, &discount.source_invoice);
        }
        for product in snapshot.products.iter().flatten() {
            if let Some(rate) = product.vat_rate.as_ref().filter(|rate| !rate.is_zero()) {
                self.product_rates.insert(&product.id, rate);
            }
        }
    }

    /// A mistyped name is an error: it would leave its invoice in the wrong box, unnoticed.
    fn read_names(&mut self, config: &VatConfig) -> Result<(), GateError> {
        let snapshot = self.snapshot;
        let mut known = HashSet::new();
        known.extend(
            snapshot
                .all_invoices()
                .flat_map(|invoice| self.names(invoice)),
        );
        known.extend(
            snapshot
                .third_parties
                .iter()
                .map(|party| fold::text(&party.name)),
        );
        let key = |setting: &str, name: &str| {
            let key = fold::text(name);
            if !key.is_empty() && known.contains(&key) {
                return Ok(key);
            }
            Err(GateError::Setting(format!(
                "`{setting}` has `{name}`, which is no invoice and no party of the snapshot"
            )))
        };

        for (setting, names, mark) in [
            ("exempt", &config.exempt, Mark::Exempt),
            (
                "reverse_charge",
                &config.reverse_charge,
                Mark::ReverseCharge,
            ),
            ("fixed_assets", &config.fixed_assets, Mark::FixedAsset),
            (
                "not_deductible",
                &config.not_deductible,
                Mark::NotDeductible,
            ),
            ("french_vat", &config.french_vat, Mark::FrenchVat),
            ("on_debits", &config.on_debits, Mark::OnDebits),
            ("left_out", &config.left_out, Mark::LeftOut),
        ] {
            for name in names {
                self.marks
                    .entry(key(setting, name)?)
                    .or_default()
                    .push(mark);
            }
        }

        let setting = "reverse_charge_rates";
        for (name, rate) in &config.reverse_charge_rates {
            self.rates
                .insert(key(setting, name)?, config::amount(setting, rate)?);
        }
        Ok(())
    }
}

/// The basis that one of Dolibarr's constants gives, such as `TAX_MODE_SELL_SERVICE`.
pub(super) fn set_up_basis(snapshot: &Snapshot, constant: &str) -> Option<Basis> {
    match snapshot.settings.get(constant)?.as_str() {
        "payment" => Some(Basis::Receipts),
        "invoice" => Some(Basis::Invoices),
        _ => None,
    }
}

fn rate_lines(config: &VatConfig) -> Result<Vec<&'static str>, GateError> {
    let mut lines = Vec::new();
    for name in &config.rate_lines {
        match CA3.line(&name.to_uppercase()) {
            Some(line) if CA3.rate(line.name).is_some() => lines.push(line.name),
            _ => {
                return Err(GateError::Setting(format!(
                    "`rate_lines` has `{name}`, which is no line of the CA3 with a rate"
                )));
            }
        }
    }
    lines.extend(RATE_LINES);
    Ok(lines)
}
