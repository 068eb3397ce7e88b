use std::{
    borrow::Cow,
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

/// A path, or a guard that deletes its temporary file when it is dropped.
trait FilePath: AsRef<Path> + Debug + Send + Sync + RefUnwindSafe {}

impl dyn FilePath {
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

    /// A regular file that lasts as long as `owner`, which is dropped with the artifact's last
    /// clone.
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
            Content::File(file) => Some(file.path()),
        }
    }

    /// If this is a folder, what it holds directly, by name. Else the artifact itself.
    ///
    /// It leaves out what systems, editors and git leave behind, folders whose name begins with a
    /// dot, and `.env` files.
    pub fn files(&self) -> Result<Vec<Self>, GateError> {
        let Some(folder) = self.path().filter(|path| path.is_dir()) else {
            return Ok(vec![self.clone()]);
        };
        let unreadable = |cause| self.read_error(cause);

        let mut names = Vec::new();
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if !is_ignored(&entry.path()) {
                names.push(entry.file_name());
            }
        }
        names.sort();

        let mut files = Vec::new();
        for name in names {
            let shown = Path::new(&self.name).join(&name).display().to_string();
            files.push(Self::from_path(folder.join(name)).named(shown));
        }
        Ok(files)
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
                regular_size(file.path()).map_err(|cause| self.read_error(cause))
            }
        }
    }

    /// Opens the stream at a byte offset.
    pub fn open(&self, offset: u64) -> Result<Box<dyn Read + Send>, GateError> {
        match &self.content {
            Content::Bytes(bytes) => {
                let mut cursor = Cursor::new(Arc::clone(bytes));
                cursor.set_position(offset);
                Ok(Box::new(cursor))
            }
            Content::File(file) => {
                let file = open_at(file.path(), offset).map_err(|cause| self.read_error(cause))?;
                Ok(Box::new(file))
            }
        }
    }

    /// Reads everything, or refuses at once beyond `limit` bytes.
    pub fn read(&self, limit: u64) -> Result<Cow<'_, [u8]>, GateError> {
        self.check_size(self.size()?, limit)?;
        if let Content::Bytes(bytes) = &self.content {
            return Ok(Cow::Borrowed(bytes));
        }

        // The file may have grown since its size was read.
        let mut bytes = Vec::new();
        self.open(0)?
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|cause| self.read_error(cause))?;
        self.check_size(bytes.len() as u64, limit)?;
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

    fn check_size(&self, size: u64, limit: u64) -> Result<(), GateError> {
        if size > limit {
            return Err(GateError::Limit(format!(
                "{} holds {size} bytes, and the limit is {limit}",
                self.name
            )));
        }
        Ok(())
    }
}

/// What systems, editors and git leave in a folder: `.DS_Store`, `~$books.xlsx`, `plan.md~`.
///
/// A leading dot is not enough: `.x.json` is someone's work. `.env` holds secrets, which no log
/// should keep.
fn is_ignored(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let mut patterns = include_str!("../data/ignored-files.txt").lines();

    let is_listed = patterns.any(|pattern| match pattern.split_once('*') {
        _ if pattern.starts_with("# ") => false,
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    });
    is_listed || name.starts_with('.') && path.is_dir()
}

fn open_at(path: &Path, offset: u64) -> io::Result<File> {
    regular_size(path)?;
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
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
