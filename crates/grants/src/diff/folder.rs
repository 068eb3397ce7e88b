//! The diffs of open requests are files beside the store. In the log, they would live on in its
//! free pages, backups and exports, and only the owner of a database could erase them.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use gate_core::{Context, GateError};
use serde_json::{Map, Value};
use tempfile::NamedTempFile;

use super::Diff;
use crate::desk::{self, OpenRequest};

/// A diff is written just before its request is recorded. One that still has none after this long
/// never will.
const LONGEST_RECORDING: Duration = Duration::from_secs(60);

/// The folder that has a file for each open request about an edit. The default keeps nothing.
#[derive(Debug, Clone, Default)]
pub struct Diffs(Option<PathBuf>);

impl Diffs {
    /// The key of [`GrantsConfig::diffs`](crate::GrantsConfig::diffs).
    pub const SETTING: &str = "diffs";

    /// The folder that these settings of the `grants` gate name.
    pub fn of(settings: &Map<String, Value>) -> Self {
        let folder = settings.get(Self::SETTING).and_then(Value::as_str);
        Self(folder.map(PathBuf::from))
    }

    pub(crate) fn at(folder: &Path) -> Self {
        Self(Some(folder.to_owned()))
    }

    /// An imported log may hold any id, and none may lead out of the folder.
    fn file(&self, id: &str) -> Option<PathBuf> {
        is_id(id).then_some(self.0.as_ref()?.join(id))
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.file(id).is_some_and(|file| file.exists())
    }

    /// The file appears whole, and only its owner can read it.
    pub(crate) fn keep(&self, id: &str, diff: &Diff) -> io::Result<()> {
        let (Some(folder), Some(file)) = (&self.0, self.file(id)) else {
            return Ok(());
        };
        fs::create_dir_all(folder)?;
        let draft = NamedTempFile::new_in(folder)?;
        fs::write(&draft, serde_json::to_vec(diff)?)?;
        draft.persist(file)?;
        Ok(())
    }

    /// The [open requests](desk::open_requests), each with its diff if that is here.
    pub async fn open_requests(&self, cx: &Context) -> Result<Vec<OpenRequest>, GateError> {
        let mut requests = desk::open_requests(cx).await?;
        for open in &mut requests {
            let bytes = self.file(&open.id).and_then(|file| fs::read(file).ok());
            open.diff = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        }
        Ok(requests)
    }

    /// Whether there is nothing to erase.
    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    fn entries(&self) -> impl Iterator<Item = fs::DirEntry> + use<> {
        let listing = self.0.as_ref().and_then(|folder| fs::read_dir(folder).ok());
        listing.into_iter().flatten().flatten()
    }

    /// Erases the diffs of the requests that have been answered, withdrawn or erased, or have
    /// lapsed. A failure is logged, and the next call tries again.
    pub async fn erase_closed(&self, cx: &Context) {
        for entry in self.entries() {
            if let Err(error) = erase_if_closed(&entry, cx).await {
                tracing::warn!("cannot erase {}: {error}", entry.path().display());
            }
        }
    }
}

fn is_id(name: &str) -> bool {
    name.strip_prefix('r')
        .is_some_and(|digits| digits.chars().all(|digit| digit.is_ascii_hexdigit()))
}

async fn erase_if_closed(entry: &fs::DirEntry, cx: &Context) -> io::Result<()> {
    let name = entry.file_name().to_string_lossy().into_owned();
    // `NamedTempFile` begins its names so.
    if !is_id(&name) && !name.starts_with(".tmp") {
        return Ok(());
    }
    let is_wanted = match desk::is_open(cx, &name).await.map_err(io::Error::other)? {
        Some(is_open) => is_open,
        None => is_recent(entry),
    };
    if is_wanted {
        return Ok(());
    }
    match fs::remove_file(entry.path()) {
        // Another process has just erased it.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn is_recent(entry: &fs::DirEntry) -> bool {
    let written = entry.metadata().and_then(|file| file.modified());
    written.is_ok_and(|written| written.elapsed().unwrap_or_default() < LONGEST_RECORDING)
}
