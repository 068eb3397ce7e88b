//! The files that checks read: found again, proved to be the same, and copied in.

use std::{borrow::Cow, collections::BTreeMap};

use gate_core::{
    Artifact, Digest, GateError, Lang,
    log::{Log, Query},
};
use gate_values::{FileKind, text};

use crate::{
    Secrets,
    entry::{Entry, Reference, file_name},
    folder::{Folder, safe_name},
    secrets,
};

pub(crate) const LARGEST_COPY: u64 = 64 << 20;
pub(crate) const LARGEST_SNAPSHOT: u64 = 1 << 30;

/// Where the content of a checked file may be.
pub(crate) struct Shelf<'a> {
    log: &'a dyn Log,
    /// The stream and `seq` of what workflows produced, which is not stored apart when it is large.
    produced: BTreeMap<Digest, (String, u64)>,
}

impl<'a> Shelf<'a> {
    pub fn new<'e>(log: &'a dyn Log, entries: impl Iterator<Item = &'e Entry>) -> Self {
        let created = entries.filter(|entry| entry.kind() == "ArtifactCreatedEvent");
        let place = |entry: &Entry| {
            Some((
                entry.text("/digest").parse().ok()?,
                (entry.stream.clone(), entry.seq),
            ))
        };
        Self {
            log,
            produced: created.filter_map(place).collect(),
        }
    }

    /// The very bytes that were checked, if they are still to be had.
    pub async fn open(&self, file: &Reference, limit: u64) -> Result<Option<Vec<u8>>, GateError> {
        let is_same = |bytes: &Vec<u8>| Digest::of(bytes) == file.digest;
        if file.size > limit {
            return Ok(None);
        }
        if let Some(stored) = gate_engine::open_artifact(self.log, file.digest, &file.name).await? {
            return Ok(Some(stored.read(limit)?.into_owned()));
        }
        if let Some((stream, seq)) = self.produced.get(&file.digest) {
            let event = self
                .log
                .events(&Query::stream(stream).after(seq.saturating_sub(1)).limit(1))
                .await?
                .pop();
            let content =
                event.and_then(|stored| Some(stored.event.fields.get("content")?.as_str()?.into()));
            return Ok(content.filter(is_same));
        }
        let read = |path| {
            Artifact::from_path(path)
                .read(limit.min(file.size))
                .ok()
                .map(Cow::into_owned)
        };
        Ok(file.path.as_ref().and_then(read).filter(is_same))
    }
}

/// A file that the pack should hold.
#[derive(Debug, Clone)]
pub(crate) struct Copy {
    pub name: String,
    /// That of the original.
    pub digest: Digest,
    pub state: State,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum State {
    /// At this path in the pack.
    Exact(String),
    /// A text, with its secrets masked.
    Masked(String),
    /// It holds a secret, and is no text.
    Withheld,
    /// It is too large, or has changed or gone since its check.
    Lost,
}

impl State {
    /// What a reader must be told, unless the copy is exact.
    pub fn remark(&self, lang: Lang) -> Option<&'static str> {
        Some(match self {
            Self::Exact(_) => return None,
            Self::Masked(_) => lang.pick("A secret is masked in this copy.", "Un secret est masqué dans cette copie."),
            Self::Withheld => lang.pick("Withheld: it holds a secret.", "Retiré, car il contient un secret."),
            Self::Lost => lang.pick(
                "Not copied: it was erased, has changed or gone since its check, or exceeds 64 MiB.",
                "Non copié, car effacé, modifié ou disparu depuis son contrôle, ou de plus de 64 Mio.",
            ),
        })
    }
}

impl Copy {
    pub fn path(&self) -> Option<&str> {
        match &self.state {
            State::Exact(path) | State::Masked(path) => Some(path),
            State::Withheld | State::Lost => None,
        }
    }
}

pub(crate) struct Files<'a> {
    pub shelf: Shelf<'a>,
    pub secrets: &'a Secrets,
    pub folder: Folder,
    pub copies: BTreeMap<Digest, Copy>,
}

impl Files<'_> {
    /// Copies a checked file into a subfolder, unless the pack has it already.
    pub async fn copy(&mut self, subfolder: &str, file: &Reference) -> Result<Copy, GateError> {
        if let Some(known) = self.copies.get(&file.digest) {
            return Ok(known.clone());
        }
        match self.shelf.open(file, LARGEST_COPY).await? {
            Some(bytes) => self.put(subfolder, &file.name, &bytes),
            None => Ok(self.note(&file.name, file.digest, State::Lost)),
        }
    }

    pub fn put(&mut self, subfolder: &str, name: &str, bytes: &[u8]) -> Result<Copy, GateError> {
        let (digest, kind, name) = (
            Digest::of(bytes),
            FileKind::of(bytes),
            self.secrets.mask(name),
        );
        if let Some(known) = self
            .copies
            .get(&digest)
            .filter(|known| known.state != State::Lost)
        {
            return Ok(known.clone());
        }
        let extension = match kind {
            None => "txt",
            Some(FileKind::Pdf) => "pdf",
            Some(FileKind::Xlsx) => "xlsx",
            Some(_) => "bin",
        };
        let path = format!("{subfolder}/{}", safe_name(&name, digest, extension));
        let text = kind.is_none().then(|| text::decode(bytes).ok()).flatten();
        let state = match text.as_deref().map(|text| self.secrets.mask(text)) {
            Some(Cow::Owned(masked)) => self
                .folder
                .add(&path, masked)
                .map(|()| State::Masked(path))?,
            None if self.secrets.is_in(&String::from_utf8_lossy(bytes)) => State::Withheld,
            None if kind == Some(FileKind::Xlsx)
                && secrets::are_in_workbook(self.secrets, bytes) =>
            {
                State::Withheld
            }
            _ => self.folder.add(&path, bytes).map(|()| State::Exact(path))?,
        };
        Ok(self.note(&name, digest, state))
    }

    fn note(&mut self, name: &str, digest: Digest, state: State) -> Copy {
        let copy = Copy {
            name: file_name(name).to_owned(),
            digest,
            state,
        };
        self.copies.insert(digest, copy.clone());
        copy
    }
}
