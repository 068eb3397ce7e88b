//! The money that moved according to the books, and the lines of the FEC that record it.

use std::collections::{BTreeMap, HashMap};

use gate_dolibarr::{BankAccount, BankLine, Invoice, Payment, Snapshot};
use gate_values::{Amount, Date, fold};

use super::{
    check::Books,
    ledger::{Entry, Posting, Role, signed, unpadded},
    pairing::pair,
    parties::party_of,
};

/// A bank line, or a payment whose bank line the snapshot lacks.
pub(super) struct Movement<'a> {
    /// Its key: no other movement has it.
    pub(super) pointer: &'a str,
    pub(super) line: Option<(&'a BankAccount, &'a BankLine)>,
    pub(super) date: Date,
    /// Money out is negative, as a bank's credit is.
    pub(super) amount: Amount,
    pub(super) payments: Vec<(&'a Invoice, &'a Payment)>,
}

/// A line of the FEC on a bank's account.
#[derive(Clone, Copy)]
pub(super) struct Booking<'a> {
    pub(super) entry: &'a Entry,
    pub(super) posting: &'a Posting,
    /// The id of the party that the entry settles.
    party: Option<&'a str>,
}

impl<'a> Movement<'a> {
    pub(super) fn all(snapshot: &'a Snapshot) -> Vec<Self> {
        let mut payments = BTreeMap::<&str, Vec<_>>::new();
        let mut unlinked = BTreeMap::<&str, Vec<_>>::new();
        for invoice in snapshot.all_invoices() {
            for payment in invoice.payments.iter().filter(|payment| payment.is_cash) {
                let parts = match (&payment.bank_line, &payment.reference) {
                    (Some(line), _) => payments.entry(line),
                    (None, Some(reference)) => unlinked.entry(reference),
                    (None, None) => unlinked.entry(&payment.pointer),
                };
                parts.or_default().push((invoice, payment));
            }
        }

        let mut movements = Vec::new();
        for account in &snapshot.bank_accounts {
            movements.extend(account.lines.iter().map(|line| Self {
                pointer: &line.pointer,
                line: Some((account, line)),
                date: line.date,
                amount: line.amount.round_half_up(2),
                payments: payments.remove(line.id.as_str()).unwrap_or_default(),
            }));
        }

        // A payment that names no line may still have one, of its date and amount.
        let mut unclaimed = HashMap::<_, Vec<usize>>::new();
        for (rank, movement) in movements.iter().enumerate().rev() {
            if movement.payments.is_empty() {
                unclaimed
                    .entry((movement.date, movement.amount.clone()))
                    .or_default()
                    .push(rank);
            }
        }
        let others = payments.into_values().chain(unlinked.into_values());
        for payment in others.filter_map(Self::of_payment) {
            let ranks = unclaimed.get_mut(&(payment.date, payment.amount.clone()));
            match ranks
                .and_then(Vec::pop)
                .and_then(|rank| movements.get_mut(rank))
            {
                Some(line) => line.payments = payment.payments,
                None => movements.push(payment),
            }
        }
        movements.sort_by_key(|movement| movement.date);
        movements
    }

    fn of_payment(payments: Vec<(&'a Invoice, &'a Payment)>) -> Option<Self> {
        let (invoice, payment) = *payments.first()?;
        let mut amount = Amount::ZERO;
        for (invoice, payment) in &payments {
            amount += &received(invoice, payment);
        }
        Some(Self {
            pointer: &payment.pointer,
            line: None,
            date: payment.date.or(invoice.date)?,
            amount,
            payments,
        })
    }

    pub(super) fn is_opening(&self) -> bool {
        self.line.is_some_and(|(_, line)| line.is_opening)
    }

    pub(super) fn value_date(&self) -> Option<Date> {
        self.line.and_then(|(_, line)| line.value_date)
    }

    fn party(&self) -> Option<&'a str> {
        self.payments.first().map(|(invoice, _)| party_of(invoice))
    }

    fn ledger_account(&self) -> Option<&'a str> {
        let (account, _) = self.line?;
        account.ledger_account.as_deref().map(unpadded)
    }
}

/// What a payment brought to the bank, in cents as a FEC has it.
pub(super) fn received(invoice: &Invoice, payment: &Payment) -> Amount {
    signed(invoice.side, payment.amount.round_half_up(2))
}

/// The lines of each movement, by its pointer, and the lines that record none.
pub(super) fn find<'a>(
    books: &Books<'a>,
    movements: &[Movement<'a>],
    entries: &[&'a Entry],
) -> (HashMap<&'a str, Vec<Booking<'a>>>, Vec<Booking<'a>>) {
    let by_id: HashMap<&str, &str> = movements
        .iter()
        .filter_map(|movement| Some((movement.line?.1.id.as_str(), movement.pointer)))
        .collect();
    let mut found = HashMap::<&str, Vec<Booking<'_>>>::new();
    let mut free = Vec::new();
    for entry in entries {
        let named = bank_line_id(&entry.voucher).and_then(|id| by_id.get(id));
        let list = match named {
            Some(pointer) => found.entry(pointer).or_default(),
            None => &mut free,
        };
        list.extend(bookings_of(entry, books));
    }
    free.retain(|booking| !booking.posting.amount.is_zero());
    free.sort_by_key(|booking| booking.entry.date);

    let mut unfound: Vec<&Movement<'_>> = movements
        .iter()
        .filter(|movement| !found.contains_key(movement.pointer))
        .collect();
    for (movement, booking) in by_likeness(books, &mut unfound, &mut free) {
        found.insert(movement.pointer, vec![booking]);
    }

    // A line that repeats one that was found is a second booking of its movement.
    let key = |booking: &Booking<'a>| {
        let Booking { entry, posting, .. } = *booking;
        (
            entry.date,
            &posting.account,
            &posting.amount,
            &entry.voucher,
            booking.party,
        )
    };
    let mut originals = HashMap::new();
    for movement in movements {
        for booking in found.get(movement.pointer).into_iter().flatten() {
            originals.insert(key(booking), movement.pointer);
        }
    }
    free.retain(|booking| {
        let original = originals.get(&key(booking));
        if let Some(pointer) = original {
            found.entry(pointer).or_default().push(*booking);
        }
        original.is_none()
    });
    (found, free)
}

/// An entry that settles several parties gives each of its bank lines the party of the same amount.
fn bookings_of<'a>(entry: &'a Entry, books: &Books<'a>) -> Vec<Booking<'a>> {
    let mut lines: Vec<&Posting> = entry.postings_as(Role::Bank).collect();
    let mut parties: Vec<&Posting> = entry.with_parties().collect();
    let pairs = pair(
        &mut lines,
        &mut parties,
        |line| Some(line.amount.clone()),
        |party| Some(-party.amount.clone()),
    );

    let booking = |posting, party: Option<&Posting>| Booking {
        entry,
        posting,
        party: party.and_then(|party| books.parties.owner(&party.account)),
    };
    let paired = pairs
        .into_iter()
        .map(|(line, party)| booking(line, Some(party)));
    let others = lines
        .into_iter()
        .map(|line| booking(line, parties.first().copied()));
    paired.chain(others).collect()
}

/// The surest signs come first. The last two pair what differs in its date or in its amount, so
/// that it is one finding.
fn by_likeness<'m, 'a>(
    books: &Books<'_>,
    movements: &mut Vec<&'m Movement<'a>>,
    bookings: &mut Vec<Booking<'a>>,
) -> Vec<(&'m Movement<'a>, Booking<'a>)> {
    let mut pairs = Vec::new();
    for (by_party, by_account) in [(true, true), (true, false), (false, true), (false, false)] {
        for by_value_date in [false, true] {
            pairs.extend(pair(
                movements,
                bookings,
                |movement| {
                    let date = if by_value_date {
                        movement.value_date()?
                    } else {
                        movement.date
                    };
                    let party = movement.party().filter(|_| by_party);
                    let account = movement.ledger_account().filter(|_| by_account);
                    Some((date, &movement.amount, party, account))
                },
                |Booking {
                     entry,
                     posting,
                     party,
                 }| {
                    let account = by_account.then(|| unpadded(&posting.account.number));
                    Some((
                        entry.date,
                        &posting.amount,
                        party.filter(|_| by_party),
                        account,
                    ))
                },
            ));
        }
    }

    movements.retain(|movement| books.period.contains(movement.date) && !movement.is_opening());
    pairs.extend(pair(
        movements,
        bookings,
        |movement| Some((&movement.amount, movement.party())),
        |booking| Some((&booking.posting.amount, booking.party)),
    ));
    pairs.extend(pair(
        movements,
        bookings,
        |movement| Some((movement.date, movement.party()?)),
        |booking| Some((booking.entry.date, booking.party?)),
    ));
    pairs
}

/// Dolibarr's voucher for line 12 begins `ID de ligne bancaire 12 - ` or `Bank line ID 12 - `.
fn bank_line_id(voucher: &str) -> Option<&str> {
    let head = voucher.split(" -").next()?;
    let (words, id) = head.rsplit_once(' ')?;
    let words = fold::text(words);
    (words.contains("ban") && words.split(' ').any(|word| word == "id")).then_some(id)
}
