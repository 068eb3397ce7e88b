//! Which boxes each line of an invoice goes to, and whether it waits for payment.

use gate_dolibarr::{Invoice, Line, Nature, Side, ThirdParty};
use gate_values::{Amount, WordList};

use super::{
    Basis,
    books::{Books, Mark},
    doubt::Doubt,
    part::{Destination, Part, merge, share},
};
use crate::fiscal::form::{CA3, tax_at};

static EU: WordList = WordList::new(include_str!("../../data/eu-countries.txt"));

const IMPORT_LINES: [&str; 6] = ["I1", "I2", "I3", "I4", "I5", "I6"];

/// The invoice's amounts, with those that are treated alike added up.
pub(super) fn parts<'a>(invoice: &'a Invoice, books: &Books<'a>) -> Result<Vec<Part>, Doubt> {
    let net: Amount = invoice.lines.iter().map(|line| &line.net).sum();
    let vat: Amount = invoice.lines.iter().map(|line| &line.vat).sum();
    if net != invoice.net || vat != invoice.vat || net + &vat != invoice.total {
        return Err(Doubt::Totals);
    }

    let classifier = Classifier {
        invoice,
        books,
        party: books.party(invoice),
        marks: books.marks(invoice),
    };
    let mut parts = Vec::new();
    for line in &invoice.lines {
        for item in items(line, invoice, books) {
            if !item.net.is_zero() || !item.vat.is_zero() {
                merge(&mut parts, classifier.part(item)?);
            }
        }
    }
    parts.retain(|part| part.destination != Destination::default());
    Ok(parts)
}

/// A line, or the share of a deduction that bears on goods or on services.
struct Item<'a> {
    line: &'a Line,
    nature: Option<Nature>,
    net: Amount,
    vat: Amount,
}

/// Dolibarr types every deduction as goods, so one takes the nature of what it is deducted from.
/// Beside goods of 600 and services of 400, a deduction of 100 is 60 and 40, unless its deposit was
/// for one of the two.
fn items<'a>(line: &'a Line, invoice: &Invoice, books: &Books<'_>) -> Vec<Item<'a>> {
    let whole = |nature| Item {
        line,
        nature,
        net: line.net.clone(),
        vat: line.vat.clone(),
    };
    if line.discount.is_none() {
        return vec![whole(line.nature)];
    }

    let mut billed = Vec::from_iter(invoice.lines.iter().filter(|it| it.discount.is_none()));
    if billed.iter().any(|it| it.vat_rate == line.vat_rate) {
        billed.retain(|it| it.vat_rate == line.vat_rate);
    }
    let net_of = |nature| -> Amount {
        let lines = billed.iter().filter(|it| it.nature == Some(nature));
        lines.map(|it| &it.net).sum()
    };

    let deposit = books
        .deducted_by(line)
        .filter(|_| invoice.side == Side::Customer);
    if let Some(nature) = deposit.and_then(only_nature)
        && net_of(nature) >= line.net.abs()
    {
        return vec![whole(Some(nature))];
    }

    let goods = net_of(Nature::Goods);
    let all = net_of(Nature::Service) + &goods;
    let on_goods = Item {
        line,
        nature: Some(Nature::Goods),
        net: share(&line.net, &goods, &all),
        vat: share(&line.vat, &goods, &all),
    };
    let mut on_services = whole(Some(Nature::Service));
    on_services.net -= &on_goods.net;
    on_services.vat -= &on_goods.vat;
    vec![on_goods, on_services]
}

fn only_nature(invoice: &Invoice) -> Option<Nature> {
    let first = invoice.lines.first()?.nature;
    first.filter(|_| invoice.lines.iter().all(|line| line.nature == first))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    France,
    Eu,
    Elsewhere,
}

struct Classifier<'a, 'b> {
    invoice: &'a Invoice,
    books: &'b Books<'a>,
    party: Option<&'a ThirdParty>,
    marks: Vec<Mark>,
}

impl Classifier<'_, '_> {
    fn part(&self, item: Item<'_>) -> Result<Part, Doubt> {
        let is_reverse_charged = self.invoice.is_reverse_charged || self.has(Mark::ReverseCharge);
        let mut tax = item.vat.clone();
        let destination = match self.invoice.side {
            Side::Customer if is_taxed(&item) => self.taxed_sale(&item)?,
            Side::Customer => self.untaxed_sale(&item)?,
            Side::Supplier if is_reverse_charged => {
                let rate = self.books.reverse_charge_rate(self.invoice, item.line);
                tax = tax_at(&rate, &item.net).round_half_up(2);
                self.reverse_charge(&item, &rate)?
            }
            Side::Supplier if is_taxed(&item) => self.taxed_purchase(&item)?,
            Side::Supplier => self.untaxed_purchase(&item)?,
        };
        Ok(Part {
            destination,
            is_due_on_payment: self.is_due_on_payment(&item, destination)?,
            base: item.net,
            tax,
        })
    }

    fn taxed_sale(&self, item: &Item<'_>) -> Result<Destination, Doubt> {
        Ok(Destination {
            operation: Some("A1"),
            rate: Some(line_of(charged_rate(item)?, &self.books.rate_lines)?),
            due_detail: (self.country().as_deref() == Some("MC")).then_some("18"),
            ..Destination::default()
        })
    }

    fn untaxed_sale(&self, item: &Item<'_>) -> Result<Destination, Doubt> {
        let operation = if self.has(Mark::Exempt) {
            "E2"
        } else {
            match (self.zone(item).ok_or(Doubt::NoCountry)?, nature(item)?) {
                (Zone::France, _) => return Err(Doubt::UntaxedSale),
                (Zone::Eu, _) if self.vat_prefix().is_none() => return Err(Doubt::NoVatNumber),
                (Zone::Eu, Nature::Goods) => "F2",
                (Zone::Elsewhere, Nature::Goods) => "E1",
                _ => "E2",
            }
        };
        Ok(Destination {
            operation: Some(operation),
            ..Destination::default()
        })
    }

    fn reverse_charge(&self, item: &Item<'_>, rate: &Amount) -> Result<Destination, Doubt> {
        if !item.vat.is_zero() {
            return Err(Doubt::TaxedReverseCharge);
        }
        let operation = match (self.zone(item).ok_or(Doubt::NoCountry)?, nature(item)?) {
            (Zone::France, _) => "A2",
            (Zone::Eu, Nature::Goods) => "B2",
            (Zone::Elsewhere, Nature::Goods) if self.has(Mark::ReverseCharge) => "A4",
            (Zone::Elsewhere, Nature::Goods) => return Err(Doubt::Import),
            _ => "A3",
        };

        let is_import = operation == "A4";
        let lines: &[_] = if is_import {
            &IMPORT_LINES
        } else {
            &self.books.rate_lines
        };
        let deduction = self.deduction();
        Ok(Destination {
            operation: Some(operation),
            rate: Some(line_of(rate, lines)?),
            due_detail: (operation == "B2").then_some("17"),
            deduction,
            deduction_detail: (is_import && deduction.is_some()).then_some("24"),
        })
    }

    fn taxed_purchase(&self, item: &Item<'_>) -> Result<Destination, Doubt> {
        let deduction = self.deduction();
        if deduction.is_some() {
            let is_abroad = matches!(self.zone(item), Some(Zone::Eu | Zone::Elsewhere));
            let is_french = self.has(Mark::FrenchVat) || self.vat_prefix().as_deref() == Some("FR");
            if is_abroad && !is_french {
                return Err(Doubt::ForeignVat);
            }
            line_of(charged_rate(item)?, &self.books.rate_lines)?;
        }
        Ok(Destination {
            deduction,
            ..Destination::default()
        })
    }

    fn untaxed_purchase(&self, item: &Item<'_>) -> Result<Destination, Doubt> {
        // Postage or a tourist tax, on a bill whose other lines bear VAT, is no reverse charge.
        if self.has(Mark::Exempt) || !self.invoice.vat.is_zero() {
            return Ok(Destination::default());
        }
        match (self.zone(item).ok_or(Doubt::NoCountry)?, item.nature) {
            (Zone::France, _) => Ok(Destination::default()),
            (Zone::Elsewhere, Some(Nature::Goods)) => Err(Doubt::Import),
            _ => Err(Doubt::UntaxedPurchase),
        }
    }

    /// As article 269 of the CGI has it.
    fn is_due_on_payment(&self, item: &Item<'_>, to: Destination) -> Result<bool, Doubt> {
        if self.books.is_deposit(self.invoice) {
            return Ok(true);
        }
        let basis = match self.invoice.side {
            Side::Customer => self.books.sales_basis,
            Side::Supplier if self.has(Mark::OnDebits) => Basis::Invoices,
            Side::Supplier => self.books.purchase_basis,
        };
        // A service that its buyer abroad declares is due when it is done, paid or not.
        let crosses_a_border = match to.operation {
            Some("A3") => true,
            Some("E2") => self.zone(item) == Some(Zone::Eu),
            _ => false,
        };
        if basis == Basis::Invoices || crosses_a_border || to == Destination::default() {
            return Ok(false);
        }
        Ok(nature(item)? == Nature::Service)
    }

    fn deduction(&self) -> Option<&'static str> {
        if self.has(Mark::NotDeductible) {
            None
        } else if self.has(Mark::FixedAsset) {
            Some("19")
        } else {
            Some("20")
        }
    }

    fn zone(&self, item: &Item<'_>) -> Option<Zone> {
        // Northern Ireland is in the EU's VAT area for goods alone.
        if self.vat_prefix().as_deref() == Some("XI") && item.nature == Some(Nature::Goods) {
            return Some(Zone::Eu);
        }
        Some(match self.country()?.as_str() {
            "FR" | "MC" => Zone::France,
            country if EU.contains(country) => Zone::Eu,
            _ => Zone::Elsewhere,
        })
    }

    fn country(&self) -> Option<String> {
        let stated = self.party?.country.as_deref().map(str::to_uppercase);
        stated.or_else(|| {
            self.vat_prefix()
                .filter(|code| code == "FR" || EU.contains(code))
        })
    }

    /// The two letters that begin the party's VAT number.
    fn vat_prefix(&self) -> Option<String> {
        let number = self.party?.vat_id.as_deref()?.trim();
        let prefix = number.get(..2)?;
        let is_number = prefix.bytes().all(|byte| byte.is_ascii_alphabetic())
            && number.bytes().any(|byte| byte.is_ascii_digit());
        is_number.then(|| prefix.to_uppercase())
    }

    fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }
}

fn is_taxed(item: &Item<'_>) -> bool {
    !item.vat.is_zero()
        || item
            .line
            .vat_rate
            .as_ref()
            .is_some_and(|rate| !rate.is_zero())
}

fn nature(item: &Item<'_>) -> Result<Nature, Doubt> {
    item.nature.ok_or(Doubt::NoNature)
}

/// The line's rate, if its VAT fits it. One line may carry the rounding of a whole invoice.
fn charged_rate<'a>(item: &Item<'a>) -> Result<&'a Amount, Doubt> {
    let rate = item.line.vat_rate.as_ref().ok_or(Doubt::TaxOffRate)?;
    let gap = tax_at(rate, &item.net) - &item.vat;
    if gap.abs() > Amount::from_cents(100) {
        return Err(Doubt::TaxOffRate);
    }
    Ok(rate)
}

fn line_of(rate: &Amount, lines: &[&'static str]) -> Result<&'static str, Doubt> {
    let line = lines.iter().find(|line| CA3.rate(line) == Some(rate));
    line.copied().ok_or(Doubt::UnknownRate)
}
