use std::{collections::BTreeMap, sync::LazyLock};

use jiff::civil::Date;

use crate::{WordList, fold};

static MONTHS: WordList = WordList::new(include_str!("../data/months.txt"));
static MONTHS_BY_NAME: LazyLock<BTreeMap<&str, u8>> = LazyLock::new(months_by_name);

/// How to read `01/02/2025`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DayOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

impl DayOrder {
    /// The order that a document's dates show, if those that can be read in one way only all agree.
    pub fn infer<'a>(dates: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut shown = dates.into_iter().filter_map(Self::shown_by);
        let first = shown.next()?;
        shown.all(|order| order == first).then_some(first)
    }

    /// `31/01/2025` shows that the day comes first. `01/02/2025` shows nothing.
    fn shown_by(text: &str) -> Option<Self> {
        let readings = Readings::of(text)?;
        match (readings.day_first, readings.month_first) {
            (Some(_), None) => Some(Self::DayFirst),
            (None, Some(_)) => Some(Self::MonthFirst),
            _ => None,
        }
    }
}

/// Why a text gave no date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DateError {
    /// It is something else, or not a day of the calendar.
    #[error("it is not a date")]
    NotADate,
    /// Like `01/02/2025`.
    #[error("its day and month could be read either way; write it as YYYY-MM-DD")]
    Ambiguous,
}

/// Reads a date in figures, year first or last, or with its month's name, and ignores a time of day
/// after it.
///
/// `order` settles `01/02/2025`. It does not override a text that can be read in one way only. A
/// year of two digits is read from 1970 to 2069.
pub fn read_date(text: &str, order: Option<DayOrder>) -> Result<Date, DateError> {
    let readings = Readings::of(text)
        .or_else(|| Readings::of(&in_figures(text)?))
        .ok_or(DateError::NotADate)?;

    match (readings.day_first, readings.month_first) {
        (Some(day_first), Some(month_first)) if day_first != month_first => match order {
            Some(DayOrder::DayFirst) => Ok(day_first),
            Some(DayOrder::MonthFirst) => Ok(month_first),
            None => Err(DateError::Ambiguous),
        },
        (day_first, month_first) => day_first.or(month_first).ok_or(DateError::NotADate),
    }
}

/// The month, from 1, that a name or its abbreviation stands for, in English, French, German,
/// Dutch, Spanish or Italian.
pub fn month_named(word: &str) -> Option<u8> {
    MONTHS_BY_NAME.get(fold::text(word).as_str()).copied()
}

/// The year from 1970 to 2069 that ends in these two digits.
pub fn year_of_two_digits(digits: i16) -> i16 {
    match digits.rem_euclid(100) {
        year @ ..70 => 2000 + year,
        year => 1900 + year,
    }
}

fn months_by_name() -> BTreeMap<&'static str, u8> {
    let mut months = BTreeMap::new();
    for (month, names) in (1..).zip(MONTHS.iter()) {
        months.extend(names.split(' ').map(|name| (name, month)));
    }
    months
}

/// Rewrites a date that names its month: `3rd Feb 2025` and `Feb 3, 25` give `2025-2-3`.
fn in_figures(text: &str) -> Option<String> {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !["", "de", "of"].contains(word))
        .take(4)
        .collect();
    let [first, second, year, rest @ ..] = words.as_slice() else {
        return None;
    };
    let ends_with_date_or_time = rest.is_empty() || text.contains(':');
    if !ends_with_date_or_time || number(year.as_bytes()).is_none() {
        return None;
    }

    let (day, month) = match month_named(second) {
        Some(month) => (first, month),
        None => (second, month_named(first)?),
    };
    let day = ["st", "nd", "rd", "th", "er"]
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day);
    let year = full_year(year.as_bytes())?;
    Some(format!("{year:04}-{month}-{day}"))
}

/// The days that a date in figures may stand for. There is at least one.
struct Readings {
    day_first: Option<Date>,
    month_first: Option<Date>,
}

impl Readings {
    fn of(text: &str) -> Option<Self> {
        let [first, second, third] = three_parts(text)?;

        let (day_first, month_first) = if first.len() == 4 {
            let only = date(number(first)?, second, third);
            (only, only)
        } else {
            let year = full_year(third)?;
            (date(year, second, first), date(year, first, second))
        };

        if day_first.is_none() && month_first.is_none() {
            return None;
        }
        Some(Self {
            day_first,
            month_first,
        })
    }
}

/// `31.1.25 10:30` gives `31`, `1` and `25`. `20250131` gives `2025`, `01` and `31`.
fn three_parts(text: &str) -> Option<[&[u8]; 3]> {
    let text = text.trim().as_bytes();
    let time_at = text.iter().position(|byte| matches!(byte, b' ' | b'T'));
    let (day, time) = text.split_at(time_at.unwrap_or(text.len()));
    if !time.is_empty() && !time.contains(&b':') {
        return None;
    }

    let mut parts = day.split(|byte| matches!(byte, b'/' | b'-' | b'.'));
    match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(first), Some(second), Some(third), None] => Some([first, second, third]),
        [Some(compact), None, ..] if compact.len() == 8 => {
            let (year, rest) = compact.split_at(4);
            let (month, day) = rest.split_at(2);
            Some([year, month, day])
        }
        _ => None,
    }
}

fn full_year(digits: &[u8]) -> Option<i16> {
    match (digits.len(), number(digits)?) {
        (4, year) => Some(year),
        (2, year) => Some(year_of_two_digits(year)),
        _ => None,
    }
}

fn date(year: i16, month: &[u8], day: &[u8]) -> Option<Date> {
    if month.len() > 2 || day.len() > 2 {
        return None;
    }
    let month = number(month)? as i8;
    let day = number(day)? as i8;
    Date::new(year, month, day).ok()
}

/// One to four digits, and nothing else.
fn number(digits: &[u8]) -> Option<i16> {
    if !(1..=4).contains(&digits.len()) || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let mut number = 0;
    for digit in digits {
        number = number * 10 + i16::from(digit - b'0');
    }
    Some(number)
}
