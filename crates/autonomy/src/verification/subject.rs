//! What a verdict is about. A confirmation holds for exact contents; a refutation also follows a
//! file that changes.

use gate_core::Digest;

use super::{Attestation, FileDigest};

pub(super) const DOSSIER: &str = "dossier.json";

#[derive(Debug)]
pub(crate) struct Subject {
    pub(super) atom: Option<String>,
    pub(super) artifacts: Vec<FileDigest>,
}

impl Subject {
    pub(crate) fn dossier(atom: &str, text: &str) -> Self {
        let file = FileDigest {
            name: DOSSIER.to_owned(),
            path: None,
            sha256: Digest::of(text),
        };
        Self {
            atom: Some(atom.to_owned()),
            artifacts: vec![file],
        }
    }

    /// Whether the verdict is on exactly this.
    pub(super) fn is_exactly(&self, verdict: &Attestation) -> bool {
        self.atom == verdict.atom && contents(&self.artifacts) == contents(&verdict.artifacts)
    }

    /// Whether the verdict is on this atom, on one of these contents, or on another version of one
    /// of these files.
    pub(super) fn overlaps(&self, verdict: &Attestation) -> bool {
        if self.atom.is_some() || verdict.atom.is_some() {
            return self.atom == verdict.atom;
        }
        let blank = Digest::of("");
        let is_same = |a: &FileDigest, b: &FileDigest| {
            (a.sha256 == b.sha256 && a.sha256 != blank) || (a.path.is_some() && a.path == b.path)
        };
        self.artifacts
            .iter()
            .any(|own| verdict.artifacts.iter().any(|judged| is_same(own, judged)))
    }
}

/// What identifies a set of files. One file may be renamed. Among several the names count, or two
/// could trade contents unseen.
pub(super) fn contents(files: &[FileDigest]) -> Vec<(Digest, Option<&str>)> {
    let named = files
        .iter()
        .map(|file| (file.sha256, (files.len() > 1).then_some(file.name.as_str())));
    let mut contents = Vec::from_iter(named);
    contents.sort();
    contents
}
