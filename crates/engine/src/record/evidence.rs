use std::{path::PathBuf, sync::Arc, time::SystemTime};

use gate_core::{
    Artifact, Context, Digest, DynGate, GateError, Inputs,
    log::{Log, MAX_BLOB_BYTES},
};
use gate_events::checks::CheckedArtifact;

use crate::{Engine, MAX_ARTIFACT_BYTES, contain, open_artifact};

/// The artifacts of a recorded check, pinned so that the record describes what the gate really read.
#[derive(Default)]
pub(crate) struct Evidence(Vec<Pinned>);

struct Pinned {
    input: String,
    artifact: Artifact,
    size: u64,
    /// The content of an artifact that is small enough to be stored with its check.
    bytes: Option<Vec<u8>>,
    /// A larger one has none until the evidence is sealed.
    digest: Option<Digest>,
    path: Option<PathBuf>,
    modified: Option<SystemTime>,
}

impl Evidence {
    pub(crate) async fn gather(
        gate: &Arc<dyn DynGate>,
        inputs: &Inputs,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let (is_quick, gate, inputs) = (
            contain::is_quick(gate.as_ref(), inputs),
            Arc::clone(gate),
            inputs.clone(),
        );
        let pinned = move || {
            gate.redact_inputs(&inputs)?
                .iter()
                .map(|(input, artifact)| pin(input, artifact))
                .collect()
        };
        let mut pinned: Vec<Pinned> = if is_quick {
            pinned()
        } else {
            cx.blocking(move |_| pinned()).await
        }?;
        // What came from another machine lies in a file only for the time of the check.
        pinned
            .iter_mut()
            .filter(|_| cx.scope().remote)
            .for_each(|pinned| pinned.path = None);
        Ok(Self(pinned))
    }

    /// Hashes and stores the large artifacts, and fails if one was written to since it was gathered.
    ///
    /// Only a verdict needs it, so a check that ends in an error, as past a limit, reads no file for its digest.
    pub(crate) async fn seal(&mut self, engine: &Engine, cx: &Context) -> Result<(), GateError> {
        for pinned in self.0.iter_mut().filter(|pinned| pinned.digest.is_none()) {
            let artifact = pinned.artifact.clone();
            let digest = cx.blocking(move |_| artifact.digest()).await?;
            if pinned.artifact.size()? != pinned.size
                || modified(&pinned.artifact) != pinned.modified
            {
                return Err(GateError::Input(format!(
                    "{} changed while it was being checked",
                    pinned.artifact.name()
                )));
            }
            if pinned.size <= MAX_ARTIFACT_BYTES {
                engine.store_hashed(&pinned.artifact, digest).await?;
            }
            pinned.digest = Some(digest);
        }
        Ok(())
    }

    /// Says which artifacts of a sealed check the log does not hold.
    pub(crate) fn notes(&self) -> Vec<String> {
        let note = |pinned: &Pinned| {
            let replay = match pinned.path {
                Some(_) => "replays only while that file stays as it is",
                None => "cannot be replayed",
            };
            format!(
                "{} is over 1 GiB, so it is not stored, and this check {replay}",
                pinned.artifact.name()
            )
        };
        self.0
            .iter()
            .filter(|pinned| pinned.digest.is_some() && pinned.size > MAX_ARTIFACT_BYTES)
            .map(note)
            .collect()
    }

    pub(crate) fn inputs(&self) -> Inputs {
        self.0
            .iter()
            .map(|pinned| (&pinned.input, pinned.artifact.clone()))
            .collect()
    }

    pub(crate) fn references(&self) -> Vec<CheckedArtifact> {
        let reference = |Pinned {
                             input,
                             artifact,
                             size,
                             digest,
                             path,
                             ..
                         }: &Pinned| {
            let (input, name) = (input.clone(), artifact.name().to_owned());
            Some(CheckedArtifact {
                input,
                name,
                size: *size,
                digest: (*digest)?,
                path: path.clone(),
            })
        };
        self.0.iter().filter_map(reference).collect()
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = (Digest, Vec<u8>)> {
        self.0
            .iter()
            .filter_map(|pinned| pinned.digest.zip(pinned.bytes.clone()))
    }
}

fn pin(input: &str, artifact: &Artifact) -> Result<Pinned, GateError> {
    let (input, size) = (input.to_owned(), artifact.size()?);
    if size > MAX_BLOB_BYTES as u64 {
        let unstored = artifact.path().filter(|_| size > MAX_ARTIFACT_BYTES);
        let path = unstored
            .and_then(|path| dunce::canonicalize(path).ok())
            .filter(|path| path.to_str().is_some());
        let modified = modified(artifact);
        return Ok(Pinned {
            input,
            artifact: artifact.clone(),
            size,
            bytes: None,
            digest: None,
            path,
            modified,
        });
    }
    let bytes = artifact.read(MAX_BLOB_BYTES as u64)?.into_owned();
    let (artifact, size) = (
        Artifact::from_bytes(artifact.name(), bytes.as_slice()),
        bytes.len() as u64,
    );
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

/// The artifact as it was checked, or why it cannot be had.
pub(crate) async fn reopen(
    checked: &CheckedArtifact,
    log: &dyn Log,
    cx: &Context,
) -> Result<Artifact, GateError> {
    if let Some(stored) = open_artifact(log, checked.digest, &checked.name).await? {
        return Ok(stored);
    }
    let Some(path) = &checked.path else {
        return Err(GateError::Input(format!(
            "{} is not in the store",
            checked.name
        )));
    };
    let artifact = Artifact::from_path(path);
    let (found, size, digest) = (artifact.clone(), checked.size, checked.digest);
    if cx
        .blocking(move |_| Ok(found.size()? == size && found.digest()? == digest))
        .await?
    {
        Ok(artifact.named(&checked.name))
    } else {
        Err(GateError::Input(format!(
            "{} has changed since it was checked",
            artifact.name()
        )))
    }
}
