//! Which store the settings name, and how it is opened.

use std::{
    fmt,
    io::{Read, Write},
    path::{self, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use gate_core::log::{Log, LogError};
#[cfg(feature = "postgres")]
use gate_store::{PostgresLog, PostgresUrl};
use gate_store::{SqliteLog, Transferred};

/// Unlike `PGPASSWORD`, it cannot be meant for a database of a stage's own.
#[cfg(feature = "postgres")]
const PASSWORD: &str = "GATE_STORE_PASSWORD";

/// Where a store is. It is displayed without a password.
#[non_exhaustive]
pub enum Location {
    /// A SQLite file.
    File(PathBuf),
    /// A PostgreSQL database.
    #[cfg(feature = "postgres")]
    Postgres(PostgresUrl),
}

/// An open store.
#[non_exhaustive]
pub enum Store {
    /// In a SQLite file.
    Sqlite(SqliteLog),
    /// In a PostgreSQL database.
    #[cfg(feature = "postgres")]
    Postgres(PostgresLog),
}

impl Location {
    /// What is refused is not quoted, since it may hold a password.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        if lower.starts_with("postgres:") || lower.starts_with("postgresql:") {
            return Self::postgres(text);
        }
        if is_address(text) {
            bail!(
                "the store must be the path of a SQLite file, or a URL like \
                 postgres://USER@HOST/DATABASE"
            );
        }
        Ok(Self::File(text.into()))
    }

    #[cfg(feature = "postgres")]
    fn postgres(text: &str) -> Result<Self> {
        let url: PostgresUrl = text.parse()?;
        match std::env::var(PASSWORD) {
            Ok(password) if !password.is_empty() => Ok(Self::Postgres(url.or_password(password))),
            _ => Ok(Self::Postgres(url)),
        }
    }

    #[cfg(not(feature = "postgres"))]
    fn postgres(_: &str) -> Result<Self> {
        bail!("this gate was built without PostgreSQL; install it with the feature `postgres`")
    }

    /// The file, if the store is one.
    pub fn file(&self) -> Option<&path::Path> {
        match self {
            Self::File(path) => Some(path),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => None,
        }
    }

    /// How to name it from any folder, without a password.
    pub fn absolute(&self) -> Result<String> {
        let Some(file) = self.file() else {
            return Ok(self.to_string());
        };
        let absolute = path::absolute(file)?;
        let text = absolute.to_str().context("the store's path is not UTF-8")?;
        Ok(text.to_owned())
    }

    /// The variables that lead a child process to the same store, from any folder.
    pub fn variables(&self) -> Result<Vec<(&'static str, String)>> {
        let store = ("GATE_STORE", self.absolute()?);
        #[cfg(feature = "postgres")]
        if let Self::Postgres(url) = self
            && let Some(password) = url.password()
        {
            return Ok(vec![store, (PASSWORD, password)]);
        }
        Ok(vec![store])
    }

    /// Fails if the file could not be made. A database says so only when it is asked to.
    pub(crate) fn check_creatable(&self) -> Result<()> {
        let Some(file) = self.file() else {
            return Ok(());
        };
        let file = path::absolute(file)?;
        let folder = file
            .ancestors()
            .skip(1)
            .find(|above| above.exists())
            .context("the store has no folder")?;
        tempfile::tempfile_in(folder)
            .with_context(|| format!("cannot create a store under {}", folder.display()))?;
        Ok(())
    }

    /// Opens the store, and creates it if need be.
    pub async fn open(&self) -> Result<Store, LogError> {
        match self {
            Self::File(path) => SqliteLog::open(path).await.map(Store::Sqlite),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => PostgresLog::open(url).await.map(Store::Postgres),
        }
    }

    /// Opens the store, if there is one.
    pub async fn open_existing(&self) -> Result<Option<Store>, LogError> {
        match self {
            Self::File(path) => Ok(SqliteLog::open_existing(path).await?.map(Store::Sqlite)),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => Ok(PostgresLog::open_existing(url).await?.map(Store::Postgres)),
        }
    }
}

/// Whether it is meant as a database's address, and so is no file's name: `mysql://db` and
/// `host=db dbname=gate` both are.
pub(super) fn is_address(text: &str) -> bool {
    const STARTS: [&str; 5] = ["postgres:", "postgresql:", "host=", "dbname=", "password="];
    let is_keyword = |word: &str| STARTS.iter().any(|start| word.starts_with(start));
    text.contains("://") || text.to_lowercase().split(' ').any(is_keyword)
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

impl Store {
    /// The store as an engine takes it.
    pub fn into_log(self) -> Arc<dyn Log> {
        match self {
            Self::Sqlite(log) => Arc::new(log),
            #[cfg(feature = "postgres")]
            Self::Postgres(log) => Arc::new(log),
        }
    }

    pub(crate) async fn export(&self, out: Box<dyn Write + Send>) -> Result<Transferred, LogError> {
        match self {
            Self::Sqlite(log) => log.export(out).await,
            #[cfg(feature = "postgres")]
            Self::Postgres(log) => log.export(out).await,
        }
    }

    pub(crate) async fn import(&self, text: Box<dyn Read + Send>) -> Result<Transferred, LogError> {
        match self {
            Self::Sqlite(log) => log.import(text).await,
            #[cfg(feature = "postgres")]
            Self::Postgres(log) => log.import(text).await,
        }
    }
}
