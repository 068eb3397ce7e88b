//! The currencies that are recognised beside an amount, from `data/currencies.txt`.
//!
//! ```
//! use gate_values::currency;
//!
//! assert_eq!(currency::named("Euros"), Some("EUR"));
//! assert_eq!(currency::named("$"), Some("$"));
//! assert_eq!(currency::named("dollars"), Some("$"));
//! assert_eq!(currency::code("$"), None);
//! assert!(currency::agree("$", "CAD"));
//! ```

use std::sync::LazyLock;

use crate::WordList;

static CURRENCIES: WordList = WordList::new(include_str!("../data/currencies.txt"));
static SHARED_SIGNS: WordList = WordList::new(include_str!("../data/shared-currency-signs.txt"));

/// Each spelling, as its [`key`], with what it names. Sorted by key.
static SPELLINGS: LazyLock<Vec<(u128, &str)>> = LazyLock::new(spellings);

/// What a code, sign or word names, in any letter case: an ISO 4217 code, or the sign itself where
/// several currencies share it (`$`, `¥`, `kr`).
pub fn named(word: &str) -> Option<&'static str> {
    look_up(key(word.chars())?)
}

/// As [`named`], for text that is held as characters.
pub fn named_by_letters(word: &[char]) -> Option<&'static str> {
    look_up(key(word.iter().copied())?)
}

/// The ISO 4217 code of the one currency that a word names. A shared sign has none.
pub fn code(word: &str) -> Option<&'static str> {
    named(word).filter(|name| is_code(name))
}

fn is_code(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Whether two results of [`named`] may be the same currency.
pub fn agree(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || stands_for(a, b) || stands_for(b, a)
}

fn stands_for(sign: &str, code: &str) -> bool {
    SHARED_SIGNS.iter().any(|line| {
        let mut words = line.split(' ');
        words.next() == Some(sign) && words.any(|word| word == code)
    })
}

fn look_up(key: u128) -> Option<&'static str> {
    let index = SPELLINGS.binary_search_by_key(&key, |(key, _)| *key).ok()?;
    SPELLINGS.get(index).map(|(_, name)| *name)
}

fn spellings() -> Vec<(u128, &'static str)> {
    let mut spellings = Vec::new();
    let mut add = |spelling: &str, name| {
        if let Some(key) = key(spelling.chars()) {
            spellings.push((key, name));
        }
    };

    for line in CURRENCIES.iter() {
        for spelling in line.split(' ') {
            add(spelling, first_word(line));
        }
    }
    for line in SHARED_SIGNS.iter() {
        for spelling in line.split(' ').take_while(|word| !is_code(word)) {
            add(spelling, first_word(line));
        }
    }

    spellings.sort_unstable();
    spellings
}

fn first_word(line: &str) -> &str {
    line.split_once(' ').map_or(line, |(first, _)| first)
}

/// A word of up to 16 bytes as one number, whatever the case of its ASCII letters. The words on
/// both sides of every number in a document are looked up, so this allocates nothing.
fn key(word: impl Iterator<Item = char>) -> Option<u128> {
    let mut bytes = [0xff; 16];
    let mut length = 0;
    for letter in word {
        let place = bytes.get_mut(length..length + letter.len_utf8())?;
        length += letter.to_ascii_lowercase().encode_utf8(place).len();
    }
    Some(u128::from_le_bytes(bytes))
}
