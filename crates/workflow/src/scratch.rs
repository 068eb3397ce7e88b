//! A run's private copies of its files. Nothing that happens to the originals reaches them.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use gate_core::{Artifact, Digest, GateError};
use gate_engine::MAX_ARTIFACT_BYTES;
use tempfile::TempDir;

use crate::{
    locks::{RunnerLocks, cannot_write},
    pins::digest_of,
};

#[derive(Debug)]
pub(crate) struct Scratch(TempDir);

/// An artifact, and the digest that it must keep.
#[derive(Debug, Clone)]
pub(crate) struct Pinned {
    pub(crate) artifact: Artifact,
    pub(crate) digest: Digest,
    /// Whether it is the original, and no copy.
    pub(crate) is_in_place: bool,
}

impl Scratch {
    pub(crate) fn within(locks: &RunnerLocks) -> Result<Self, GateError> {
        tempfile::tempdir_in(locks.folder())
            .map(Self)
            .map_err(cannot_write)
    }

    /// A new file. It keeps the last part of `name`, since programs go by a file's ending.
    pub(crate) fn create(&self, name: &str) -> Result<(PathBuf, File), GateError> {
        let folder = tempfile::tempdir_in(self.0.path())
            .map_err(cannot_write)?
            .keep();
        let path = folder.join(Path::new(name).file_name().unwrap_or("artifact".as_ref()));
        let file = File::create_new(&path).map_err(cannot_write)?;
        Ok((path, file))
    }

    /// A folder stays where it is. So does a file too large for the log, since a replay must find
    /// it by its path.
    pub(crate) fn pin(&self, original: &Artifact) -> Result<Pinned, GateError> {
        if original.path().is_some_and(Path::is_dir) || original.size()? > MAX_ARTIFACT_BYTES {
            return Ok(Pinned {
                digest: digest_of(original)?,
                artifact: original.clone(),
                is_in_place: true,
            });
        }
        let mut content = original.open(0)?;
        let (path, mut file) = self.create(original.name())?;
        io::copy(&mut content, &mut file).map_err(|error| {
            GateError::Unavailable(format!(
                "cannot copy {} to {}: {error}",
                original.name(),
                path.display()
            ))
        })?;
        Pinned::of(Artifact::from_path(path).named(original.name()))
    }
}

impl Pinned {
    pub(crate) fn of(artifact: Artifact) -> Result<Self, GateError> {
        Ok(Self {
            digest: artifact.digest()?,
            artifact,
            is_in_place: false,
        })
    }

    pub(crate) fn verify(&self) -> Result<(), GateError> {
        if digest_of(&self.artifact).is_ok_and(|digest| digest == self.digest) {
            return Ok(());
        }
        Err(GateError::Input(format!(
            "`{}` changed while the run was using it",
            self.artifact.name()
        )))
    }
}
