//! What a column's heading means.

use gate_values::{WordList, currency};

use super::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Date,
    ValueDate,
    Amount,
    Debit,
    Credit,
    Direction,
    /// The kind of payment, which some banks use for the direction.
    Kind,
    Balance,
    Fee,
    Currency,
    Status,
    Account,
    /// The holder's or the counterparty's.
    SomeAccount,
    Counterparty,
    Payer,
    Payee,
    CounterpartyAccount,
    Reference,
    Text,
    /// Found in bills and ledgers, and seldom in statements.
    NonBank,
    Ignored,
    Unknown,
}

/// Headings without spaces, linking words or currency. Of two columns with one role, the one whose
/// heading is listed first wins.
static HEADINGS: [(Role, WordList); 19] = [
    (Role::Date, word_list!("headings/date")),
    (Role::ValueDate, word_list!("headings/value-date")),
    (Role::Amount, word_list!("headings/amount")),
    (Role::Debit, word_list!("headings/debit")),
    (Role::Credit, word_list!("headings/credit")),
    (Role::Direction, word_list!("headings/direction")),
    (Role::Kind, word_list!("headings/kind")),
    (Role::Balance, word_list!("headings/balance")),
    (Role::Fee, word_list!("headings/fee")),
    (Role::Currency, word_list!("headings/currency")),
    (Role::Status, word_list!("headings/status")),
    (Role::Account, word_list!("headings/account")),
    (Role::SomeAccount, word_list!("headings/some-account")),
    (Role::Counterparty, word_list!("headings/counterparty")),
    (Role::Payer, word_list!("headings/payer")),
    (Role::Payee, word_list!("headings/payee")),
    (
        Role::CounterpartyAccount,
        word_list!("headings/counterparty-account"),
    ),
    (Role::Reference, word_list!("headings/reference")),
    (Role::Text, word_list!("headings/text")),
];

/// Headings that are not listed, by how they begin.
static PREFIXES: [(Role, WordList); 9] = [
    (Role::NonBank, word_list!("heading-prefixes/non-bank")),
    (Role::Ignored, word_list!("heading-prefixes/ignored")),
    (Role::ValueDate, word_list!("heading-prefixes/value-date")),
    (Role::Date, word_list!("heading-prefixes/date")),
    (Role::Debit, word_list!("heading-prefixes/debit")),
    (Role::Credit, word_list!("heading-prefixes/credit")),
    (Role::Amount, word_list!("heading-prefixes/amount")),
    (Role::Balance, word_list!("heading-prefixes/balance")),
    (Role::Text, word_list!("heading-prefixes/text")),
];

static LINKING_WORDS: WordList = word_list!("words/linking");

/// A heading's role, and its rank among the headings of that role, best first: `Date d'opération`
/// is a [`Role::Date`] that gives way to `Date comptable`.
pub fn role(heading: &str) -> (Role, usize) {
    if heading.len() > 80 {
        return (Role::Unknown, 0);
    }

    let all = words::fold(heading);
    let mut kept: Vec<&str> = all
        .iter()
        .map(String::as_str)
        .filter(|word| !words::is_in(&LINKING_WORDS, word))
        .collect();
    if let Some(at) = kept.iter().position(|word| currency::code(word).is_some()) {
        kept.remove(at);
    }
    let name = kept.concat();
    // Tried last, since "in" links in "Betrag in EUR" and has a meaning in "Paid in (GBP)".
    let without_in = kept.strip_suffix(&["in"]).unwrap_or(&kept).concat();

    for spelling in [&all.concat(), &name, &without_in] {
        for (role, headings) in &HEADINGS {
            if let Some(rank) = words::rank(headings, spelling) {
                return (*role, rank);
            }
        }
    }
    for (role, prefixes) in &PREFIXES {
        if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            return (*role, usize::MAX);
        }
    }
    (Role::Unknown, 0)
}
