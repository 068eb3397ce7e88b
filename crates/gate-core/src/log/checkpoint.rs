use std::{fmt, str::FromStr};

use super::{LogError, refused};
use crate::Digest;

/// A digest of the log's first events, written `COUNT-DIGEST`.
///
/// Whoever can write a store can rewrite all of it, chains included. A checkpoint kept elsewhere
/// shows that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    events: u64,
    digest: Digest,
}

impl Checkpoint {
    /// That of an empty log.
    pub const EMPTY: Self = Self {
        events: 0,
        digest: Digest::ZERO,
    };

    /// A checkpoint read back from a store.
    pub fn new(events: u64, digest: Digest) -> Self {
        Self { events, digest }
    }

    /// The checkpoint after one more record, which has this hash.
    pub fn then(self, hash: Digest) -> Self {
        Self {
            events: self.events.saturating_add(1),
            digest: self.digest.chain(hash),
        }
    }

    /// How many events it covers.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// The chain of their hashes, in commit order.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.events, self.digest)
    }
}

impl FromStr for Checkpoint {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        if let Some((events, digest)) = text.trim().split_once('-')
            && let Ok(events) = events.parse()
            && let Ok(digest) = digest.parse()
        {
            return Ok(Self { events, digest });
        }
        Err(refused(
            "a checkpoint is COUNT-DIGEST, as `gate log head` prints it",
        ))
    }
}
