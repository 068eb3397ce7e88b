//! The three parts of a date, and what stands between them.

use gate_values::{WordList, month_named};

use crate::page::{
    PageText, Span,
    tokens::{Class, Token},
};

static FILLERS: WordList = WordList::new(include_str!("../../../data/date-fillers.txt"));
static ORDINALS: WordList = WordList::new(include_str!("../../../data/ordinals.txt"));

/// As in `twenty-first day of May, in the year of our Lord 2026`.
pub(super) const MOST_TOKENS: usize = 26;
const LONGEST_GAP: usize = 16;

/// Of four digits at most.
pub(super) fn number(digits: &[char]) -> Option<i16> {
    let mut number = 0_i16;
    for digit in digits {
        let digit = digit.to_digit(10)? as i16;
        number = number.checked_mul(10)?.checked_add(digit)?;
    }
    Some(number)
}

fn ordinal(word: &str) -> Option<i16> {
    Some(ORDINALS.position(word)? as i16 + 1)
}

/// A number with its count of digits, or a word.
#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Number(i16, usize),
    Month(i16),
    /// A day in English words.
    Ordinal(i16),
}

impl Part {
    /// `twenty-first` takes two tokens of `rest` too.
    fn read<'t>(
        page: &PageText,
        token: &Token,
        rest: &mut impl Iterator<Item = &'t Token>,
    ) -> Option<Self> {
        let letters = page.folded(token.span());
        match (token.class, letters.len()) {
            (Class::Digits, 1 | 2 | 4) => Some(Self::Number(number(letters)?, letters.len())),
            (Class::Letters, 3..=11) => {
                let word = String::from_iter(letters);
                if let Some(month) = month_named(&word) {
                    return Some(Self::Month(month.into()));
                }

                let day = match word.as_str() {
                    "thirtieth" => 30,
                    "twenty" | "thirty" => {
                        let units = String::from_iter(page.folded(rest.nth(1)?.span()));
                        let units = ordinal(&units).filter(|units| *units < 10)?;
                        units + if word == "twenty" { 20 } else { 30 }
                    }
                    _ => ordinal(&word)?,
                };
                Some(Self::Ordinal(day))
            }
            _ => None,
        }
    }
}

/// Three parts that may make a date.
pub(super) struct Written {
    pub span: Span,
    pub parts: [Part; 3],
    /// What is between each two. `~` stands for a filler word.
    gaps: [String; 2],
}

impl Written {
    /// `1er mai, 2026` gives 1, May and 2026, with the gaps `~ ` and `, `.
    pub(super) fn read(page: &PageText, first: &Token, after: &[Token]) -> Option<Self> {
        let mut tokens = after.iter().take(MOST_TOKENS);
        let first_part = Part::read(page, first, &mut tokens)?;
        let (first_gap, second) = skip_gap(page, &mut tokens)?;
        let second_part = Part::read(page, second, &mut tokens)?;
        let (second_gap, third) = skip_gap(page, &mut tokens)?;
        let third_part = Part::read(page, third, &mut tokens)?;

        // Two cells make no date, but for a day that is padded, as in `May  8, 2024`.
        let is_padded = matches!(first_part, Part::Month(_)) && second_gap == ", ";
        if first_gap.contains('\t') && !is_padded || second_gap.contains('\t') {
            return None;
        }

        // In `clause 5 may in 2025 apply`, it is a verb.
        let is_among_words = first.class == Class::Letters || second_gap.contains('~');
        if is_among_words && page.printed(second.span()) == "may" {
            return None;
        }

        Some(Self {
            span: first.start..third.end,
            parts: [first_part, second_part, third_part],
            gaps: [first_gap, second_gap],
        })
    }

    /// The `/`, `.` or `-` that is in both gaps, with nothing but spaces.
    pub(super) fn separator(&self) -> Option<&str> {
        let [one, two] = self.gaps.each_ref().map(|gap| gap.trim_matches(' '));
        (one == two && matches!(one, "/" | "." | "-")).then_some(one)
    }

    /// What stands before the third part.
    pub(super) fn last_gap(&self) -> &str {
        let [_, last] = &self.gaps;
        last
    }

    pub(super) fn has_break(&self) -> bool {
        self.gaps.iter().any(|gap| gap.contains([',', '\n']))
    }
}

/// The marks and filler words that come next, and the token after them.
fn skip_gap<'t>(
    page: &PageText,
    tokens: impl Iterator<Item = &'t Token>,
) -> Option<(String, &'t Token)> {
    let is_filler = |token: &Token| {
        token.len() <= 4 && FILLERS.contains(&String::from_iter(page.folded(token.span())))
    };

    let mut gap = String::new();
    for token in tokens {
        match token.class {
            Class::Mark(mark @ (' ' | '\t' | '\n' | '.' | '/' | '-' | ',' | '°' | '\''))
                if gap.len() < LONGEST_GAP =>
            {
                gap.push(mark);
            }
            Class::Letters if is_filler(token) => gap.push('~'),
            // A row of dots leads to another column.
            _ if gap.len() > 5 && !gap.contains('~') => return None,
            _ => return Some((gap, token)),
        }
    }
    None
}
