use gate_core::Digest;
use serde::{Deserialize, Serialize};

use super::{Admission, Conclusion, Runtime};

/// The stream of every verdict and admission.
pub(crate) const STREAM: &str = gate_events::verifications::STREAM;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type")]
pub(super) enum VerificationEvent {
    #[serde(rename = "VerificationRecordedEvent")]
    Verdict(Box<Attestation>),
    #[serde(rename = "VerifierTestedEvent")]
    Tested(Admission),
    /// Written by a later version.
    #[serde(other)]
    Unknown,
}

/// A verifier's verdict, and all that it is bound to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attestation {
    /// The name by which a refutation is resolved, such as `v3f9a1c07b2e`.
    pub id: String,
    /// What the verifier found.
    #[serde(rename = "ruling")]
    pub conclusion: Conclusion,
    /// The faults that it found, or what it checked.
    pub reasons: Vec<String>,
    /// What it tried to refute.
    pub claim: String,
    /// The atom, if this is about a promotion.
    pub atom: Option<String>,
    /// The refutation, if this judges an answer to one.
    pub resolves: Option<String>,
    /// What was judged.
    pub artifacts: Vec<FileDigest>,
    /// What else the verifier was given.
    pub inputs: Vec<FileDigest>,
    /// The verifier's own session.
    pub session: String,
    /// The verifier.
    pub runtime: Runtime,
    /// The sessions that made the work.
    pub authors: Vec<String>,
    /// The model family that made it, if known.
    pub builder: Option<String>,
}

/// A file, as a verifier saw it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileDigest {
    /// Its name, without its folders.
    pub name: String,
    /// Where it was, if it was a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The digest of its content.
    pub sha256: Digest,
}

impl Attestation {
    /// Turning down an answer to a refutation opens no second one.
    pub(super) fn is_refutation(&self) -> bool {
        self.conclusion == Conclusion::Refuted && self.resolves.is_none()
    }

    /// The names of the artifacts, as in `report.md, runs.csv`.
    pub fn artifact_names(&self) -> String {
        Vec::from_iter(self.artifacts.iter().map(|file| file.name.as_str())).join(", ")
    }

    pub(crate) fn resolving_command(&self) -> String {
        format!(
            "gate verify resolve {} --evidence FILE --note TEXT",
            self.id
        )
    }
}
