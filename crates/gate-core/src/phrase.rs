//! A message in both languages, for code that does not know who will read it.

use std::fmt;

use crate::{Lang, Text};

/// `format!` in both languages at once. It gives a [`Phrase`].
///
/// Another phrase is included as `{why}` in the English, and as `{why:#}` in the French.
///
/// ```
/// use gate_core::{Lang, phrase};
///
/// let why = phrase!("it is empty", "il est vide");
/// let message = phrase!("{} is refused: {why}", "{} est refusé : {why:#}", "a.csv");
/// assert_eq!(message.get(Lang::En), "a.csv is refused: it is empty");
/// assert_eq!(message.get(Lang::Fr), "a.csv est refusé : il est vide");
/// ```
#[macro_export]
macro_rules! phrase {
    ($english:literal, $french:literal $(, $($argument:tt)*)?) => {
        $crate::Phrase::new(
            format!($english $(, $($argument)*)?),
            format!($french $(, $($argument)*)?),
        )
    };
}

/// A message in English and perhaps in French. A [`Finding`](crate::Finding) that is made from one
/// is reported in its reader's language, and has the same id in both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Phrase {
    pub(crate) english: String,
    pub(crate) french: Option<String>,
}

impl Phrase {
    /// A message in both languages.
    pub fn new(english: String, french: String) -> Self {
        Self {
            english,
            french: Some(french),
        }
    }

    /// The message in this language, else in English.
    pub fn get(&self, lang: Lang) -> &str {
        match (lang, &self.french) {
            (Lang::Fr, Some(french)) => french,
            _ => &self.english,
        }
    }

    /// Several in a row, with `separator` between each two.
    pub fn join(phrases: &[Self], separator: impl Into<Self>) -> Self {
        let separator = separator.into();
        let joined = |lang| {
            let parts = Vec::from_iter(phrases.iter().map(|phrase| phrase.get(lang)));
            parts.join(separator.get(lang))
        };
        Self::new(joined(Lang::En), joined(Lang::Fr))
    }
}

/// A text with no translation, which every reader gets as it is.
impl<T: Into<String>> From<T> for Phrase {
    fn from(text: T) -> Self {
        Self {
            english: text.into(),
            french: None,
        }
    }
}

impl From<Text> for Phrase {
    fn from(text: Text) -> Self {
        Self::new(text.get(Lang::En).to_owned(), text.get(Lang::Fr).to_owned())
    }
}

/// `{}` writes the English, and `{:#}` the French.
impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get(language_of(f)))
    }
}

/// `{}` writes the English, and `{:#}` the French.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get(language_of(f)))
    }
}

fn language_of(f: &fmt::Formatter<'_>) -> Lang {
    if f.alternate() { Lang::Fr } else { Lang::En }
}
