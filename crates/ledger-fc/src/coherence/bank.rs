//! Each bank line of the books is in the FEC once, each payment reaches its party, and the FEC's
//! banks have no other line.

use std::collections::{BTreeMap, HashMap, HashSet};

use gate_core::{Lang, say, shortened};
use gate_dolibarr::BankAccount;
use gate_values::Amount;

use super::{
    check::{Books, Count},
    ledger::{Entry, Role, unpadded},
    movements::{self, Booking, Movement, received},
    parties::{Attribution, net_by_account, party_of},
    report::Report,
    rules,
};

/// How many invoices a payment is named by.
const MOST_REFS: usize = 3;

#[derive(Default)]
pub(super) struct Checked<'a> {
    pub(super) count: Count,
    /// The entries that only bring a bank's balance forward.
    pub(super) opening_entries: Vec<&'a Entry>,
    /// The books' lines that make up the banks' opening balance.
    pub(super) brought_forward: Vec<Amount>,
}

/// The account of the FEC that each bank has, unpadded, by the bank's id.
type LedgerAccounts<'a> = HashMap<&'a str, &'a str>;

pub(super) fn check<'a>(
    books: &Books<'a>,
    entries: &[&'a Entry],
    report: &mut Report<'_>,
) -> Checked<'a> {
    let movements = Movement::all(books.snapshot);
    let (found, mut extra) = movements::find(books, &movements, entries);
    let accounts = ledger_accounts(&movements, &found);
    let mut checked = Checked::default();

    // Parties are compared entry by entry, since one entry may record several movements.
    let mut settlements = BTreeMap::<u32, Settlement<'_, 'a>>::new();
    let mut faulty = HashSet::new();
    let mut due = Vec::new();
    for movement in &movements {
        let raised = report.raised;
        let is_earlier = movement.date < books.period.opening || movement.is_opening();
        let is_due =
            books.period.contains(movement.date) && !is_earlier && !movement.amount.is_zero();
        let bookings = found.get(movement.pointer).map_or(&[][..], Vec::as_slice);
        if let Some(first) = bookings.first() {
            compare(movement, bookings, &accounts, books, report);
            settlements
                .entry(first.entry.place)
                .or_default()
                .add(movement, bookings);
        } else if is_due {
            report_missing(movement, report);
        } else if is_earlier && movement.date <= books.period.closing && !movement.amount.is_zero()
        {
            checked.brought_forward.push(movement.amount.clone());
        }

        if report.raised > raised {
            faulty.insert(movement.pointer);
        }
        due.extend(is_due.then_some(movement.pointer));
    }

    let mut with_extra: HashSet<u32> = extra.iter().map(|booking| booking.entry.place).collect();
    for (place, settlement) in &settlements {
        let pointers = || settlement.movements.iter().map(|movement| movement.pointer);
        // A wrong amount at the bank is wrong for the party too, and is reported already.
        if !with_extra.contains(place) && !pointers().any(|pointer| faulty.contains(pointer)) {
            let raised = report.raised;
            settlement.compare(books, report);
            faulty.extend(pointers().filter(|_| report.raised > raised));
        }
    }
    checked.count.due = due.len();
    checked.count.tied = due
        .iter()
        .filter(|pointer| !faulty.contains(*pointer))
        .count();

    for booking in extra.extract_if(.., |booking| books.period.is_opened_by(booking.entry)) {
        if with_extra.remove(&booking.entry.place) {
            checked.opening_entries.push(booking.entry);
        }
    }
    for booking in extra {
        report_extra(booking, &accounts, report);
    }
    checked
}

/// For each bank that has movements. If the snapshot does not give its account, it is the one that
/// most of them went to.
fn ledger_accounts<'a>(
    movements: &[Movement<'a>],
    found: &HashMap<&str, Vec<Booking<'a>>>,
) -> LedgerAccounts<'a> {
    let mut accounts = LedgerAccounts::new();
    let mut uses = BTreeMap::<(&str, &str), usize>::new();
    for movement in movements {
        let Some((bank, _)) = movement.line else {
            continue;
        };
        if let Some(account) = &bank.ledger_account {
            accounts.insert(&bank.id, unpadded(account));
        }
        for booking in found.get(movement.pointer).into_iter().flatten() {
            *uses
                .entry((&bank.id, unpadded(&booking.posting.account.number)))
                .or_default() += 1;
        }
    }

    let mut uses = Vec::from_iter(uses);
    uses.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for ((bank, account), _) in uses {
        accounts.entry(bank).or_insert(account);
    }
    accounts
}

/// Bookings are summed, so that one that was reversed and made again is right.
fn compare(
    movement: &Movement<'_>,
    bookings: &[Booking<'_>],
    accounts: &LedgerAccounts<'_>,
    books: &Books<'_>,
    report: &mut Report<'_>,
) {
    let Some(Booking { entry, posting, .. }) = bookings.last() else {
        return;
    };
    let lang = report.lang;
    let what = describe(movement, lang);
    let name = entry.name();

    let is_on_date = |booking: &Booking<'_>| {
        booking.entry.date == movement.date || Some(booking.entry.date) == movement.value_date()
    };
    if !bookings.iter().any(is_on_date) {
        let date = lang.date(entry.date);
        let message = say!(
            lang,
            "{what} is booked on {date}, in entry {name}",
            "{what} : l'écriture {name} est datée du {date}"
        );
        let identity = format!("{} {}", identity(movement), entry.date);
        report.in_fec(&rules::OTHER_DATE, posting.place, &identity, message);
    }

    let total: Amount = bookings.iter().map(|booking| &booking.posting.amount).sum();
    let copies = bookings
        .iter()
        .filter(|booking| booking.posting.amount == posting.amount);
    let is_twice = copies.count() > 1 && total.abs() > posting.amount.abs();
    let is_foreign = movement
        .line
        .is_some_and(|(bank, _)| is_foreign(bank, books));
    if is_twice || total != movement.amount && !is_foreign {
        let identity = format!("{} {total}", identity(movement));
        let total = lang.number(total);
        if is_twice {
            let message = say!(
                lang,
                "{what} is booked more than once, for {total}",
                "{what} : plusieurs écritures, pour {total}"
            );
            report.in_fec(&rules::BOOKED_TWICE, posting.place, &identity, message);
        } else {
            let message = say!(
                lang,
                "{what} is booked for {total}, in entry {name}",
                "{what} : l'écriture {name} porte {total}"
            );
            report.in_fec(&rules::OTHER_AMOUNT, posting.place, &identity, message);
        }
    }

    if let Some((bank, _)) = movement.line
        && let Some(due) = accounts.get(bank.id.as_str())
        && let Some((stray, _)) = net_by_account(bookings.iter().map(|booking| booking.posting))
            .find(|(posting, _)| unpadded(&posting.account.number) != *due)
    {
        let account = shortened(&stray.account.number, 80);
        let due = shortened(bank.ledger_account.as_deref().unwrap_or(due), 80);
        let message = say!(
            lang,
            "{what} is booked to account {account}, and its bank has {due}",
            "{what} : l'écriture est au compte {account}, et cette banque a le compte {due}"
        );
        let identity = format!("{} {account}", identity(movement));
        report.in_fec(&rules::OTHER_BANK, stray.place, &identity, message);
    }
}

/// Its lines are in its own currency, and a FEC is in the firm's.
pub(super) fn is_foreign(bank: &BankAccount, books: &Books<'_>) -> bool {
    let firm = books.snapshot.firm.as_ref();
    let own = firm
        .and_then(|firm| firm.currency.as_deref())
        .unwrap_or("EUR");
    bank.currency
        .as_ref()
        .is_some_and(|currency| currency != own)
}

/// Movements, and the entries that record them together.
#[derive(Default)]
struct Settlement<'m, 'a> {
    movements: Vec<&'m Movement<'a>>,
    entries: BTreeMap<u32, &'a Entry>,
}

impl<'m, 'a> Settlement<'m, 'a> {
    fn add(&mut self, movement: &'m Movement<'a>, bookings: &[Booking<'a>]) {
        self.movements.push(movement);
        self.entries.extend(
            bookings
                .iter()
                .map(|booking| (booking.entry.place, booking.entry)),
        );
    }

    /// The entries must take off the parties' accounts what the books say was paid.
    fn compare(&self, books: &Books<'_>, report: &mut Report<'_>) {
        let (Some(first), Some(entry)) = (self.movements.first(), self.entries.values().next())
        else {
            return;
        };
        let mut due = BTreeMap::<&str, Amount>::new();
        let mut sides = HashSet::new();
        for (invoice, payment) in self
            .movements
            .iter()
            .flat_map(|movement| &movement.payments)
        {
            *due.entry(party_of(invoice)).or_default() -= &received(invoice, payment);
            sides.extend([Role::Party(invoice.side), Role::Advance(invoice.side)]);
        }
        let postings = || self.entries.values().flat_map(|entry| entry.with_parties());
        let settling = || postings().filter(|posting| sides.contains(&posting.account.role));
        let paid: Amount = due.values().sum();
        let posted: Amount = settling().map(|posting| &posting.amount).sum();

        let lang = report.lang;
        let what = describe(first, lang);
        let name = entry.name();
        let identity = format!("{} {posted}", identity(first));
        if due.is_empty() {
            if let Some((posting, _)) = net_by_account(postings()).next() {
                let account = posting.account.name();
                let message = say!(
                    lang,
                    "{what} pays no invoice in the books, and is booked to {account}",
                    "{what} : aucune facture n'est réglée, et l'écriture est au compte {account}"
                );
                report.in_fec(&rules::UNEXPLAINED_ENTRY, posting.place, &identity, message);
            }
        } else if settling().next().is_none() {
            let message = say!(
                lang,
                "{what} is not booked to its party's account, in entry {name}",
                "{what} : l'écriture {name} ne mouvemente pas le compte du tiers"
            );
            report.in_fec(&rules::OTHER_PARTY, entry.place, &identity, message);
        } else if posted != paid {
            let [paid, posted] = [paid, posted].map(|amount| lang.number(amount));
            let message = say!(
                lang,
                "{what} should post {paid} to its party, and entry {name} posts {posted}",
                "{what} : le compte du tiers attend {paid}, et l'écriture {name} y porte {posted}"
            );
            report.in_fec(&rules::OTHER_AMOUNT, entry.place, &identity, message);
        } else {
            match books.parties.attribute(&due, settling()) {
                Attribution::Right => {}
                Attribution::Unknown(posting) => report.note_unnamed_party(posting.place),
                Attribution::Wrong(posting) => {
                    let account = posting.account.name();
                    let message = say!(
                        lang,
                        "{what} is booked to another party's account, {account}",
                        "{what} : l'écriture est au compte d'un autre tiers, {account}"
                    );
                    let identity = format!("{identity} {account}");
                    report.in_fec(&rules::OTHER_PARTY, posting.place, &identity, message);
                }
            }
        }
    }
}

fn report_missing(movement: &Movement<'_>, report: &mut Report<'_>) {
    let what = describe(movement, report.lang);
    let message = say!(
        report.lang,
        "{what} is not in the FEC",
        "{what} n'est pas dans le FEC"
    );
    report.in_books(
        &rules::MISSING_BANK_LINE,
        movement.pointer,
        &identity(movement),
        message,
    );
}

/// The books cannot vouch for an account that they do not keep, unless the line settles a party.
fn report_extra(booking: Booking<'_>, accounts: &LedgerAccounts<'_>, report: &mut Report<'_>) {
    let Booking { entry, posting, .. } = booking;
    let is_kept = accounts
        .values()
        .any(|account| *account == unpadded(&posting.account.number));
    let rule = if is_kept || entry.with_parties().next().is_some() {
        &rules::EXTRA_BANK_LINE
    } else {
        &rules::UNEXPLAINED_ENTRY
    };

    let lang = report.lang;
    let name = entry.name();
    let label = shortened(&entry.label, 80);
    let amount = lang.number(&posting.amount);
    let account = shortened(&posting.account.number, 80);
    let message = say!(
        lang,
        "entry {name} (`{label}`) posts {amount} to account {account}, and the books have no such \
         bank line",
        "l'écriture {name} (« {label} ») porte {amount} au compte {account}, sans ligne bancaire \
         correspondante"
    );
    let identity = format!("{} {account} {}", entry.identity(), posting.amount);
    report.in_fec(rule, posting.place, &identity, message);
}

/// `the payment of FA2611-0004 (2026-11-16, 400.00)`
fn describe(movement: &Movement<'_>, lang: Lang) -> String {
    let date = lang.date(movement.date);
    let amount = lang.number(&movement.amount);
    if let Some((_, line)) = movement.line.filter(|_| movement.payments.is_empty()) {
        let label = shortened(&line.label, 80);
        return say!(
            lang,
            "the bank line `{label}` ({date}, {amount})",
            "la ligne bancaire « {label} » ({date}, {amount})"
        );
    }

    let invoices = movement.payments.iter().take(MOST_REFS);
    let mut refs: Vec<String> = invoices
        .map(|(invoice, _)| shortened(&invoice.reference, 80))
        .collect();
    if movement.payments.len() > MOST_REFS {
        refs.push("…".to_owned());
    }
    let refs = refs.join(", ");
    say!(
        lang,
        "the payment of {refs} ({date}, {amount})",
        "le règlement de {refs} ({date}, {amount})"
    )
}

fn identity(movement: &Movement<'_>) -> String {
    let key = match (movement.line, movement.payments.first()) {
        (Some((_, line)), _) => line.id.as_str(),
        (None, Some((invoice, _))) => &invoice.reference,
        (None, None) => "",
    };
    format!("{key} {} {}", movement.date, movement.amount)
}
