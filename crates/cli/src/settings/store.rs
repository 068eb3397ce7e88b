//! Which store the settings name, and how it is opened.

use std::{
    fmt,
    io::{Read, Write},
    path::{self, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use gate_core::log::{Log, LogError};
use gate_store::{PostgresLog, PostgresUrl, SqliteLog, Transferred};

/// Unlike `PGPASSWORD`, it cannot be meant for a database of a stage's own.
const PASSWORD: &str = "GATE_STORE_PASSWORD";

/// It is shown without a password.
pub enum Location {
    File(PathBuf),
    Postgres(PostgresUrl),
}

pub enum Store {
    Sqlite(SqliteLog),
    Postgres(PostgresLog),
}

impl Location {
    /// What is refused is not quoted, since it may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        if lower.starts_with("postgres:") || lower.starts_with("postgresql:") {
            let password = std::env::var(PASSWORD)
                .ok()
                .filter(|password| !password.is_empty());
            return Ok(Self::Postgres(
                password
                    .into_iter()
                    .fold(text.parse()?, PostgresUrl::or_password),
            ));
        }
        if is_address(text) {
            bail!(
                "the store must be the path of a SQLite file, or a URL like postgres://USER@HOST/DATABASE"
            );
        }
        Ok(Self::File(text.into()))
    }

    /// How to name it from any folder, without a password.
    pub fn absolute(&self) -> Result<String> {
        match self {
            Self::File(path) => path::absolute(path)?
                .into_os_string()
                .into_string()
                .ok()
                .context("the store's path is not UTF-8"),
            Self::Postgres(url) => Ok(url.to_string()),
        }
    }

    /// The variables that lead a child process to the same store, from any folder.
    pub fn variables(&self) -> Result<Vec<(&'static str, String)>> {
        let password = if let Self::Postgres(url) = self {
            url.password()
        } else {
            None
        };
        Ok([("GATE_STORE", self.absolute()?)]
            .into_iter()
            .chain(password.map(|password| (PASSWORD, password)))
            .collect())
    }

    /// Fails if the file could not be made. A database says so only when it is asked to.
    pub fn check_creatable(&self) -> Result<()> {
        let Self::File(path) = self else {
            return Ok(());
        };
        let path = path::absolute(path)?;
        let folder = path
            .ancestors()
            .skip(1)
            .find(|above| above.exists())
            .context("the store has no folder")?;
        tempfile::tempfile_in(folder)
            .map(drop)
            .with_context(|| format!("cannot create a store under {}", folder.display()))
    }

    pub async fn open(&self) -> Result<Store, LogError> {
        Ok(match self {
            Self::File(path) => Store::Sqlite(SqliteLog::open(path).await?),
            Self::Postgres(url) => Store::Postgres(PostgresLog::open(url).await?),
        })
    }

    pub async fn open_existing(&self) -> Result<Option<Store>, LogError> {
        Ok(match self {
            Self::File(path) => SqliteLog::open_existing(path).await?.map(Store::Sqlite),
            Self::Postgres(url) => PostgresLog::open_existing(url).await?.map(Store::Postgres),
        })
    }
}

/// Whether it is meant as a database's address, in any spelling, and so is no file's name.
pub fn is_address(text: &str) -> bool {
    let starts = ["postgres:", "postgresql:", "host=", "dbname=", "password="];
    text.contains("://")
        || text
            .to_lowercase()
            .split(' ')
            .any(|word| starts.iter().any(|start| word.starts_with(start)))
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

impl Store {
    pub fn into_log(self) -> Arc<dyn Log> {
        match self {
            Self::Sqlite(log) => Arc::new(log),
            Self::Postgres(log) => Arc::new(log),
        }
    }

    pub async fn export(&self, out: impl Write + Send + 'static) -> Result<Transferred, LogError> {
        match self {
            Self::Sqlite(log) => log.export(out).await,
            Self::Postgres(log) => log.export(out).await,
        }
    }

    pub async fn import(&self, text: impl Read + Send + 'static) -> Result<Transferred, LogError> {
        match self {
            Self::Sqlite(log) => log.import(text).await,
            Self::Postgres(log) => log.import(text).await,
        }
    }
}
