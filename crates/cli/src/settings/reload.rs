use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use gate_core::Lang;
use gate_engine::Project;

use super::{Layers, Settings, project_file};
use crate::{App, host::Host};

/// Reads the files and variables again, for a server that must say what a new command would.
pub(crate) struct Reloader {
    host: Arc<Host>,
    folder: Option<PathBuf>,
}

impl Reloader {
    pub fn new(app: &App) -> Self {
        Self {
            host: Arc::clone(&app.host),
            folder: app.workspace.clone(),
        }
    }

    /// The settings as they are now, and what the project's file was refused.
    pub fn load(&self, lang: Lang) -> Result<(Settings, Option<String>)> {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        let file = project_file(folder, &Project::of(folder)?);
        let loaded = Layers::default().load(&self.host, file.as_deref())?;
        let withheld = loaded.warning(lang);
        Ok((loaded.settings, withheld))
    }
}
