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
}
