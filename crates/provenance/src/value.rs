//! A claimed value, by its meaning.

use gate_values::{Amount, Date, currency};
use serde::Deserialize;

use crate::page::{self, PageText};

const LONGEST: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Amount,
    Number,
    Percent,
    Date,
    Reference,
    Iban,
    VatId,
    Text,
}

impl Kind {
    /// As a claim writes it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Amount => "amount",
            Self::Number => "number",
            Self::Percent => "percent",
            Self::Date => "date",
            Self::Reference => "reference",
            Self::Iban => "iban",
            Self::VatId => "vat_id",
            Self::Text => "text",
        }
    }

    /// Whether it is printed in groups, whose spaces, dots and dashes mean nothing.
    pub(crate) fn is_code(self) -> bool {
        matches!(self, Self::Iban | Self::VatId)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    /// With its currency, if the claim names one.
    Amount(Amount, Option<String>),
    /// A count or a measure, which is neither money nor a rate.
    Number(Amount),
    /// In hundredths: `7.5 %` is 7.5.
    Percent(Amount),
    Date(Date),
    /// A reference, an IBAN, a VAT id or a text, folded. An IBAN or a VAT id has only its letters
    /// and digits.
    Words(Kind, Vec<char>),
}

impl Value {
    /// `None` if the text is not one value of that kind. `currency` is one that the claim gives
    /// apart.
    pub(crate) fn read(kind: Kind, text: &str, currency: Option<&str>) -> Option<Self> {
        let text = text.trim();
        if text.chars().count() > LONGEST || !text.contains(char::is_alphanumeric) {
            return None;
        }

        match kind {
            Kind::Amount => {
                if let Some(amount) = read_figure(text) {
                    return Some(Self::Amount(amount, claimed_currency(text, currency)));
                }
                let scaled = PageText::of_text(text).only_scaled_amount()?;
                let currency = claimed_currency("", currency.or(scaled.currency));
                Some(Self::Amount(scaled.amount, currency))
            }
            Kind::Number => read_figure(text)
                .or_else(|| Some(PageText::of_text(text).only_scaled_amount()?.amount))
                .map(Self::Number),
            Kind::Percent => read_figure(text.trim_end_matches('%').trim_end()).map(Self::Percent),
            Kind::Date => match gate_values::read_date(text, None) {
                Ok(date) => Some(Self::Date(date)),
                Err(_) => PageText::of_text(text).only_date().map(Self::Date),
            },
            Kind::Iban | Kind::VatId => {
                let mut letters = page::folded(text);
                letters.retain(|letter| !matches!(letter, ' ' | '-' | '.'));
                Some(Self::Words(kind, letters))
            }
            Kind::Reference | Kind::Text => Some(Self::Words(kind, page::folded(text))),
        }
    }

    pub(crate) fn without_currency(self) -> Self {
        match self {
            Self::Amount(amount, _) => Self::Amount(amount, None),
            other => other,
        }
    }

    pub(crate) fn is_bad_iban(&self) -> bool {
        matches!(self, Self::Words(Kind::Iban, letters) if !is_iban(letters))
    }

    /// For telling how near two values are.
    pub(crate) fn spelling(&self) -> String {
        match self {
            Self::Amount(figure, _) | Self::Number(figure) | Self::Percent(figure) => {
                figure.to_string()
            }
            Self::Date(date) => date.to_string(),
            Self::Words(_, letters) => without_spaces(letters),
        }
    }
}

/// `1.234` is a plain decimal, as JSON writes it.
fn read_figure(text: &str) -> Option<Amount> {
    let text = String::from_iter(page::folded(text));
    text.parse().or_else(|_| Amount::read(&text, None)).ok()
}

/// `120 €` is in EUR, and `120 thb` in THB, which is not a known one. `1.2e2` names none.
fn claimed_currency(amount: &str, given_apart: Option<&str>) -> Option<String> {
    let written = match given_apart {
        Some(given) => given.trim().to_lowercase(),
        None => {
            let is_of_number = |c: char| c.is_ascii_digit() || ".,-+()'".contains(c);
            let letters = String::from_iter(page::folded(amount)).replace(is_of_number, " ");
            match letters.trim() {
                "" | "e" => return None,
                sign => sign.to_owned(),
            }
        }
    };

    match currency::named(&written) {
        Some(known) => Some(known.to_owned()),
        None => Some(written.to_uppercase()),
    }
}

pub(crate) fn without_spaces(letters: &[char]) -> String {
    letters.iter().filter(|letter| **letter != ' ').collect()
}

pub(crate) fn is_iban(letters: &[char]) -> bool {
    String::from_iter(letters)
        .to_uppercase()
        .parse::<iban::Iban>()
        .is_ok()
}
