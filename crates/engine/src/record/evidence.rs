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
    input: String,
    artifact: Artifact,
    size: u64,
    /// The content of an artifact that is stored whole.
    bytes: Option<Vec<u8>>,
    /// A larger one has none until the evidence is sealed.
    digest: Option<Digest>,
    path: Option<PathBuf>,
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
        pinned.iter_mut().filter(|_| cx.scope().remote).for_each(|pinned| pinned.path = None);
        Ok(Self(pinned))
    }

    /// Hashes the large artifacts, and fails if one was written to since it was gathered.
    ///
    /// Only a verdict needs it, so a check that ends in an error, as past a limit, reads no file for its digest.
    pub(crate) async fn seal(&mut self, cx: &Context) -> Result<(), GateError> {
        for pinned in self.0.iter_mut().filter(|pinned| pinned.digest.is_none()) {
            let artifact = pinned.artifact.clone();
            pinned.digest = Some(cx.blocking(move |_| artifact.digest()).await?);
            if pinned.artifact.size()? != pinned.size || modified(&pinned.artifact) != pinned.modified {
                return Err(GateError::Input(format!("{} changed while it was being checked", pinned.artifact.name())));
            }
        }
        Ok(())
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.0.iter().map(|pinned| (&pinned.input, pinned.artifact.clone())).collect()
    }

    pub(crate) fn references(&self) -> Vec<Reference> {
        let reference = |Pinned { input, artifact, size, digest, path, .. }: &Pinned| {
            let (input, name) = (input.clone(), artifact.name().to_owned());
            Some(Reference { input, name, size: *size, digest: (*digest)?, path: path.clone() })
        };
        self.0.iter().filter_map(reference).collect()
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = (Digest, Vec<u8>)> {
        self.0.iter().filter_map(|pinned| pinned.digest.zip(pinned.bytes.clone()))
    }
}

fn pin(input: &str, artifact: &Artifact) -> Result<Pinned, GateError> {
    let (input, size) = (input.to_owned(), artifact.size()?);
    if size > MAX_BLOB_BYTES as u64 {
        let path =
            artifact.path().and_then(|path| dunce::canonicalize(path).ok()).filter(|path| path.to_str().is_some());
        let modified = modified(artifact);
        return Ok(Pinned { input, artifact: artifact.clone(), size, bytes: None, digest: None, path, modified });
    }
    let bytes = artifact.read(MAX_BLOB_BYTES as u64)?.into_owned();
    let (artifact, size) = (Artifact::from_bytes(artifact.name(), bytes.as_slice()), bytes.len() as u64);
    Ok(Pinned {
        input,
        artifact,
        size,
        digest: Some(Digest::of(&bytes)),
        bytes: Some(bytes),
        path: None,
        modified: None,
    })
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
