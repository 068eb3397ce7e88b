use std::collections::BTreeMap;

use gate_core::{
    Digest, GateError,
    log::{self, Checkpoint, Log, LogError, Query, Record, Verification},
};
use gate_events::checks::{self, CheckedArtifact};
use gate_events::{
    artifacts::{self, ArtifactEvent},
    erasure::NEVER_ERASED,
};
use serde::Deserialize;

use crate::Engine;

const PAGE: usize = 256;
const MOST_PROBLEMS: usize = 100;

impl Engine {
    /// [Verifies](log::verify) the log, and that it holds every artifact that was stored and not erased.
    pub async fn verify(&self, since: Option<Checkpoint>) -> Result<Verification, GateError> {
        let log = self.log()?.as_ref();
        let mut found = log::verify(log, since).await?;
        match losses(log).await {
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

/// The first event that needs a blob.
struct Need {
    artifact: Digest,
    stream: String,
    seq: u64,
}

async fn losses(log: &dyn Log) -> Result<Vec<String>, LogError> {
    let mut problems = Vec::new();
    let mut needs = BTreeMap::new();
    let mut position = 0;
    loop {
        let page = log.scan(position, PAGE).await?;
        let Some((last, _)) = page.last() else { break };
        position = *last;
        for (_, record) in &page {
            if record.is_erased() {
                // A forged erasure leaves every checkpoint intact, so it must not be a way to undo a revocation.
                if NEVER_ERASED.contains(&record.stream.as_str()) && problems.len() < MOST_PROBLEMS
                {
                    problems.push(format!(
                        "event {} of `{}` is erased, and gate erases none there",
                        record.seq, record.stream
                    ));
                }
                continue;
            }
            for (artifact, blob) in blobs_of(record)? {
                needs.entry(blob).or_insert_with(|| Need {
                    artifact,
                    stream: record.stream.clone(),
                    seq: record.seq,
                });
            }
        }
    }
    for (
        blob,
        Need {
            artifact,
            stream,
            seq,
        },
    ) in needs
    {
        if problems.len() >= MOST_PROBLEMS {
            break;
        }
        if log.blob(blob).await?.is_some() {
            continue;
        }
        // It may have been erased since the scan.
        let again = log
            .read(&Query::stream(&stream).after(seq.saturating_sub(1)).limit(1))
            .await?;
        let problem = format!("the artifact {artifact} of event {seq} of `{stream}` is missing");
        if !again.iter().any(Record::is_erased) && !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    Ok(problems)
}

/// The blobs that an event says the store holds, each after its artifact's digest.
fn blobs_of(record: &Record) -> Result<Vec<(Digest, Digest)>, LogError> {
    let unreadable = || {
        LogError::Damaged(format!(
            "event {} of `{}` cannot be read",
            record.seq, record.stream
        ))
    };
    let event = record.parse()?.event;
    if record.stream == artifacts::STREAM {
        let listing: ArtifactEvent = event.into_typed().map_err(|_| unreadable())?;
        return Ok(listing
            .blobs()
            .iter()
            .map(|blob| (listing.digest(), *blob))
            .collect());
    }
    let Some(listed) = event
        .fields
        .get("artifacts")
        .filter(|_| event.kind == checks::CHECKED)
    else {
        return Ok(Vec::new());
    };
    let references = Vec::<CheckedArtifact>::deserialize(listed).map_err(|_| unreadable())?;
    Ok(references
        .iter()
        .filter_map(CheckedArtifact::blob)
        .map(|digest| (digest, digest))
        .collect())
}
