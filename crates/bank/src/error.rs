use crate::Format;

/// Why a statement could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BankError {
    /// A part of it is missing or makes no sense.
    #[error("line {line} of the {format} statement cannot be read: {cause}")]
    Unreadable {
        /// What the file is.
        format: Format,
        /// The line or the row, from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// It stops before its end.
    #[error("the {format} statement is cut short: {cause}; export it again")]
    Truncated {
        /// What the file is.
        format: Format,
        /// What is missing.
        cause: String,
    },
    /// It is beyond a limit.
    #[error("the {format} statement is too large: {cause}; export a shorter period")]
    TooLarge {
        /// What the file is.
        format: Format,
        /// The limit.
        cause: String,
    },
    /// It is a statement, in a format that is not read.
    #[error("it is a bank statement in {name}, which is not read; export it as CSV, OFX or CAMT")]
    Unsupported {
        /// The format's name.
        name: &'static str,
    },
    /// A file in a zip cannot be read.
    #[error("{member:?} in the zip: {cause}")]
    InArchive {
        /// Its path in the zip.
        member: String,
        /// What is wrong with it.
        cause: String,
    },
}

/// A [`BankError`] without its format.
#[derive(Debug)]
pub(crate) enum Fault {
    At(u64, String),
    Truncated(String),
    TooLarge(String),
}

impl Fault {
    pub(crate) fn at(line: u64, cause: impl Into<String>) -> Self {
        Self::At(line, cause.into())
    }

    /// A field that is missing, or is not what its place calls for.
    pub(crate) fn field(line: u64, name: &str, text: &str) -> Self {
        let shown: String = text.trim().chars().take(60).collect();
        if shown.is_empty() {
            Self::At(line, format!("it has no {name}"))
        } else {
            Self::At(line, format!("{shown:?} is not a valid {name}"))
        }
    }

    /// An opening balance with no closing one.
    pub(crate) fn unclosed(line: u64) -> Self {
        Self::Truncated(format!("what opens at line {line} has no closing balance"))
    }

    pub(crate) fn in_format(self, format: Format) -> BankError {
        match self {
            Self::At(line, cause) => BankError::Unreadable {
                format,
                line,
                cause,
            },
            Self::Truncated(cause) => BankError::Truncated { format, cause },
            Self::TooLarge(cause) => BankError::TooLarge { format, cause },
        }
    }
}
