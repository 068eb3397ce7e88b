//! What banks call things, in French, English, German, Dutch, Spanish and Italian.

use gate_values::{WordList, currency, fold, month_named};

static MONEY_OUT: WordList = word_list!("words/money-out");
static MONEY_IN: WordList = word_list!("words/money-in");
static UNBOOKED: WordList = word_list!("words/unbooked");
static BILL: WordList = word_list!("words/bill");
static BALANCE: WordList = word_list!("words/balance");
static OPENING_BALANCE: WordList = word_list!("words/opening-balance");
static CLOSING_BALANCE: WordList = word_list!("words/closing-balance");
static OPENING: WordList = word_list!("words/opening");
static CLOSING: WordList = word_list!("words/closing");
static TOTAL: WordList = word_list!("words/total");
static AVAILABLE: WordList = word_list!("words/available");
static FORECAST: WordList = word_list!("words/forecast");
static FILLER: WordList = word_list!("words/filler");
static OVERDRAWN: WordList = word_list!("words/overdrawn");
static IN_CREDIT: WordList = word_list!("words/in-credit");
static NUMBER: WordList = word_list!("words/number");
static ACCOUNT: WordList = word_list!("words/account");
static AS_OF: WordList = word_list!("words/as-of");
static PERIOD: WordList = word_list!("words/period");
static FEES_INCLUDED: WordList = word_list!("words/fees-included");
static DAY_FIRST: WordList = word_list!("words/day-first-headings");
static MISSING: WordList = word_list!("words/missing");

/// Lower-case words without accents or punctuation: `Währung (€)` and `Waehrung` give `wahrung`.
pub fn fold(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars().filter(|c| !fold::is_accent(*c)) {
        match fold::letter(character) {
            'ß' => folded.push_str("ss"),
            letter if letter.is_ascii_alphanumeric() => folded.push(letter),
            _ => folded.push(' '),
        }
    }
    // German is also written with `ae` for `ä`.
    folded
        .split_whitespace()
        .map(|word| {
            word.replace("ae", "a")
                .replace("oe", "o")
                .replace("ue", "u")
        })
        .collect()
}

/// Whether a folded word is in a list.
pub fn is_in(list: &WordList, word: &str) -> bool {
    rank(list, word).is_some()
}

/// Where a folded word stands in a list.
pub fn rank(list: &WordList, word: &str) -> Option<usize> {
    list.iter().position(|entry| folds_to(entry, word))
}

/// Lists keep the `e` that [`fold()`] drops after `a`, `o` and `u`: `valuedate` folds to
/// `valudate`.
fn folds_to(entry: &str, word: &str) -> bool {
    let previous = [0].into_iter().chain(entry.bytes());
    previous
        .zip(entry.bytes())
        .filter(|pair| !matches!(pair, (b'a' | b'o' | b'u', b'e')))
        .map(|(_, byte)| byte)
        .eq(word.bytes())
}

fn is_in_any(lists: &[&WordList], word: &str) -> bool {
    lists.iter().any(|list| is_in(list, word))
}

/// The first currency that a text names.
pub fn currency_in(text: &str) -> Option<&'static str> {
    text.matches(['€', '£'])
        .chain(text.split(|c: char| !c.is_alphabetic()))
        .find_map(currency::code)
}

/// The sign in an amount or a heading, if several currencies share it: `$` of `-$12.50`.
pub fn shared_sign_in(text: &str) -> Option<&'static str> {
    text.split(|c: char| c.is_numeric() || c.is_whitespace() || "+-−.,'()".contains(c))
        .filter(|word| currency::code(word).is_none())
        .find_map(currency::named)
}

/// Whether a direction means money out: `Af` and `-` do, `CR` does not, and `Rent` is no direction.
pub fn is_out(text: &str) -> Option<bool> {
    let word = fold(text).concat();
    if text == "-" || is_in(&MONEY_OUT, &word) {
        Some(true)
    } else if text == "+" || is_in(&MONEY_IN, &word) {
        Some(false)
    } else {
        None
    }
}

/// Whether a status, such as `En attente`, means that the entry is not booked.
pub fn is_unbooked(text: &str) -> bool {
    is_in(&UNBOOKED, &fold(text).concat())
}

/// Whether it stands for an unknown amount, as `N/A` and a spreadsheet's `Err:502` do.
pub fn is_missing(text: &str) -> bool {
    text.starts_with("Err:") || is_in(&MISSING, &fold(text).concat())
}

/// Whether a text has a word that announces a period, such as "Du".
pub fn names_period(text: &str) -> bool {
    fold(text).iter().any(|word| is_in(&PERIOD, word))
}

/// Whether a heading shows that the amounts include the fees, as Wise's do.
pub fn means_fees_included(heading: &str) -> bool {
    is_in(&FEES_INCLUDED, &fold(heading).concat())
}

/// Whether a heading is in a language that writes the day first, as `Libellé` is.
pub fn is_day_first_heading(heading: &str) -> bool {
    fold(heading).iter().any(|word| is_in(&DAY_FIRST, word))
}

/// Whether a title says that the file is a bill.
pub fn names_a_bill(text: &str) -> bool {
    fold(text).iter().any(|word| is_in(&BILL, word))
}

/// What a row that is no transaction stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    Opening,
    Closing,
    /// A balance whose date must tell which end it is.
    Balance,
    /// What may be spent, which is not what was booked.
    Available,
    Total,
}

/// Whether a text has a word for a balance.
pub fn names_balance(text: &str) -> bool {
    fold(text).iter().any(|word| is_balance(word))
}

/// Whether a text begins with a balance's name, as "Nouveau solde" does and "VIR SOLDE" does not.
pub fn opens_with_balance(text: &str) -> bool {
    fold(text)
        .iter()
        .find(|word| !is_in_any(&[&OPENING, &CLOSING, &AVAILABLE, &FORECAST], word))
        .is_some_and(|word| is_balance(word))
}

fn is_balance(word: &str) -> bool {
    is_in_any(&[&BALANCE, &OPENING_BALANCE, &CLOSING_BALANCE], word)
}

/// Whether a balance's label says that it is not the booked one.
pub fn is_other_balance(label: &str) -> bool {
    fold(label)
        .iter()
        .any(|word| is_in_any(&[&AVAILABLE, &FORECAST], word))
}

/// Whether a balance's side means that the holder owes it: `débiteur` does, and `CR` does not.
pub fn is_overdrawn(word: &str) -> Option<bool> {
    let word = fold(word).concat();
    if is_in(&OVERDRAWN, &word) {
        Some(true)
    } else if is_in(&IN_CREDIT, &word) {
        Some(false)
    } else {
        None
    }
}

/// Whether digits after a text are a number: always after "n°", and after "compte" if nothing parts
/// them.
pub fn announces_number(text: &str, is_adjacent: bool) -> bool {
    fold(text)
        .last()
        .is_some_and(|word| is_in(&NUMBER, word) || is_adjacent && is_in(&ACCOUNT, word))
}

/// Reads a label such as "Solde au 31/01/2025". Every word must be known, since "TOTAL ENERGIES"
/// and "SOLDE FACTURE 12" are payments.
///
/// The flag tells whether the label is explicit: a bare "Total" or "Solde" may be a payment too.
pub fn summary(label: &str) -> Option<(Summary, bool)> {
    let mut words = fold(label);
    words.retain(|word| !is_date_or_amount_part(word));
    let is_known = |word: &String| {
        is_balance(word) || is_in_any(&[&OPENING, &CLOSING, &TOTAL, &AVAILABLE, &FILLER], word)
    };
    if !words.iter().all(is_known) {
        return None;
    }

    let has = |list| words.iter().any(|word| is_in(list, word));
    if has(&OPENING_BALANCE) || has(&BALANCE) && has(&OPENING) {
        Some((Summary::Opening, true))
    } else if has(&TOTAL) {
        Some((Summary::Total, words.len() > 1))
    } else if has(&BALANCE) && has(&AVAILABLE) {
        Some((Summary::Available, true))
    } else if has(&CLOSING_BALANCE) || has(&BALANCE) && has(&CLOSING) {
        Some((Summary::Closing, true))
    } else if has(&BALANCE) {
        Some((Summary::Balance, has(&AS_OF)))
    } else {
        None
    }
}

fn is_date_or_amount_part(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
        || month_named(word).is_some()
        || currency::code(word).is_some()
}
