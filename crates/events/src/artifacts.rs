//! The artifacts that are stored apart from a check: the large ones, and those that a workflow
//! pins.

use gate_core::Digest;
use serde::{Deserialize, Serialize};

/// Their stream. Each event's lookup key is the digest of its artifact.
pub const STREAM: &str = "__artifacts__";

/// The type of [`ArtifactEvent::ArtifactPartsStoredEvent`].
pub const PARTS_STORED: &str = "ArtifactPartsStoredEvent";
/// The type of [`ArtifactEvent::ArtifactStoredEvent`].
pub const STORED: &str = "ArtifactStoredEvent";

/// How an artifact is stored. A part is a blob that holds up to [`PART_BYTES`] of it, as one LZ4
/// block.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum ArtifactEvent {
    /// Some parts were written. This accounts for them if the rest never comes.
    ArtifactPartsStoredEvent {
        /// The digest of the whole artifact.
        digest: Digest,
        /// The digests of the parts.
        parts: Vec<Digest>,
    },
    /// All of it is in the store.
    ArtifactStoredEvent {
        /// The digest of the whole artifact.
        digest: Digest,
        /// Its size in bytes.
        size: u64,
        /// The digests of all its parts, in order. With none, it is one blob, under its own digest.
        parts: Vec<Digest>,
    },
}

/// The most bytes of an artifact in one part. Bytes that do not compress still fit in a blob.
pub const PART_BYTES: usize = 1_000_000;

impl ArtifactEvent {
    /// The digest of the whole artifact.
    pub fn digest(&self) -> Digest {
        let (Self::ArtifactPartsStoredEvent { digest, .. }
        | Self::ArtifactStoredEvent { digest, .. }) = self;
        *digest
    }

    /// The blobs that it says the store holds.
    pub fn blobs(&self) -> &[Digest] {
        let (Self::ArtifactPartsStoredEvent { digest, parts }
        | Self::ArtifactStoredEvent { digest, parts, .. }) = self;
        if parts.is_empty() {
            std::slice::from_ref(digest)
        } else {
            parts
        }
    }
}
