//! Every date on a sheet, in figures or with the month's name in one of six languages.

use gate_values::{Date, DayOrder, month_named};

use super::{Class, Sheet, Span, Token};

const FILLERS: [&str; 9] = ["st", "nd", "rd", "th", "er", "de", "del", "of", "e"];

#[derive(Debug, Clone)]
pub(crate) struct PrintedDate {
    pub span: Span,
    pub date: Date,
    /// The reading with the month first, while that is open.
    pub other: Option<Date>,
    /// Like `20260131`, which may as well be a reference.
    pub is_compact: bool,
    shows: Option<DayOrder>,
    is_dotted: bool,
}

impl PrintedDate {
    /// With dots, the day comes first wherever they are used.
    pub(super) fn settle(&mut self, order: Option<DayOrder>) {
        match order.or(self.is_dotted.then_some(DayOrder::DayFirst)) {
            Some(DayOrder::DayFirst) => self.other = None,
            Some(DayOrder::MonthFirst) => self.date = self.other.take().unwrap_or(self.date),
            None => {}
        }
    }
}

/// The order that a document's dates show, if those that have one reading all agree.
pub(super) fn order<'a>(dates: impl Iterator<Item = &'a PrintedDate>) -> Option<DayOrder> {
    let mut shown = dates.filter_map(|date| date.shows);
    shown
        .next()
        .filter(|first| shown.all(|order| order == *first))
}

/// A number with its count of digits, or a month's name.
#[derive(Debug, Clone, Copy)]
enum Part {
    Number(i16, usize),
    Month(i16),
}

pub(super) fn scan(sheet: &Sheet, tokens: &[Token]) -> Vec<PrintedDate> {
    let mut dates = Vec::<PrintedDate>::new();
    for (rank, token) in tokens.iter().enumerate() {
        let last_end = dates.last().map(|last| last.span.end);
        // A month's name can only lead if a day follows.
        let may_lead = token.class == Class::Digits
            || token.class == Class::Letters
                && token.end - token.start >= 3
                && sheet
                    .folded(token.end..token.end + 3)
                    .iter()
                    .any(char::is_ascii_digit);
        let ends_range = last_end.is_some_and(|end| end + 1 == token.start);
        if may_lead
            && last_end.is_none_or(|end| end <= token.start)
            && (ends_range || !sheet.is_joined_left(token.start))
        {
            dates.extend(read(sheet, tokens.get(rank..).unwrap_or_default()));
        }
    }
    dates
}

fn part(sheet: &Sheet, token: &Token) -> Option<Part> {
    let letters = sheet.folded(token.start..token.end);
    match (token.class, letters.len()) {
        (Class::Digits, 1 | 2 | 4) => Some(Part::Number(number(letters)?, letters.len())),
        (Class::Letters, 3..=10) => {
            month_named(&String::from_iter(letters)).map(|month| Part::Month(month.into()))
        }
        _ => None,
    }
}

fn number(digits: &[char]) -> Option<i16> {
    digits.iter().try_fold(0_i16, |number, digit| {
        number
            .checked_mul(10)?
            .checked_add(digit.to_digit(10)? as i16)
    })
}

fn read(sheet: &Sheet, tokens: &[Token]) -> Option<PrintedDate> {
    use Part::{Month, Number};
    let first = tokens.first()?;
    let date = |year: i16, month: i16, day: i16| {
        let year = if year < 70 {
            2000 + year
        } else if year < 100 {
            1900 + year
        } else {
            year
        };
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?)
            .ok()
            .filter(|_| (1900..2200).contains(&year))
    };
    let plain = |date, end| PrintedDate {
        span: first.start..end,
        date,
        other: None,
        is_compact: false,
        shows: None,
        is_dotted: false,
    };
    if let [a, b, c, d, e, f, g, h] = *sheet.folded(first.start..first.end) {
        let compact = date(
            number(&[a, b, c, d]).filter(|year| *year >= 1900)?,
            number(&[e, f])?,
            number(&[g, h])?,
        );
        return compact
            .filter(|_| !sheet.is_joined_right(first.end))
            .map(|date| PrintedDate {
                is_compact: true,
                ..plain(date, first.end)
            });
    }
    // Three parts, and the marks between them.
    let (lead, mut parts) = (part(sheet, first)?, Vec::with_capacity(3));
    let (mut marks, mut end) = ([String::new(), String::new()], first.end);
    parts.push(lead);
    for token in tokens.iter().skip(1).take(14) {
        let Some(between) = marks.get_mut(parts.len() - 1) else {
            break;
        };
        match token.class {
            Class::Mark(mark @ (' ' | '\n' | '.' | '/' | '-' | ',' | '°' | '\''))
                if between.len() < 5 =>
            {
                between.push(mark)
            }
            Class::Letters
                if token.end - token.start <= 3
                    && FILLERS.contains(
                        &String::from_iter(sheet.folded(token.start..token.end)).as_str(),
                    ) =>
            {
                between.push('~')
            }
            _ => {
                parts.push(part(sheet, token)?);
                end = token.end;
            }
        }
    }
    let is_time_next =
        sheet.at(end) == 't' && sheet.at(end + 1).is_ascii_digit() || sheet.at(end) == 'z';
    let is_range = sheet.at(end) == '-'
        && sheet
            .folded(end + 2..end + 4)
            .iter()
            .any(|mark| matches!(mark, '/' | '.'));
    if sheet.is_joined_right(end) && !is_time_next && !is_range {
        return None;
    }
    let [one, two] = marks.each_ref().map(|between| between.trim_matches(' '));
    let is_in_figures = one == two && matches!(one, "/" | "." | "-");
    // Two digits after a month's name and a space are as likely an hour or a count.
    let is_year = |digits| digits == 4 || digits == 2 && !marks.concat().contains([',', '\n']);
    match *parts.as_slice() {
        [Number(year, 4), Number(month, ..=2), Number(day, ..=2)] if is_in_figures => {
            Some(plain(date(year, month, day)?, end))
        }
        [Number(a, ..=2), Number(b, ..=2), Number(year, 2 | 4)] if is_in_figures => {
            let (day_first, month_first) = (date(year, b, a), date(year, a, b));
            let shows = match (day_first, month_first) {
                (Some(_), None) => Some(DayOrder::DayFirst),
                (None, Some(_)) => Some(DayOrder::MonthFirst),
                _ => None,
            };
            // `1.15.20` may be a version or an article's number.
            let shows = shows.filter(|_| end - first.start >= 8 || one == "/");
            let other = month_first.filter(|other| day_first.is_some_and(|date| date != *other));
            Some(PrintedDate {
                other,
                shows,
                is_dotted: one == ".",
                ..plain(day_first.or(month_first)?, end)
            })
        }
        [Number(day, ..=2), Month(month), Number(year, digits)] if is_year(digits) => {
            Some(plain(date(year, month, day)?, end))
        }
        [Month(month), Number(day, ..=2), Number(year, 4)]
        | [Number(year, 4), Month(month), Number(day, ..=2)]
            if !matches!(parts.first(), Some(Number(..))) || is_in_figures =>
        {
            Some(plain(date(year, month, day)?, end))
        }
        _ => None,
    }
}
