//! The headings that scale a table's figures, such as `in thousands`, `k€` and `$000`.

use std::sync::LazyLock;

use gate_values::WordList;

use super::currencies;
use crate::page::{
    PageText, Span, letters,
    tokens::{Class, Token},
};

static LINES: WordList = WordList::new(include_str!("../../../data/scale-headings/words.txt"));
static LEADS: WordList = WordList::new(include_str!("../../../data/scale-headings/leads.txt"));
/// Each word with its power of ten, sorted.
static WORDS: LazyLock<Vec<(Vec<char>, u32)>> = LazyLock::new(words);

#[derive(Debug, Clone)]
pub(crate) struct Heading {
    pub span: Span,
    pub power: u32,
    pub currency: Option<&'static str>,
}

pub(in crate::page) fn scan(page: &PageText, tokens: &[Token]) -> Vec<Heading> {
    let mut headings = Vec::<Heading>::new();
    for token in tokens {
        let found = match token.class {
            Class::Digits => of_zeros(page, token),
            Class::Letters => of_word(page, token).or_else(|| of_letter(page, token)),
            Class::Mark(_) => None,
        };
        if let Some(heading) = found
            && !follows_figure(page, heading.span.start)
            && headings
                .last()
                .is_none_or(|last| last.span.end <= heading.span.start)
        {
            headings.push(heading);
        }
    }
    headings
}

/// `$000`, `RM'000`, `(000s)` and `(x € 1.000)`.
fn of_zeros(page: &PageText, token: &Token) -> Option<Heading> {
    if page.folded(token.span()) != ['0'; 3] {
        return None;
    }
    let plural = page.end_of("'s", token.end).or(page.end_of("s", token.end));
    let end = plural.unwrap_or(token.end);
    if page.is_joined_right(end) {
        return None;
    }

    let has_one = matches!(
        page.folded(token.start.saturating_sub(2)..token.start),
        ['1', '.' | ',']
    );
    let has_apostrophe = page.before(token.start, 1) == '\'';
    let start = token.start - usize::from(has_apostrophe) - 2 * usize::from(has_one);
    let currency = currency_before(page, start);
    let start = currency.map_or(start, |(_, start)| start);

    let is_heading = if has_one {
        page.word_ending(start).0 == "x" && page.before(start, 3) == '('
    } else {
        let is_bracketed = page.before(start, 1) == '(' && page.at(end) == ')';
        currency.is_some() || has_apostrophe || is_bracketed || page.word_ending(start).0 == "in"
    };
    is_heading.then(|| Heading {
        span: start..end,
        power: 3,
        currency: currency.map(|(name, _)| name),
    })
}

/// `in thousands`, `EUR million`, `en milliers d'euros` and `单位:万元`.
fn of_word(page: &PageText, token: &Token) -> Option<Heading> {
    let mut word = page.folded(token.span());
    // The currency is part of the word in `百万円`.
    if let [scale @ .., '円' | '元' | '원'] = word {
        word = scale;
    }
    let index = WORDS.binary_search_by(|(own, _)| own.as_slice().cmp(word));
    let (_, power) = WORDS.get(index.ok()?)?;

    let word_end = token.start + word.len();
    let of_end = page.end_of(" of", word_end);
    let before = currency_before(page, token.start);
    let after = currencies::after(page, of_end.unwrap_or(word_end), true);
    let currency = before.or(after).map(|(name, _)| name);
    let mut span =
        before.map_or(token.start, |(_, start)| start)..after.map_or(word_end, |(_, end)| end);

    let (last_word, last_start) = page.word_ending(span.start);
    let has_preposition = matches!(last_word.as_str(), "in" | "en" | "em" | "в");
    if has_preposition {
        span.start = last_start;
    }

    // `In thousands of homes` begins a sentence, and `in miles` is a length.
    let is_wrapped = page.at(span.end) == '\n' && page.end_of("of", span.end + 1).is_some();
    let next = page.after_space(span.end) + usize::from(is_wrapped);
    let goes_on = page.at(next).is_alphabetic()
        && !["except", "unless", "sauf", "of u.s", "of us", "of shares"]
            .iter()
            .any(|words| page.end_of(words, next).is_some());
    let is_length = word == ['m', 'i', 'l', 'e', 's'] && last_word != "en" && after.is_none();
    let is_bracketed = page.before(span.start, 1) == '(';
    let is_heading = if has_preposition {
        is_bracketed || is_introduced(page, span.start) || ends_title(page, &span)
    } else {
        let is_unspaced = word.iter().copied().all(letters::touches_figures);
        is_bracketed && (currency.is_some() || page.at(span.end) == ')' || page.at(span.end) == ',')
            || currency.is_some() && is_introduced(page, span.start)
            || before.is_some() && !is_unspaced && ends_title(page, &span)
    };
    (is_heading && !goes_on && !is_length).then_some(Heading {
        span,
        power: *power,
        currency,
    })
}

/// `k€`, `TEUR`, `MUSD`, `£m` and `EUR k`.
fn of_letter(page: &PageText, token: &Token) -> Option<Heading> {
    let (first, rest) = page.folded(token.span()).split_first()?;
    let power = match (first, rest.len()) {
        ('k' | 't', 0 | 3) => 3,
        ('m', 0 | 3) => 6,
        _ => return None,
    };

    let is_code = rest.is_empty() || page.is_capital(token.end - 1);
    if !is_code {
        return None;
    }
    let (currency, span) = if !rest.is_empty() {
        // `TRON` and `MALL` are words.
        let currency = currencies::named(page, token.start + 1..token.end)?;
        let codes = ["EUR", "USD", "CHF", "GBP", "SEK", "NOK", "DKK"];
        (codes.contains(&currency).then_some(currency)?, token.span())
    } else if matches!(page.at(token.end), '€' | '$' | '£') {
        let sign = token.end..token.end + 1;
        (
            currencies::named(page, sign.clone())?,
            token.start..sign.end,
        )
    } else if *first != 't' {
        let (currency, start) = currency_before(page, token.start)?;
        (currency, start..token.end)
    } else {
        return None;
    };

    // `€/m²` and `$ M. Smith` have no scale. `TEUR 450` has one for that figure.
    let is_before_figure = matches!(page.following(span.end, 2), [' ', '0'..='9']);
    let ends = matches!(page.at(span.end), '\t' | '\n' | ')' | ']' | ',' | ':')
        || is_before_figure && (!rest.is_empty() || is_year(page, span.end + 1));
    ends.then_some(Heading {
        span,
        power,
        currency: Some(currency),
    })
}

/// The currency that ends here or one space before, and where it starts.
fn currency_before(page: &PageText, index: usize) -> Option<(&'static str, usize)> {
    let end = index - usize::from(page.before(index, 1) == ' ');
    (end.saturating_sub(7)..end)
        .filter(|start| !letters::are_one_word(page.before(*start, 1), page.at(*start)))
        .find_map(|start| Some((currencies::named(page, start..end)?, start)))
}

/// Whether it starts its cell, or follows a colon or words such as `amounts` and `dollars`.
fn is_introduced(page: &PageText, start: usize) -> bool {
    let (word, word_start) = page.word_ending(start);
    let mark = page.before(start, 1 + usize::from(page.before(start, 1) == ' '));
    matches!(mark, '\t' | '\n' | ':' | ',' | '-' | '[' | '*')
        || is_lead(&word)
        || currency_before(page, start).is_some_and(|(_, own)| own <= word_start)
}

pub(super) fn is_lead(word: &str) -> bool {
    LEADS.contains(word)
}

/// As in `Revenue in millions`, with no full stop.
fn ends_title(page: &PageText, span: &Span) -> bool {
    span.start - page.cell_start(span.start) <= 40 && matches!(page.at(span.end), '\t' | '\n' | ':')
}

/// The scale of `12 k€` is that figure's own. That of `2025 £m` heads a column.
fn follows_figure(page: &PageText, start: usize) -> bool {
    let end = start - usize::from(page.before(start, 1) == ' ');
    let is_wrapped = page
        .money_at(start)
        .is_some_and(|amount| amount.start < page.cell_start(start));
    is_wrapped || page.before(end, 1).is_ascii_digit() && !(end >= 4 && is_year(page, end - 4))
}

pub(super) fn is_year(page: &PageText, start: usize) -> bool {
    matches!(
        page.following(start, 4),
        ['1', '9', '5'..='9', '0'..='9'] | ['2', '0', '0'..='5', '0'..='9']
    ) && !page.before(start, 1).is_ascii_digit()
        && !matches!(
            page.following(start + 4, 2),
            ['0'..='9', _] | ['.' | ',', '0'..='9']
        )
}

fn words() -> Vec<(Vec<char>, u32)> {
    let mut words = Vec::new();
    for line in LINES.iter() {
        let mut fields = line.split(' ');
        if let Some(Ok(power)) = fields.next().map(str::parse) {
            words.extend(fields.map(|word| (word.chars().collect(), power)));
        }
    }
    words.sort();
    words
}
