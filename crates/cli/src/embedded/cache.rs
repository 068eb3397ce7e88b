//! Settings that are loaded, kept for as long as loading them again would give the same.
//!
//! Each use finds the project again and compares the bytes of its files, since a time of
//! modification misses an edit made within the clock's step.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::Result;
use gate_engine::Project;
use serde_json::{Map, Value};

use super::{Request, Stores, lock, request::Environment};
use crate::{
    App, Invocation, RemoteChecker,
    args::{Format, Global},
    host::Host,
    settings::{self, Snapshot},
};

const MOST_KEPT: usize = 64;

/// All that was loaded in one environment.
#[derive(Default)]
pub(super) struct Cache {
    pub environment: Environment,
    /// Oldest first.
    loaded: Mutex<Vec<Arc<Loaded>>>,
    stores: Arc<Stores>,
}

pub(super) struct Loaded {
    key: Key,
    files: Snapshot,
    pub app: App,
    pub remote: Option<Box<dyn RemoteChecker>>,
}

/// What the settings depend on, besides the environment and the content of files.
#[derive(PartialEq)]
struct Key {
    gate: String,
    settings: Map<String, Value>,
    mode: Option<String>,
    store: Option<String>,
    server: Option<String>,
    lang: Option<String>,
    workspace: Option<PathBuf>,
    project: Project,
    project_file: Option<PathBuf>,
}

impl Cache {
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            ..Self::default()
        }
    }

    pub fn load(&self, host: &Arc<Host>, gate: &str, request: &Request) -> Result<Arc<Loaded>> {
        let key = Key::of(gate, request)?;
        if let Some(loaded) = self.find(&key)
            && loaded.files.is_current()
        {
            return Ok(loaded);
        }

        let files = Snapshot::take(key.project_file.as_deref());
        let mut app = invocation(host, gate, request).load()?;
        app.settings.lang = Some(app.lang());
        app.stores = Some(Arc::clone(&self.stores));
        let is_unchanged = files.is_current() && app.project_file == key.project_file;
        let loaded = Arc::new(Loaded {
            remote: app.remote_checker(gate)?,
            key,
            files,
            app,
        });
        if is_unchanged {
            self.keep(Arc::clone(&loaded));
        }
        Ok(loaded)
    }

    fn find(&self, key: &Key) -> Option<Arc<Loaded>> {
        let kept = lock(&self.loaded);
        kept.iter().find(|loaded| loaded.key == *key).cloned()
    }

    fn keep(&self, loaded: Arc<Loaded>) {
        let mut kept = lock(&self.loaded);
        kept.retain(|other| other.key != loaded.key);
        if kept.len() >= MOST_KEPT {
            kept.remove(0);
        }
        kept.push(loaded);
    }
}

impl Key {
    fn of(gate: &str, request: &Request) -> Result<Self> {
        let named = request.project.as_deref();
        let folder = named.unwrap_or(Path::new("."));
        let project = Project::of(folder)?;
        Ok(Self {
            gate: gate.to_owned(),
            settings: request.settings.clone(),
            mode: request.mode.clone(),
            store: request.store.clone(),
            server: request.server.clone(),
            lang: request.lang.clone(),
            workspace: named.and_then(|folder| dunce::canonicalize(folder).ok()),
            project_file: settings::project_file(folder, &project),
            project,
        })
    }
}

/// The command line that the request stands for.
fn invocation(host: &Arc<Host>, gate: &str, request: &Request) -> Invocation {
    let global = Global {
        format: Format::Json,
        store: request.store.clone(),
        server: request.server.clone(),
        project: request.project.clone(),
        lang: request.lang.clone(),
    };
    let mut invocation = Invocation::new(Arc::clone(host), global, true);
    for (key, value) in &request.settings {
        invocation.set("settings", &format!("gates.{gate}.{key}"), value.clone());
    }
    if let Some(mode) = &request.mode {
        invocation.set("mode", &format!("gates.{gate}.mode"), mode.as_str().into());
    }
    invocation
}
