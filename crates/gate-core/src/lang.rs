use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// `format!` in the reader's language: `say!(lang, "{count} lines", "{count} lignes")`.
#[macro_export]
macro_rules! say {
    ($lang:expr, $english:literal, $french:literal) => {
        match $lang {
            $crate::Lang::Fr => format!($french),
            _ => format!($english),
        }
    };
}

impl Lang {
    /// The language of a locale such as `fr_FR.UTF-8` or `fr-CA`.
    pub fn of_locale(locale: &str) -> Self {
        let language = locale
            .split(['_', '-', '.', '@'])
            .next()
            .unwrap_or_default();
        if language.eq_ignore_ascii_case("fr") {
            Self::Fr
        } else {
            Self::En
        }
    }

    /// Chooses between two wordings.
    pub fn pick<T>(self, english: T, french: T) -> T {
        match self {
            Self::En => english,
            Self::Fr => french,
        }
    }

    /// Writes a plain decimal such as `-1234.50` for a reader: `-1,234.50` or `-1 234,50`. Other text is unchanged.
    pub fn number(self, decimal: impl ToString) -> String {
        let decimal = decimal.to_string();
        let unsigned = decimal.strip_prefix('-').unwrap_or(&decimal);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty()
            || !whole
                .bytes()
                .chain(fraction.bytes())
                .all(|byte| byte.is_ascii_digit())
        {
            return decimal;
        }
        let mut written = String::from(if decimal.starts_with('-') { "-" } else { "" });
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index) % 3 == 0 {
                written.push(self.pick(',', '\u{a0}'));
            }
            written.push(digit);
        }
        if !fraction.is_empty() {
            written.push(self.pick('.', ','));
            written.push_str(fraction);
        }
        written
    }
}

/// A fixed sentence, in English and perhaps in French. It serialises as the English.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct Text {
    english: &'static str,
    #[serde(skip)]
    french: Option<&'static str>,
}

impl Text {
    pub(crate) const fn english(english: &'static str) -> Self {
        Self {
            english,
            french: None,
        }
    }

    pub(crate) const fn french(self, french: &'static str) -> Self {
        Self {
            french: Some(french),
            ..self
        }
    }

    /// The sentence in this language, else in English.
    pub fn get(&self, lang: Lang) -> &'static str {
        lang.pick(None, self.french).unwrap_or(self.english)
    }
}
