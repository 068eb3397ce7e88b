//! One number with its unit, in digits or in words: `1.5k`, `twenty-five`, `half an hour`, `2 pm`, `CHF 20`.

use gate_values::{Amount, DecimalMark};

use super::{
    lexicon::{Language, Lexicon, List, Unit},
    tokens::Token,
};

const HOUR: Unit = ("time", 3600.0);

#[derive(Debug, Clone, Copy)]
pub(super) struct Number {
    pub(super) value: f64,
    pub(super) unit: Option<Unit>,
    /// "One" is as often an article, and "a day" no measure.
    pub(super) is_vague: bool,
    /// The rank of the token after it.
    pub(super) end: usize,
}

impl Number {
    fn exact(value: f64, unit: Option<Unit>, end: usize) -> Self {
        Self {
            value,
            unit,
            is_vague: false,
            end,
        }
    }
}

pub(super) struct Reader<'a> {
    tokens: &'a [Token],
    language: Language,
    lexicon: &'static Lexicon,
}

impl<'a> Reader<'a> {
    pub(super) fn new(tokens: &'a [Token], language: Language) -> Self {
        Self {
            tokens,
            language,
            lexicon: language.lexicon(),
        }
    }

    /// The number that starts at this token.
    pub(super) fn at(&self, at: usize) -> Option<Number> {
        self.clock(at)
            .or_else(|| self.price(at))
            .or_else(|| self.fraction(at))
            .or_else(|| self.second(at))
            .or_else(|| {
                self.measure(at)
                    .or_else(|| self.period(at))
                    .map(|number| self.with_remainder(number))
            })
    }

    fn word(&self, at: usize) -> &str {
        self.tokens
            .get(at)
            .map_or("", |token| token.folded.as_str())
    }

    fn is(&self, list: List, at: usize) -> bool {
        self.lexicon.lists(list, self.word(at))
    }

    fn is_content(&self, at: usize) -> bool {
        self.word(at).starts_with(char::is_alphabetic) && self.lexicon.role(self.word(at)).is_none()
    }

    /// A time of day, in hours: `02:00`, `14h30`, `2 pm`, `noon`.
    fn clock(&self, at: usize) -> Option<Number> {
        let word = self.word(at);
        match word {
            "noon" | "midday" | "midi" => return Some(Number::exact(12.0, Some(HOUR), at + 1)),
            "midnight" | "minuit" => return Some(Number::exact(0.0, Some(HOUR), at + 1)),
            _ if !word.starts_with(|c: char| c.is_ascii_digit()) => return None,
            _ => {}
        }
        let halves = ["am", "pm", "a.m", "p.m"];
        let attached = halves
            .into_iter()
            .find_map(|half| Some((word.strip_suffix(half)?, half, at + 1)));
        let apart = halves
            .contains(&self.word(at + 1))
            .then(|| (word, self.word(at + 1), at + 2));
        let (time, half, end) = attached.or(apart).unwrap_or((word, "", at + 1));
        let mut fields = time.split([':', 'h']);
        let hours = fields
            .next()?
            .parse::<u8>()
            .ok()
            .filter(|hours| *hours <= 24)?;
        let rest: Vec<u8> = fields
            .map(|field| field.parse().ok().filter(|_| field.len() == 2))
            .collect::<Option<_>>()?;
        let hours = match half.chars().next() {
            None if rest.is_empty() => return None,
            None => hours,
            Some('a') => hours % 12,
            Some(_) => hours % 12 + 12,
        };
        let fraction = rest
            .iter()
            .rev()
            .fold(0.0, |smaller, field| (f64::from(*field) + smaller) / 60.0);
        Some(Number::exact(f64::from(hours) + fraction, Some(HOUR), end))
    }

    /// A currency before its amount. In `$5 CAD`, the one after it is the more precise.
    fn price(&self, at: usize) -> Option<Number> {
        let is_money = |(dimension, _): &Unit| dimension.starts_with("money");
        let currency = self.lexicon.unit(self.tokens.get(at)?).filter(is_money)?;
        let (value, _, end) = self.cardinal(at + 1)?;
        let (unit, end) = self
            .unit(end)
            .filter(|(unit, _)| is_money(unit))
            .unwrap_or((currency, end));
        Some(Number::exact(value, Some(unit), end))
    }

    /// `half an hour`, `a quarter of an hour`, `une demi-heure`; `half` alone is 50 %.
    fn fraction(&self, at: usize) -> Option<Number> {
        let at = at + usize::from(self.is(List::Articles, at));
        let value = match self.word(at) {
            "half" | "demi" | "moitie" => 0.5,
            "quarter" | "quart" => 0.25,
            _ => return None,
        };
        let is_link = |at: &usize| ["of", "d", "de", "a", "an"].contains(&self.word(*at));
        match self.unit((at + 1..at + 3).find(|at| !is_link(at)).unwrap_or(at + 3)) {
            Some((unit, end)) => Some(Number::exact(value, Some(unit), end)),
            None if value == 0.5 => Some(Number {
                value: 50.0,
                unit: Some(("percent", 1.0)),
                is_vague: true,
                end: at + 1,
            }),
            None => None,
        }
    }

    /// The ordinal, and not the unit.
    fn second(&self, at: usize) -> Option<Number> {
        let (lead, at) = (self.word(at), at + usize::from(self.is(List::Articles, at)));
        let is_ordinal = self.word(at) == "second" && (lead == "the" || self.is_content(at + 1));
        is_ordinal.then(|| Number::exact(2.0, None, at + 1))
    }

    /// `an hour`, `per minute` and `daily` are one of their unit.
    fn period(&self, at: usize) -> Option<Number> {
        let counted = || {
            self.unit(at + 1)
                .filter(|_| self.is(List::Counters, at) && self.word(at + 1).len() > 2)
        };
        let (unit, end) = self
            .lexicon
            .periods
            .get(self.word(at))
            .map(|unit| (*unit, at + 1))
            .or_else(counted)?;
        is_duration(unit).then_some(Number {
            value: 1.0,
            unit: Some(unit),
            is_vague: true,
            end,
        })
    }

    fn measure(&self, at: usize) -> Option<Number> {
        let (value, attached, end) = self.cardinal(at)?;
        if ["party", "parties"].contains(&self.word(end)) && self.word(at) == "third" {
            return None;
        }
        let is_one = value == 1.0 && self.word(at).starts_with(char::is_alphabetic);
        let is_counted =
            attached.is_none() && (!is_one || ["one", "single"].contains(&self.word(at)));
        let (unit, end) = self
            .unit(end)
            .filter(|_| is_counted)
            .map_or((attached, end), |(unit, end)| (Some(unit), end));
        Some(Number {
            value,
            unit,
            is_vague: is_one && unit.is_none(),
            end,
        })
    }

    /// `1 h 30 min`, `an hour and a half`.
    fn with_remainder(&self, number: Number) -> Number {
        let Some(("time", size)) = number.unit else {
            return number;
        };
        let is_joined = ["and", "et"].contains(&self.word(number.end));
        let half = number.end + 1 + usize::from(self.word(number.end + 1) == "a");
        if is_joined && ["half", "demi", "demie"].contains(&self.word(half)) {
            return Number::exact(number.value + 0.5, number.unit, half + 1);
        }
        match self.measure(number.end) {
            Some(Number {
                value,
                unit: Some(("time", smaller)),
                end,
                ..
            }) if value * smaller < size => {
                Number::exact(number.value + value * smaller / size, number.unit, end)
            }
            _ => number,
        }
    }

    /// The unit that starts at this token, and its end. Business days are no days.
    fn unit(&self, at: usize) -> Option<(Unit, usize)> {
        let qualifier = |at: usize| self.lexicon.qualifiers.get(self.word(at)).copied();
        let own = at + usize::from(qualifier(at).is_some() || self.is(List::Padding, at));
        let (dimension, size) = self.lexicon.unit(self.tokens.get(own)?)?;
        let after = qualifier(own + 1).filter(|_| self.language == Language::French);
        Some(
            match qualifier(at).or(after).filter(|_| dimension == "time") {
                Some(kind) => ((kind, size), own + 1 + usize::from(after.is_some())),
                None => ((dimension, size), own + 1),
            },
        )
    }

    /// The value, the unit if it is written against it, and the end.
    fn cardinal(&self, at: usize) -> Option<(f64, Option<Unit>, usize)> {
        let named = |at: usize| self.lexicon.numbers.get(self.word(at)).copied();
        let Some(first) = named(at).filter(|_| self.word(at) != "k") else {
            let (value, unit) = self.digits(self.tokens.get(at)?)?;
            let scale = named(at + 1).filter(|scale| *scale >= 100.0 && unit.is_none());
            return Some((
                value * scale.unwrap_or(1.0),
                unit,
                at + 1 + usize::from(scale.is_some()),
            ));
        };
        let is_french = self.language == Language::French;
        let (mut thousands, mut group, mut last, mut end) = (0.0, first, first, at + 1);
        loop {
            let is_joined = match self.word(end) {
                "and" => last >= 100.0 && named(end + 1).is_some_and(|next| next < 100.0),
                "et" => last >= 20.0 && ["un", "une", "onze"].contains(&self.word(end + 1)),
                _ => false,
            };
            let rank = end + usize::from(is_joined);
            let Some(next) = named(rank).or(is_joined.then_some(1.0)) else {
                break;
            };
            let is_ten = last % 10.0 == 0.0 && last >= if is_french { 10.0 } else { 20.0 };
            match () {
                () if next >= 1000.0 && group > 0.0 => {
                    (thousands, group) = (thousands + group * next, 0.0)
                }
                () if next == 100.0 && group < 100.0 && group > 0.0 => group *= next,
                () if is_french && last == 4.0 && next == 20.0 => group += 76.0,
                () if last >= 100.0 && next < last
                    || is_ten && next < if is_french { 17.0 } else { 10.0 } =>
                {
                    group += next
                }
                () => break,
            }
            (last, end) = (next, rank + 1);
        }
        Some((thousands + group, None, end))
    }

    fn digits(&self, token: &Token) -> Option<(f64, Option<Unit>)> {
        let word = &token.folded;
        if !word
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit())
        {
            return None;
        }
        let (digits, suffix) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        let mark = if self.language == Language::French {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        };
        let plain = digits
            .parse()
            .ok()
            .filter(|_| !digits.contains('.') || mark == DecimalMark::Point);
        let value: f64 = plain.or_else(|| {
            Amount::read(&digits.replace('_', ""), Some(mark))
                .ok()?
                .to_string()
                .parse()
                .ok()
        })?;
        let written = token
            .written
            .trim_start_matches(|c: char| !c.is_alphabetic());
        match suffix {
            "k" => Some((value * 1e3, None)),
            "m" if written == "M" => Some((value * 1e6, None)),
            "" | "x" | "st" | "nd" | "rd" | "th" | "e" | "er" | "ere" | "eme" => {
                Some((value, None))
            }
            _ => self
                .lexicon
                .unit(&Token::new(written, token.quoting))
                .map(|unit| (value, Some(unit))),
        }
    }
}

pub(super) fn is_duration((dimension, _): Unit) -> bool {
    dimension.ends_with("time") || dimension == "month"
}
