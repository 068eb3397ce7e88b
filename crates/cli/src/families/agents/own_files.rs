//! The files that decide what an agent may do, and that it must therefore not change unasked.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use gate_agent_hooks::{Agent, Environment, Installation};
use gate_core::{Artifact, Gate};
use gate_grants::{GrantsGate, is_protected_setting};
use serde_json::Value;

use super::diffs;
use crate::settings::{self, Settings};

const MOST_SETTINGS_BYTES: u64 = 16 << 20;

/// Has the grants gate ask before a call changes the store, gate's settings, or a file that
/// installs the hook.
pub fn protect(settings: &mut Settings) {
    let mut files = Vec::new();
    if let Ok(store) = settings.store() {
        match store.file() {
            Some(file) => files.push(file.to_owned()),
            None => files.extend(diffs::folder(settings).ok()),
        }
    }
    files.extend(settings::config_folder());
    files.extend(moved_agent_files());

    let config = settings.config_mut(GrantsGate::ABOUT.name);
    let protected = config
        .entry("protected")
        .or_insert(Value::Array(Vec::new()));
    if let Value::Array(protected) = protected {
        for file in files {
            if let Ok(file) = path::absolute(file)
                && let Some(file) = file.to_str()
            {
                protected.push(file.into());
            }
        }
    }
}

/// The gate knows an agent's file in its usual place, and each check records the list.
fn moved_agent_files() -> Vec<PathBuf> {
    let Some(environment) = Environment::current() else {
        return Vec::new();
    };
    let home = etcetera::home_dir().unwrap_or_default();
    let is_usual = |file: &Path| file.strip_prefix(&home).is_ok_and(is_protected_setting);
    Agent::ALL
        .iter()
        .map(|agent| Installation::of(*agent).file(&environment))
        .filter(|file| !is_usual(file))
        .collect()
}

/// The agent's settings file for this user.
pub fn agent_file(agent: Agent) -> Result<PathBuf> {
    let environment = Environment::current().context("cannot find the home folder")?;
    Ok(Installation::of(agent).file(&environment))
}

/// An agent's settings, unless the file is absent. Only UTF-8 is read, since the text may be
/// written back.
pub fn agent_text(file: &Path) -> Result<Option<String>> {
    if !file.try_exists()? {
        return Ok(None);
    }
    let bytes = Artifact::from_path(file)
        .read(MOST_SETTINGS_BYTES)?
        .into_owned();
    let text = String::from_utf8(bytes)
        .ok()
        .context("it is not in UTF-8; save it again in that encoding")?;
    Ok(Some(text))
}
