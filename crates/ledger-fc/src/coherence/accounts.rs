//! Whether amounts went to accounts of the right kind, by the French chart.

use gate_core::{say, shortened};
use gate_dolibarr::{Invoice, InvoiceKind, Side};
use gate_values::Amount;

use super::{
    check::Books,
    ledger::{Entry, Posting, Role, unpadded},
    parties::net_by_account,
    report::Report,
    rules,
};

/// Invoices to come, and what is billed ahead: they move an amount to its own period.
const ACCRUALS: [&str; 4] = ["408", "418", "486", "487"];

/// For an invoice whose total and VAT are right.
pub(super) fn check(
    invoice: &Invoice,
    entries: &[&Entry],
    books: &Books<'_>,
    report: &mut Report<'_>,
) {
    let lang = report.lang;
    let reference = shortened(&invoice.reference, 80);
    let vat = || entries.iter().flat_map(|it| it.postings_as(Role::Vat));
    let others = entries.iter().flat_map(|entry| &entry.others);

    for (posting, net) in net_by_account(vat().chain(others)) {
        let rule = match posting.account.role {
            Role::Vat if !takes_vat(invoice, posting) => &rules::OTHER_VAT,
            Role::Other if !takes_net(invoice, posting) => &rules::OTHER_ACCOUNT,
            _ => continue,
        };
        let account = posting.account.name();
        let amount = lang.number(net.abs());
        let message = say!(
            lang,
            "invoice {reference} posts {amount} to {account}, which is not for such an invoice",
            "la facture {reference} porte {amount} au compte {account}, qui n'est pas fait pour \
             une telle facture"
        );
        let identity = format!("{reference} {} {net}", posting.account.number);
        report.in_fec(rule, posting.place, &identity, message);
    }

    let owed = Vec::from_iter(vat().filter(|posting| is_in(posting, &["4452", "4457"])));
    if let Some(first) = owed.first()
        && let Some(due) = reverse_charge(invoice, books)
    {
        let booked = -owed.iter().map(|posting| &posting.amount).sum::<Amount>();
        if (booked.clone() - &due).abs() > Amount::from_cents(100) {
            let identity = format!("{reference} {due} {booked}");
            let [due, booked] = [due, booked].map(|amount| lang.number(amount));
            let message = say!(
                lang,
                "invoice {reference} is reverse-charged for {due} at its products' rates, and \
                 the FEC has {booked}",
                "la facture {reference} est autoliquidée pour {due} aux taux de ses produits, et \
                 le FEC porte {booked}"
            );
            report.in_fec(&rules::REVERSE_CHARGE, first.place, &identity, message);
        }
    }
}

/// What an entry with no document adds to sales or to the VAT on them, or takes away.
pub(super) fn change_to_sales(entry: &Entry) -> Option<(&Posting, Amount)> {
    if entry.has_equity || entry.others.iter().any(|it| is_in(it, &ACCRUALS)) {
        return None;
    }

    let sales = Vec::from_iter(entry.others.iter().filter(|it| is_in(it, &["70"])));
    let net: Amount = sales.iter().map(|posting| &posting.amount).sum();
    if !net.is_zero() {
        return Some((*sales.first()?, net));
    }

    // A return's entry moves VAT among the accounts 445, but for its rounding.
    if entry.sum(Role::Vat).abs() <= Amount::from_cents(500) {
        return None;
    }
    let collected = entry.postings_as(Role::Vat);
    net_by_account(collected.filter(|it| is_in(it, &["4457"]))).next()
}

fn takes_vat(invoice: &Invoice, posting: &Posting) -> bool {
    let may_owe_vat = invoice.is_reverse_charged || invoice.vat.is_zero();
    let accounts: &[&str] = match invoice.side {
        Side::Customer => &["4457", "4458"],
        Side::Supplier if may_owe_vat => &["4452", "4453", "4456", "4457", "4458"],
        Side::Supplier => &["4456", "4458"],
    };
    is_in(posting, accounts) || unpadded(&posting.account.number) == "445"
}

/// Cash discounts are 665 and 765, and a cent of rounding goes to 658 or 758.
fn takes_net(invoice: &Invoice, posting: &Posting) -> bool {
    let accounts: &[&str] = match (invoice.side, invoice.kind) {
        (Side::Customer, InvoiceKind::Deposit) => &[],
        (Side::Customer, _) => &["7", "665"],
        (Side::Supplier, _) => &["2", "6", "765"],
    };
    is_in(posting, accounts) || is_in(posting, &ACCRUALS) || is_in(posting, &["658", "758"])
}

/// The VAT that the firm owes on a bill, if each of its lines has a product with a rate.
fn reverse_charge(invoice: &Invoice, books: &Books<'_>) -> Option<Amount> {
    if invoice.side != Side::Supplier || !invoice.is_reverse_charged || invoice.lines.is_empty() {
        return None;
    }
    let per_cent = Amount::from_cents(1);
    let mut due = Amount::ZERO;
    for line in &invoice.lines {
        let rate = *books.product_rates.get(line.product.as_deref()?)?;
        due += &(line.net.clone() * rate * &per_cent);
    }
    Some(due.round_half_up(2))
}

fn is_in(posting: &Posting, accounts: &[&str]) -> bool {
    let number = &posting.account.number;
    accounts.iter().any(|prefix| number.starts_with(prefix))
}
