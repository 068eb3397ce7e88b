//! The names of loops, duties and atoms.

use std::collections::BTreeMap;

use gate_core::GateError;
use gate_values::fold;
use serde::{Deserialize, Deserializer, de};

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

/// The name under which a loop or a duty is stored: ` Bank  Feed` gives `bank feed`.
pub(crate) fn normalized(what: &str, name: &str) -> Result<String, GateError> {
    checked(what, name).map(fold::case_and_spacing)
}

/// A table of periods in settings, by normalized name.
pub(crate) fn periods<'de, D: Deserializer<'de>>(
    what: &str,
    from: D,
) -> Result<BTreeMap<String, Period>, D::Error> {
    let mut periods = BTreeMap::new();
    for (name, period) in BTreeMap::<String, Period>::deserialize(from)? {
        let key = normalized(what, &name).map_err(de::Error::custom)?;
        if periods.insert(key, period).is_some() {
            return Err(de::Error::custom(format!(
                "the {what} `{name}` is named twice"
            )));
        }
    }
    Ok(periods)
}
