/// Why the books could not be read. No message holds the API key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DolibarrError {
    /// The bytes are something else.
    #[error("it is not a Dolibarr snapshot: {0}")]
    NotASnapshot(String),
    /// The snapshot's `hash` is not that of its content.
    #[error(
        "its `hash` does not fit its content, so it was changed after it was taken; take a new \
         snapshot"
    )]
    Altered,
    /// A field that carries accounting meaning is missing or unreadable.
    #[error("{pointer}: {problem}")]
    Field {
        /// Its JSON pointer.
        pointer: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The bytes are not a BlockedLog export, or a line of it is unreadable.
    #[error("it cannot be read as a BlockedLog export: line {line}: {problem}")]
    Export {
        /// The line, from 1.
        line: u64,
        /// What is wrong with it.
        problem: String,
    },
    /// The URL or the key cannot be used.
    #[error("{0}")]
    Setting(String),
    /// The server gave no answer, a refusal, or something other than its API's JSON.
    #[error("GET {url}: {problem}")]
    Server {
        /// What was asked for.
        url: String,
        /// What happened.
        problem: String,
    },
    /// The server answered, and what it showed cannot be the whole books.
    #[error("{0}")]
    Incomplete(String),
}
