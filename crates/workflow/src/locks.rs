//! A runner's file locks, by which another finds out that it has died.
//!
//! The log alone keeps a stage from starting twice. The locks tell a stage that is running from one
//! that was cut off.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gate_core::GateError;
use gate_process::Lock;

const PREFIX: &str = "gate-run-";
/// Locked for as long as the runner lives.
const RUNNER: &str = "runner.lock";
/// Locked for as long as a stage's command lives, even if the runner is killed.
const COMMAND: &str = "command.lock";

/// A runner's private folder, with its locks. The session's log names it.
#[derive(Debug)]
pub(crate) struct RunnerLocks {
    folder: PathBuf,
    lock: Option<Lock>,
    /// While the log shows a stage as running, the folder must outlive us: its free locks prove
    /// that we have ended.
    pub(crate) is_in_stage: bool,
}

/// What this machine can tell of another runner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Liveness {
    Alive,
    /// The runner is dead, and its command is not.
    Orphan,
    Dead,
    /// It ended in good order, or it is on another machine.
    Unseen,
}

impl RunnerLocks {
    pub(crate) fn new() -> Result<Self, GateError> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).rand_bytes(12);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir().map_err(cannot_write)?.keep();
        let mut locks = Self {
            folder,
            lock: None,
            is_in_stage: false,
        };
        locks.lock = Some(Lock::take(&locks.folder.join(RUNNER)).map_err(cannot_write)?);
        // Another runner must find both files.
        drop(locks.command_lock()?);
        Ok(locks)
    }

    /// The runner's id, which is as unique as its folder.
    pub(crate) fn id(&self) -> String {
        self.folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn command_lock(&self) -> Result<Lock, GateError> {
        Lock::take(&self.folder.join(COMMAND)).map_err(cannot_write)
    }
}

impl Drop for RunnerLocks {
    fn drop(&mut self) {
        // Windows does not remove an open file.
        self.lock = None;
        if !self.is_in_stage {
            fs::remove_dir_all(&self.folder).ok();
        }
    }
}

impl Liveness {
    pub(crate) fn of(folder: &Path) -> Self {
        let is_runner_alive = Lock::is_held(&folder.join(RUNNER));
        let is_command_alive = Lock::is_held(&folder.join(COMMAND));
        match (is_runner_alive, is_command_alive) {
            (Ok(true), _) => Self::Alive,
            (Ok(false), Ok(true)) => Self::Orphan,
            (Ok(false), Ok(false)) => Self::Dead,
            (Err(_), _) | (_, Err(_)) => Self::Unseen,
        }
    }
}

/// Removes what a dead runner left. The path comes from the log, so it must look like one of ours.
pub(crate) fn remove_if_dead(folder: &Path) {
    let is_ours = folder
        .file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.starts_with(PREFIX));
    if is_ours && Liveness::of(folder) == Liveness::Dead {
        fs::remove_dir_all(folder).ok();
    }
}

pub(crate) fn cannot_write(error: io::Error) -> GateError {
    GateError::Unavailable(format!(
        "cannot write the run's files in {}: {error}",
        std::env::temp_dir().display()
    ))
}
