//! Stores artifacts of any size in any log, once each. A large one is cut into compressed parts,
//! each of them a blob.

mod read;
mod write;

use gate_core::{
    Artifact, Digest, GateError,
    log::{Log, Query},
};
use gate_events::artifacts::{ArtifactEvent, STREAM};

use crate::Engine;

pub use read::open_artifact;
pub(crate) use read::reopen;

/// The most bytes in an artifact that is stored.
pub const MAX_ARTIFACT_BYTES: u64 = 1 << 30;

impl Engine {
    /// Stores an artifact unless the log has it, and returns its digest. It is never held whole in
    /// memory.
    ///
    /// It fails past [`MAX_ARTIFACT_BYTES`], or if the file changes meanwhile. Name the digest in
    /// an event of a session, so that erasing the session finds the artifact.
    pub async fn store_artifact(&self, artifact: &Artifact) -> Result<Digest, GateError> {
        let size = artifact.size()?;
        if size > MAX_ARTIFACT_BYTES {
            let name = artifact.name();
            return Err(GateError::Limit(format!(
                "{name} holds {size} bytes, and the log stores at most 1 GiB"
            )));
        }
        let hashed = artifact.clone();
        let digest = self.reader().blocking(move |_| hashed.digest()).await?;
        self.store_hashed(artifact, digest).await?;
        Ok(digest)
    }

    /// The stored artifact with this digest, under a name of the caller's choice. See
    /// [`open_artifact`].
    pub async fn open_artifact(
        &self,
        digest: Digest,
        name: &str,
    ) -> Result<Option<Artifact>, GateError> {
        open_artifact(self.log()?.as_ref(), digest, name).await
    }
}

/// The parts of an artifact that was stored to its end, and is not erased.
async fn stored_parts(log: &dyn Log, digest: Digest) -> Result<Option<Vec<Digest>>, GateError> {
    let query = Query::stream(STREAM).key(digest.to_string());
    for stored in log.events(&query).await? {
        if !stored.erased
            && let ArtifactEvent::ArtifactStoredEvent { parts, .. } = stored.event.into_typed()?
        {
            return Ok(Some(parts));
        }
    }
    Ok(None)
}
