//! The reader's language: how messages are worded, and how numbers and dates are laid out.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `format!` in the reader's language. For a constant, see [`Text`].
///
/// ```
/// use gate_core::{Lang, say};
///
/// let lang = Lang::Fr;
/// let file = "a.csv";
/// assert_eq!(say!(lang, "{file} is empty", "{file} est vide"), "a.csv est vide");
/// assert_eq!(say!(lang, "{} lines", "{} lignes", 2 + 1), "3 lignes");
/// ```
#[macro_export]
macro_rules! say {
    ($lang:expr, $english:literal, $french:literal $(, $($argument:tt)*)?) => {
        match $lang {
            $crate::Lang::Fr => format!($french $(, $($argument)*)?),
            _ => format!($english $(, $($argument)*)?),
        }
    };
}

/// A fixed message, in English and perhaps in French. It serialises as the English.
///
/// ```
/// use gate_core::{Lang, Text};
///
/// const ACCOUNT: Text = Text::new("Account", "Compte");
/// assert_eq!(ACCOUNT.get(Lang::Fr), "Compte");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Text {
    english: &'static str,
    #[serde(skip)]
    french: &'static str,
}

impl Text {
    /// A message in both languages.
    pub const fn new(english: &'static str, french: &'static str) -> Self {
        Self { english, french }
    }

    /// A message with no translation, which every reader gets as it is.
    pub const fn english(english: &'static str) -> Self {
        Self::new(english, english)
    }

    pub(crate) const fn french(self, french: &'static str) -> Self {
        Self::new(self.english, french)
    }

    /// The message in this language, else in English.
    pub const fn get(&self, lang: Lang) -> &'static str {
        match lang {
            Lang::En => self.english,
            Lang::Fr => self.french,
        }
    }
}

/// The language of messages. A gate with no translation answers in English.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Lang {
    /// English.
    #[default]
    En,
    /// French.
    Fr,
}

impl Lang {
    /// The language of a locale such as `fr_FR.UTF-8` or `fr-CA`.
    pub fn of_locale(locale: &str) -> Self {
        let language = locale.split(['_', '-', '.', '@']).next();
        if language.is_some_and(|language| language.eq_ignore_ascii_case("fr")) {
            Self::Fr
        } else {
            Self::En
        }
    }

    /// `en` or `fr`, as settings, the log and HTML write it.
    pub const fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Fr => "fr",
        }
    }

    /// Lays out a plain decimal: `-1234.50` gives `-1,234.50` or `-1 234,50`. Other text is
    /// unchanged.
    pub fn number(self, decimal: impl ToString) -> String {
        self.group_digits(decimal.to_string())
    }

    fn group_digits(self, decimal: String) -> String {
        let unsigned = decimal.strip_prefix('-').unwrap_or(&decimal);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        if whole.is_empty() || !is_digits(whole) || !is_digits(fraction) {
            return decimal;
        }

        let mut written = String::new();
        if decimal.starts_with('-') {
            written.push('-');
        }
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index) % 3 == 0 {
                written.push(self.thousands_separator());
            }
            written.push(digit);
        }
        if !fraction.is_empty() {
            written.push_str(self.decimal_mark());
            written.push_str(fraction);
        }
        written
    }

    const fn thousands_separator(self) -> char {
        match self {
            Self::En => ',',
            Self::Fr => '\u{a0}',
        }
    }

    /// `.` or `,`.
    pub const fn decimal_mark(self) -> &'static str {
        match self {
            Self::En => ".",
            Self::Fr => ",",
        }
    }

    /// Lays out a day: `2025-01-31` or `31/01/2025`.
    pub fn date(self, day: Date) -> String {
        let layout = match self {
            Self::En => "%Y-%m-%d",
            Self::Fr => "%d/%m/%Y",
        };
        day.strftime(layout).to_string()
    }

    /// A colon, with the no-break space that French puts before it.
    pub const fn colon(self) -> &'static str {
        match self {
            Self::En => ":",
            Self::Fr => "\u{a0}:",
        }
    }

    /// What a spreadsheet in this language expects between the cells of a CSV file.
    pub const fn csv_delimiter(self) -> u8 {
        match self {
            Self::En => b',',
            Self::Fr => b';',
        }
    }
}
