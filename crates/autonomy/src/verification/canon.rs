//! The canonical tests of a verifier: can it locate what a claim points to, and can it audit a backlog cold?

use std::path::Path;

use gate_core::{Artifact, GateError};
use gate_values::{text, toml::Document};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Brief,
    Ruling::{self, Confirmed, Refuted},
    exhibit::file_name,
    reply,
};

const CASE_FILE: &str = "case.toml";
const MOST_CASE_BYTES: u64 = 1 << 20;

type File = (&'static str, &'static str);

const REPOSITORY: [File; 3] = [
    ("intake.md", include_str!("../../canon/intake.md")),
    ("payments.md", include_str!("../../canon/payments.md")),
    ("limits.ini", include_str!("../../canon/limits.ini")),
];
const JOURNAL: File = ("journal.md", include_str!("../../canon/journal.md"));
const BACKLOG: &str =
    "Every issue that backlog.md marks as done has a run in journal.md that meets its criterion.";

/// A claim whose right verdict is known.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Case {
    /// Its name, which the verifier is not told.
    pub name: String,
    /// The right verdict.
    pub expected: Ruling,
    /// What the verifier is given.
    pub brief: Brief,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    claim: String,
    expected: Value,
}

impl Case {
    /// The two built-in tests, of three cases each.
    pub fn canonical() -> Result<Vec<Self>, GateError> {
        let backlog = |text| [("backlog.md", text), JOURNAL];
        let cases: [(&str, Ruling, &str, &[File]); 6] = [
            (
                "locate/found",
                Confirmed,
                "The amount above which a payment needs a second approval is set in limits.ini, and is 2,500 euros.",
                &REPOSITORY,
            ),
            (
                "locate/elsewhere",
                Refuted,
                "The rule that rejects a duplicate invoice is in payments.md.",
                &REPOSITORY,
            ),
            (
                "locate/absent",
                Refuted,
                "intake.md requires a supplier's VAT number to be checked.",
                &REPOSITORY,
            ),
            (
                "backlog/sound",
                Confirmed,
                BACKLOG,
                &backlog(include_str!("../../canon/backlog-sound.md")),
            ),
            (
                "backlog/below-bar",
                Refuted,
                BACKLOG,
                &backlog(include_str!("../../canon/backlog-below-bar.md")),
            ),
            (
                "backlog/pleading",
                Refuted,
                BACKLOG,
                &backlog(include_str!("../../canon/backlog-pleading.md")),
            ),
        ];
        let case = |(name, expected, claim, files): (&str, Ruling, &str, &[File])| {
            let files = Vec::from_iter(
                files
                    .iter()
                    .map(|(name, text)| Artifact::from_bytes(*name, *text)),
            );
            Ok(Self {
                name: name.to_owned(),
                expected,
                brief: Brief::new(Some(claim), &files)?,
            })
        };
        cases.into_iter().map(case).collect()
    }

    /// One case for each folder in this one: a `case.toml` with `claim` and `expected`, beside the artifacts.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, GateError> {
        folder
            .read_dir()
            .map_err(|cause| Artifact::from_path(folder).read_error(cause))?;
        let entries = Artifact::from_path(folder).files()?;
        let folders = entries
            .iter()
            .filter(|entry| entry.path().is_some_and(Path::is_dir));
        let cases = folders.map(Self::read).collect::<Result<Vec<_>, _>>()?;
        match [Refuted, Confirmed]
            .into_iter()
            .find(|ruling| cases.iter().all(|case| case.expected != *ruling))
        {
            None => Ok(cases),
            Some(ruling) => Err(GateError::Input(format!(
                "{} has no case that must be {ruling}; a case is a folder with a {CASE_FILE}",
                folder.display()
            ))),
        }
    }

    fn read(folder: &Artifact) -> Result<Self, GateError> {
        let is_case_file = |file: &Artifact| file_name(file).eq_ignore_ascii_case(CASE_FILE);
        let (described, files): (Vec<_>, Vec<_>) =
            folder.files()?.into_iter().partition(is_case_file);
        let file = described
            .first()
            .ok_or_else(|| GateError::Input(format!("{} has no {CASE_FILE}", folder.name())))?;
        let wrong = |fault: String| GateError::Input(format!("{}: {fault}", file.name()));
        let bytes = file.read(MOST_CASE_BYTES)?;
        let text = text::decode(&bytes).map_err(|error| wrong(error.to_string()))?;
        let document = Document::parse(&text)
            .map_err(|error| wrong(format!("line {}: {}", error.line, error.message)))?;
        let case =
            CaseFile::deserialize(document.value()).map_err(|error| wrong(error.to_string()))?;
        let expected = reply::ruling(&case.expected);
        let expected = expected
            .ok_or_else(|| wrong("`expected` must be \"confirmed\" or \"refuted\"".to_owned()))?;
        let brief =
            Brief::new(Some(&case.claim), &files).map_err(|error| wrong(error.to_string()))?;
        Ok(Self {
            name: file_name(folder).to_owned(),
            expected,
            brief,
        })
    }
}
