//! A folder of `CASE.json` files.

use std::collections::BTreeMap;

use gate_core::{Artifact, Finding, Findings, GateError, Phrase, Rule, phrase};
use gate_values::{
    answer::{self, NotSole},
    fold,
    json::Document,
    text,
};
use serde_json::Value;

/// As much as a program may print.
pub(crate) const MOST_BYTES: u64 = 8 << 20;

/// The files of one input, by case.
pub(crate) struct Cases {
    pub(crate) files: BTreeMap<String, Artifact>,
    strays: Vec<Artifact>,
}

impl Cases {
    /// A folder stands for its files here too, for a caller that has no engine.
    pub(crate) fn of(artifacts: &[Artifact]) -> Result<Self, GateError> {
        let mut cases = Self {
            files: BTreeMap::new(),
            strays: Vec::new(),
        };
        for artifact in artifacts {
            for file in artifact.files()? {
                cases.add(file)?;
            }
        }
        Ok(cases)
    }

    fn add(&mut self, file: Artifact) -> Result<(), GateError> {
        let name = match file.file_name().map(split_name) {
            Some((name, extension)) if extension.eq_ignore_ascii_case("json") => name,
            None => Artifact::UNNAMED.to_owned(),
            Some(_) => return self.add_stray(file),
        };
        if let Some(other) = self.files.get(&name) {
            return Err(same_case(other, &file));
        }
        self.files.insert(name, file);
        Ok(())
    }

    fn add_stray(&mut self, file: Artifact) -> Result<(), GateError> {
        // A mistyped folder has no extension either, and must not pass for a stray file.
        if let Some(path) = file.path()
            && let Err(cause) = path.symlink_metadata()
        {
            return Err(file.read_error(cause));
        }
        self.strays.push(file);
        Ok(())
    }

    /// Fails if there is no case.
    pub(crate) fn required(self, input: &str) -> Result<Self, GateError> {
        if !self.files.is_empty() {
            return Ok(self);
        }
        let hint = match self.strays.first() {
            Some(stray) => format!("; {} is not one", stray.name()),
            None => String::new(),
        };
        Err(GateError::Input(format!(
            "nothing to check: `{input}` holds no CASE.json file{hint}"
        )))
    }

    /// Reports each file that is not a case, and each case for which `is_used` is false.
    pub(crate) fn report_strays(
        &self,
        rule: &Rule,
        is_used: impl Fn(&str) -> bool,
        findings: &mut Findings,
    ) {
        for file in &self.strays {
            findings.push(left_out(
                rule,
                file,
                phrase!("is not named CASE.json", "ne s'appelle pas CAS.json"),
            ));
        }
        for (name, file) in &self.files {
            if !is_used(name) {
                findings.push(left_out(
                    rule,
                    file,
                    phrase!("answers no case", "ne répond à aucun cas"),
                ));
            }
        }
    }

    /// What the atom gave for a case, or why that cannot be scored.
    pub(crate) fn output(&self, case: &str) -> Result<Value, Phrase> {
        let file = self
            .files
            .get(case)
            .ok_or_else(|| phrase!("the atom gave no answer", "l'atome n'a pas répondu"))?;
        read_output(file).map_err(|why| {
            phrase!(
                "the output cannot be read: {why}",
                "le résultat est illisible : {why:#}"
            )
        })
    }
}

fn left_out(rule: &Rule, file: &Artifact, why: Phrase) -> Finding {
    let name = file.file_name().unwrap_or_default();
    Finding::new(
        rule,
        phrase!(
            "{name} {why}, and was left out",
            "{name} {why:#}, et a été écarté"
        ),
    )
    .at(file.location())
}

/// A file's case and extension: `F-207.v2.pdf` gives `F-207.v2` and `pdf`.
///
/// The case is in NFC, because macOS and Linux spell accents differently.
pub(crate) fn split_name(file_name: &str) -> (String, &str) {
    let (name, extension) = file_name
        .rsplit_once('.')
        .filter(|(name, _)| !name.is_empty())
        .unwrap_or((file_name, ""));
    (fold::composed(name), extension)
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
pub(crate) fn read_json(file: &Artifact) -> Result<Value, Phrase> {
    let text = read_text(file)?;
    let document = Document::parse(&text)
        .map_err(|error| phrase!("it is not JSON: {error}", "ce n'est pas du JSON"))?;
    object_or_array(&document)
}

pub(crate) fn read_output(file: &Artifact) -> Result<Value, Phrase> {
    parse_output(&read_text(file)?)
}

/// JSON, also as models write it: after prose, in a code fence, or encoded a second time as a
/// string.
pub(crate) fn parse_output(text: &str) -> Result<Value, Phrase> {
    match Document::parse(text) {
        Ok(document) if document.value().is_string() => answer::sole(text).map_err(not_sole),
        Ok(document) => object_or_array(&document),
        Err(_) if text.trim().is_empty() => Err(phrase!("it is empty", "il est vide")),
        Err(error) => answer::sole(text).map_err(|why| match why {
            NotSole::Absent => phrase!("it is not JSON: {error}", "ce n'est pas du JSON"),
            NotSole::Broken if text.trim_start().starts_with(['{', '[']) => {
                phrase!("it is not JSON: {error}", "ce n'est pas du JSON")
            }
            why => not_sole(why),
        }),
    }
}

fn not_sole(why: NotSole) -> Phrase {
    phrase!(
        "{why}",
        "on n'y trouve pas une valeur JSON unique et entière"
    )
}

fn object_or_array(document: &Document<'_>) -> Result<Value, Phrase> {
    if let Some(key) = document.repeated_keys().first() {
        return Err(phrase!("it gives {key} twice", "{key} y figure deux fois"));
    }
    match document.value() {
        Value::Object(_) | Value::Array(_) => Ok(document.exact_value()),
        _ => Err(phrase!(
            "it is not a JSON object or array",
            "ce n'est ni un objet ni une liste JSON"
        )),
    }
}
