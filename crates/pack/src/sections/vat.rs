//! The VAT of the month's invoices, by rate, with what is reverse-charged apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gate_core::{Lang, Text, say};
use gate_dolibarr::{Invoice, Line, Side};
use gate_values::Amount;

use super::{Contents, invoices};
use crate::page::{Cell, PageSection, Style::*, Table};

const COLUMNS: [Text; 6] = [
    Text::new("Ledger", "Journal"),
    Text::new("Rate", "Taux"),
    Text::new("Net", "HT"),
    Text::new("VAT billed", "TVA facturée"),
    Text::new("VAT self-assessed", "TVA autoliquidée"),
    Text::new("Invoices", "Factures"),
];
const MOST_NAMED: usize = 12;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Treatment {
    Billed(Amount),
    /// The firm owes the VAT itself, at this rate if the books give one.
    ReverseCharged(Option<Amount>),
    /// What an invoice's lines do not account for, or give no rate for.
    Unknown,
}

#[derive(Default)]
struct Sums<'a> {
    net: Amount,
    vat: Amount,
    invoices: BTreeSet<&'a str>,
}

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("vat", say!(lang, "VAT by rate", "TVA par taux"));
    section.paragraph(Quiet.of(say!(
        lang,
        "The validated invoices that are dated in the month, less credit notes and deducted \
         deposits. A return on the receipts basis follows the payments, and so differs.",
        "Les factures validées datées du mois, moins les avoirs et les acomptes déduits. Une \
         déclaration sur les encaissements suit les règlements, et en diffère donc."
    )));
    section.table(table(pack));
    section.if_no_table(say!(
        lang,
        "No validated invoice is dated in the month.",
        "Aucune facture validée n'est datée du mois."
    ));
    section
}

pub(super) fn table(pack: &Contents<'_>) -> Table {
    let rows = sums(pack)
        .into_iter()
        .map(|((side, treatment), sums)| row(side, &treatment, sums, pack));
    Table::new(COLUMNS, pack.lang, rows)
}

fn sums<'a>(pack: &Contents<'a>) -> BTreeMap<(Side, Treatment), Sums<'a>> {
    let products = pack
        .books
        .and_then(|books| books.snapshot.products.as_ref());
    let product_rates: HashMap<&str, &Amount> = products
        .into_iter()
        .flatten()
        .filter_map(|product| Some((product.id.as_str(), product.vat_rate.as_ref()?)))
        .collect();

    let mut all = BTreeMap::<_, Sums<'a>>::new();
    for linked in pack.invoices.iter().filter(|linked| linked.is_booked()) {
        let invoice = linked.invoice;
        if !invoice.date.is_some_and(|day| pack.period.month.holds(day)) {
            continue;
        }
        let mut add = |treatment, net: &Amount, vat: &Amount| {
            if !net.is_zero() || !vat.is_zero() {
                let sums = all.entry((invoice.side, treatment)).or_default();
                sums.net += net;
                sums.vat += vat;
                sums.invoices.insert(&invoice.reference);
            }
        };

        let mut net_left = invoice.net.clone();
        let mut vat_left = invoice.vat.clone();
        for line in &invoice.lines {
            add(
                treatment(invoice, line, &product_rates),
                &line.net,
                &line.vat,
            );
            net_left -= &line.net;
            vat_left -= &line.vat;
        }
        if invoice.is_reverse_charged && invoice.lines.is_empty() {
            add(Treatment::ReverseCharged(None), &net_left, &vat_left);
        } else {
            add(Treatment::Unknown, &net_left, &vat_left);
        }
    }
    all
}

/// A reverse-charged line is stored at 0 %, and Dolibarr takes the rate of its product.
fn treatment(invoice: &Invoice, line: &Line, product_rates: &HashMap<&str, &Amount>) -> Treatment {
    if invoice.is_reverse_charged && line.vat.is_zero() {
        let rate = line.product.as_deref().and_then(|id| product_rates.get(id));
        let rate = rate.copied().filter(|rate| !rate.is_zero());
        return Treatment::ReverseCharged(rate.cloned());
    }
    line.vat_rate
        .clone()
        .map_or(Treatment::Unknown, Treatment::Billed)
}

fn row(side: Side, treatment: &Treatment, sums: Sums<'_>, pack: &Contents<'_>) -> [Cell; 6] {
    let lang = pack.lang;
    let mut self_assessed = Cell::default();
    let rate = match treatment {
        Treatment::Billed(rate) => Short.of(percentage(rate, lang)),
        Treatment::ReverseCharged(Some(rate)) => {
            let owed = sums.net.clone() * rate * &Amount::from_cents(1);
            self_assessed.push(Number.of(owed.round_half_up(2)));
            let rate = percentage(rate, lang);
            Plain.of(say!(
                lang,
                "reverse charge at {rate}",
                "autoliquidation à {rate}"
            ))
        }
        Treatment::ReverseCharged(None) => Warning.of(say!(
            lang,
            "reverse charge, with no rate in the books",
            "autoliquidation, sans taux dans les comptes"
        )),
        Treatment::Unknown => Warning.of(say!(
            lang,
            "not broken down by the invoices' lines",
            "non ventilé par les lignes des factures"
        )),
    };

    let mut names = Vec::from_iter(sums.invoices.iter().copied().take(MOST_NAMED)).join(", ");
    let more = sums.invoices.len().saturating_sub(MOST_NAMED);
    if more > 0 {
        names += &say!(lang, " and {more} more", " et {more} de plus");
    }
    [
        Short.of(invoices::title(side, lang)).into(),
        rate.into(),
        Number.of(sums.net).into(),
        Number.of(sums.vat).into(),
        self_assessed,
        pack.masked(Quiet, &names).into(),
    ]
}

/// 5.50 gives `5.5 %`, and 20.00 gives `20 %`.
fn percentage(rate: &Amount, lang: Lang) -> String {
    let figure = rate.to_string();
    let figure = figure.trim_end_matches('0').trim_end_matches('.');
    lang.number(figure) + "\u{a0}%"
}
