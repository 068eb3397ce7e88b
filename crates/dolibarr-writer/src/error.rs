use gate_core::GateError;
use gate_dolibarr::DolibarrError;

/// Why a manifest was not applied to its end. No message holds the API key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The books could not be read.
    #[error(transparent)]
    Read(#[from] DolibarrError),
    /// The manifest could not be read, or the log failed.
    #[error(transparent)]
    Gate(#[from] GateError),
    /// Another process has journalled a write since this one read the books.
    #[error(
        "another `gate dolibarr apply` is writing, so this one stopped; run it again once the \
         other has ended"
    )]
    Overtaken,
    /// The log holds a write that the books lack.
    #[error(
        "operation {operation} was applied earlier, and the books no longer hold it, so it is not \
         sent again; if they were restored or reset, use another `--store`"
    )]
    Vanished {
        /// Its place in the manifest, from 1.
        operation: usize,
    },
    /// One write failed. Those before it are in the books.
    #[error(
        "operation {operation} stopped: {problem}. What came before it is in the books. Applying \
         the same manifest again goes on from here"
    )]
    Stopped {
        /// Its place in the manifest, from 1.
        operation: usize,
        /// What happened.
        problem: String,
    },
}
