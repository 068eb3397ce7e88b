//! Figures and values, worded alike in every report.

use gate_core::{Lang, Phrase, phrase};
use gate_values::stats::lower_bound;
use serde_json::Value;

const LONGEST_VALUE: usize = 120;

/// Nothing out of nothing is no success.
pub(crate) fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 {
        0.0
    } else {
        part as f64 / whole as f64
    }
}

pub(crate) fn percent(share: f64) -> Phrase {
    let figure = gate_values::stats::percentage(share);
    Phrase::new(
        format!("{figure} %"),
        format!("{} %", Lang::Fr.number(figure)),
    )
}

fn count(count: u64) -> Phrase {
    Phrase::new(Lang::En.number(count), Lang::Fr.number(count))
}

/// `90 % (9 of 10)`
pub(crate) fn rate(part: u64, whole: u64) -> Phrase {
    let percent = percent(share(part, whole));
    phrase!(
        "{percent} ({} of {})",
        "{percent:#} ({:#} sur {:#})",
        count(part),
        count(whole)
    )
}

/// `100 % (20 of 20), which proves 86.08 %`
pub(crate) fn proved(part: u64, whole: u64) -> Phrase {
    phrase!(
        "{}, which proves {}",
        "{:#}, ce qui prouve {:#}",
        rate(part, whole),
        percent(lower_bound(part, whole))
    )
}

/// What [`shown`] gave, for a message. It is stored in English.
pub(crate) fn worded(value: &str) -> Phrase {
    if value == shown(None) {
        phrase!("nothing", "vide")
    } else {
        value.into()
    }
}

/// A value as JSON, cut if it is long.
pub(crate) fn shown(value: Option<&Value>) -> String {
    match value {
        Some(value) => gate_core::shortened(&value.to_string(), LONGEST_VALUE),
        None => "nothing".to_owned(),
    }
}
