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
    /// A write got no reply, and the books do not show it. The server may still store it.
    #[error(
        "write {number} ({request}) got no reply and is not in the books, but Dolibarr may still \
         be working on it, so nothing more is sent. Apply the manifest again later. If the server \
         has restarted or is idle, first run `gate dolibarr lost {number}`"
    )]
    Unsettled {
        /// Its place in the journal, for [`Writer::declare_lost`](crate::Writer::declare_lost).
        number: u64,
        /// Such as `POST /invoices/7/validate`.
        request: String,
    },
    /// No write of this number is in doubt.
    #[error(
        "no write {number} to this server is in doubt; `gate dolibarr apply` names any that is"
    )]
    NotOpen {
        /// As it was given.
        number: u64,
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
