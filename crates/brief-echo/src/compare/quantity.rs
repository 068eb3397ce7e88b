//! Numbers, with their unit and their comparator.

use super::{
    lexicon::{Language, Lexicon, List, Unit},
    number::{Number, Reader},
    tokens::Token,
};

/// How far before its number a comparator may stand: "older than Windows 10".
const REACH: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Quantity {
    pub(super) number: f64,
    pub(super) unit: Option<Unit>,
    /// The word before it, folded.
    pub(super) lead: String,
    /// The word after it, where a unit would be.
    pub(super) noun: Option<String>,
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

    /// The same for any way to write it.
    pub(super) fn stem(&self) -> String {
        format!(
            "#{}{}",
            self.size() as f32,
            self.unit.map_or("", |(dimension, _)| dimension)
        )
    }

    /// With what says how it is meant: "at most 3", "after 2 days".
    pub(super) fn phrase(&self) -> String {
        format!(
            "{} {}",
            self.bound
                .as_ref()
                .map_or(&self.lead, |bound| &bound.written),
            self.written
        )
        .trim()
        .to_owned()
    }

    /// A unit on one side only is taken to be understood on the other.
    pub(super) fn equals(&self, other: &Self) -> bool {
        let is_near = |one: f64, other: f64| (one - other).abs() <= one.abs() * 1e-9;
        // `5m` is as often minutes as metres.
        let read = |one: &Self, other: Unit| match one.unit {
            Some(("m", _)) if other.0 == "time" => ("time", one.number * 60.0),
            Some(("m", _)) => ("length", one.number),
            unit => (unit.map_or("", |(dimension, _)| dimension), one.size()),
        };
        match (self.unit, other.unit) {
            (Some(mine), Some(its)) => {
                let (one, other) = (read(self, its), read(other, mine));
                one.0 == other.0 && is_near(one.1, other.1)
            }
            (Some(("percent", _)), None)
                if other.number < 1.0 && is_near(self.number, other.number * 100.0) =>
            {
                true
            }
            (None, Some(("percent", _))) => other.equals(self),
            _ => self.number == other.number,
        }
    }
}

pub(super) fn read(tokens: &[Token], language: Language) -> Vec<Quantity> {
    let (lexicon, reader, mut quantities) = (
        language.lexicon(),
        Reader::new(tokens, language),
        Vec::new(),
    );
    // A comparator before `floor` belongs to an earlier number.
    let (mut next, mut floor) = (0, 0);
    for at in 0..tokens.len() {
        let Some(Number {
            value,
            unit,
            is_vague,
            end,
        }) = (at >= next).then(|| reader.at(at)).flatten()
        else {
            continue;
        };
        let bound = bound(
            tokens,
            floor.max(at.saturating_sub(REACH + 2))..at,
            end,
            lexicon,
        )
        .filter(|bound| !is_vague || bound.tokens.end == at || bound.tokens.start == end);
        let word = |at: usize| tokens.get(at).map_or("", |token| token.folded.as_str());
        let lead = if lexicon.lists(List::Intervals, word(at)) {
            word(at)
        } else {
            at.checked_sub(1).map_or("", word)
        };
        let is_noun = |token: &&Token| {
            token.folded.starts_with(char::is_alphabetic)
                && lexicon.role(&token.folded).is_none()
                && !lexicon.lists(List::Padding, &token.folded)
                && bound.as_ref().is_none_or(|bound| bound.tokens.start != end)
        };
        let is_vague =
            is_vague && bound.is_none() && !(unit.is_some() && lexicon.lists(List::Delays, lead));
        (next, floor) = (end, if is_vague { floor } else { end });
        quantities.push(Quantity {
            number: value,
            unit,
            lead: lead.to_owned(),
            noun: tokens
                .get(end)
                .filter(|_| unit.is_none())
                .filter(is_noun)
                .map(|token| token.written.to_string()),
            is_vague,
            bound,
            written: spell(tokens, at..end),
            tokens: at..end,
        });
    }
    quantities
}

fn bound(
    tokens: &[Token],
    before: std::ops::Range<usize>,
    end: usize,
    lexicon: &Lexicon,
) -> Option<Bound> {
    let phrase_at = |at: usize, follows: bool| {
        let first = if follows {
            "_"
        } else {
            tokens.get(at)?.folded.as_str()
        };
        lexicon
            .comparators(first)
            .iter()
            .find_map(|(phrase, sense)| {
                let words = if follows {
                    phrase.strip_prefix(&["_"])?
                } else {
                    phrase.as_slice()
                };
                let range = at..at + words.len();
                let is_there = tokens
                    .get(range.clone())?
                    .iter()
                    .map(|token| &token.folded)
                    .eq(words);
                is_there.then(|| Bound {
                    sense,
                    written: spell(tokens, range.clone()),
                    tokens: range,
                })
            })
    };
    let clause = before.clone().rfind(|at| {
        tokens
            .get(*at)
            .is_some_and(|token| [",", ";", "."].contains(&token.folded.as_str()))
    });
    let leading =
        (clause.unwrap_or(before.start)..before.end).filter_map(|at| phrase_at(at, false));
    let nearest = leading
        .filter(|bound| bound.tokens.end <= before.end && bound.tokens.end + REACH > before.end)
        .min_by_key(|bound| before.end - bound.tokens.end);
    nearest
        .or_else(|| phrase_at(end, true))
        .or_else(|| phrase_at(end + 1, true))
}

fn spell(tokens: &[Token], range: std::ops::Range<usize>) -> String {
    Vec::from_iter(
        tokens
            .get(range)
            .unwrap_or_default()
            .iter()
            .map(|token| token.written.as_str()),
    )
    .join(" ")
}
