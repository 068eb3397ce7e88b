use std::{path::PathBuf, sync::Arc, time::SystemTime};

use gate_core::{Artifact, Context, Digest, DynGate, GateError, Inputs, log::MAX_BLOB_BYTES};
use gate_events::checks::CheckedArtifact;

use crate::{Engine, MAX_ARTIFACT_BYTES, contain};

/// The artifacts of a recorded check, pinned so that the record describes what the gate really
/// read.
///
/// A small one is read into memory before the gate runs. A large one stays in its file, and is
/// [stored](Self::store_large) afterwards if it has not changed.
#[derive(Default)]
pub(crate) struct PinnedInputs(Vec<Pinned>);

struct Pinned {
    input: String,
    artifact: Artifact,
    size: u64,
    /// The content of a small artifact, which is stored with its check.
    bytes: Option<Vec<u8>>,
    /// A large artifact has none until it is stored.
    digest: Option<Digest>,
    /// Where a replay can find an artifact that is too large to be stored.
    path: Option<PathBuf>,
    modified: Option<SystemTime>,
}

impl PinnedInputs {
    pub(crate) async fn new(
        gate: &Arc<dyn DynGate>,
        inputs: &Inputs,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let mut all = if contain::is_quick(gate.as_ref(), inputs) {
            pin_redacted(gate.as_ref(), inputs)?
        } else {
            let gate = Arc::clone(gate);
            let inputs = inputs.clone();
            cx.blocking(move |_| pin_redacted(gate.as_ref(), &inputs))
                .await?
        };
        // What came from another machine lies in a file only for the time of the check.
        if cx.scope().remote {
            for pinned in &mut all {
                pinned.path = None;
            }
        }
        Ok(Self(all))
    }

    /// Hashes and stores the large artifacts, and fails if one was written to since it was pinned.
    ///
    /// Only a verdict needs it, so a check that ends in an error, as past a limit, reads no file
    /// for its digest.
    pub(crate) async fn store_large(
        &mut self,
        engine: &Engine,
        cx: &Context,
    ) -> Result<(), GateError> {
        for pinned in self.0.iter_mut().filter(|pinned| pinned.digest.is_none()) {
            let artifact = pinned.artifact.clone();
            let digest = cx.blocking(move |_| artifact.digest()).await?;
            if pinned.has_changed()? {
                let name = pinned.artifact.name();
                return Err(GateError::Input(format!(
                    "{name} changed while it was being checked"
                )));
            }
            if pinned.size <= MAX_ARTIFACT_BYTES {
                engine.store_hashed(&pinned.artifact, digest).await?;
            }
            pinned.digest = Some(digest);
        }
        Ok(())
    }

    /// Says which artifacts were checked and are too large for the log.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for pinned in &self.0 {
            if pinned.digest.is_none() || pinned.size <= MAX_ARTIFACT_BYTES {
                continue;
            }
            let name = pinned.artifact.name();
            let replay = match pinned.path {
                Some(_) => "replays only while that file stays as it is",
                None => "cannot be replayed",
            };
            notes.push(format!(
                "{name} is over 1 GiB, so it is not stored, and this check {replay}"
            ));
        }
        notes
    }

    /// What the gate is given.
    pub(crate) fn inputs(&self) -> Inputs {
        self.0
            .iter()
            .map(|pinned| (&pinned.input, pinned.artifact.clone()))
            .collect()
    }

    /// The artifacts that have a digest, as the log lists them.
    pub(crate) fn to_record(&self) -> Vec<CheckedArtifact> {
        self.0.iter().filter_map(Pinned::to_record).collect()
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = (Digest, Vec<u8>)> {
        self.0
            .iter()
            .filter_map(|pinned| pinned.digest.zip(pinned.bytes.clone()))
    }
}

fn pin_redacted(gate: &dyn DynGate, inputs: &Inputs) -> Result<Vec<Pinned>, GateError> {
    let mut all = Vec::new();
    for (input, artifact) in gate.redact_inputs(inputs)?.iter() {
        let size = artifact.size()?;
        if size > MAX_BLOB_BYTES as u64 {
            all.push(Pinned::in_place(input, artifact, size));
        } else {
            all.push(Pinned::in_memory(input, artifact)?);
        }
    }
    Ok(all)
}

impl Pinned {
    fn in_memory(input: &str, artifact: &Artifact) -> Result<Self, GateError> {
        let bytes = artifact.read(MAX_BLOB_BYTES as u64)?.into_owned();
        Ok(Self {
            input: input.to_owned(),
            artifact: Artifact::from_bytes(artifact.name(), bytes.as_slice()),
            size: bytes.len() as u64,
            digest: Some(Digest::of(&bytes)),
            bytes: Some(bytes),
            path: None,
            modified: None,
        })
    }

    fn in_place(input: &str, artifact: &Artifact, size: u64) -> Self {
        let is_unstorable = size > MAX_ARTIFACT_BYTES;
        Self {
            input: input.to_owned(),
            artifact: artifact.clone(),
            size,
            bytes: None,
            digest: None,
            path: if is_unstorable {
                recordable_path(artifact)
            } else {
                None
            },
            modified: modified(artifact),
        }
    }

    fn has_changed(&self) -> Result<bool, GateError> {
        Ok(self.artifact.size()? != self.size || modified(&self.artifact) != self.modified)
    }

    fn to_record(&self) -> Option<CheckedArtifact> {
        Some(CheckedArtifact {
            input: self.input.clone(),
            name: self.artifact.name().to_owned(),
            size: self.size,
            digest: self.digest?,
            path: self.path.clone(),
        })
    }
}

/// The file's canonical path, if JSON can hold it.
fn recordable_path(artifact: &Artifact) -> Option<PathBuf> {
    let path = dunce::canonicalize(artifact.path()?).ok()?;
    path.to_str().is_some().then_some(path)
}

fn modified(artifact: &Artifact) -> Option<SystemTime> {
    let metadata = artifact.path()?.metadata().ok()?;
    metadata.modified().ok()
}
