//! What the log's own verification cannot see: missing artifacts, and erasures that gate never
//! makes.

use std::collections::BTreeMap;

use gate_core::{
    Digest, GateError,
    log::{self, Checkpoint, Log, LogError, Query, Record, Verification},
};
use gate_events::{
    artifacts::{self, ArtifactEvent},
    checks::{self, CheckedArtifact},
    erasure::NEVER_ERASED,
};

use crate::Engine;

const PAGE: usize = 256;
const MOST_PROBLEMS: usize = 100;

impl Engine {
    /// [Verifies](log::verify) the log, and that it holds every artifact that was stored and not
    /// erased.
    pub async fn verify(&self, since: Option<Checkpoint>) -> Result<Verification, GateError> {
        let log = self.log()?.as_ref();
        let mut found = log::verify(log, since).await?;
        match find_losses(log).await {
            Ok(problems) => found.problems.extend(problems),
            Err(LogError::Damaged(problem)) if found.problems.is_empty() => {
                found.problems.push(problem)
            }
            // The check of the chains has met the same damage.
            Err(LogError::Damaged(_)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(found)
    }
}

/// The first event that says the store holds a blob.
struct BlobUser {
    /// The artifact that the blob is, or is a part of.
    artifact: Digest,
    stream: String,
    seq: u64,
}

impl BlobUser {
    async fn is_erased(&self, log: &dyn Log) -> Result<bool, LogError> {
        let query = Query::stream(&self.stream)
            .after(self.seq.saturating_sub(1))
            .limit(1);
        Ok(log.read(&query).await?.iter().any(Record::is_erased))
    }
}

async fn find_losses(log: &dyn Log) -> Result<Vec<String>, LogError> {
    let mut problems = Vec::new();
    let mut users = BTreeMap::new();
    let mut position = 0;
    loop {
        let page = log.scan(position, PAGE).await?;
        let Some((last, _)) = page.last() else { break };
        position = *last;
        for (_, record) in &page {
            let Record { stream, seq, .. } = record;
            if !record.is_erased() {
                note_blobs(record, &mut users)?;
            } else if NEVER_ERASED.contains(&stream.as_str()) && problems.len() < MOST_PROBLEMS {
                // A forged erasure leaves every checkpoint intact, so it must not be a way to undo
                // a revocation.
                problems.push(format!(
                    "event {seq} of `{stream}` is erased, and gate erases none there"
                ));
            }
        }
    }

    for (blob, user) in users {
        if problems.len() >= MOST_PROBLEMS {
            break;
        }
        // The event may have been erased since the scan.
        if log.blob(blob).await?.is_some() || user.is_erased(log).await? {
            continue;
        }
        let BlobUser {
            artifact,
            stream,
            seq,
        } = user;
        let problem = format!("the artifact {artifact} of event {seq} of `{stream}` is missing");
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    Ok(problems)
}

/// Notes a record as the user of each blob that it names, unless an earlier one is.
fn note_blobs(record: &Record, users: &mut BTreeMap<Digest, BlobUser>) -> Result<(), LogError> {
    let Record { stream, seq, .. } = record;
    let unreadable = |_| LogError::Damaged(format!("event {seq} of `{stream}` cannot be read"));
    let mut note = |blob, artifact| {
        users.entry(blob).or_insert_with(|| BlobUser {
            artifact,
            stream: stream.clone(),
            seq: *seq,
        });
    };

    let event = record.parse()?.event;
    if stream == artifacts::STREAM {
        let listing: ArtifactEvent = event.into_typed().map_err(unreadable)?;
        for blob in listing.blobs() {
            note(*blob, listing.digest());
        }
    } else if event.kind == checks::CHECKED {
        let files = CheckedArtifact::all_in(&event).map_err(unreadable)?;
        for blob in files.iter().filter_map(CheckedArtifact::blob) {
            note(blob, blob);
        }
    }
    Ok(())
}
