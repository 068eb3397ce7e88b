//! Turns what a person corrected into a golden case.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, GateError, did_you_mean};
use serde::Serialize;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use super::{
    Atom,
    files::{self, unusable},
    fix,
};
use crate::{
    cases::{Cases, read_output, split_name},
    compare::{Comparer, State},
    golden::score::read_expected,
};

const LONGEST_NAME: usize = 100;

/// A case to add.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewCase {
    /// Its name. What a file's name cannot hold is replaced.
    pub name: String,
    /// What the atom was given.
    pub input: Artifact,
    /// What it should have answered.
    pub answer: Answer,
    /// Why its own answer would not do.
    pub reason: Option<String>,
    /// Whether it may replace a case of the same name.
    pub replace: bool,
}

impl NewCase {
    /// A case with no reason, that replaces none.
    pub fn new(name: impl Into<String>, input: Artifact, answer: Answer) -> Self {
        Self {
            name: name.into(),
            input,
            answer,
            reason: None,
            replace: false,
        }
    }
}

/// The right answer to a case.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Answer {
    /// This file.
    Whole(Artifact),
    /// The atom's output, with these fields set to these values.
    Fixed(Artifact, Vec<(String, String)>),
    /// The atom's `refusal` field, and nothing else.
    Refusal,
}

/// A case of the golden set.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Added {
    /// Its name.
    pub case: String,
    /// Its files.
    pub files: Vec<PathBuf>,
}

impl Atom {
    /// Writes a case in the golden set. Adding the same case again changes nothing.
    pub fn add(&self, case: &NewCase) -> Result<Added, GateError> {
        let (name, set) = (case_name(&case.name)?, self.golden_set()?);
        let answers = Cases::of(&set.expected)?;
        let (input, expected) = (
            case.input.read(files::MOST_BYTES)?,
            self.right_answer(&case.answer, &answers)?,
        );
        let digest = files::digest_of(&input);
        for (other, file) in &set.inputs {
            let is_same_input = files::digest(file)? == digest;
            let clash = match *other == name {
                false if is_same_input => "has this very input",
                // Some file systems would take them for one.
                false if other.to_lowercase() == name.to_lowercase() => "has nearly this name",
                true if !is_same_input && !case.replace => "has another input",
                _ => continue,
            };
            return Err(taken(other, clash));
        }
        let known = answers.files.get(&name);
        if !case.replace && known.is_some_and(|file| read_expected(file).as_ref() != Ok(&expected))
        {
            return Err(taken(&name, "has another answer"));
        }

        let ending = case
            .input
            .file_name()
            .map(|name| split_name(name).1)
            .filter(|ending| !ending.is_empty());
        let input_path = self.folder.join("inputs").join(format!(
            "{name}.{}",
            ending.map_or(Ok("txt".into()), file_safe)?
        ));
        let answer_path = known.and_then(Artifact::path).map(Path::to_owned);
        let answer_path = answer_path
            .unwrap_or_else(|| self.folder.join("expected").join(format!("{name}.json")));
        let mut written = vec![
            (input_path.clone(), input.into_owned()),
            (answer_path, files::json(&expected)?.into()),
        ];
        let reason_path = self.folder.join("reasons").join(format!("{name}.txt"));
        written.extend(
            case.reason
                .as_ref()
                .map(|reason| (reason_path, format!("{}\n", reason.trim()).into())),
        );
        if let Some(old) = set
            .inputs
            .get(&name)
            .and_then(Artifact::path)
            .filter(|old| *old != input_path)
        {
            let moved = fs::rename(old, &input_path);
            moved.map_err(|error| {
                GateError::Unavailable(format!("cannot replace {}: {error}", old.display()))
            })?;
        }
        written
            .iter()
            .try_for_each(|(path, content)| files::write(path, content))?;
        Ok(Added {
            case: name,
            files: written.into_iter().map(|(path, _)| path).collect(),
        })
    }

    fn right_answer(&self, answer: &Answer, answers: &Cases) -> Result<Value, GateError> {
        match answer {
            Answer::Whole(file) => read_expected(file).map_err(|why| unusable(file, why)),
            Answer::Refusal => {
                let no_field = || {
                    GateError::Input(format!(
                        "`{}` names no `refusal` field in its atom.toml",
                        self.name
                    ))
                };
                let mut expected = json!({});
                fix::apply(
                    &mut expected,
                    self.injection.refusal.as_ref().ok_or_else(no_field)?,
                    "true",
                )
                .map(|()| expected)
            }
            Answer::Fixed(file, fixes) => {
                let actual = read_output(file).map_err(|why| unusable(file, why))?;
                let mut expected = actual.clone();
                fixes
                    .iter()
                    .try_for_each(|(name, value)| fix::apply(&mut expected, name, value))?;
                self.vet(&expected, &actual, answers).map(|()| expected)
            }
        }
    }

    /// A misspelt or idle fix would enshrine the very output that was wrong.
    fn vet(&self, expected: &Value, actual: &Value, answers: &Cases) -> Result<(), GateError> {
        let comparer = Comparer::new(&self.golden.comparison);
        let fields = comparer.fields(expected, Some(actual));
        if fields.iter().all(|field| field.state == State::Right) {
            return Err(GateError::Input(
                "the fixes change nothing: the output has these values already".to_owned(),
            ));
        }
        let shapes = |value: Value| {
            Vec::from_iter(
                comparer
                    .fields(&value, None)
                    .iter()
                    .map(|field| field.place.dotted()),
            )
        };
        let others = answers
            .files
            .values()
            .filter_map(|file| read_expected(file).ok());
        let known = BTreeSet::from_iter(others.chain([actual.clone()]).flat_map(shapes));
        let is_known = |name: &String| {
            known
                .iter()
                .any(|known| known == name || known.starts_with(&format!("{name}.")))
        };
        match shapes(expected.clone())
            .into_iter()
            .find(|name| !is_known(name))
        {
            Some(name) => Err(GateError::Input(format!(
                "neither the output nor any case has a field `{name}`, which only a whole answer may bring in; {}",
                did_you_mean(&name, known.iter().map(String::as_str))
            ))),
            None => Ok(()),
        }
    }
}

fn taken(case: &str, how: &str) -> GateError {
    GateError::Input(format!(
        "the case `{case}` {how}; replace it with `--case {case} --replace`, or add another"
    ))
}

/// Windows keeps some names for its devices, whatever their ending, and git cannot check such a file out there.
fn case_name(name: &str) -> Result<String, GateError> {
    let name = file_safe(name)?;
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_device = ["aux", "con", "nul", "prn"].contains(&stem.as_str())
        || matches!(
            stem.as_bytes().split_last(),
            Some((b'0'..=b'9', b"com" | b"lpt"))
        );
    Ok(if is_device { format!("_{name}") } else { name })
}

/// A name that any file system takes, and that is neither hidden nor a path.
fn file_safe(name: &str) -> Result<String, GateError> {
    let name = String::from_iter(name.nfc());
    let safe = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    match safe.trim_matches(['-', '.']) {
        safe if safe.is_empty() || safe.len() > LONGEST_NAME => Err(GateError::Input(format!(
            "`{name}` cannot name a case; give 1 to {LONGEST_NAME} letters or digits"
        ))),
        safe => Ok(safe.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_case_gets_a_name_that_every_system_takes() {
        for (given, name) in [
            ("../F 207: e\u{301}te\u{301}", "F-207--été"),
            ("AUX", "_AUX"),
            ("com1.2026", "_com1.2026"),
            ("com12", "com12"),
            ("contract", "contract"),
        ] {
            assert_eq!(super::case_name(given).unwrap(), name);
        }
    }
}
