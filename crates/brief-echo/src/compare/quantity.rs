//! Numbers, with their unit and their comparator.

use gate_values::{Amount, DecimalMark};

use super::{
    lexicon::{Language, Lexicon},
    tokens::Token,
};

/// How far before its number a comparator may stand: "older than Windows 10".
const REACH: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Quantity {
    pub(super) number: f64,
    /// The dimension, and the unit's size in it.
    pub(super) unit: Option<(&'static str, f64)>,
    pub(super) bound: Option<Bound>,
    /// "One" is as often an article.
    pub(super) is_vague: bool,
    pub(super) written: String,
    /// The tokens that it takes, without its comparator.
    pub(super) tokens: std::ops::Range<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct Bound {
    /// `<`, `<=`, `<~`, `>`, `>=`, `=` or `!=`.
    pub(super) sense: &'static str,
    pub(super) written: String,
    pub(super) tokens: std::ops::Range<usize>,
}

impl Quantity {
    pub(super) fn size(&self) -> f64 {
        self.number * self.unit.map_or(1.0, |(_, size)| size)
    }

    /// A unit on one side only is taken to be understood on the other.
    pub(super) fn equals(&self, other: &Self) -> bool {
        match (self.unit, other.unit) {
            (Some((mine, _)), Some((its, _))) => {
                mine == its && (self.size() - other.size()).abs() <= self.size().abs() * 1e-9
            }
            _ => self.number == other.number,
        }
    }
}

pub(super) fn read(tokens: &[Token], language: Language) -> Vec<Quantity> {
    let (lexicon, mut quantities) = (language.lexicon(), Vec::<Quantity>::new());
    for (at, token) in tokens.iter().enumerate() {
        let floor = quantities.last().map_or(0, |last| last.tokens.end);
        let Some((mut number, suffix)) = number(&token.folded, language).filter(|_| at >= floor) else { continue };
        let word = |at: usize| tokens.get(at).map_or("", |token| token.folded.as_str());
        let mut end = at + 1;
        if let Some(scale) = lexicon.numbers.get(word(end)).filter(|scale| **scale >= 100.0 && suffix.is_empty()) {
            (number, end) = (number * scale, end + 1);
        }
        let currency = at.checked_sub(1).map(word).filter(|sign| ["$", "€", "£"].contains(sign));
        let mut unit = lexicon.units.get(currency.unwrap_or(suffix)).copied();
        if let (None, Some(next)) = (unit, lexicon.units.get(word(end))) {
            (unit, end) = (Some(*next), end + 1);
        }
        let is_vague = ["one", "single", "once"].contains(&token.folded.as_str());
        let bound = bound(tokens, floor.max(at.saturating_sub(REACH + 2))..at, end, lexicon);
        quantities.push(Quantity {
            number,
            unit,
            is_vague: is_vague && unit.is_none() && bound.is_none(),
            bound,
            written: spell(tokens, at..end),
            tokens: at..end,
        });
    }
    quantities
}

/// The value, and the unit if it is written against it.
fn number(word: &str, language: Language) -> Option<(f64, &str)> {
    let lexicon = language.lexicon();
    if let Some(value) = lexicon.numbers.get(word).filter(|_| word != "k") {
        return Some((*value, ""));
    }
    let (digits, suffix) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let mark = if language == Language::French { DecimalMark::Comma } else { DecimalMark::Point };
    if !digits.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let plain = digits.parse().ok().filter(|_| !digits.contains('.') || mark == DecimalMark::Point);
    let value: f64 =
        plain.or_else(|| Amount::read(&digits.replace('_', ""), Some(mark)).ok()?.to_string().parse().ok())?;
    match suffix {
        "k" => Some((value * 1e3, "")),
        "" | "x" | "st" | "nd" | "rd" | "th" | "e" | "er" => Some((value, "")),
        unit => lexicon.units.contains_key(unit).then_some((value, unit)),
    }
}

fn bound(tokens: &[Token], before: std::ops::Range<usize>, end: usize, lexicon: &Lexicon) -> Option<Bound> {
    let phrase_at = |at: usize, follows: bool| {
        lexicon.comparators.iter().find_map(|(phrase, sense)| {
            let words = if follows { phrase.strip_prefix(&["_"])? } else { phrase.as_slice() };
            let range = at..at + words.len();
            let is_there = tokens.get(range.clone())?.iter().map(|token| &token.folded).eq(words);
            is_there.then(|| Bound { sense, written: spell(tokens, range.clone()), tokens: range })
        })
    };
    let clause = before
        .clone()
        .rfind(|at| tokens.get(*at).is_some_and(|token| [",", ";", "."].contains(&token.folded.as_str())));
    let leading = (clause.unwrap_or(before.start)..before.end).filter_map(|at| phrase_at(at, false));
    let nearest = leading
        .filter(|bound| bound.tokens.end <= before.end && bound.tokens.end + REACH > before.end)
        .min_by_key(|bound| before.end - bound.tokens.end);
    nearest.or_else(|| phrase_at(end, true)).or_else(|| phrase_at(end + 1, true))
}

fn spell(tokens: &[Token], range: std::ops::Range<usize>) -> String {
    Vec::from_iter(tokens.get(range).unwrap_or_default().iter().map(|token| token.written.as_str())).join(" ")
}
