//! The files that a verifier is given. Each is read once, so that its digest is that of what the verifier saw.

use std::path::Path;

use gate_core::{Artifact, Digest, GateError};

use super::Seen;

const MOST_FILES: usize = 2_000;
const MOST_BYTES: u64 = 64 << 20;
/// Also ends a loop of links.
const DEEPEST: usize = 20;

#[derive(Debug, Clone)]
pub(super) struct Exhibit {
    /// In the verifier's folder, with `/` between its parts.
    pub(super) place: String,
    pub(super) bytes: Vec<u8>,
    pub(super) seen: Seen,
}

/// The files of one folder of the verifier's.
#[derive(Debug, Clone)]
pub(super) struct Exhibits {
    folder: &'static str,
    pub(super) files: Vec<Exhibit>,
    bytes: u64,
}

impl Exhibits {
    pub(super) fn under(folder: &'static str) -> Self {
        Self {
            folder,
            files: Vec::new(),
            bytes: 0,
        }
    }

    /// Adds a file, or a folder with all that is under it, but for hidden files.
    pub(super) fn add_tree(&mut self, artifact: &Artifact) -> Result<(), GateError> {
        self.walk(artifact, "", 0)
    }

    pub(super) fn add_file(&mut self, artifact: &Artifact, within: &str) -> Result<(), GateError> {
        self.bytes += artifact.size()?;
        if self.files.len() >= MOST_FILES || self.bytes > MOST_BYTES {
            return Err(GateError::Limit(format!(
                "{} is too much: a verifier's {} are {MOST_FILES} files and {} MiB at most",
                artifact.name(),
                self.folder,
                MOST_BYTES >> 20
            )));
        }
        let path = artifact
            .path()
            .and_then(|path| dunce::canonicalize(path).ok())
            .map(|path| path.display().to_string());
        self.push(
            within,
            file_name(artifact),
            path,
            artifact.read(MOST_BYTES)?.into_owned(),
        );
        Ok(())
    }

    pub(super) fn add_text(&mut self, name: &str, text: impl Into<String>) {
        self.push("", name, None, text.into().into_bytes());
    }

    pub(super) fn seen(&self) -> Vec<Seen> {
        self.files
            .iter()
            .map(|exhibit| exhibit.seen.clone())
            .collect()
    }

    fn walk(&mut self, artifact: &Artifact, within: &str, depth: usize) -> Result<(), GateError> {
        if !artifact.path().is_some_and(Path::is_dir) {
            return self.add_file(artifact, within);
        }
        if depth >= DEEPEST {
            return Err(GateError::Limit(format!(
                "{} is more than {DEEPEST} folders deep",
                artifact.name()
            )));
        }
        let name = Path::new(artifact.name())
            .file_name()
            .map(|name| format!("{}/", name.display()));
        let within = format!("{within}{}", name.unwrap_or_default().replace('\\', "_"));
        artifact
            .files()?
            .iter()
            .filter(|inner| !is_dotted(inner))
            .try_for_each(|inner| self.walk(inner, &within, depth + 1))
    }

    fn push(&mut self, within: &str, name: &str, path: Option<String>, bytes: Vec<u8>) {
        let mut place = format!("{}/{within}{name}", self.folder);
        // Some file systems ignore letter case.
        if self
            .files
            .iter()
            .any(|known| known.place.eq_ignore_ascii_case(&place))
        {
            place = format!("{}/{within}{}~{name}", self.folder, self.files.len() + 1);
        }
        let seen = Seen {
            name: name.to_owned(),
            path,
            sha256: Digest::of(&bytes),
        };
        self.files.push(Exhibit { place, bytes, seen });
    }
}

/// Such a file may hold secrets, so a verifier gets it only if it was named.
pub(super) fn is_dotted(artifact: &Artifact) -> bool {
    file_name(artifact).starts_with('.')
}

pub(super) fn file_name(artifact: &Artifact) -> &str {
    artifact
        .file_name()
        .filter(|name| !matches!(*name, "" | "." | ".."))
        .unwrap_or("artifact")
}
