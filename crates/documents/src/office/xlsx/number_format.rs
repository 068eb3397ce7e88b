//! Excel's number formats: `#,##0.00 "kg"` shows 1234.5 as `1,234.50 kg`.

use bigdecimal::{BigDecimal, RoundingMode};

use super::{date_format, styles::named_colour};
use crate::office::colour::Colour;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    Literal(String),
    /// `0`, `#` or `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Exponent,
    General,
    /// `@`, a text cell's own text.
    Text,
    /// One of `ymdhs`, and how often it is repeated.
    Date(char, usize),
    /// `[h]`, `[m]` or `[s]`, which do not wrap around.
    Elapsed(char),
    AmPm,
}

/// One of the parts between semicolons.
#[derive(Debug, Default)]
struct Section {
    tokens: Vec<Token>,
    colour: Option<Colour>,
    /// Such as `>=` and 1000.
    condition: Option<(String, f64)>,
}

#[derive(Debug)]
pub(super) struct NumberFormat(Vec<Section>);

/// What a cell shows, and in which colour if its format sets one.
pub(super) type Shown = (String, Option<Colour>);

impl NumberFormat {
    pub(super) fn parse(code: &str) -> Self {
        let mut sections = Vec::new();
        let mut section = Section::default();
        let mut rest = if code.is_empty() { "General" } else { code };
        while !rest.is_empty() {
            match rest.strip_prefix(';') {
                Some(after) => {
                    sections.push(std::mem::take(&mut section));
                    rest = after;
                }
                None => rest = section.take_token(rest),
            }
        }
        sections.push(section);
        Self(sections)
    }

    /// The fourth section is for text, and `;;;` leaves it no place.
    pub(super) fn hides_text(&self) -> bool {
        let shows_text = |token: &Token| matches!(token, Token::Text | Token::General);
        self.0
            .get(3)
            .is_some_and(|section| !section.tokens.iter().any(shows_text))
    }

    pub(super) fn text_colour(&self) -> Option<Colour> {
        let has_text = |section: &&Section| section.tokens.contains(&Token::Text);
        self.0.get(3).or(self.0.iter().find(has_text))?.colour
    }

    pub(super) fn show(&self, value: f64, counts_from_1904: bool) -> Shown {
        let Some((section, is_for_negatives)) = self.section(value) else {
            return (general(value), None);
        };
        let tokens = section.tokens.as_slice();
        if tokens
            .iter()
            .any(|token| matches!(token, Token::Date(..) | Token::Elapsed(_)))
        {
            let date = date_format::show(tokens, value, counts_from_1904);
            return (date.unwrap_or_else(|| "####".to_owned()), section.colour);
        }

        let mut shown = magnitude(tokens, value.abs());
        let is_nonzero = shown.contains(|c| matches!(c, '1'..='9'));
        // Red alone marks a negative amount in some formats, and a colour cannot be written.
        let has_sign = is_for_negatives && shown.contains(['-', '−', '(']);
        if value < 0.0 && is_nonzero && !has_sign {
            shown = format!("-{}", shown.trim_start());
        }
        (shown, section.colour)
    }

    /// The section for a value, and whether it is one after the first, which writes its own sign.
    fn section(&self, value: f64) -> Option<(&Section, bool)> {
        let sections = self.0.get(..3).unwrap_or(&self.0);
        let index = if sections.iter().any(|section| section.condition.is_some()) {
            sections.iter().position(|section| section.admits(value))?
        } else if value < 0.0 && sections.len() > 1 {
            1
        } else if value == 0.0 && sections.len() > 2 {
            2
        } else {
            0
        };
        Some((sections.get(index)?, index > 0))
    }
}

impl Section {
    /// Takes the token with which `code` begins, and returns the rest.
    fn take_token<'a>(&mut self, code: &'a str) -> &'a str {
        let words = [
            ("general", Token::General),
            ("am/pm", Token::AmPm),
            ("a/p", Token::AmPm),
            ("e+", Token::Exponent),
            ("e-", Token::Exponent),
        ];
        for (word, token) in words {
            if let Some((start, rest)) = code.split_at_checked(word.len())
                && start.eq_ignore_ascii_case(word)
            {
                self.tokens.push(token);
                return rest;
            }
        }

        let mut letters = code.chars();
        let first = letters.next().unwrap_or_default();
        let mut rest = letters.as_str();
        let token = match first.to_ascii_lowercase() {
            '"' => {
                let literal;
                (literal, rest) = rest.split_once('"').unwrap_or((rest, ""));
                Token::Literal(literal.to_owned())
            }
            '[' => {
                let inside;
                (inside, rest) = rest.split_once(']').unwrap_or((rest, ""));
                self.take_bracket(inside);
                return rest;
            }
            // `\x` is an x. `_x` leaves the room of one, and `*x` fills the cell with them.
            mark @ ('\\' | '_' | '*') => {
                let next = letters.next().filter(|_| mark == '\\');
                rest = letters.as_str();
                Token::Literal(next.map(String::from).unwrap_or_default())
            }
            unit @ ('y' | 'm' | 'd' | 'h' | 's') => {
                rest = code.trim_start_matches(|c: char| c.eq_ignore_ascii_case(&unit));
                Token::Date(unit, code.len() - rest.len())
            }
            '0' | '#' | '?' => Token::Digit(first),
            '.' => Token::Point,
            ',' => Token::Comma,
            '%' => Token::Percent,
            '@' => Token::Text,
            _ => Token::Literal(first.to_string()),
        };
        self.tokens.push(token);
        rest
    }

    /// `$€-40C`, `Red`, `>=1000` or `h`.
    fn take_bracket(&mut self, inside: &str) {
        let lowercase = inside.to_ascii_lowercase();
        let bound = inside.trim_start_matches(['<', '>', '=']);

        if let Some(currency) = inside.strip_prefix('$') {
            let symbol = currency.split('-').next().unwrap_or_default();
            self.tokens.push(Token::Literal(symbol.to_owned()));
        } else if bound.len() < inside.len() {
            let (operator, _) = inside.split_at(inside.len() - bound.len());
            self.condition = bound
                .trim()
                .parse()
                .ok()
                .map(|bound| (operator.to_owned(), bound));
        } else if let "h" | "hh" | "m" | "mm" | "s" | "ss" = lowercase.as_str() {
            self.tokens
                .extend(lowercase.chars().next().map(Token::Elapsed));
        } else if let Some(colour) = named_colour(&lowercase) {
            self.colour = Some(colour);
        }
    }

    fn admits(&self, value: f64) -> bool {
        self.condition.as_ref().is_none_or(|(operator, bound)| {
            operator.contains('<') && value < *bound
                || operator.contains('>') && value > *bound
                || operator.contains('=') && value == *bound
        })
    }
}

/// To the 15 digits that Excel keeps, so that 0.1 + 0.2 is 0.3.
fn decimal(value: f64) -> BigDecimal {
    format!("{value:.14e}").parse().unwrap_or_default()
}

pub(super) fn general(value: f64) -> String {
    decimal(value).normalized().to_plain_string()
}

/// A number without its sign.
fn magnitude(tokens: &[Token], value: f64) -> String {
    let is_digit = |token: &Token| matches!(token, Token::Digit(_));
    let is_fraction =
        tokens.contains(&Token::Literal("/".to_owned())) && tokens.contains(&Token::Digit('?'));
    if is_fraction || tokens.contains(&Token::Exponent) {
        return general(value);
    }
    let Some(last_digit) = tokens.iter().rposition(is_digit) else {
        return tokens.iter().map(|token| fixed(token, value)).collect();
    };

    let point = tokens.iter().position(|token| *token == Token::Point);
    let (whole, fraction) = tokens.split_at(point.unwrap_or(tokens.len()));
    let places = fraction.iter().filter(|token| is_digit(token)).count();

    // Each `%` multiplies by 100, and each comma just after the digits divides by 1,000.
    let percents = tokens
        .iter()
        .filter(|token| **token == Token::Percent)
        .count();
    let after_digits = tokens.iter().skip(last_digit + 1);
    let thousands = after_digits
        .take_while(|token| **token == Token::Comma)
        .count();
    let scale = BigDecimal::new(1.into(), 3 * thousands as i64 - 2 * percents as i64);
    let rounded = (decimal(value) * scale).with_scale_round(places as i64, RoundingMode::HalfUp);

    let written = rounded.to_plain_string();
    let (units, decimals) = written.split_once('.').unwrap_or((&written, ""));
    let is_grouped = whole
        .windows(3)
        .any(|three| matches!(three, [Token::Digit(_), Token::Comma, Token::Digit(_)]));
    whole_part(whole, units.trim_start_matches('0'), is_grouped)
        + &fraction_part(fraction, decimals)
}

/// What a token shows, unless it is a digit.
fn fixed(token: &Token, value: f64) -> String {
    match token {
        Token::Literal(text) => text.clone(),
        Token::Percent => "%".to_owned(),
        Token::Point => ".".to_owned(),
        Token::General | Token::Text => general(value),
        _ => String::new(),
    }
}

/// Fills the places from the right. The first takes all the digits that are left.
fn whole_part(tokens: &[Token], digits: &str, is_grouped: bool) -> String {
    let first_place = tokens
        .iter()
        .position(|token| matches!(token, Token::Digit(_)));
    let mut digits = digits.chars().rev();
    let mut reversed = String::new();
    let mut written = 0_usize;
    let mut write = |digit: char, reversed: &mut String| {
        if is_grouped && written > 0 && written.is_multiple_of(3) {
            reversed.push(',');
        }
        reversed.push(digit);
        written += 1;
    };

    if first_place.is_none() {
        reversed.extend(&mut digits);
    }
    for (index, token) in tokens.iter().enumerate().rev() {
        let Token::Digit(place) = token else {
            reversed.extend(fixed(token, 0.0).chars().rev());
            continue;
        };
        if let Some(digit) = digits.next().or((*place == '0').then_some('0')) {
            write(digit, &mut reversed);
        }
        if Some(index) == first_place {
            digits
                .by_ref()
                .for_each(|digit| write(digit, &mut reversed));
        }
    }
    reversed.chars().rev().collect()
}

/// From the point on. Only a `0` shows a zero at the end.
fn fraction_part(tokens: &[Token], digits: &str) -> String {
    let mut digits = digits.trim_end_matches('0').chars();
    let mut shown = String::new();
    for token in tokens {
        match token {
            Token::Digit(place) => shown.extend(digits.next().or((*place == '0').then_some('0'))),
            other => shown.push_str(&fixed(other, 0.0)),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::NumberFormat;

    #[test]
    fn a_number_is_shown_as_its_format_says() {
        for (code, value, shown) in [
            ("General", 0.1 + 0.2, "0.3"),
            ("General", -1200.0, "-1200"),
            ("0.00", 2.675, "2.68"),
            ("0", 0.4, "0"),
            ("0.0%", 0.125, "12.5%"),
            ("00000", 420.0, "00420"),
            ("000-0000", 5_550_142.0, "555-0142"),
            ("#,##0.00\\ [$€-40C]", 1_234_567.5, "1,234,567.50 €"),
            ("\"$\"#,##0.00_);\\(\"$\"#,##0.00\\)", -12.0, "($12.00)"),
            ("#,##0.00;[Red]#,##0.00", -12.0, "-12.00"),
            ("0.0,,\" million\"", 2_500_000.0, "2.5 million"),
            ("[>=1000]0,\"k\";0", 12_000.0, "12k"),
            ("0;-0;\"nil\"", 0.0, "nil"),
            (";;;", 7.0, ""),
            ("yyyy-mm-dd h:mm", 46_006.75, "2025-12-15 18:00"),
            ("mmmm d, yyyy", 46_006.0, "December 15, 2025"),
            ("dd/mm/yyyy", 46_006.0, "15/12/2025"),
            ("dd/mm/yyyy", 45_750.0, "2025-04-03"),
            ("mmm yyyy", 46_006.0, "Dec 2025"),
            ("h:mm AM/PM", 0.5, "12:00 PM"),
            ("[h]:mm", 1.5, "36:00"),
            ("yyyy-mm-dd", -1.0, "####"),
        ] {
            assert_eq!(
                NumberFormat::parse(code).show(value, false).0,
                shown,
                "{code}"
            );
        }
    }
}
