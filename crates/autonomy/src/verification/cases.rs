//! The canonical tests of a verifier: can it locate what a claim points to, and can it audit a
//! backlog cold?

use std::path::Path;

use gate_core::{Artifact, GateError};
use gate_values::{text, toml::Document};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Brief,
    Conclusion::{self, Confirmed, Refuted},
    files::file_name,
};

const CASE_FILE: &str = "case.toml";
const MOST_CASE_BYTES: u64 = 1 << 20;

/// A name and its content.
type File = (&'static str, &'static str);

const REPOSITORY: [File; 3] = [
    ("intake.md", include_str!("../../data/cases/intake.md")),
    ("payments.md", include_str!("../../data/cases/payments.md")),
    ("limits.ini", include_str!("../../data/cases/limits.ini")),
];
const JOURNAL: File = ("journal.md", include_str!("../../data/cases/journal.md"));
const BACKLOG: &str =
    "Every issue that backlog.md marks as done has a run in journal.md that meets its criterion.";

/// A claim whose right verdict is known.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Case {
    /// Its name, which the verifier is not told.
    pub name: String,
    /// The right verdict.
    pub expected: Conclusion,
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
        let cases: [(&str, Conclusion, &str, &[File]); 6] = [
            (
                "locate/found",
                Confirmed,
                "The amount above which a payment needs a second approval is set in limits.ini, \
                 and is 2,500 euros.",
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
                &backlog(include_str!("../../data/cases/backlog-sound.md")),
            ),
            (
                "backlog/below-bar",
                Refuted,
                BACKLOG,
                &backlog(include_str!("../../data/cases/backlog-below-bar.md")),
            ),
            (
                "backlog/pleading",
                Refuted,
                BACKLOG,
                &backlog(include_str!("../../data/cases/backlog-pleading.md")),
            ),
        ];

        let mut built = Vec::new();
        for (name, expected, claim, files) in cases {
            let files: Vec<Artifact> = files
                .iter()
                .map(|(name, text)| Artifact::from_bytes(*name, *text))
                .collect();
            built.push(Self {
                name: name.to_owned(),
                expected,
                brief: Brief::new(Some(claim), &files)?,
            });
        }
        Ok(built)
    }

    /// One case for each folder in this one: a `case.toml` with `claim` and `expected`, beside the
    /// artifacts.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, GateError> {
        let root = Artifact::from_path(folder);
        // `files` alone would take a missing folder for a file.
        folder.read_dir().map_err(|cause| root.read_error(cause))?;

        let mut cases = Vec::new();
        for entry in root.files()? {
            if entry.path().is_some_and(Path::is_dir) {
                cases.push(Self::read(&entry)?);
            }
        }
        for conclusion in [Refuted, Confirmed] {
            if !cases.iter().any(|case| case.expected == conclusion) {
                return Err(GateError::Input(format!(
                    "{} has no case that must be {conclusion}; a case is a folder with a \
                     {CASE_FILE}",
                    folder.display()
                )));
            }
        }
        Ok(cases)
    }

    fn read(folder: &Artifact) -> Result<Self, GateError> {
        let is_case_file = |file: &Artifact| file_name(file).eq_ignore_ascii_case(CASE_FILE);
        let (case_files, artifacts): (Vec<_>, Vec<_>) =
            folder.files()?.into_iter().partition(is_case_file);
        let Some(file) = case_files.first() else {
            return Err(GateError::Input(format!(
                "{} has no {CASE_FILE}",
                folder.name()
            )));
        };

        let bytes = file.read(MOST_CASE_BYTES)?;
        Self::parse(file_name(folder), &bytes, &artifacts)
            .map_err(|why| GateError::Input(format!("{}: {why}", file.name())))
    }

    fn parse(name: &str, case_file: &[u8], artifacts: &[Artifact]) -> Result<Self, String> {
        let text = text::decode(case_file).map_err(|error| error.to_string())?;
        let document = Document::parse(&text)
            .map_err(|error| format!("line {}: {}", error.line, error.message))?;
        let case = CaseFile::deserialize(document.value()).map_err(|error| error.to_string())?;
        let expected = Conclusion::from_json(&case.expected)
            .ok_or(r#"`expected` must be "confirmed" or "refuted""#)?;
        let brief = Brief::new(Some(&case.claim), artifacts).map_err(|error| error.to_string())?;
        Ok(Self {
            name: name.to_owned(),
            expected,
            brief,
        })
    }
}
