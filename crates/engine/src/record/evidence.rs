use std::{path::PathBuf, sync::Arc, time::SystemTime};

use gate_core::{
    Artifact, Context, Digest, DynGate, GateError, Inputs,
    log::{Log, MAX_BLOB_BYTES},
};
use serde::{Deserialize, Serialize};

use crate::contain;

/// The artifacts of a recorded check, pinned so that the record describes what the gate really read.
#[derive(Default)]
pub(crate) struct Evidence(Vec<Pinned>);

struct Pinned {
    reference: Reference,
    artifact: Artifact,
    /// The content of an artifact that is stored whole.
    bytes: Option<Vec<u8>>,
    modified: Option<SystemTime>,
}

/// How a replay finds an artifact again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub(crate) input: String,
    pub(crate) name: String,
    size: u64,
    digest: Digest,
    /// Only for a file too large to be stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
}

impl Evidence {
    pub(crate) async fn gather(gate: &Arc<dyn DynGate>, inputs: &Inputs, cx: &Context) -> Result<Self, GateError> {
        let (is_quick, gate, inputs) = (contain::is_quick(gate.as_ref(), inputs), Arc::clone(gate), inputs.clone());
        let pinned =
            move || gate.redact_inputs(&inputs)?.iter().map(|(input, artifact)| pin(input, artifact)).collect();
        let mut pinned: Vec<Pinned> = if is_quick { pinned() } else { cx.blocking(move |_| pinned()).await }?;
        // What came from another machine lies in a file only for the time of the check.
        pinned.iter_mut().filter(|_| cx.scope().remote).for_each(|pinned| pinned.reference.path = None);
        Ok(Self(pinned))
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.0.iter().map(|pinned| (&pinned.reference.input, pinned.artifact.clone())).collect()
    }

    pub(crate) fn references(&self) -> Vec<Reference> {
        self.0.iter().map(|pinned| pinned.reference.clone()).collect()
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = (Digest, Vec<u8>)> {
        self.0.iter().filter_map(|pinned| Some((pinned.reference.digest, pinned.bytes.clone()?)))
    }

    /// Fails if a large file was written to between its digest and the end of the check.
    pub(crate) fn still_current(&self) -> Result<(), GateError> {
        for Pinned { reference, artifact, modified: then, .. } in &self.0 {
            if artifact.size()? != reference.size || modified(artifact) != *then {
                return Err(GateError::Input(format!("{} changed while it was being checked", reference.name)));
            }
        }
        Ok(())
    }
}

fn pin(input: &str, artifact: &Artifact) -> Result<Pinned, GateError> {
    let (input, name, size) = (input.to_owned(), artifact.name().to_owned(), artifact.size()?);
    if size > MAX_BLOB_BYTES as u64 {
        let path = artifact.path().and_then(|path| path.canonicalize().ok()).filter(|path| path.to_str().is_some());
        let modified = modified(artifact);
        let reference = Reference { input, name, size, digest: artifact.digest()?, path };
        return Ok(Pinned { reference, artifact: artifact.clone(), bytes: None, modified });
    }
    let bytes = artifact.read(MAX_BLOB_BYTES as u64)?.into_owned();
    let artifact = Artifact::from_bytes(&name, bytes.as_slice());
    let reference = Reference { input, name, size: bytes.len() as u64, digest: Digest::of(&bytes), path: None };
    Ok(Pinned { reference, artifact, bytes: Some(bytes), modified: None })
}

fn modified(artifact: &Artifact) -> Option<SystemTime> {
    artifact.path()?.metadata().ok()?.modified().ok()
}

impl Reference {
    /// The artifact as it was checked, or why it cannot be had.
    pub(crate) async fn reopen(&self, log: &dyn Log, cx: &Context) -> Result<Artifact, GateError> {
        let artifact = match (log.blob(self.digest).await?, &self.path) {
            (Some(bytes), _) => Artifact::from_bytes(&self.name, bytes),
            (None, Some(path)) => Artifact::from_path(path),
            (None, None) => {
                return Err(GateError::Input(format!("{} was too large to be stored, and has no file", self.name)));
            }
        };
        let (found, size, digest) = (artifact.clone(), self.size, self.digest);
        if cx.blocking(move |_| Ok(found.size()? == size && found.digest()? == digest)).await? {
            Ok(artifact.named(&self.name))
        } else {
            Err(GateError::Input(format!("{} has changed since it was checked", artifact.name())))
        }
    }
}
