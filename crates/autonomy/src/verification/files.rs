//! The files that a verifier is given. Each is read once, so that its digest is that of what the
//! verifier saw.

use std::path::Path;

use gate_core::{Artifact, Digest, GateError};

use super::FileDigest;

const MOST_FILES: usize = 2_000;
const MOST_BYTES: u64 = 64 << 20;
/// Also ends a loop of links.
const DEEPEST: usize = 20;

#[derive(Debug, Clone)]
pub(super) struct BriefFile {
    /// In the verifier's folder, with `/` between its parts.
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
    pub(super) digest: FileDigest,
}

/// The files of one folder of the verifier's.
#[derive(Debug, Clone)]
pub(super) struct FileSet {
    folder: &'static str,
    pub(super) files: Vec<BriefFile>,
    bytes: u64,
}

impl FileSet {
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

        let source = artifact
            .path()
            .and_then(|path| dunce::canonicalize(path).ok());
        let source = source.map(|path| path.display().to_string());
        let bytes = artifact.read(MOST_BYTES)?.into_owned();
        self.push(within, file_name(artifact), source, bytes);
        Ok(())
    }

    pub(super) fn add_text(&mut self, name: &str, text: impl Into<String>) {
        self.push("", name, None, text.into().into_bytes());
    }

    pub(super) fn digests(&self) -> Vec<FileDigest> {
        self.files.iter().map(|file| file.digest.clone()).collect()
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

        let mut within = within.to_owned();
        if let Some(name) = Path::new(artifact.name()).file_name() {
            within += &name.to_string_lossy().replace('\\', "_");
            within.push('/');
        }
        for entry in artifact.files()? {
            if !is_hidden(&entry) {
                self.walk(&entry, &within, depth + 1)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, within: &str, name: &str, source: Option<String>, bytes: Vec<u8>) {
        let mut path = format!("{}/{within}{name}", self.folder);
        // A second `a.md` becomes `2~a.md`. So does `A.md`, since some file systems ignore case.
        if self
            .files
            .iter()
            .any(|file| file.path.eq_ignore_ascii_case(&path))
        {
            path = format!("{}/{within}{}~{name}", self.folder, self.files.len() + 1);
        }
        let digest = FileDigest {
            name: name.to_owned(),
            path: source,
            sha256: Digest::of(&bytes),
        };
        self.files.push(BriefFile {
            path,
            bytes,
            digest,
        });
    }
}

/// Such a file may hold secrets, so a verifier gets it only if it was named.
pub(super) fn is_hidden(artifact: &Artifact) -> bool {
    file_name(artifact).starts_with('.')
}

pub(super) fn file_name(artifact: &Artifact) -> &str {
    artifact
        .file_name()
        .filter(|name| !matches!(*name, "" | "." | ".."))
        .unwrap_or("artifact")
}
