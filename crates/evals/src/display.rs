//! Figures and values, worded alike in every report.

use gate_core::Lang;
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

pub(crate) fn percent(share: f64) -> String {
    format!("{} %", gate_values::stats::percentage(share))
}

/// `90 % (9 of 10)`
pub(crate) fn rate(part: u64, whole: u64) -> String {
    format!(
        "{} ({} of {})",
        percent(share(part, whole)),
        Lang::En.number(part),
        Lang::En.number(whole)
    )
}

/// `100 % (20 of 20), which proves 86.08 %`
pub(crate) fn proved(part: u64, whole: u64) -> String {
    format!(
        "{}, which proves {}",
        rate(part, whole),
        percent(lower_bound(part, whole))
    )
}

/// A value as JSON, cut if it is long.
pub(crate) fn shown(value: Option<&Value>) -> String {
    match value {
        Some(value) => gate_core::shortened(&value.to_string(), LONGEST_VALUE),
        None => "nothing".to_owned(),
    }
}
