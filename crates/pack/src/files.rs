//! The files that checks read: found again, proved to be the same, and copied in.

use std::{borrow::Cow, collections::BTreeMap};

use gate_core::{
    Artifact, Digest, GateError, Text,
    log::{Log, Query},
};
use gate_dolibarr::Snapshot;
use gate_events::{checks::CheckedArtifact, workflows::WorkflowEvent};
use gate_values::{FileKind, text::WINDOWS_1252};

use crate::{
    Secrets,
    entry::{Body, Entry, RunEvent, file_name},
    folder::{Folder, safe_name},
    secrets,
};

pub(crate) const LARGEST_COPY: u64 = 64 << 20;
pub(crate) const LARGEST_SNAPSHOT: u64 = 1 << 30;

/// Finds the content of a file that a check read.
pub(crate) struct CheckedFiles<'a> {
    log: &'a dyn Log,
    /// The stream and `seq` of each event in which a workflow's stage produced an artifact. The
    /// event itself may be all that holds the content.
    produced: BTreeMap<Digest, (String, u64)>,
}

impl<'a> CheckedFiles<'a> {
    pub fn new<'e>(log: &'a dyn Log, entries: impl Iterator<Item = &'e Entry>) -> Self {
        let mut produced = BTreeMap::new();
        for entry in entries {
            if let Body::Run(RunEvent::Produced(digest)) = entry.body {
                produced.insert(digest, (entry.raw_stream.clone(), entry.seq));
            }
        }
        Self { log, produced }
    }

    /// The very bytes that were checked, if they are still to be had.
    pub async fn open(
        &self,
        file: &CheckedArtifact,
        limit: u64,
    ) -> Result<Option<Vec<u8>>, GateError> {
        if file.size > limit {
            return Ok(None);
        }
        if let Some(stored) = gate_engine::open_artifact(self.log, file.digest, &file.name).await? {
            return Ok(Some(stored.read(limit)?.into_owned()));
        }

        let bytes = if let Some((stream, seq)) = self.produced.get(&file.digest) {
            self.content_of_event(stream, *seq).await?
        } else if let Some(path) = &file.path {
            Artifact::from_path(path)
                .read(file.size)
                .ok()
                .map(Cow::into_owned)
        } else {
            None
        };
        Ok(bytes.filter(|bytes| Digest::of(bytes) == file.digest))
    }

    /// The snapshot that was checked, if it is still to be had and is one.
    pub async fn open_snapshot(
        &self,
        file: &CheckedArtifact,
    ) -> Result<Option<Snapshot>, GateError> {
        let bytes = self.open(file, LARGEST_SNAPSHOT).await?;
        Ok(bytes.and_then(|bytes| Snapshot::read(&bytes).ok()))
    }

    async fn content_of_event(&self, stream: &str, seq: u64) -> Result<Option<Vec<u8>>, GateError> {
        let query = Query::stream(stream).after(seq.saturating_sub(1)).limit(1);
        let Some(stored) = self.log.events(&query).await?.pop() else {
            return Ok(None);
        };
        match stored.event.into_typed()? {
            WorkflowEvent::ArtifactCreatedEvent { output, .. } => {
                Ok(output.content.map(String::into_bytes))
            }
            _ => Ok(None),
        }
    }
}

/// A file that the pack should hold.
#[derive(Debug, Clone)]
pub(crate) struct FileCopy {
    pub name: String,
    /// The digest of the original.
    pub digest: Digest,
    pub state: CopyState,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum CopyState {
    /// It is at this path in the pack.
    Exact(String),
    /// It is a text, and is at this path with its secrets masked.
    Masked(String),
    /// It holds a secret, and is no text.
    Withheld,
    /// It is too large, or has changed or gone since its check.
    Lost,
}

impl CopyState {
    /// What a reader must be told, unless the copy is exact.
    pub fn remark(&self) -> Option<Text> {
        let remark = match self {
            Self::Exact(_) => return None,
            Self::Masked(_) => Text::new(
                "A secret is masked in this copy.",
                "Un secret est masqué dans cette copie.",
            ),
            Self::Withheld => Text::new(
                "Withheld: it holds a secret.",
                "Retiré, car il contient un secret.",
            ),
            Self::Lost => Text::new(
                "Not copied: it was erased, has changed or gone since its check, or exceeds 64 \
                 MiB.",
                "Non copié, car effacé, modifié ou disparu depuis son contrôle, ou de plus de 64 \
                 Mio.",
            ),
        };
        Some(remark)
    }
}

impl FileCopy {
    /// Where it is in the pack, if it is there.
    pub fn path(&self) -> Option<&str> {
        match &self.state {
            CopyState::Exact(path) | CopyState::Masked(path) => Some(path),
            CopyState::Withheld | CopyState::Lost => None,
        }
    }
}

/// Copies files into the pack, once each and without their secrets.
pub(crate) struct Copier<'a> {
    pub originals: CheckedFiles<'a>,
    pub secrets: &'a Secrets,
    pub folder: Folder,
    pub copies: BTreeMap<Digest, FileCopy>,
}

impl Copier<'_> {
    /// Copies a checked file into a subfolder, unless the pack has it already.
    pub async fn copy(
        &mut self,
        subfolder: &str,
        file: &CheckedArtifact,
    ) -> Result<FileCopy, GateError> {
        if let Some(known) = self.copies.get(&file.digest) {
            return Ok(known.clone());
        }
        match self.originals.open(file, LARGEST_COPY).await? {
            Some(bytes) => self.put(subfolder, &file.name, &bytes),
            None => Ok(self.remember(&file.name, file.digest, CopyState::Lost)),
        }
    }

    /// The same for a file that has been read.
    pub fn put(
        &mut self,
        subfolder: &str,
        name: &str,
        bytes: &[u8],
    ) -> Result<FileCopy, GateError> {
        let digest = Digest::of(bytes);
        if let Some(known) = self.copies.get(&digest)
            && known.state != CopyState::Lost
        {
            return Ok(known.clone());
        }

        let kind = FileKind::of(bytes);
        let extension = match kind {
            None => "txt",
            Some(FileKind::Pdf) => "pdf",
            Some(FileKind::Xlsx) => "xlsx",
            Some(_) => "bin",
        };
        let name = self.secrets.mask(name);
        let path = format!("{subfolder}/{}", safe_name(&name, digest, extension));
        let state = self.write(path, bytes, kind)?;
        Ok(self.remember(&name, digest, state))
    }

    /// Unicode text and a bank's export are masked. Any other file cannot be, so a secret keeps it
    /// out.
    fn write(
        &mut self,
        path: String,
        bytes: &[u8],
        kind: Option<FileKind>,
    ) -> Result<CopyState, GateError> {
        if kind.is_none()
            && let Some(Ok(text)) = gate_bank::decode(bytes)
        {
            if let Cow::Owned(masked) = self.secrets.mask(&text) {
                self.folder.add(&path, masked)?;
                return Ok(CopyState::Masked(path));
            }
        } else if self.holds_secret(bytes, kind) {
            return Ok(CopyState::Withheld);
        }
        self.folder.add(&path, bytes)?;
        Ok(CopyState::Exact(path))
    }

    fn holds_secret(&self, bytes: &[u8], kind: Option<FileKind>) -> bool {
        let lossy = String::from_utf8_lossy(bytes);
        if self.secrets.is_in(&lossy) {
            return true;
        }
        match kind {
            Some(FileKind::Xlsx | FileKind::Zip) => {
                secrets::are_in_workbook(self.secrets, bytes)
                    || secrets::are_in_statement(self.secrets, bytes)
            }
            // Its charset is unknown, so each likely one is searched. UTF-16 without its mark has a
            // NUL beside each letter, which would hide a secret.
            None => {
                let (western, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
                [lossy, western]
                    .iter()
                    .any(|text| !self.secrets.find(&text.replace('\0', "")).is_empty())
            }
            Some(_) if bytes.iter().take(2).any(|byte| *byte == 0) => {
                !self.secrets.find(&lossy.replace('\0', "")).is_empty()
            }
            Some(_) => false,
        }
    }

    fn remember(&mut self, name: &str, digest: Digest, state: CopyState) -> FileCopy {
        let copy = FileCopy {
            name: file_name(name).to_owned(),
            digest,
            state,
        };
        self.copies.insert(digest, copy.clone());
        copy
    }
}
