use std::collections::BTreeMap;

use gate_core::GateError;
use serde::{Deserialize, Deserializer, de};
use unicode_normalization::UnicodeNormalization;

use crate::Period;

const LONGEST: usize = 100;

/// A name as it was typed, if it is fit for a lookup key and a line of text.
pub(crate) fn checked<'a>(what: &str, name: &'a str) -> Result<&'a str, GateError> {
    let fault = match name.trim() {
        "" => "is empty".to_owned(),
        name if name.chars().count() > LONGEST => format!("is longer than {LONGEST} characters"),
        name if name.contains(char::is_control) => "holds a control character".to_owned(),
        name => return Ok(name),
    };
    Err(GateError::Input(format!("the {what}'s name {fault}")))
}

/// Text without what a reader would not count as a difference: letter case, spacing, the form of an accent.
pub(crate) fn folded(text: &str) -> String {
    Vec::from_iter(text.split_whitespace())
        .join(" ")
        .to_lowercase()
        .replace('’', "'")
        .nfc()
        .collect()
}

/// A table of periods in settings, by folded name.
pub(crate) fn periods<'de, D: Deserializer<'de>>(
    what: &str,
    from: D,
) -> Result<BTreeMap<String, Period>, D::Error> {
    let mut periods = BTreeMap::new();
    for (name, period) in BTreeMap::<String, Period>::deserialize(from)? {
        if periods
            .insert(
                folded(checked(what, &name).map_err(de::Error::custom)?),
                period,
            )
            .is_some()
        {
            return Err(de::Error::custom(format!(
                "the {what} `{name}` is named twice"
            )));
        }
    }
    Ok(periods)
}
