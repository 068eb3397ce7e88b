use std::{
    io::{self, Read},
    panic::resume_unwind,
    thread,
};

use gate_core::{
    Artifact, Digest, Event, GateError,
    log::{Batch, MAX_BLOB_BYTES},
};
use gate_events::artifacts::{ArtifactEvent, PART_BYTES, STREAM};
use sha2::{Digest as _, Sha256};

use super::stored_parts;
use crate::{Engine, commit::Attempts};

/// How many parts are compressed side by side, and written in one transaction.
const PARTS_AT_ONCE: usize = 8;

/// Compressed bytes, with their digest.
type Part = (Digest, Vec<u8>);

impl Engine {
    /// Stores an artifact whose digest is known, unless the log has it.
    pub(crate) async fn store_hashed(
        &self,
        artifact: &Artifact,
        digest: Digest,
    ) -> Result<(), GateError> {
        let log = self.log()?;
        if stored_parts(log.as_ref(), digest).await?.is_some() {
            return Ok(());
        }

        let size = artifact.size()?;
        let mut parts = Vec::new();
        let mut blobs = Vec::new();
        let found = if size > MAX_BLOB_BYTES as u64 {
            self.store_parts(artifact, digest, size, &mut parts).await?
        } else {
            let bytes = artifact.read(MAX_BLOB_BYTES as u64)?.into_owned();
            let found = Digest::of(&bytes);
            blobs.push((digest, bytes));
            found
        };
        // Other bytes under this digest would stand in for the right ones for ever.
        if found != digest {
            let name = artifact.name();
            return Err(GateError::Input(format!(
                "{name} changed while it was being stored"
            )));
        }

        let stored = ArtifactEvent::ArtifactStoredEvent {
            digest,
            size,
            parts,
        };
        log.append(self.batch_of(&stored, blobs)?).await?;
        Ok(())
    }

    /// Adds the digest of each part to `stored`, and returns the digest of all that was read.
    async fn store_parts(
        &self,
        artifact: &Artifact,
        digest: Digest,
        size: u64,
        stored: &mut Vec<Digest>,
    ) -> Result<Digest, GateError> {
        let cx = self.reader();
        let stream = artifact.open(0)?.take(size);
        let packer = Packer {
            artifact: artifact.clone(),
            stream: Box::new(stream),
            hasher: Sha256::new(),
        };
        let (mut packer, mut ready) = cx.blocking(move |_| packer.next_parts()).await?;

        while !ready.is_empty() {
            let parts = Vec::from_iter(ready.iter().map(|(part, _)| *part));
            stored.extend_from_slice(&parts);
            let event = ArtifactEvent::ArtifactPartsStoredEvent { digest, parts };
            let batch = self.batch_of(&event, ready)?;
            // The next parts are compressed while these go to the disk.
            let (appended, next) = tokio::join!(
                self.log()?.append(batch),
                cx.blocking(move |_| packer.next_parts())
            );
            appended?;
            (packer, ready) = next?;
        }
        Ok(<[u8; 32]>::from(packer.hasher.finalize()).into())
    }

    fn batch_of(&self, event: &ArtifactEvent, blobs: Vec<Part>) -> Result<Batch, GateError> {
        let keyed = Event::from_typed(event)?.keyed([event.digest().to_string()]);
        let mut batch = Attempts::new()
            .batch(self.now(), self.actor())
            .event(STREAM, keyed);
        batch.blobs.extend(blobs);
        Ok(batch)
    }
}

/// Cuts an artifact into compressed parts, and hashes it on the way.
struct Packer {
    artifact: Artifact,
    stream: Box<dyn Read + Send>,
    hasher: Sha256,
}

impl Packer {
    /// Gives no part once the stream has ended. It takes and returns itself, to cross threads.
    fn next_parts(mut self) -> Result<(Self, Vec<Part>), GateError> {
        match self.read_and_compress() {
            Ok(parts) => Ok((self, parts)),
            Err(cause) => Err(self.artifact.read_error(cause)),
        }
    }

    fn read_and_compress(&mut self) -> io::Result<Vec<Part>> {
        thread::scope(|scope| {
            let mut workers = Vec::new();
            for _ in 0..PARTS_AT_ONCE {
                let mut bytes = Vec::with_capacity(PART_BYTES);
                let mut part = self.stream.by_ref().take(PART_BYTES as u64);
                if part.read_to_end(&mut bytes)? == 0 {
                    break;
                }
                self.hasher.update(&bytes);
                workers.push(thread::Builder::new().spawn_scoped(scope, move || compress(&bytes))?);
            }
            let parts = workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Ok(parts.collect())
        })
    }
}

fn compress(bytes: &[u8]) -> Part {
    let packed = lz4_flex::block::compress(bytes);
    (Digest::of(&packed), packed)
}
