use std::io::Write;

use gate_core::{
    Artifact, Context, Digest, GateError,
    log::{Log, LogError},
};
use gate_events::{artifacts::PART_BYTES, checks::CheckedArtifact};
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

use super::stored_parts;

/// The stored artifact with this digest, checked against it.
///
/// A large one is unpacked into a private temporary file, which lasts as long as the artifact and
/// its clones.
pub async fn open_artifact(
    log: &dyn Log,
    digest: Digest,
    name: &str,
) -> Result<Option<Artifact>, GateError> {
    if let Some(bytes) = log.blob(digest).await? {
        if Digest::of(&bytes) != digest {
            return Err(changed(digest));
        }
        return Ok(Some(Artifact::from_bytes(name, bytes)));
    }
    let Some(parts) = stored_parts(log, digest).await? else {
        return Ok(None);
    };
    let missing = || LogError::Damaged(format!("the stored artifact {digest} is missing"));
    if parts.is_empty() {
        return Err(missing().into());
    }

    let mut unpacked = Unpacked {
        file: NamedTempFile::new().map_err(cannot_unpack)?,
        hasher: Sha256::new(),
    };
    for part in parts {
        let packed = log.blob(part).await?.ok_or_else(missing)?;
        unpacked = Context::new()
            .blocking(move |_| unpacked.append(&packed, digest))
            .await?;
    }
    if unpacked.hasher.finalize().as_slice() != digest.as_ref() {
        return Err(changed(digest));
    }
    let file = Artifact::from_temporary(unpacked.file.into_temp_path());
    Ok(Some(file.named(name)))
}

/// The artifact that a check read: from the store, else from its file if that has not changed.
pub(crate) async fn reopen(
    checked: &CheckedArtifact,
    log: &dyn Log,
    cx: &Context,
) -> Result<Artifact, GateError> {
    let CheckedArtifact { name, path, .. } = checked;
    if let Some(stored) = open_artifact(log, checked.digest, name).await? {
        return Ok(stored);
    }
    let Some(path) = path else {
        return Err(GateError::Input(format!("{name} is not in the store")));
    };

    let artifact = Artifact::from_path(path);
    let file = artifact.clone();
    let CheckedArtifact { size, digest, .. } = *checked;
    let is_same = cx.blocking(move |_| Ok(file.size()? == size && file.digest()? == digest));
    if !is_same.await? {
        let path = artifact.name();
        return Err(GateError::Input(format!(
            "{path} has changed since it was checked"
        )));
    }
    Ok(artifact.named(name))
}

/// The parts that were decompressed so far.
struct Unpacked {
    file: NamedTempFile,
    hasher: Sha256,
}

impl Unpacked {
    fn append(mut self, packed: &[u8], whole: Digest) -> Result<Self, GateError> {
        let bytes = lz4_flex::block::decompress(packed, PART_BYTES).map_err(|_| changed(whole))?;
        self.hasher.update(&bytes);
        self.file.write_all(&bytes).map_err(cannot_unpack)?;
        Ok(self)
    }
}

fn changed(digest: Digest) -> GateError {
    LogError::Damaged(format!(
        "the stored artifact {digest} was changed after it was written"
    ))
    .into()
}

fn cannot_unpack(cause: std::io::Error) -> GateError {
    GateError::Unavailable(format!(
        "cannot unpack a stored artifact into the temporary folder: {cause}"
    ))
}
