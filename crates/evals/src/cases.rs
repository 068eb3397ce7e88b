//! A folder of `CASE.json` files.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    path::Path,
};

use gate_core::{Artifact, Context, Finding, Findings, GateError, Rule};
use gate_values::{answer, json::Document, text};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// As much as a program may print.
const MOST_BYTES: u64 = 8 << 20;

/// The files of one input, by case.
pub(crate) struct Cases {
    pub(crate) files: BTreeMap<String, Artifact>,
    strays: Vec<Artifact>,
}

impl Cases {
    /// A folder stands for its files here too, for a caller that has no engine.
    pub(crate) fn of(artifacts: &[Artifact]) -> Result<Self, GateError> {
        let (mut files, mut strays) = (BTreeMap::<_, Artifact>::new(), Vec::new());
        for file in artifacts
            .iter()
            .map(Artifact::files)
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
        {
            let name = match file.file_name().map(split_name) {
                Some((name, ending)) if ending.eq_ignore_ascii_case("json") => name,
                None => Artifact::UNNAMED.to_owned(),
                Some(_) => {
                    // A mistyped folder has no ending either, and is not to be taken for a stray file.
                    if let Some(Err(cause)) = file.path().map(|path| path.symlink_metadata()) {
                        return Err(file.read_error(cause));
                    }
                    strays.push(file);
                    continue;
                }
            };
            match files.entry(name) {
                Entry::Vacant(free) => free.insert(file),
                Entry::Occupied(taken) => return Err(same_case(taken.get(), &file)),
            };
        }
        Ok(Self { files, strays })
    }

    /// Fails if there is no case.
    pub(crate) fn required(self, input: &str) -> Result<Self, GateError> {
        if self.files.is_empty() {
            let seen = self
                .strays
                .first()
                .map(|stray| format!("; {} is not one", stray.name()))
                .unwrap_or_default();
            return Err(GateError::Input(format!(
                "nothing to check: `{input}` holds no CASE.json file{seen}"
            )));
        }
        Ok(self)
    }

    /// Names each file that is not a case, and each case that `is_used` disowns.
    pub(crate) fn report_strays(
        &self,
        rule: &Rule,
        is_used: impl Fn(&str) -> bool,
        findings: &mut Findings,
    ) {
        let misnamed = self
            .strays
            .iter()
            .map(|file| (file, "is not named CASE.json"));
        let unused = self
            .files
            .iter()
            .filter(|(name, _)| !is_used(name))
            .map(|(_, file)| (file, "answers no case"));
        for (file, why) in misnamed.chain(unused) {
            let name = file.file_name().unwrap_or_default();
            findings.push(
                Finding::new(rule, format!("{name} {why}, and was left out")).at(file.location()),
            );
        }
    }

    /// What the atom gave for a case, or why that cannot be scored.
    pub(crate) fn output(&self, case: &str) -> Result<Value, String> {
        let file = self.files.get(case).ok_or("the atom gave no answer")?;
        read_output(file).map_err(|why| format!("the output cannot be read: {why}"))
    }
}

/// A file that is compared with itself says nothing of an atom. Equal bytes do: a right output may have them.
pub(crate) async fn require_two_sides(
    one: &[Artifact],
    other: &[Artifact],
    cx: &Context,
) -> Result<(), GateError> {
    // A recorded check is given copies in memory, which keep their names.
    let place =
        |file: &Artifact| dunce::canonicalize(file.path().unwrap_or(Path::new(file.name()))).ok();
    let find = async {
        let places =
            BTreeSet::from_iter(one.iter().filter(|_| !cx.scope().remote).filter_map(place));
        let shared = other
            .iter()
            .find(|file| !places.is_empty() && place(file).is_some_and(|at| places.contains(&at)));
        Ok(shared.map(|file| file.name().to_owned()))
    };
    match cx.ask("files", "on both sides", find).await? {
        Some(name) => Err(GateError::Input(format!(
            "{name} is on both sides, so this is no evidence about an atom"
        ))),
        None => Ok(()),
    }
}

/// A file's name as its case and its ending. macOS and Linux spell accents differently.
pub(crate) fn split_name(file_name: &str) -> (String, &str) {
    let (name, ending) = file_name
        .rsplit_once('.')
        .filter(|(name, _)| !name.is_empty())
        .unwrap_or((file_name, ""));
    (name.nfc().collect(), ending)
}

pub(crate) fn same_case(one: &Artifact, other: &Artifact) -> GateError {
    GateError::Input(format!(
        "{} and {} are the same case; rename one",
        one.name(),
        other.name()
    ))
}

pub(crate) fn read_text(file: &Artifact) -> Result<String, String> {
    let bytes = file.read(MOST_BYTES).map_err(|error| error.to_string())?;
    text::decode(&bytes)
        .map(String::from)
        .map_err(|error| error.to_string())
}

/// Strict JSON, as a person must write it.
pub(crate) fn read_json(file: &Artifact) -> Result<Value, String> {
    let text = read_text(file)?;
    structure(&Document::parse(&text).map_err(|error| format!("it is not JSON: {error}"))?)
}

/// JSON, also as models write it.
pub(crate) fn read_output(file: &Artifact) -> Result<Value, String> {
    let text = read_text(file)?;
    match Document::parse(&text) {
        Ok(document) if document.value().is_string() => {
            answer::whole(&text).map_or_else(|| structure(&document), Ok)
        }
        Ok(document) => structure(&document),
        Err(_) if text.trim().is_empty() => Err("it is empty".to_owned()),
        Err(error) => answer::whole(&text).ok_or_else(|| format!("it is not JSON: {error}")),
    }
}

fn structure(document: &Document<'_>) -> Result<Value, String> {
    if let Some(key) = document.repeated_keys().first() {
        return Err(format!("it gives {key} twice"));
    }
    match document.value() {
        value @ (Value::Object(_) | Value::Array(_)) => Ok(value.clone()),
        _ => Err("it is not a JSON object or array".to_owned()),
    }
}
