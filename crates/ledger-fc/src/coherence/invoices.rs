//! Each invoice of the books is in the FEC once, as it was issued, and the FEC has no other.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Text, say, shortened};
use gate_dolibarr::{Invoice, InvoiceKind, Side, Status};
use gate_values::Amount;

use super::{
    accounts,
    check::{Books, Count},
    ledger::{Entry, Role, signed},
    pairing::pair,
    parties::{Attribution, net_by_account, party_of},
    report::Report,
    rules,
};

/// The entries of each invoice, by its pointer.
type Bookings<'a> = HashMap<&'a str, Vec<&'a Entry>>;

/// Takes out of `entries` those that book an invoice.
pub(super) fn check<'a>(
    books: &Books<'a>,
    entries: &mut Vec<&'a Entry>,
    report: &mut Report<'_>,
) -> Count {
    let mut bookings = by_voucher(books, entries);
    let mut unfound: Vec<&Invoice> = books
        .snapshot
        .all_invoices()
        .filter(|invoice| is_due(invoice, books) && !bookings.contains_key(&*invoice.pointer))
        .collect();
    for (invoice, entry) in by_likeness(books, &mut unfound, entries) {
        bookings.insert(&invoice.pointer, vec![entry]);
    }

    let mut count = Count::default();
    for invoice in books.snapshot.all_invoices() {
        let raised = report.raised;
        let mut booked = bookings.remove(&*invoice.pointer).unwrap_or_default();
        if let Some(why) = why_unbookable(invoice) {
            report_unbookable(invoice, why, &booked, report);
            continue;
        }

        entries.extend(take_adjustments(invoice, &mut booked));
        let is_due = is_due(invoice, books);
        if is_due && booked.is_empty() {
            report_missing(invoice, books, report);
        }
        compare(invoice, &booked, books, report);
        count.due += usize::from(is_due);
        count.tied += usize::from(is_due && report.raised == raised);
    }
    entries.sort_by_key(|entry| entry.place);
    count
}

pub(super) fn is_bookable(invoice: &Invoice) -> bool {
    why_unbookable(invoice).is_none()
}

fn why_unbookable(invoice: &Invoice) -> Option<Text> {
    if invoice.status == Status::Draft {
        Some(Text::new("is a draft", "est un brouillon"))
    } else if invoice.kind == InvoiceKind::Proforma {
        Some(Text::new("is a proforma", "est une pro forma"))
    } else if invoice.close_code.as_deref() == Some("replaced") {
        Some(Text::new("was replaced", "a été remplacée"))
    } else {
        None
    }
}

/// Whether the FEC must hold it. One that a deposit wholly pays has no total, and still has lines.
fn is_due(invoice: &Invoice, books: &Books<'_>) -> bool {
    let is_empty = invoice.total.is_zero() && invoice.lines.iter().all(|line| line.total.is_zero());
    let is_in_period = invoice.date.is_none_or(|date| books.period.contains(date));
    is_bookable(invoice) && is_in_period && !is_empty
}

/// Takes the entries whose voucher is an invoice's ref.
fn by_voucher<'a>(books: &Books<'a>, entries: &mut Vec<&'a Entry>) -> Bookings<'a> {
    let mut by_ref = HashMap::new();
    for invoice in books.snapshot.all_invoices() {
        by_ref
            .entry((invoice.side, invoice.reference.to_uppercase()))
            .or_insert(invoice);
    }

    let mut bookings = Bookings::new();
    entries.retain(|entry| {
        let named = |side| by_ref.get(&(side, entry.voucher.to_uppercase()));
        let own_side = entry.side().and_then(named);
        let invoice = own_side
            .or_else(|| named(Side::Customer))
            .or_else(|| named(Side::Supplier));
        if let Some(invoice) = invoice {
            bookings.entry(&invoice.pointer).or_default().push(entry);
        }
        invoice.is_none()
    });
    bookings
}

/// For software that numbers vouchers in its own way. The surest signs come first.
fn by_likeness<'a>(
    books: &Books<'a>,
    invoices: &mut Vec<&'a Invoice>,
    entries: &mut Vec<&'a Entry>,
) -> Vec<(&'a Invoice, &'a Entry)> {
    let side = |entry: &Entry| entry.side().filter(|_| entry.is_invoice());
    let total = |entry: &Entry| side(entry).map(|side| total_in(entry, side));
    let party = |entry: &Entry| {
        let posting = entry.postings_as(Role::Party(side(entry)?)).next()?;
        books.parties.owner(&posting.account)
    };
    let number = |invoice: &Invoice| Some(invoice.supplier_reference.as_ref()?.to_uppercase());

    // Two suppliers may use one number, so it takes the total or the party too.
    let mut pairs = pair(
        invoices,
        entries,
        |invoice| Some((number(invoice)?, invoice.total.clone())),
        |entry| Some((entry.voucher.to_uppercase(), total(entry)?)),
    );
    pairs.extend(pair(
        invoices,
        entries,
        |invoice| Some((number(invoice)?, party_of(invoice))),
        |entry| Some((entry.voucher.to_uppercase(), party(entry)?)),
    ));

    let refs: HashMap<&str, Side> = invoices
        .iter()
        .map(|invoice| (invoice.reference.as_str(), invoice.side))
        .collect();
    pairs.extend(pair(
        invoices,
        entries,
        |invoice| Some(invoice.reference.as_str()),
        |entry| {
            let side = side(entry)?;
            let mut words = entry
                .label
                .split_whitespace()
                .chain(entry.voucher.split_whitespace());
            words.find(|word| refs.get(word) == Some(&side))
        },
    ));
    pairs.extend(pair(
        invoices,
        entries,
        |invoice| {
            Some((
                invoice.side,
                invoice.date?,
                party_of(invoice),
                invoice.total.clone(),
            ))
        },
        |entry| Some((side(entry)?, entry.date, party(entry)?, total(entry)?)),
    ));
    pairs
}

fn total_in(entry: &Entry, side: Side) -> Amount {
    signed(side, entry.sum(Role::Party(side)))
}

/// Beside an entry that books the invoice in full, a write-off or a change of account that quotes
/// its ref is another event.
fn take_adjustments<'a>(invoice: &Invoice, entries: &mut Vec<&'a Entry>) -> Vec<&'a Entry> {
    let is_in_full = |entry: &Entry| total_in(entry, invoice.side) == invoice.total;
    if !entries.iter().any(|entry| is_in_full(entry)) {
        return Vec::new();
    }
    let is_adjustment = |entry: &mut &Entry| {
        let changes_invoice = match entry.side() {
            Some(_) => entry.is_invoice(),
            None => !entry.sum(Role::Vat).is_zero(),
        };
        !changes_invoice && !is_in_full(entry) && entry.balance().is_zero()
    };
    entries.extract_if(.., is_adjustment).collect()
}

/// Entries are summed, so that one that was reversed and booked again is right.
fn compare(invoice: &Invoice, entries: &[&Entry], books: &Books<'_>, report: &mut Report<'_>) {
    let Some(last) = entries.last() else {
        return;
    };
    let lang = report.lang;
    let reference = shortened(&invoice.reference, 80);
    let name = last.name();

    if let Some(date) = invoice.date
        && entries.iter().all(|entry| entry.date != date)
    {
        let identity = format!("{reference} {date} {}", last.date);
        let [due, booked] = [date, last.date].map(|day| lang.date(day));
        let message = say!(
            lang,
            "invoice {reference} is dated {due}, and entry {name} {booked}",
            "la facture {reference} est datée du {due}, et l'écriture {name} du {booked}"
        );
        report.in_fec(&rules::OTHER_DATE, last.place, &identity, message);
    }

    let due = BTreeMap::from([(party_of(invoice), invoice.total.clone())]);
    let postings = entries
        .iter()
        .flat_map(|entry| entry.postings_as(Role::Party(invoice.side)));
    match books.parties.attribute(&due, postings) {
        Attribution::Right => {}
        Attribution::Unknown(posting) => report.note_unnamed_party(posting.place),
        Attribution::Wrong(posting) => {
            let party = books.parties.name_of(invoice);
            let account = posting.account.name();
            let message = say!(
                lang,
                "invoice {reference} is of {party}, and is booked to {account}",
                "la facture {reference} est de {party}, et est comptabilisée au compte {account}"
            );
            let identity = format!("{reference} {account}");
            report.in_fec(&rules::OTHER_PARTY, posting.place, &identity, message);
        }
    }

    let raised = report.raised;
    compare_amounts(invoice, entries, last, report);
    if report.raised == raised {
        accounts::check(invoice, entries, books, report);
    }
}

/// Reports the first that differs, since the others follow from it.
fn compare_amounts(invoice: &Invoice, entries: &[&Entry], last: &Entry, report: &mut Report<'_>) {
    let side = invoice.side;
    let sum = |part: &dyn Fn(&Entry) -> Amount| {
        entries
            .iter()
            .fold(Amount::ZERO, |sum, entry| sum + &part(entry))
    };
    let total = sum(&|entry| total_in(entry, side));
    let vat = -signed(side, sum(&|entry| entry.sum(Role::Vat)));
    let excess = sum(&Entry::balance);
    let copies = entries
        .iter()
        .filter(|entry| total_in(entry, side) == invoice.total);
    let is_twice = copies.count() > 1 && total.abs() > invoice.total.abs()
        || total == invoice.total.clone() + &invoice.total;
    let owes_vat = |entry: &&Entry| {
        entry
            .postings_as(Role::Vat)
            .any(|posting| !posting.amount.is_zero())
    };

    let lang = report.lang;
    let reference = shortened(&invoice.reference, 80);
    let [due, booked] = [&invoice.total, &total].map(|amount| lang.number(amount));
    let (rule, message) = if total != invoice.total.round_half_up(2) && is_twice {
        let message = say!(
            lang,
            "invoice {reference}, of {due}, is booked more than once, for {booked}",
            "la facture {reference}, de {due}, est comptabilisée plusieurs fois, pour {booked}"
        );
        (&rules::BOOKED_TWICE, message)
    } else if total != invoice.total.round_half_up(2) {
        let message = say!(
            lang,
            "invoice {reference} is for {due}, and the FEC posts {booked} to its party",
            "la facture {reference} est de {due}, et le FEC porte {booked} au compte du tiers"
        );
        (&rules::OTHER_AMOUNT, message)
    } else if vat != invoice.vat.round_half_up(2) {
        let [due, booked] = [&invoice.vat, &vat].map(|amount| lang.number(amount));
        let message = say!(
            lang,
            "invoice {reference} bears {due} of VAT, and the FEC has {booked}",
            "la facture {reference} porte {due} de TVA, et le FEC {booked}"
        );
        (&rules::OTHER_VAT, message)
    } else if !excess.is_zero() {
        let excess = lang.number(excess.abs());
        let message = say!(
            lang,
            "invoice {reference} is booked with {excess} too much or too little before tax",
            "la facture {reference} est comptabilisée avec un écart de {excess} hors taxe"
        );
        (&rules::OTHER_AMOUNT, message)
    } else if invoice.is_reverse_charged && side == Side::Supplier && !entries.iter().any(owes_vat)
    {
        let message = say!(
            lang,
            "invoice {reference} is reverse-charged, and its entry has no VAT",
            "la facture {reference} est en autoliquidation, et son écriture n'a pas de TVA"
        );
        (&rules::REVERSE_CHARGE, message)
    } else {
        return;
    };
    let identity = format!("{reference} {} {total} {vat} {excess}", invoice.total);
    report.in_fec(rule, last.place, &identity, message);
}

fn report_missing(invoice: &Invoice, books: &Books<'_>, report: &mut Report<'_>) {
    let lang = report.lang;
    let reference = shortened(&invoice.reference, 80);
    let party = books.parties.name_of(invoice);
    let total = lang.number(&invoice.total);
    let date = invoice.date.map_or("?".to_owned(), |date| lang.date(date));
    let message = say!(
        lang,
        "invoice {reference} ({party}, {date}, {total}) is not in the FEC",
        "la facture {reference} ({party}, {date}, {total}) n'est pas dans le FEC"
    );
    let identity = format!("{reference} {}", invoice.total);
    report.in_books(
        &rules::MISSING_INVOICE,
        &invoice.pointer,
        &identity,
        message,
    );
}

fn report_unbookable(invoice: &Invoice, why: Text, entries: &[&Entry], report: &mut Report<'_>) {
    let totals: Vec<Amount> = entries
        .iter()
        .map(|entry| total_in(entry, invoice.side))
        .collect();
    let total: Amount = totals.iter().sum();
    let Some(entry) = entries.first().filter(|_| !total.is_zero()) else {
        return;
    };

    let lang = report.lang;
    let message = say!(
        lang,
        "entry {} books invoice {}, which {}",
        "l'écriture {} comptabilise la facture {}, qui {}",
        entry.name(),
        shortened(&invoice.reference, 80),
        why.get(lang)
    );
    let identity = format!("{} {total}", entry.identity());
    report.in_fec(&rules::EXTRA_INVOICE, entry.place, &identity, message);
}

/// For an entry with no document and no bank. One that leaves sales and every party's balance as
/// they were, as payroll does, raises nothing.
pub(super) fn report_unexplained(entry: &Entry, report: &mut Report<'_>) {
    let with_party = net_by_account(entry.with_parties()).next();
    let Some((posting, net)) = with_party.or_else(|| accounts::change_to_sales(entry)) else {
        return;
    };
    let lang = report.lang;
    let name = entry.name();
    let voucher = shortened(&entry.voucher, 80);
    let account = posting.account.name();
    let amount = lang.number(net.abs());
    let message = say!(
        lang,
        "entry {name} (`{voucher}`) posts {amount} to {account}, and the books have no such \
         document",
        "l'écriture {name} (« {voucher} ») porte {amount} au compte {account}, sans pièce \
         correspondante"
    );
    let rule = if entry.is_invoice() {
        &rules::EXTRA_INVOICE
    } else {
        &rules::UNEXPLAINED_ENTRY
    };
    report.in_fec(
        rule,
        posting.place,
        &format!("{} {net}", entry.identity()),
        message,
    );
}
