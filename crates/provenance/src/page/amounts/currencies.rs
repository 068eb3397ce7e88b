//! The signs and words that make a number money.

use gate_values::{WordList, currency};

use crate::page::{PageText, Span, letters, tokens::Token};

static ALSO_WORDS: WordList = WordList::new(include_str!("../../../data/currencies-or-words.txt"));
static NATIONS: WordList = WordList::new(include_str!("../../../data/currency-nations.txt"));

/// The letters of the longest name of a currency.
const LONGEST_NAME: usize = 8;

/// What these characters name. `TRY` is a currency, and `try` is not.
pub(super) fn named(page: &PageText, span: Span) -> Option<&'static str> {
    let name = currency::named_by_letters(page.folded(span.clone()))?;
    let is_capitals = page.is_capital(span.end - 1);
    (is_capitals || !ALSO_WORDS.contains(&String::from_iter(page.folded(span)))).then_some(name)
}

/// The currency after a number, and where its name ends: `€`, `dollars`, `Swiss francs`, or after a
/// word of scale, `d'euros`.
pub(super) fn after(page: &PageText, end: usize, is_scaled: bool) -> Option<(&'static str, usize)> {
    let mut start = page.after_space(end);
    // A word may be on the next line, or after a hyphen, as in `a 250-dollar fee`.
    if matches!(page.at(end), '\n' | '-')
        && page.at(end + 1).is_alphabetic()
        && !page.is_capital(end + 1)
    {
        start = end + 1;
    }
    if is_scaled {
        let links = ["d'", "de ", "di ", ". "].into_iter();
        let mut link_ends = links.filter_map(|link| page.end_of(link, start));
        start = link_ends.next().unwrap_or(start);
    }

    name_at(page, start).or_else(|| with_nation(page, start))
}

fn name_at(page: &PageText, start: usize) -> Option<(&'static str, usize)> {
    let first = page.at(start);
    if first.is_ascii() && !first.is_ascii_alphabetic() && first != '$' {
        return None;
    }

    // The longest first, since `US$` starts with a word, and no space ends `元` in `元整`.
    (start + 1..=start + LONGEST_NAME).rev().find_map(|end| {
        let last = page.before(end, 1);
        let next = page.at(end);
        let is_cut = letters::are_one_word(last, next) && !next.is_ascii_digit();
        if last.is_whitespace() || is_cut && !letters::is_hangul(last) {
            return None;
        }

        let name = named(page, start..end)?;
        let is_weight = name == "pounds" && page.end_of(" of", end).is_some();
        (!is_weight).then_some((name, end))
    })
}

/// `Canadian dollars` gives CAD.
fn with_nation(page: &PageText, start: usize) -> Option<(&'static str, usize)> {
    if !page.is_capital(start) {
        return None;
    }

    NATIONS.iter().find_map(|line| {
        let (code, nation) = line.split_once(' ')?;
        let (name, end) = name_at(page, page.end_of(nation, start)? + 1)?;
        currency::agree(name, code).then_some((code, end))
    })
}

/// Whether this point ends an abbreviation such as `Rs.` or `kr.`.
pub(super) fn is_abbreviated_before(page: &PageText, point: usize) -> bool {
    page.before(point, 2).is_alphabetic()
        && !page.before(point, 3).is_alphabetic()
        && named(page, point.saturating_sub(2)..point).is_some()
}

/// `R120.00` is in rand. `R120` is as likely a reference.
pub(super) fn is_rand(page: &PageText, token: &Token) -> bool {
    if page.folded(token.span()) != ['r'] || !page.is_capital(token.start) {
        return false;
    }

    has_decimals(page, token.end)
}

/// Whether this character is part of the `S/` or `S/.` of `S/20.50`. `S/2050` is a reference.
pub(super) fn is_in_sol_sign(page: &PageText, index: usize) -> bool {
    (index.saturating_sub(2)..=index).any(|start| {
        page.following(start, 2) == ['s', '/']
            && page.is_capital(start)
            && !page.before(start, 1).is_alphanumeric()
            && (has_decimals(page, start + 2) || matches!(page.at(start + 2), ' ' | '.'))
    })
}

fn has_decimals(page: &PageText, start: usize) -> bool {
    let rest = page.following(start, 20);
    let mut figures = rest.split(|letter| !matches!(letter, '0'..='9' | '.' | ',' | ' '));
    let figures = figures.next().unwrap_or_default();
    figures
        .windows(3)
        .any(|three| matches!(three, ['.' | ',', '0'..='9', '0'..='9']))
}
