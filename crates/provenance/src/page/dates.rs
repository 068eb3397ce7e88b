//! Every date on a page, in figures or with the month's name in one of six languages.

use gate_values::{Date, DayOrder, WordList, month_named, year_of_two_digits};

use super::{
    PageText, Span,
    tokens::{Class, Token},
};

static FILLERS: WordList = WordList::new(include_str!("../../data/date-fillers.txt"));

#[derive(Debug, Clone)]
pub(crate) struct PrintedDate {
    pub span: Span,
    pub date: Date,
    /// The other reading of a date such as `01/02/2026`, while the order is open.
    pub month_first: Option<Date>,
    /// Like `20260131`, which may as well be a reference.
    pub is_compact: bool,
    /// The order that it proves, as `13/01/2026` does.
    pub(super) shown_order: Option<DayOrder>,
    pub(super) is_dotted: bool,
}

impl PrintedDate {
    fn new(span: Span, date: Date) -> Self {
        Self {
            span,
            date,
            month_first: None,
            is_compact: false,
            shown_order: None,
            is_dotted: false,
        }
    }

    pub(crate) fn may_be(&self, date: Date) -> bool {
        self.date == date || self.month_first == Some(date)
    }

    /// Keeps the reading of that order.
    pub(super) fn resolve(&mut self, order: DayOrder) {
        if let Some(other) = self.month_first.take()
            && order == DayOrder::MonthFirst
        {
            self.date = other;
        }
    }
}

pub(super) fn scan(page: &PageText, tokens: &[Token]) -> Vec<PrintedDate> {
    let mut dates = Vec::<PrintedDate>::new();
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        let last_end = dates.last().map(|last| last.span.end);
        if may_start_date(page, first, last_end) {
            dates.extend(read(page, first, after));
        }
        rest = after;
    }
    dates
}

/// `13` and `Jan` in `Jan 13` may, and so may `15` in `01/01/2026-15/01/2026`. `2026` in `FA-2026`
/// may not.
fn may_start_date(page: &PageText, token: &Token, last_end: Option<usize>) -> bool {
    let may_be_part = match token.class {
        Class::Digits => true,
        Class::Letters if token.len() >= 3 => {
            let next = page.folded(token.end..token.end + 3);
            next.iter().any(char::is_ascii_digit)
        }
        _ => false,
    };
    let ends_range = last_end.is_some_and(|end| end + 1 == token.start);

    may_be_part
        && last_end.is_none_or(|end| end <= token.start)
        && (ends_range || !page.is_joined_left(token.start))
}

fn read(page: &PageText, first: &Token, after: &[Token]) -> Option<PrintedDate> {
    use Part::{Month, Number};

    if first.class == Class::Digits && first.len() == 8 {
        return compact(page, first);
    }

    let written = Written::read(page, first, after)?;
    if !is_at_end(page, written.span.end) {
        return None;
    }

    let is_in_figures = written.separator().is_some();
    let (year, month, day) = match written.parts {
        // `2026-01-13`
        [Number(year, 4), Number(month, ..=2), Number(day, ..=2)] if is_in_figures => {
            (year, month, day)
        }
        // `13/01/26`
        [Number(a, ..=2), Number(b, ..=2), Number(year, 2 | 4)] if is_in_figures => {
            return in_either_order(&written, a, b, year);
        }
        // `13 janvier 2026`
        [Number(day, ..=2), Month(month), Number(year, 4)] => (year, month, day),
        // `13 Jan 26`. In `13 Jan, 10`, the last is as likely an hour or a count.
        [Number(day, ..=2), Month(month), Number(year, 2)] if !written.has_break() => {
            (year, month, day)
        }
        // `January 13th, 2026`
        [Month(month), Number(day, ..=2), Number(year, 4)] => (year, month, day),
        // `2026-Jan-13`
        [Number(year, 4), Month(month), Number(day, ..=2)] if is_in_figures => (year, month, day),
        _ => return None,
    };
    Some(PrintedDate::new(written.span, date(year, month, day)?))
}

/// `20260131` gives 31 January 2026.
fn compact(page: &PageText, token: &Token) -> Option<PrintedDate> {
    let digits = |from, to| number(page.folded(token.start + from..token.start + to));
    let year = digits(0, 4)?;
    let month = digits(4, 6)?;
    let day = digits(6, 8)?;
    if year < 1900 || page.is_joined_right(token.end) {
        return None;
    }

    Some(PrintedDate {
        is_compact: true,
        ..PrintedDate::new(token.span(), date(year, month, day)?)
    })
}

/// `01/02/2026` gives 1 February, and 2 January as its other reading.
fn in_either_order(written: &Written, a: i16, b: i16, year: i16) -> Option<PrintedDate> {
    let (date, month_first, order) = match (date(year, b, a), date(year, a, b)) {
        (Some(one), Some(other)) => (one, (one != other).then_some(other), None),
        (Some(only), None) => (only, None, Some(DayOrder::DayFirst)),
        (None, Some(only)) => (only, None, Some(DayOrder::MonthFirst)),
        (None, None) => return None,
    };

    // `1.15.20` may be a version or an article's number, and says nothing of the other dates.
    let is_surely_date = written.span.len() >= 8 || written.separator() == Some("/");
    Some(PrintedDate {
        month_first,
        shown_order: order.filter(|_| is_surely_date),
        is_dotted: written.separator() == Some("."),
        ..PrintedDate::new(written.span.clone(), date)
    })
}

/// A date ends here unless it is the start of a code such as `2026-01-13-A`. A time (`…T10:00`), a
/// zone (`…Z`) or the end of a range (`…-15/01/2026`) may follow.
fn is_at_end(page: &PageText, end: usize) -> bool {
    match page.at(end) {
        'z' => true,
        't' => page.at(end + 1).is_ascii_digit(),
        '-' if matches!(
            page.folded(end + 2..end + 4),
            ['/' | '.', _] | [_, '/' | '.']
        ) =>
        {
            true
        }
        _ => !page.is_joined_right(end),
    }
}

/// The year `26` is 2026, and `70` is 1970.
fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    let year = match year {
        ..100 => year_of_two_digits(year),
        1900..2200 => year,
        _ => return None,
    };
    let month = month.try_into().ok()?;
    let day = day.try_into().ok()?;
    Date::new(year, month, day).ok()
}

/// Of four digits at most.
fn number(digits: &[char]) -> Option<i16> {
    let mut number = 0_i16;
    for digit in digits {
        let digit = digit.to_digit(10)? as i16;
        number = number.checked_mul(10)?.checked_add(digit)?;
    }
    Some(number)
}

/// A number with its count of digits, or a month's name.
#[derive(Debug, Clone, Copy)]
enum Part {
    Number(i16, usize),
    Month(i16),
}

impl Part {
    fn read(page: &PageText, token: &Token) -> Option<Self> {
        let letters = page.folded(token.span());
        match (token.class, letters.len()) {
            (Class::Digits, 1 | 2 | 4) => Some(Self::Number(number(letters)?, letters.len())),
            (Class::Letters, 3..=10) => {
                let month = month_named(&String::from_iter(letters))?;
                Some(Self::Month(month.into()))
            }
            _ => None,
        }
    }
}

/// Three parts that may make a date.
struct Written {
    span: Span,
    parts: [Part; 3],
    /// What is between each two. `~` stands for a filler word.
    gaps: [String; 2],
}

impl Written {
    /// `1er mai, 2026` gives 1, May and 2026, with the gaps `~ ` and `, `.
    fn read(page: &PageText, first: &Token, after: &[Token]) -> Option<Self> {
        let first_part = Part::read(page, first)?;
        let mut tokens = after.iter().take(14);
        let (first_gap, second) = skip_gap(page, &mut tokens)?;
        let second_part = Part::read(page, second)?;
        let (second_gap, third) = skip_gap(page, &mut tokens)?;
        let third_part = Part::read(page, third)?;

        Some(Self {
            span: first.start..third.end,
            parts: [first_part, second_part, third_part],
            gaps: [first_gap, second_gap],
        })
    }

    /// The `/`, `.` or `-` that is in both gaps, with nothing but spaces.
    fn separator(&self) -> Option<&str> {
        let [one, two] = self.gaps.each_ref().map(|gap| gap.trim_matches(' '));
        (one == two && matches!(one, "/" | "." | "-")).then_some(one)
    }

    fn has_break(&self) -> bool {
        self.gaps.iter().any(|gap| gap.contains([',', '\n']))
    }
}

/// The marks and filler words that come next, and the token after them.
fn skip_gap<'t>(
    page: &PageText,
    tokens: impl Iterator<Item = &'t Token>,
) -> Option<(String, &'t Token)> {
    let is_filler = |token: &Token| {
        token.len() <= 3 && FILLERS.contains(&String::from_iter(page.folded(token.span())))
    };

    let mut gap = String::new();
    for token in tokens {
        match token.class {
            Class::Mark(mark @ (' ' | '\n' | '.' | '/' | '-' | ',' | '°' | '\''))
                if gap.len() < 5 =>
            {
                gap.push(mark);
            }
            Class::Letters if is_filler(token) => gap.push('~'),
            _ => return Some((gap, token)),
        }
    }
    None
}
