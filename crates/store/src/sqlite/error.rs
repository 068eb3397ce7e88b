use std::{io, path::Path};

use gate_core::log::LogError;
use rusqlite::{Error, ErrorCode};

/// What went wrong, before the store's path is added to it.
#[derive(Debug, thiserror::Error)]
pub(super) enum StoreError {
    #[error(transparent)]
    Sqlite(#[from] Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error("it is not a gate store, and was left untouched")]
    Foreign,
    #[error("it is read-only")]
    ReadOnly,
    #[error(
        "it has format {found} and this gate reads up to {known}, so it was left untouched; \
         upgrade gate"
    )]
    Newer { found: usize, known: usize },
}

impl StoreError {
    /// Whether the file or its folder cannot be written.
    pub(super) fn is_read_only(&self) -> bool {
        match self {
            Self::Sqlite(error) => {
                matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
                )
            }
            other => matches!(other, Self::ReadOnly),
        }
    }

    /// The error for a caller, which names the store.
    pub(super) fn at(self, path: &Path) -> LogError {
        let cause = match self {
            Self::Log(error) => return error,
            Self::Sqlite(error) if is_damage(&error) => {
                return LogError::Damaged(format!("{}: {error}", path.display()));
            }
            Self::Sqlite(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => Self::Foreign.to_string(),
                Some(ErrorCode::ReadOnly) => Self::ReadOnly.to_string(),
                Some(ErrorCode::DiskFull) => "the disk is full; nothing was written".to_owned(),
                Some(ErrorCode::DatabaseBusy) => {
                    "another process has kept it locked for too long".to_owned()
                }
                _ => error.to_string(),
            },
            other => other.to_string(),
        };
        LogError::Store(format!("cannot use the store {}: {cause}", path.display()))
    }
}

/// The tables are strict, so a value of the wrong shape was not written by this code.
fn is_damage(error: &Error) -> bool {
    let misshapen = matches!(
        error,
        Error::FromSqlConversionFailure(..)
            | Error::InvalidColumnType(..)
            | Error::IntegralValueOutOfRange(..)
            | Error::Utf8Error(..)
    );
    misshapen || error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt)
}
