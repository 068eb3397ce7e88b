//! When each agent last ran its hook on this machine: the time of an empty file, so that it needs
//! no store or server.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    time::SystemTime,
};

use etcetera::BaseStrategy;
use gate_agent_hooks::Agent;
use gate_core::Timestamp;

/// A call is decided all the same if this fails.
pub fn note(agent: Agent) {
    if let Err(error) = touch(agent) {
        tracing::debug!("cannot note that the hook ran: {error}");
    }
}

/// To the second.
pub fn of(agent: Agent) -> Option<Timestamp> {
    let metadata = file(agent).and_then(fs::metadata).ok()?;
    let modified = metadata.modified().ok()?;
    let exact = Timestamp::try_from(modified).ok()?;
    Timestamp::from_second(exact.as_second()).ok()
}

fn touch(agent: Agent) -> io::Result<()> {
    let file = file(agent)?;
    if !file.exists()
        && let Some(folder) = file.parent()
    {
        fs::create_dir_all(folder)?;
    }
    File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(file)?
        .set_modified(SystemTime::now())
}

fn file(agent: Agent) -> io::Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
    let state = folders.state_dir().unwrap_or_else(|| folders.cache_dir());
    Ok(state.join("gate").join("hooks").join(agent.name()))
}
