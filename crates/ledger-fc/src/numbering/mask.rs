//! Dolibarr's numbering masks, such as `FA{yy}{mm}-{0000}`.

use gate_values::Date;

#[derive(Debug)]
pub(super) struct Mask {
    pub text: String,
    /// The first number of a series.
    pub first: u64,
    parts: Vec<Part>,
    reset: Reset,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Literal(char),
    Counter(usize),
    Year(usize),
    Month,
    /// The day, or a customer's own counter.
    Digits(usize),
    /// The code of a customer, a type or a user. Dolibarr counts across them.
    Code(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reset {
    Never,
    /// In this month.
    Yearly(u64),
    Monthly,
}

/// What a ref says under a mask.
#[derive(Debug, Clone, Copy)]
pub(super) struct Number {
    pub counter: u64,
    /// The year as written, and the month, in which the counter last began again.
    pub period: (Option<u64>, Option<u64>),
    /// How many digits the counter has beyond the mask's.
    pub widened: usize,
    /// The year, the power of ten that it is written below, and the month.
    month: Option<(u64, u64, u64)>,
}

impl Number {
    /// Whether the ref names another month than the date's.
    pub fn contradicts(&self, date: Date) -> bool {
        let (its_year, its_month) = (
            u64::from(date.year().unsigned_abs()),
            u64::from(date.month().unsigned_abs()),
        );
        self.month
            .is_some_and(|(year, below, month)| (its_year % below, its_month) != (year, month))
    }
}

impl Mask {
    /// `fiscal_month` is what `@0` and `@=` stand for.
    pub fn parse(text: &str, fiscal_month: u8) -> Result<Self, String> {
        let mut mask = Self {
            text: text.to_owned(),
            first: 1,
            parts: Vec::new(),
            reset: Reset::Never,
        };
        let mut rest = text;
        while let Some((literal, after)) = rest.split_once('{') {
            let (tag, after) = after.split_once('}').ok_or("a `{` is never closed")?;
            mask.parts.extend(literal.chars().map(Part::Literal));
            mask.add(tag, fiscal_month)
                .ok_or_else(|| format!("`{{{tag}}}` is not a known tag"))?;
            rest = after;
        }
        mask.parts.extend(rest.chars().map(Part::Literal));
        let count =
            |wanted: fn(&Part) -> bool| mask.parts.iter().filter(|part| wanted(part)).count();
        if count(|part| matches!(part, Part::Counter(_))) != 1 {
            return Err("it needs exactly one counter, such as {0000}".to_owned());
        }
        match mask.reset {
            Reset::Monthly if !mask.parts.contains(&Part::Month) => {
                Err("a monthly reset needs {mm}".to_owned())
            }
            Reset::Monthly | Reset::Yearly(_)
                if count(|part| matches!(part, Part::Year(_))) == 0 =>
            {
                Err("a reset needs {yy} or {yyyy}".to_owned())
            }
            _ => Ok(mask),
        }
    }

    fn add(&mut self, tag: &str, fiscal_month: u8) -> Option<()> {
        let (name, options) = tag.split_at(tag.find(['+', '@']).unwrap_or(tag.len()));
        let letters = name.trim_end_matches('0');
        let zeros = name.len() - letters.len();
        let is_run = |letter| !letters.is_empty() && letters.chars().all(|other| other == letter);
        match tag {
            "y" | "yy" | "yyyy" => self.parts.push(Part::Year(tag.len())),
            "mm" => self.parts.push(Part::Month),
            "dd" => self.parts.push(Part::Digits(2)),
            _ if letters.is_empty() && zeros > 0 => {
                self.parts.push(Part::Counter(zeros));
                self.set(options, fiscal_month)?;
            }
            _ if options.is_empty()
                && (is_run('c') || (zeros == 0 && (is_run('t') || is_run('u')))) =>
            {
                self.parts
                    .extend([Part::Code(letters.len()), Part::Digits(zeros)]);
            }
            _ => return None,
        }
        Some(())
    }

    /// A counter's `+100` and `@1`, in either order.
    fn set(&mut self, mut options: &str, fiscal_month: u8) -> Option<()> {
        while let Some((before, option)) = options.rfind(['+', '@']).map(|at| options.split_at(at))
        {
            match option.split_at_checked(1)? {
                ("+", offset) => self.first = offset.parse::<u64>().ok()?.checked_add(1)?,
                (_, "0" | "=") => self.reset = Reset::Yearly(fiscal_month.into()),
                (_, "99") => self.reset = Reset::Monthly,
                (_, month) => {
                    self.reset = Reset::Yearly(
                        month
                            .parse()
                            .ok()
                            .filter(|month| (1..=12).contains(month))?,
                    )
                }
            }
            options = before;
        }
        Some(())
    }

    /// Only the counter can widen, so the ref's length places every part.
    pub fn read(&self, reference: &str) -> Option<Number> {
        let widened = reference
            .chars()
            .count()
            .checked_sub(self.parts.iter().map(|part| part.width()).sum())?;
        let (mut rest, mut counter, mut year, mut month) = (reference, None, None, None);
        for part in &self.parts {
            let width = part.width()
                + if matches!(part, Part::Counter(_)) {
                    widened
                } else {
                    0
                };
            let (text, after) = rest.split_at(
                rest.char_indices()
                    .nth(width)
                    .map_or(rest.len(), |(at, _)| at),
            );
            let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
            let number = || text.parse::<u64>().ok().filter(|_| is_digits);
            match *part {
                Part::Literal(literal) if text.starts_with(literal) => {}
                Part::Counter(_) if widened == 0 || !text.starts_with('0') => counter = number(),
                Part::Year(digits) => year = Some((number()?, 10_u64.pow(digits as u32))),
                Part::Month => month = Some(number().filter(|month| (1..=12).contains(month))?),
                Part::Digits(_) if is_digits => {}
                Part::Code(_) => {}
                _ => return None,
            }
            rest = after;
        }
        let period = match (self.reset, year, month) {
            (Reset::Yearly(first), Some((year, below)), Some(month)) if month < first => {
                (Some((year + below - 1) % below), None)
            }
            (Reset::Yearly(_), Some((year, _)), _) => (Some(year), None),
            (Reset::Monthly, Some((year, _)), _) => (Some(year), month),
            _ => (None, None),
        };
        let month = year
            .zip(month)
            .map(|((year, below), month)| (year, below, month));
        Some(Number {
            counter: counter?,
            period,
            widened,
            month,
        })
    }
}

impl Part {
    fn width(self) -> usize {
        match self {
            Self::Literal(_) => 1,
            Self::Month => 2,
            Self::Counter(width) | Self::Year(width) | Self::Digits(width) | Self::Code(width) => {
                width
            }
        }
    }
}
