//! Every date on a page, in figures, with the month's name in one of six languages, or as Chinese,
//! Japanese and Korean write it.

mod dotted;
mod east_asian;
mod ranges;
mod written;

use gate_values::{Date, DayOrder, year_of_two_digits};

use super::{
    PageText, Span,
    tokens::{Class, Token},
};
pub(crate) use dotted::names_date;
use written::{MOST_TOKENS, Part, Written, number};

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
        if may_start_date(page, first, after, last_end) {
            // A range comes first, since `30 March - 12 April 2026` has no year 12.
            match ranges::read(page, rest) {
                Some(ends) => dates.extend(ends),
                None => dates.extend(read(page, first, after)),
            }
        }
        rest = after;
    }

    dotted::keep_real_dates(page, &mut dates);
    dates.extend(east_asian::scan(page));
    dates.sort_by_key(|date| date.span.start);
    dates
}

/// `13` and `Jan` in `Jan 13` may, and so may `15` in `01/01/2026-15/01/2026`. `2026` in `FA-2026`
/// may not.
fn may_start_date(
    page: &PageText,
    token: &Token,
    after: &[Token],
    last_end: Option<usize>,
) -> bool {
    let may_be_part = match token.class {
        Class::Digits => true,
        Class::Letters if token.len() >= 3 => {
            let next = page.folded(token.end..token.end + 3);
            next.iter().any(char::is_ascii_digit) || may_start_date_in_words(page, token, after)
        }
        _ => false,
    };
    let ends_range = last_end.is_some_and(|end| end + 1 == token.start);

    may_be_part
        && last_end.is_none_or(|end| end <= token.start)
        && (ends_range || !page.is_joined_left(token.start))
}

/// `Ninth` and `October` may, before a year. This spares most words a look-up.
fn may_start_date_in_words(page: &PageText, word: &Token, after: &[Token]) -> bool {
    let may_be_day = matches!(
        page.folded(word.span()),
        [.., 't', 'h' | 'y'] | [.., 's', 't'] | [.., 'n' | 'r', 'd']
    );
    let is_year = |token: &Token| token.len() == 4 && matches!(page.at(token.start), '1' | '2');
    (may_be_day || page.is_capital(word.start)) && after.iter().take(MOST_TOKENS).any(is_year)
}

fn read(page: &PageText, first: &Token, after: &[Token]) -> Option<PrintedDate> {
    use Part::{Month, Number, Ordinal};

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
        [
            Number(day, ..=2) | Ordinal(day),
            Month(month),
            Number(year, 4),
        ] => (year, month, day),
        // `13 Jan 26`
        [Number(day, ..=2), Month(month), Number(year, 2)] if has_short_year(page, &written) => {
            (year, month, day)
        }
        // `January 13th, 2026`
        [
            Month(month),
            Number(day, ..=2) | Ordinal(day),
            Number(year, 4),
        ] => (year, month, day),
        // `Jan 13, '26`
        [Month(month), Number(day, ..=2), Number(year, 2)] if has_short_year(page, &written) => {
            (year, month, day)
        }
        // `2026-Jan-13` and `2026 January 13`, but not `Budget 2026 January 13, 2025`
        [Number(year, 4), Month(month), Number(day, ..=2)]
            if is_in_figures || !written.has_break() && !is_before_year(page, written.span.end) =>
        {
            (year, month, day)
        }
        _ => return None,
    };
    Some(PrintedDate::new(written.span, date(year, month, day)?))
}

/// Whether the last two digits are a year. In `13 Jan, 10 people` and `Jan 13-15` they are not.
fn has_short_year(page: &PageText, written: &Written) -> bool {
    let end = written.span.end;
    let gap = written.last_gap();
    if gap.ends_with('\'') || written.separator().is_some() {
        return true;
    }

    let ends_cell = matches!(page.at(end), '\t' | '\n');
    match written.parts {
        _ if gap.trim_start_matches('~') == ", " => ends_cell,
        [Part::Month(_), ..] => false,
        _ => !written.has_break() && !gap.contains('~') && !is_before_year(page, end),
    }
}

/// As `20` is in `Room 1 March 20, 2026`.
fn is_before_year(page: &PageText, end: usize) -> bool {
    let start = page.after_space(end + usize::from(page.at(end) == ','));
    matches!(
        page.following(start, 4),
        ['1', '9', '0'..='9', '0'..='9'] | ['2', '0', '0'..='9', '0'..='9']
    ) && !page.is_joined_right(start + 4)
}

/// `20260131` and `31012026` give 31 January 2026. No month is 19 or 20, so only one form fits.
fn compact(page: &PageText, token: &Token) -> Option<PrintedDate> {
    let digits = |from, to| number(page.folded(token.start + from..token.start + to));
    if page.is_joined_right(token.end) {
        return None;
    }

    let with_year = |year, month, day| date(year, month, day).filter(|_| year >= 1900);
    let [a, b, year] = [digits(0, 2)?, digits(2, 4)?, digits(4, 8)?];
    let year_first = with_year(digits(0, 4)?, digits(4, 6)?, digits(6, 8)?);
    let month_first = with_year(year, a, b);
    let date = year_first.or(with_year(year, b, a)).or(month_first)?;

    Some(PrintedDate {
        is_compact: !dotted::is_before_time(page, token.end),
        month_first: month_first.filter(|other| *other != date),
        ..PrintedDate::new(token.span(), date)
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
