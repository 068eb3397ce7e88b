//! Settles whether `04/03/2026` is in March or in April.

use gate_values::{DayOrder, WordList};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PageText;
use crate::value::Kind;

static DAY_FIRST: WordList = WordList::new(include_str!("../../data/day-order/day-first.txt"));
static MONTH_FIRST: WordList = WordList::new(include_str!("../../data/day-order/month-first.txt"));
static EITHER: WordList = WordList::new(include_str!("../../data/day-order/either.txt"));
static US_STATES: WordList = WordList::new(include_str!("../../data/day-order/us-states.txt"));

/// How to read `04/03/2026`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// The fourth of March.
    DayFirst,
    /// The third of April.
    MonthFirst,
}

impl From<DateOrder> for DayOrder {
    fn from(setting: DateOrder) -> Self {
        match setting {
            DateOrder::DayFirst => Self::DayFirst,
            DateOrder::MonthFirst => Self::MonthFirst,
        }
    }
}

/// The document's other dates decide, then the setting, then where the document is from. A date
/// that none of them settles keeps both its readings.
pub(super) fn settle(pages: &mut [PageText], setting: Option<DateOrder>) {
    let dates = || pages.iter().flat_map(|page| &page.dates);
    if dates().all(|date| date.month_first.is_none()) {
        return;
    }

    let is_shown = |order| dates().any(|date| date.shown_order == Some(order));
    let shown = (is_shown(DayOrder::DayFirst), is_shown(DayOrder::MonthFirst));
    let order = match (shown, setting) {
        ((true, false), _) => Some(DayOrder::DayFirst),
        ((false, true), _) => Some(DayOrder::MonthFirst),
        (_, Some(setting)) => Some(setting.into()),
        ((true, true), None) => None,
        ((false, false), None) => order_of_origin(pages),
    };

    // Dots put the day first, unless all else says that the document is American.
    let order_with_dots = match (shown, setting, order) {
        ((false, false), None, Some(DayOrder::MonthFirst)) => None,
        _ => order.or(Some(DayOrder::DayFirst)),
    };

    for date in pages.iter_mut().flat_map(|page| &mut page.dates) {
        let own = if date.is_dotted {
            order_with_dots
        } else {
            order
        };
        if let Some(own) = own {
            date.resolve(own);
        }
    }
}

/// `Facture` or `£12` gives the day first, and `Austin, TX 78701` the month. Both give nothing.
fn order_of_origin(pages: &[PageText]) -> Option<DayOrder> {
    let shows = |signs: &WordList| {
        let mut signs = signs.iter();
        signs.any(|sign| pages.iter().any(|page| shows_sign(page, sign)))
    };
    let is_american = shows(&MONTH_FIRST) || pages.iter().any(has_us_address);

    match (shows(&DAY_FIRST), is_american) {
        (true, false) if !shows(&EITHER) => Some(DayOrder::DayFirst),
        (false, true) if !shows(&EITHER) => Some(DayOrder::MonthFirst),
        _ => None,
    }
}

/// A sign is a currency's code in capitals, a country's name after `@`, or any other words.
fn shows_sign(page: &PageText, sign: &str) -> bool {
    let find = |words: &str| page.find(Kind::Text, &super::folded(words));

    if let Some(country) = sign.strip_prefix('@') {
        // As the end of an address. A country that a sentence mentions says nothing.
        find(country).iter().any(|name| {
            let starts_part = matches!(
                [page.before(name.start, 2), page.before(name.start, 1)],
                [_, '\t' | '\n'] | [',' | '-' | '0'..='9', ' ']
            );
            starts_part && matches!(page.following(name.end, 2), ['\t' | '\n', ..] | ['.', '\n'])
        })
    } else if sign.starts_with(|letter: char| letter.is_ascii_uppercase()) {
        let mut amounts = page.amounts.iter();
        amounts.any(|printed| printed.currency == Some(sign))
            || find(sign)
                .into_iter()
                .any(|code| page.printed(code) == sign)
    } else {
        !find(sign).is_empty()
    }
}

/// A state between a town and a ZIP code, as in `Austin, TX 78701`.
fn has_us_address(page: &PageText) -> bool {
    page.printed.windows(11).any(|window| match window {
        [',', ' ', a, b, ' ', zip @ .., after] => {
            zip.iter().all(char::is_ascii_digit)
                && !after.is_alphanumeric()
                && US_STATES.contains(&format!("{a}{b}"))
        }
        _ => false,
    })
}
