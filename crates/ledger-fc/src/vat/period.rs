//! The month, quarter or year that a return covers.

use std::fmt;

use gate_values::Date;
use jiff::ToSpan;

#[derive(Debug, Clone, Copy)]
pub(super) struct Period {
    /// The last day before it.
    pub eve: Date,
    pub last: Date,
    months: i8,
}

impl Period {
    /// Reads `2027-01`, `01/2027`, `2027-Q1`, `T1 2027` or `2027`.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.to_uppercase().replace(['Q', 'T'], " Q");
        let words = text.split([' ', '-', '/']).filter(|word| !word.is_empty());
        let (years, rest): (Vec<_>, Vec<_>) = words.partition(|word| word.len() == 4);
        let [year] = years.as_slice() else {
            return None;
        };

        let (last_month, months) = match rest.as_slice() {
            [] => (12, 12),
            [word] => match word.strip_prefix('Q') {
                Some(quarter) => (quarter.parse::<i8>().ok()?.checked_mul(3)?, 3),
                None => (word.parse().ok()?, 1),
            },
            _ => return None,
        };
        let month = Date::new(year.parse().ok()?, last_month, 1).ok()?;
        Some(Self::ending(month.last_of_month(), months))
    }

    pub fn holds(self, day: Date) -> bool {
        self.eve < day && day <= self.last
    }

    pub fn previous(self) -> Self {
        Self::ending(self.eve, self.months)
    }

    fn ending(last: Date, months: i8) -> Self {
        let eve = last.saturating_sub(months.months()).last_of_month();
        Self { eve, last, months }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let year = self.last.year();
        match self.months {
            1 => write!(f, "{year}-{:02}", self.last.month()),
            3 => write!(f, "{year}-Q{}", self.last.month() / 3),
            _ => write!(f, "{year}"),
        }
    }
}
