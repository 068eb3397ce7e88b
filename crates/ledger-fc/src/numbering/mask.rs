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
    year: Option<WrittenYear>,
    month: Option<u64>,
}

/// A year's last digits: `26` for `{yy}` has the modulus 100.
#[derive(Debug, Clone, Copy)]
struct WrittenYear {
    value: u64,
    modulus: u64,
}

impl WrittenYear {
    fn previous(self) -> u64 {
        (self.value + self.modulus - 1) % self.modulus
    }
}

impl Number {
    /// Whether the ref names another month than the date's.
    pub fn contradicts(&self, date: Date) -> bool {
        let (Some(year), Some(month)) = (self.year, self.month) else {
            return false;
        };
        u64::from(date.year().unsigned_abs()) % year.modulus != year.value
            || u64::from(date.month().unsigned_abs()) != month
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
            mask.add_tag(tag, fiscal_month)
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

    /// Adds what stands between braces, such as `yy` or `0000+100@1`. `None` if it is not a known
    /// tag.
    fn add_tag(&mut self, tag: &str, fiscal_month: u8) -> Option<()> {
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
                self.set_options(options, fiscal_month)?;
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
    fn set_options(&mut self, mut options: &str, fiscal_month: u8) -> Option<()> {
        while let Some(at) = options.rfind(['+', '@']) {
            let (before, option) = options.split_at(at);
            match option.split_at_checked(1)? {
                ("+", offset) => {
                    let offset: u64 = offset.parse().ok()?;
                    self.first = offset.checked_add(1)?;
                }
                (_, "0" | "=") => self.reset = Reset::Yearly(fiscal_month.into()),
                (_, "99") => self.reset = Reset::Monthly,
                (_, month) => {
                    let month = month
                        .parse()
                        .ok()
                        .filter(|month| (1..=12).contains(month))?;
                    self.reset = Reset::Yearly(month);
                }
            }
            options = before;
        }
        Some(())
    }

    /// Under `FA{yy}{mm}-{0000}`, `FA2610-0003` has the counter 3. Only the counter can widen, so
    /// the ref's length places every part.
    pub fn read(&self, reference: &str) -> Option<Number> {
        let mask_width = self.parts.iter().map(|part| part.width()).sum();
        let widened = reference.chars().count().checked_sub(mask_width)?;

        let mut rest = reference;
        let mut counter = None;
        let mut year = None;
        let mut month = None;
        for part in &self.parts {
            let width = match part {
                Part::Counter(width) => width + widened,
                _ => part.width(),
            };
            let end = rest
                .char_indices()
                .nth(width)
                .map_or(rest.len(), |(at, _)| at);
            let (text, after) = rest.split_at(end);
            let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
            let number = || text.parse::<u64>().ok().filter(|_| is_digits);
            match *part {
                Part::Literal(literal) if text.starts_with(literal) => {}
                Part::Counter(_) if widened == 0 || !text.starts_with('0') => counter = number(),
                Part::Year(digits) => {
                    year = Some(WrittenYear {
                        value: number()?,
                        modulus: 10_u64.pow(digits as u32),
                    })
                }
                Part::Month => month = Some(number().filter(|month| (1..=12).contains(month))?),
                Part::Digits(_) if is_digits => {}
                Part::Code(_) => {}
                _ => return None,
            }
            rest = after;
        }

        let period = match (self.reset, year, month) {
            // With a reset in July, March 2026 belongs to the year that began in 2025.
            (Reset::Yearly(first), Some(year), Some(month)) if month < first => {
                (Some(year.previous()), None)
            }
            (Reset::Yearly(_), Some(year), _) => (Some(year.value), None),
            (Reset::Monthly, Some(year), _) => (Some(year.value), month),
            _ => (None, None),
        };
        Some(Number {
            counter: counter?,
            period,
            widened,
            year,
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
