use std::{error::Error as _, io, time::Duration};

use gate_core::log::LogError;
use tokio_postgres::{
    Error,
    error::{Severity, SqlState},
};

use super::PostgresUrl;

/// What went wrong, before the store's address is added to it.
#[derive(Debug, thiserror::Error)]
pub(super) enum StoreError {
    #[error("{}", explain(.0))]
    Connect(Error),
    #[error("{}", explain(.0))]
    Statement(#[from] Error),
    #[error("the database did not answer within {} s", .0.as_secs())]
    Silent(Duration),
    #[error("TLS: {0}")]
    Tls(#[from] rustls::Error),
    #[error("{0}")]
    Unusable(String),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error("it has tables named like gate's that are not gate's, and was left untouched")]
    Foreign,
    #[error(
        "it has format 1, and can only be read until the role that owns its tables \
         runs `gate log verify`"
    )]
    Outdated,
    #[error(
        "it has format {found} and this gate reads up to {known}, so it was left untouched; \
         upgrade gate"
    )]
    Newer { found: usize, known: usize },
}

impl StoreError {
    pub(super) fn at(self, url: &PostgresUrl) -> LogError {
        match self {
            Self::Log(error) => error,
            other => LogError::Store(format!("cannot use the store {url}: {other}")),
        }
    }

    /// Whether the connection was lost or could not be had, so that another may do better.
    pub(super) fn is_outage(&self) -> bool {
        match self {
            Self::Silent(_) => true,
            // Class 08: a pooler has lost the database, or cannot reach it.
            Self::Connect(error) | Self::Statement(error)
                if error
                    .code()
                    .is_some_and(|code| code.code().starts_with("08")) =>
            {
                true
            }
            Self::Connect(error) => match error.code() {
                // Class 57P: the server is starting or shutting down.
                Some(code) => {
                    code.code().starts_with("57P") || *code == SqlState::TOO_MANY_CONNECTIONS
                }
                None => is_broken(error),
            },
            Self::Statement(error) => match error.as_db_error() {
                Some(error) => matches!(
                    error.parsed_severity(),
                    Some(Severity::Fatal | Severity::Panic)
                ),
                None => is_broken(error),
            },
            _ => false,
        }
    }

    /// Whether the role, or a read-only server, may not do what was asked.
    pub(super) fn is_not_permitted(&self) -> bool {
        let refusals = [
            SqlState::INSUFFICIENT_PRIVILEGE,
            SqlState::READ_ONLY_SQL_TRANSACTION,
        ];
        self.statement_code()
            .is_some_and(|code| refusals.contains(code))
    }

    /// Whether a statement named a table or a column that does not exist.
    pub(super) fn is_undefined(&self) -> bool {
        let undefined = [SqlState::UNDEFINED_TABLE, SqlState::UNDEFINED_COLUMN];
        self.statement_code()
            .is_some_and(|code| undefined.contains(code))
    }

    /// Whether one batch's rows may be the cause: bad data, a broken constraint, no room, or a
    /// limit.
    pub(super) fn is_about_rows(&self) -> bool {
        let class = self.statement_code().and_then(|code| code.code().get(..2));
        matches!(class, Some("22" | "23" | "53" | "54")) && !self.is_outage()
    }

    fn statement_code(&self) -> Option<&SqlState> {
        match self {
            Self::Statement(error) => error.code(),
            _ => None,
        }
    }
}

fn is_broken(error: &Error) -> bool {
    error.is_closed() || error.source().is_some_and(|cause| cause.is::<io::Error>())
}

fn explain(error: &Error) -> String {
    let Some(db_error) = error.as_db_error() else {
        return causes(error).replace(
            "invalid configuration: password missing",
            "it needs a password; set PGPASSWORD, or add it to a ~/.pgpass of mode 600",
        );
    };
    let advice = match *db_error.code() {
        SqlState::LOCK_NOT_AVAILABLE => {
            return "another process has kept it locked for too long".to_owned();
        }
        SqlState::INVALID_CATALOG_NAME => "; create it first, with `createdb`",
        SqlState::INSUFFICIENT_PRIVILEGE => {
            "; the role needs CREATE on the schema at first use, then SELECT and INSERT on \
             gate's tables, and UPDATE on gate_log"
        }
        _ => "",
    };
    format!("{}{advice}", db_error.message())
}

/// An error and all its sources, since the driver's own message says little.
pub(super) fn causes(error: &Error) -> String {
    let mut text = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        text += &format!(": {cause}");
        source = cause.source();
    }
    text
}
