use std::{
    fs::{DirBuilder, OpenOptions},
    io,
    path::Path,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use gate_core::log::Checkpoint;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior, config::DbConfig};

use super::{error::StoreError, queries, read_only, write};

/// "gate", in the file's header.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"gate");
/// Step N turns format N into N + 1; an empty file has format 0. A released step never changes.
const MIGRATIONS: &[&str] = &[include_str!("format_1.sql"), include_str!("format_2.sql")];
/// The first format that keeps its checkpoint.
pub(super) const CHECKPOINT_FORMAT: usize = 2;
pub(super) const LOCK_WAIT: Duration = Duration::from_secs(30);
/// One page of the least size. A smaller file that is not empty is something else.
const SMALLEST_DATABASE: u64 = 512;

pub(super) fn connect(path: &Path) -> Result<Connection, StoreError> {
    create_private(path)?;
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file").into());
    }
    if (1..SMALLEST_DATABASE).contains(&metadata.len()) {
        return Err(StoreError::Foreign);
    }
    or_read_only(path, connect_to_write(path))
}

fn connect_to_write(path: &Path) -> Result<Connection, StoreError> {
    let had_wal = Path::new(&format!("{}-wal", path.display())).exists();
    let mut db = open(path)?;
    // Until the file is known to be ours, closing it must not fold someone else's journal into it.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_wal)?;
    let is_current = format(&db, MIGRATIONS)? == MIGRATIONS.len();
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;

    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF",
    )?;
    // Under load, the same index pages are written again and again. Rarer checkpoints copy each of
    // them once.
    db.execute_batch("PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -8000")?;

    if !is_current {
        migrate(&mut db, MIGRATIONS)?;
    }
    use_wal(&db)?;
    Ok(db)
}

/// One more connection to a store that is open.
pub(super) fn connect_to_read(path: &Path) -> Result<Connection, StoreError> {
    or_read_only(path, connect_to_query(path))
}

fn connect_to_query(path: &Path) -> Result<Connection, StoreError> {
    let db = open(path)?;
    db.execute_batch("PRAGMA query_only = ON; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF")?;
    // The first read shows whether the side files can be had.
    format(&db, MIGRATIONS)?;
    Ok(db)
}

/// A store that cannot be written is opened to be read, unless it has no tables yet.
fn or_read_only(
    path: &Path,
    connected: Result<Connection, StoreError>,
) -> Result<Connection, StoreError> {
    match connected {
        Err(error) if error.is_read_only() => {
            let db = read_only::open(path)?;
            if format(&db, MIGRATIONS)? == 0 {
                Err(error)
            } else {
                Ok(db)
            }
        }
        other => other,
    }
}

fn open(path: &Path) -> Result<Connection, StoreError> {
    let db = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    if db.is_readonly(MAIN_DB)? {
        return Err(StoreError::ReadOnly);
    }
    db.busy_timeout(LOCK_WAIT)?;
    Ok(db)
}

/// SQLite gives its side files the mode of this one.
fn create_private(path: &Path) -> io::Result<()> {
    // Closing any handle on a file drops all of the process's locks on it, so no thread may open it
    // meanwhile.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();
    if path.exists() {
        return Ok(());
    }
    if let Some(above) = path.ancestors().skip(1).find(|above| above.exists())
        && !above.is_dir()
    {
        return Err(io::Error::other(format!(
            "{} is a file, where a folder is needed",
            above.display()
        )));
    }

    let mut folder = DirBuilder::new();
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    file.write(true).create(true).truncate(false).open(path)?;
    Ok(())
}

fn format(db: &Connection, migrations: &[&str]) -> Result<usize, StoreError> {
    // One statement sees one state, even while another process is creating the store.
    let header = "SELECT application_id, user_version, schema_version \
                  FROM pragma_application_id, pragma_user_version, pragma_schema_version";
    let header: (i32, i64, i64) = db.query_row(header, [], |row| row.try_into())?;
    let found = match header {
        (0, 0, 0) => 0,
        (APPLICATION_ID, version, _) => {
            usize::try_from(version).map_err(|_| StoreError::Foreign)?
        }
        _ => return Err(StoreError::Foreign),
    };

    let known = migrations.len();
    if found > known {
        return Err(StoreError::Newer { found, known });
    }
    Ok(found)
}

fn migrate(db: &mut Connection, migrations: &[&str]) -> Result<(), StoreError> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock: another process may have done it.
    let found = format(&transaction, migrations)?;
    for (reached, step) in (1..).zip(migrations).skip(found) {
        transaction.execute_batch(step)?;
        if reached == CHECKPOINT_FORMAT {
            fill_checkpoint(&transaction)?;
        }
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len())?;
    Ok(transaction.commit()?)
}

fn fill_checkpoint(db: &Connection) -> Result<(), StoreError> {
    let mut head = Checkpoint::EMPTY;
    let mut hashes = db.prepare("SELECT hash FROM events ORDER BY position")?;
    for hash in hashes.query_map([], |row| queries::digest(row, 0))? {
        head = head.then(hash?);
    }
    write::move_checkpoint(db, head)
}

/// SQLite does not wait for the lock that this change needs.
fn use_wal(db: &Connection) -> Result<(), StoreError> {
    let started = Instant::now();
    loop {
        let Err(error) = db.pragma_update(None, "journal_mode", "WAL") else {
            return Ok(());
        };
        let is_busy = error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
        if !is_busy || started.elapsed() >= LOCK_WAIT {
            return Err(error.into());
        }
        thread::sleep(Duration::from_millis(2));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_1_with_a_row() -> Connection {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, &MIGRATIONS[..1]).unwrap();
        db.execute("INSERT INTO batches VALUES ('kept', '1')", [])
            .unwrap();
        db
    }

    #[test]
    fn a_later_step_runs_alone_and_keeps_the_rows() {
        let mut db = format_1_with_a_row();
        let steps = [
            MIGRATIONS[0],
            MIGRATIONS[1],
            "ALTER TABLE batches ADD COLUMN note TEXT DEFAULT 'added'",
        ];
        migrate(&mut db, &steps).unwrap();
        assert_eq!(format(&db, &steps).unwrap(), 3);
        let row: (String, String) = db
            .query_row("SELECT key, note FROM batches", [], |row| row.try_into())
            .unwrap();
        assert_eq!(row, ("kept".to_owned(), "added".to_owned()));
    }

    #[test]
    fn a_gate_of_format_1_cannot_commit_once_its_store_is_migrated() {
        let mut db = format_1_with_a_row();
        migrate(&mut db, MIGRATIONS).unwrap();
        db.execute("INSERT INTO batches VALUES ('late', '2')", [])
            .unwrap_err();
    }

    #[test]
    fn a_failed_step_changes_nothing() {
        let mut db = format_1_with_a_row();
        let steps = [
            MIGRATIONS[0],
            MIGRATIONS[1],
            "DELETE FROM batches; SELECT nonsense",
        ];
        migrate(&mut db, &steps).unwrap_err();
        assert_eq!(format(&db, &steps).unwrap(), 1);
        assert_eq!(
            db.query_row("SELECT count(*) FROM batches", [], |row| row
                .get::<_, u64>(0))
                .unwrap(),
            1
        );
    }

    #[test]
    fn a_connection_syncs_each_commit_to_a_write_ahead_log() {
        let folder = tempfile::tempdir().unwrap();
        let db = connect(&folder.path().join("gate.db")).unwrap();
        let settings = "SELECT * FROM pragma_journal_mode, pragma_synchronous";
        assert_eq!(
            db.query_row(settings, [], |row| row.try_into()),
            Ok(("wal".to_owned(), 2))
        );
    }
}
