use jiff::civil::Date;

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
        let mut shown = dates.into_iter().filter_map(|text| match readings(text)? {
            (Some(_), None) => Some(Self::DayFirst),
            (None, Some(_)) => Some(Self::MonthFirst),
            _ => None,
        });
        shown
            .next()
            .filter(|first| shown.all(|order| order == *first))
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

/// Reads a date in figures, year first or last, or with its month's name, and ignores a time of day after it.
///
/// `order` settles `01/02/2025`. It does not override a text that can be read in one way only. A year of two digits is
/// read from 1970 to 2069.
pub fn read_date(text: &str, order: Option<DayOrder>) -> Result<Date, DateError> {
    match readings(text)
        .filter(|both| *both != (None, None))
        .or_else(|| readings(&in_figures(text)?))
        .ok_or(DateError::NotADate)?
    {
        (Some(day_first), Some(month_first)) if day_first != month_first => {
            match order.ok_or(DateError::Ambiguous)? {
                DayOrder::DayFirst => Ok(day_first),
                DayOrder::MonthFirst => Ok(month_first),
            }
        }
        (day_first, month_first) => day_first.or(month_first).ok_or(DateError::NotADate),
    }
}

/// The month, from 1, that a name or its abbreviation stands for, in English, French, German, Dutch, Spanish or Italian.
pub fn month_named(word: &str) -> Option<u8> {
    const MONTHS: [&str; 12] = [
        "jan january janv janvier januar janner januari ene enero gen genn gennaio",
        "feb febr february fev fevr fevrier februar februari febrero febbraio",
        "mar march mars marz maerz mrz mrt maart marzo",
        "apr april avr avril abr abril aprile",
        "may mai mei mayo mag maggio",
        "jun june juin juni junio giu giugno",
        "jul july juil juill juillet juli julio lug luglio",
        "aug august aou aout augustus ago agosto",
        "sep sept september septembre septiembre setiembre set sett settembre",
        "oct october octobre okt oktober octubre ott ottobre",
        "nov november novembre noviembre",
        "dec december decembre dez dezember dic diciembre dicembre",
    ];
    let word = word
        .to_lowercase()
        .replace('é', "e")
        .replace('û', "u")
        .replace('ä', "a");
    (1..)
        .zip(MONTHS)
        .find(|(_, names)| names.split(' ').any(|name| name == word))
        .map(|(month, _)| month)
}

/// Rewrites `3rd Feb 2025` and `Feb 3, 25` in figures, year first.
fn in_figures(text: &str) -> Option<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !["", "de", "of"].contains(word));
    let words = Vec::from_iter(words.take(4));
    let [first, second, year, time @ ..] = words.as_slice() else {
        return None;
    };
    number(year.as_bytes()).filter(|_| time.is_empty() || text.contains(':'))?;
    let (day, month) = month_named(second)
        .map(|month| (first, month))
        .or_else(|| Some((second, month_named(first)?)))?;
    let day = ["st", "nd", "rd", "th", "er"]
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day);
    Some(format!(
        "{}{year}-{month}-{day}",
        if year.len() == 2 { "20" } else { "" }
    ))
}

/// The date if the day comes before the month, and if it comes after.
fn readings(text: &str) -> Option<(Option<Date>, Option<Date>)> {
    let text = text.trim().as_bytes();
    let (day, time) = text.split_at(
        text.iter()
            .position(|byte| matches!(byte, b' ' | b'T'))
            .unwrap_or(text.len()),
    );
    if !time.is_empty() && !time.contains(&b':') {
        return None;
    }
    let mut parts = day.split(|byte| matches!(byte, b'/' | b'-' | b'.'));
    let [first, second, third] = match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(first), Some(second), Some(third), None] => [first, second, third],
        [Some(compact), None, ..] if compact.len() == 8 => {
            [compact.get(..4)?, compact.get(4..6)?, compact.get(6..)?]
        }
        _ => return None,
    };
    let date = |year: i16, month: &[u8], day: &[u8]| {
        let small = |digits: &[u8]| {
            number(digits)
                .filter(|_| digits.len() <= 2)
                .map(|number| number as i8)
        };
        Date::new(year, small(month)?, small(day)?).ok()
    };
    if first.len() == 4 {
        let date = date(number(first)?, second, third);
        return Some((date, date));
    }
    let year = match (third.len(), number(third)?) {
        (4, year) => year,
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    Some((date(year, second, first), date(year, first, second)))
}

fn number(digits: &[u8]) -> Option<i16> {
    ((1..=4).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit)).then(|| {
        digits
            .iter()
            .fold(0, |number, digit| number * 10 + i16::from(digit - b'0'))
    })
}
