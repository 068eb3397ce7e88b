//! Which stored artifacts go with an erasure.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gate_core::{
    Digest, GateError,
    log::{Erasure, Log, Record},
};
use gate_events::artifacts::ArtifactEvent;

/// The most artifacts that one transaction removes, which bounds the event that lists them.
const AT_ONCE: usize = 2000;

#[derive(Default)]
pub(super) struct Inventory {
    /// The digests that selected events name. Not all of them are artifacts.
    pub(super) candidates: BTreeSet<Digest>,
    /// The digests that a session still names, in an event that is not erased.
    pub(super) in_use: HashSet<Digest>,
    /// The events that say how an artifact is stored, by its digest.
    listings: BTreeMap<Digest, Vec<Listing>>,
}

struct Listing {
    record: Record,
    previous: Digest,
    event: ArtifactEvent,
}

impl Inventory {
    pub(super) fn list(&mut self, record: Record, previous: Digest, event: ArtifactEvent) {
        let listings = self.listings.entry(event.digest()).or_default();
        listings.push(Listing {
            record,
            previous,
            event,
        });
    }

    /// The next artifacts to remove, with their blobs and listings. It has none once all are gone.
    pub(super) async fn next_erasure(&mut self, log: &dyn Log) -> Result<Erasure, GateError> {
        let mut erasure = Erasure::default();
        let mut absent = Vec::new();
        let unused = self
            .candidates
            .iter()
            .filter(|digest| !self.in_use.contains(digest));
        for digest in unused {
            if erasure.artifacts.len() == AT_ONCE {
                break;
            }
            if self.is_stored(log, *digest).await? {
                erasure.artifacts.insert(*digest);
            } else {
                absent.push(*digest);
            }
        }
        for digest in absent {
            self.candidates.remove(&digest);
        }

        // Two artifacts that begin alike share parts.
        let mut shared = HashSet::<Digest>::new();
        erasure.blobs.clone_from(&erasure.artifacts);
        for listing in self.listings.values().flatten() {
            if erasure.artifacts.contains(&listing.event.digest()) {
                erasure.blobs.extend(listing.event.blobs());
                let unchanged = listing.record.parse()?.event;
                erasure.replace(&listing.record, listing.previous, unchanged)?;
            } else {
                shared.extend(listing.event.blobs());
            }
        }
        erasure.blobs.retain(|blob| !shared.contains(blob));
        Ok(erasure)
    }

    pub(super) fn forget(&mut self, removed: &BTreeSet<Digest>) {
        self.candidates.retain(|digest| !removed.contains(digest));
        self.listings.retain(|digest, _| !removed.contains(digest));
    }

    /// How many of the selected artifacts stay, since another event uses them.
    pub(super) async fn still_in_use(&self, log: &dyn Log) -> Result<u64, GateError> {
        let mut count = 0;
        for digest in &self.candidates {
            if self.is_stored(log, *digest).await? {
                count += 1;
            }
        }
        Ok(count)
    }

    async fn is_stored(&self, log: &dyn Log, digest: Digest) -> Result<bool, GateError> {
        Ok(self.listings.contains_key(&digest) || log.blob(digest).await?.is_some())
    }
}
