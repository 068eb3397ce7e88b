//! The right answer to a new case.

use std::collections::BTreeSet;

use gate_core::{Artifact, GateError, did_you_mean};
use serde_json::{Value, json};

use super::{Atom, files::unusable, fix};
use crate::{
    cases::{Cases, read_output},
    compare::{Comparer, State},
    golden::score::read_expected,
};

/// How a person gives the right answer to a case.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Answer {
    /// A file that holds all of it.
    Whole(Artifact),
    /// The atom's output, with some fields changed.
    Fixed {
        /// The output. By default, the one that a rejected request showed.
        output: Option<Artifact>,
        /// Each field with its right value, such as `lines.0.account` and `6064`.
        fixes: Vec<(String, String)>,
    },
    /// The atom's `refusal` field, and nothing else.
    Refusal,
}

impl Answer {
    /// The content of `expected/CASE.json`. `others` are the right answers that the set has.
    pub(super) fn to_json(&self, atom: &Atom, others: &Cases) -> Result<Value, GateError> {
        match self {
            Self::Whole(file) => read_expected(file).map_err(|why| unusable(file, why)),
            Self::Refusal => {
                let Some(field) = &atom.injection.refusal else {
                    return Err(GateError::Input(format!(
                        "`{}` names no `refusal` field in its atom.toml",
                        atom.name
                    )));
                };
                let mut expected = json!({});
                fix::apply(&mut expected, field, "true")?;
                Ok(expected)
            }
            Self::Fixed { output, fixes } => {
                let file = output.as_ref().ok_or_else(Self::no_output)?;
                let actual = read_output(file).map_err(|why| unusable(file, why))?;
                let mut expected = actual.clone();
                for (field, value) in fixes {
                    fix::apply(&mut expected, field, value)?;
                }
                let comparer = Comparer::new(&atom.golden.comparison);
                require_effective_fixes(&expected, &actual, others, &comparer)?;
                Ok(expected)
            }
        }
    }

    pub(super) fn no_output() -> GateError {
        GateError::Input("`--fix` needs the atom's output; name it with `--actual`".to_owned())
    }
}

/// A fix that changes nothing, or is misspelt as in `totl=12`, would make the wrong output the
/// right answer.
fn require_effective_fixes(
    expected: &Value,
    actual: &Value,
    others: &Cases,
    comparer: &Comparer,
) -> Result<(), GateError> {
    let fields = comparer.fields(expected, Some(actual));
    if fields.iter().all(|field| field.state == State::Right) {
        return Err(GateError::Input(
            "the fixes change nothing: the output has these values already".to_owned(),
        ));
    }

    let mut known = BTreeSet::from_iter(field_names(actual, comparer));
    for file in others.files.values() {
        if let Ok(other) = read_expected(file) {
            known.extend(field_names(&other, comparer));
        }
    }

    for name in field_names(expected, comparer) {
        let as_parent = format!("{name}.");
        if known.contains(&name) || known.iter().any(|known| known.starts_with(&as_parent)) {
            continue;
        }
        let hint = did_you_mean(&name, known.iter().map(String::as_str));
        return Err(GateError::Input(format!(
            "neither the output nor any case has a field `{name}`, which only a whole answer may \
             bring in; {hint}"
        )));
    }
    Ok(())
}

fn field_names(document: &Value, comparer: &Comparer) -> Vec<String> {
    let fields = comparer.fields(document, None);
    fields.iter().map(|field| field.place.dotted()).collect()
}
