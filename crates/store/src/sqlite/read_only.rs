//! Opens a store that cannot be written, such as a backup, and leaves no file beside it.

use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

use super::{error::StoreError, open::LOCK_WAIT};

pub(super) fn open(path: &Path) -> Result<Connection, StoreError> {
    let has_wal = side_file(path, "-wal").exists();
    let has_wal_index = side_file(path, "-shm").exists();
    // To read in WAL mode, SQLite needs both side files, and it may be unable to make them.
    let (options, setup) = match (has_wal, has_wal_index) {
        // No process has the store open, and every commit is in the one file.
        (false, _) => ("immutable=1", ""),
        // A copy that holds commits in its WAL. A connection that shares nothing indexes them in
        // memory.
        (true, false) if cfg!(unix) => ("vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE;"),
        (true, _) => ("mode=ro", ""),
    };

    let file = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{file}?{options}");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(uri, flags)?;
    db.busy_timeout(LOCK_WAIT)?;
    db.execute_batch(&format!("{setup} PRAGMA trusted_schema = OFF"))?;
    Ok(db)
}

/// SQLite keeps them beside the real file, not beside a link to it.
fn side_file(path: &Path, suffix: &str) -> PathBuf {
    let mut name = dunce::canonicalize(path)
        .unwrap_or_else(|_| path.to_owned())
        .into_os_string();
    name.push(suffix);
    name.into()
}
