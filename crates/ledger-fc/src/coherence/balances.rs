//! The balances that the year opens with, and those that it must not end with.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Lang, Text, say, shortened};
use gate_dolibarr::Side;
use gate_values::{Amount, Date};

use super::{
    bank::is_foreign,
    check::Books,
    invoices::is_bookable,
    ledger::{Entry, Posting, Role, signed},
    movements::received,
    report::Report,
    rules,
};

/// How many entries a suspense account's finding names.
const EXAMPLES: usize = 3;

/// `at_bank` has the books' bank lines from before the period.
pub(super) fn check_opening(
    books: &Books<'_>,
    entries: &[&Entry],
    at_bank: &[Amount],
    report: &mut Report<'_>,
) {
    let Some(first) = entries.first() else {
        return;
    };
    let banks = &books.snapshot.bank_accounts;
    let can_sum_banks = !at_bank.is_empty() && !banks.iter().any(|bank| is_foreign(bank, books));
    let groups = [
        (
            Role::Party(Side::Customer),
            Text::new("customers", "les clients"),
            owed_at_opening(books, Side::Customer),
        ),
        (
            Role::Party(Side::Supplier),
            Text::new("suppliers", "les fournisseurs"),
            owed_at_opening(books, Side::Supplier),
        ),
        (
            Role::Bank,
            Text::new("banks", "les banques"),
            can_sum_banks.then(|| at_bank.iter().sum()),
        ),
    ];

    let lang = report.lang;
    for (role, noun, due) in groups {
        let postings = || entries.iter().flat_map(|entry| entry.postings_as(role));
        let booked: Amount = postings().map(|posting| &posting.amount).sum();
        let place = postings()
            .next()
            .map_or(first.place, |posting| posting.place);
        let identity = format!("{} {} {booked}", books.period.opening, noun.get(Lang::En));
        let noun = noun.get(lang);
        let shown = lang.number(&booked);
        match due {
            Some(due) if due != booked => {
                let due = lang.number(due);
                let message = say!(
                    lang,
                    "{noun} open at {shown} in the FEC, and at {due} in the books",
                    "{noun} ouvrent à {shown} dans le FEC, et à {due} d'après les pièces"
                );
                report.in_fec(&rules::OTHER_OPENING, place, &identity, message);
            }
            None if postings().next().is_some() => {
                let message = say!(
                    lang,
                    "{noun} open at {shown}, and the snapshot has nothing earlier to compare that \
                     with",
                    "{noun} ouvrent à {shown}, et l'instantané n'a rien d'antérieur à y comparer"
                );
                report.in_fec(&rules::OPENING_BALANCE, place, &identity, message);
            }
            _ => {}
        }
    }
}

/// The balance of a side's parties, or `None` if the snapshot has no earlier invoice of that side.
fn owed_at_opening(books: &Books<'_>, side: Side) -> Option<Amount> {
    let is_earlier = |date: Option<Date>| date.is_some_and(|date| date < books.period.opening);
    let mut balance = None::<Amount>;
    for invoice in books
        .snapshot
        .all_invoices()
        .filter(|invoice| invoice.side == side)
    {
        if is_earlier(invoice.date) && is_bookable(invoice) {
            *balance.get_or_insert_default() += &signed(side, invoice.total.clone());
        }
        for payment in &invoice.payments {
            if payment.is_cash && is_earlier(payment.date) {
                *balance.get_or_insert_default() -= &received(invoice, payment);
            }
        }
    }
    balance
}

/// Each suspense account must end at zero. Transfer accounts must do so together, since each bank
/// may have its own.
pub(super) fn check_suspense(entries: &[Entry], report: &mut Report<'_>) {
    let mut accounts = BTreeMap::<&str, Vec<(&Entry, &Posting)>>::new();
    for entry in entries {
        for posting in &entry.postings {
            let account = match posting.account.role {
                Role::Suspense => posting.account.number.as_str(),
                Role::Transfer => "58",
                _ => continue,
            };
            accounts.entry(account).or_default().push((entry, posting));
        }
    }

    let lang = report.lang;
    for (account, postings) in accounts {
        let balance: Amount = postings.iter().map(|(_, posting)| &posting.amount).sum();
        let open = uncleared(&postings);
        let Some((_, first)) = open.first().filter(|_| !balance.is_zero()) else {
            continue;
        };

        let example = |(entry, posting): &(&Entry, &Posting)| {
            let label = shortened(&entry.label, 40);
            format!(
                "{} ({label}, {})",
                entry.name(),
                lang.number(&posting.amount)
            )
        };
        let mut examples: Vec<String> = open.iter().take(EXAMPLES).map(example).collect();
        if open.len() > EXAMPLES {
            let more = lang.number(open.len() - EXAMPLES);
            examples.push(say!(lang, "{more} more", "{more} de plus"));
        }
        let message = say!(
            lang,
            "account {} ends with a balance of {}, from {}",
            "le compte {} garde un solde de {}, venu de {}",
            shortened(account, 80),
            lang.number(&balance),
            examples.join(", ")
        );
        let rule = match first.account.role {
            Role::Transfer => &rules::TRANSFER,
            _ => &rules::SUSPENSE,
        };
        report.in_fec(rule, first.place, &format!("{account} {balance}"), message);
    }
}

/// The postings that no other of the opposite amount clears, in file order.
fn uncleared<'a>(postings: &[(&'a Entry, &'a Posting)]) -> Vec<(&'a Entry, &'a Posting)> {
    let mut by_amount = HashMap::<Amount, Vec<_>>::new();
    for &(entry, posting) in postings
        .iter()
        .filter(|(_, posting)| !posting.amount.is_zero())
    {
        let opposites = by_amount.get_mut(&-posting.amount.clone());
        if opposites.and_then(Vec::pop).is_none() {
            by_amount
                .entry(posting.amount.clone())
                .or_default()
                .push((entry, posting));
        }
    }
    let mut open: Vec<_> = by_amount.into_values().flatten().collect();
    open.sort_by_key(|(_, posting)| posting.place);
    open
}
