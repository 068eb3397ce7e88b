use std::{
    borrow::Cow,
    ffi::OsString,
    fmt::Debug,
    fs::File,
    io::{self, Cursor, Read, Seek, SeekFrom},
    panic::RefUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Digest, GateError, Location};

/// A named byte stream that can be opened any number of times. Clones are cheap.
#[derive(Debug, Clone)]
pub struct Artifact {
    name: String,
    content: Content,
}

#[derive(Debug, Clone)]
enum Content {
    Bytes(Arc<[u8]>),
    File(Arc<dyn FilePath>),
}

/// A path, or whatever keeps a temporary file in being.
trait FilePath: AsRef<Path> + Debug + Send + Sync + RefUnwindSafe {
    fn path(&self) -> &Path {
        self.as_ref()
    }
}

impl<T: AsRef<Path> + Debug + Send + Sync + RefUnwindSafe> FilePath for T {}

impl Artifact {
    /// The name of an artifact whose own is unknown: standard input, or text inside a request.
    pub const UNNAMED: &str = "-";

    /// A regular file, named by its path. Nothing is opened yet.
    pub fn from_path(path: impl Into<PathBuf>) -> Self {
        Self::from_temporary(path.into())
    }

    /// A regular file that lasts as long as `owner`, which is dropped with the artifact's last clone.
    pub fn from_temporary(
        owner: impl AsRef<Path> + Debug + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self {
            name: owner.as_ref().display().to_string(),
            content: Content::File(Arc::new(owner)),
        }
    }

    /// Bytes in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            content: Content::Bytes(bytes.into().into()),
        }
    }

    /// The same content under another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// The name that findings show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without its folders, if there is one.
    pub fn file_name(&self) -> Option<&str> {
        self.name
            .rsplit(['/', '\\'])
            .next()
            .filter(|name| *name != Self::UNNAMED)
    }

    /// The file behind the artifact, unless it is in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.content {
            Content::Bytes(_) => None,
            Content::File(file) => Some((**file).path()),
        }
    }

    /// If this is a folder, what it holds directly, by name. Else the artifact itself.
    ///
    /// It leaves out what systems, editors and git leave behind, folders whose name begins with a dot, and `.env` files.
    pub fn files(&self) -> Result<Vec<Self>, GateError> {
        let Some(folder) = self.path().filter(|path| path.is_dir()) else {
            return Ok(vec![self.clone()]);
        };
        let names = folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<OsString> = names.map_err(|cause| self.read_error(cause))?;
        names.retain(|name| !is_hidden(&folder.join(name)));
        names.sort();
        let shown = |name: &OsString| Path::new(&self.name).join(name).display().to_string();
        Ok(names
            .iter()
            .map(|name| Self::from_path(folder.join(name)).named(shown(name)))
            .collect())
    }

    /// The artifact as a whole, as the place of a finding.
    pub fn location(&self) -> Location {
        Location::new(&self.name)
    }

    /// The size in bytes.
    pub fn size(&self) -> Result<u64, GateError> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.len() as u64),
            Content::File(file) => {
                regular_size((**file).path()).map_err(|cause| self.read_error(cause))
            }
        }
    }

    /// Opens the stream at a byte offset.
    pub fn open(&self, offset: u64) -> Result<Box<dyn Read + Send>, GateError> {
        fn at(
            mut stream: impl Read + Seek + Send + 'static,
            offset: u64,
        ) -> io::Result<Box<dyn Read + Send>> {
            stream.seek(SeekFrom::Start(offset))?;
            Ok(Box::new(stream))
        }
        match &self.content {
            Content::Bytes(bytes) => at(Cursor::new(Arc::clone(bytes)), offset),
            Content::File(file) => {
                let path = (**file).path();
                regular_size(path).and_then(|_| at(File::open(path)?, offset))
            }
        }
        .map_err(|cause| self.read_error(cause))
    }

    /// Reads everything, or refuses at once beyond `limit` bytes.
    pub fn read(&self, limit: u64) -> Result<Cow<'_, [u8]>, GateError> {
        self.within(self.size()?, limit)?;
        if let Content::Bytes(bytes) = &self.content {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut bytes = Vec::new();
        self.open(0)?
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|cause| self.read_error(cause))?;
        self.within(bytes.len() as u64, limit)?;
        Ok(Cow::Owned(bytes))
    }

    /// The digest of the content.
    pub fn digest(&self) -> Result<Digest, GateError> {
        Digest::of_reader(self.open(0)?).map_err(|cause| self.read_error(cause))
    }

    /// The error for a failed read of this artifact's stream.
    pub fn read_error(&self, cause: io::Error) -> GateError {
        GateError::Read {
            artifact: self.name.clone(),
            cause,
        }
    }

    fn within(&self, size: u64, limit: u64) -> Result<(), GateError> {
        if size > limit {
            return Err(GateError::Limit(format!(
                "{} holds {size} bytes, and the limit is {limit}",
                self.name
            )));
        }
        Ok(())
    }
}

/// A leading dot is not enough: `.x.json` is someone's work. `.env` holds secrets, which no log should keep.
fn is_hidden(path: &Path) -> bool {
    const NAMES: &str =
        ".ds_store .localized .directory thumbs.db desktop.ini .keep .editorconfig .env .envrc";
    const STARTS: &str = "._ .git .hg .nfs .fuse_hidden .# .~lock. ~$ .env.";
    const DOTTED_ENDS: &str = ".swp .swo .swn .swx .kate-swp .tmp";
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    NAMES.split(' ').any(|known| name == known)
        || STARTS.split(' ').any(|start| name.starts_with(start))
        || name.ends_with('~')
        || name.starts_with('#') && name.ends_with('#')
        || name.starts_with('.')
            && (DOTTED_ENDS.split(' ').any(|end| name.ends_with(end)) || path.is_dir())
}

/// Opening a pipe could wait for ever, and it could not be opened again.
fn regular_size(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    match metadata.file_type() {
        kind if kind.is_file() => Ok(metadata.len()),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder, and a file is needed")),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}
