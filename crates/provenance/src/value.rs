//! A claimed value, by its meaning.

use gate_values::{Amount, Date};
use serde::{Deserialize, Serialize};

use crate::sheet::{self, Sheet, currency};

const LONGEST: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Amount,
    Date,
    Reference,
    Iban,
    VatId,
    Text,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    Amount(Amount, Option<String>),
    Date(Date),
    /// A reference, an IBAN, a VAT id or a text, folded. An IBAN or a VAT id has only its letters and digits.
    Words(Kind, Vec<char>),
}

impl Value {
    /// `None` if the text is not one value of that kind. `stated` is a currency that the claim gives apart.
    pub(crate) fn read(kind: Kind, text: &str, stated: Option<&str>) -> Option<Self> {
        let text = Some(text.trim())
            .filter(|text| text.len() <= LONGEST && text.contains(char::is_alphanumeric))?;
        match kind {
            Kind::Amount => {
                let words = sheet::folded(
                    &text.replace(|c: char| c.is_ascii_digit() || ".,-+()'".contains(c), " "),
                );
                let sign = String::from_iter(words).trim().to_owned();
                let named = stated
                    .map(|stated| stated.trim().to_lowercase())
                    .or((!sign.is_empty() && sign != "e").then_some(sign));
                let amount = text
                    .parse()
                    .ok()
                    .or_else(|| Amount::read(text, None).ok())?;
                Some(Self::Amount(
                    amount,
                    named.map(|named| {
                        currency::named(&Vec::from_iter(named.chars()))
                            .map_or(named.to_uppercase(), str::to_owned)
                    }),
                ))
            }
            Kind::Date => gate_values::read_date(text, None)
                .ok()
                .or_else(|| Sheet::of_text(text).only_date())
                .map(Self::Date),
            Kind::Iban | Kind::VatId => Some(Self::Words(
                kind,
                sheet::folded(text)
                    .into_iter()
                    .filter(|c| !" -.".contains(*c))
                    .collect(),
            )),
            Kind::Reference | Kind::Text => Some(Self::Words(kind, sheet::folded(text))),
        }
    }

    pub(crate) fn is_bad_iban(&self) -> bool {
        matches!(self, Self::Words(Kind::Iban, letters) if !is_iban(letters))
    }

    /// For telling how near two values are.
    pub(crate) fn spelling(&self) -> String {
        match self {
            Self::Amount(amount, _) => amount.to_string(),
            Self::Date(date) => date.to_string(),
            Self::Words(_, letters) => unspaced(letters),
        }
    }
}

pub(crate) fn unspaced(letters: &[char]) -> String {
    letters.iter().filter(|letter| **letter != ' ').collect()
}

pub(crate) fn is_iban(letters: &[char]) -> bool {
    String::from_iter(letters)
        .to_uppercase()
        .parse::<iban::Iban>()
        .is_ok()
}
