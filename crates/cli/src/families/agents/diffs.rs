//! Where the diffs of open requests are kept.

use std::path::{self, PathBuf};

use anyhow::Result;
use gate_core::{Digest, Gate};
use gate_grants::{Diffs, GrantsGate};

use crate::{
    App,
    settings::{self, Settings},
};

/// `gate.db-diffs` is beside its store, and is protected with it, as `gate.db-wal` is. A database
/// has no such place.
pub fn folder(settings: &Settings) -> Result<PathBuf> {
    let store = settings.store()?;
    let name = store.absolute()?;
    if store.file().is_some() {
        return Ok(format!("{name}-diffs").into());
    }
    let name = format!("diffs-{}", Digest::of(name).short(16));
    Ok(path::absolute(settings::data_folder()?.join(name))?)
}

/// Tells the grants gate the folder. No settings file has a say, since its files get erased.
pub fn place(settings: &mut Settings) {
    let folder = folder(settings).ok();
    let config = settings.config_mut(GrantsGate::ABOUT.name);
    config.remove(Diffs::SETTING);
    if let Some(folder) = folder.as_ref().and_then(|folder| folder.to_str()) {
        config.insert(Diffs::SETTING.to_owned(), folder.into());
    }
}

pub fn of(app: &App) -> Result<Diffs> {
    let check = app.settings.check(GrantsGate::ABOUT.name)?;
    Ok(Diffs::of(check.settings()))
}

/// Opens the store only if a diff is kept.
pub async fn erase_closed(app: &App) {
    if let Ok(diffs) = of(app)
        && !diffs.is_empty()
        && let Ok(engine) = app.reading_engine().await
    {
        diffs.erase_closed(&engine.reader()).await;
    }
}
