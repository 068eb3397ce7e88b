use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use gate_core::{
    Lang, Scope,
    log::{Log, MemoryLog},
};
use gate_engine::{Engine, Project, Registry};

use crate::{
    Plugin,
    embedded::Stores,
    host::Host,
    output::Output,
    settings::{Location, Settings, Store},
};

/// What every command works with.
pub struct App {
    /// The gates of every plug-in.
    pub registry: Registry,
    /// Every layer of settings, merged.
    pub settings: Settings,
    /// The project of `--project`, or of the current folder.
    pub project: Project,
    /// The project's `gate.toml`, if it has one.
    pub project_file: Option<PathBuf>,
    /// What that file asked for and did not get, in words.
    pub withheld: Option<String>,
    /// Prints the result in the format that was asked for.
    pub output: Output,
    /// Whether `--store` was given, so that a command to copy needs it too.
    pub has_store_flag: bool,
    pub(crate) has_server_flag: bool,
    /// The folder that `--project` names.
    pub(crate) workspace: Option<PathBuf>,
    /// Who causes the events that the command records.
    pub(crate) actor: String,
    pub(crate) host: Arc<Host>,
    /// Where stores stay open, in a program that makes many checks.
    pub(crate) stores: Option<Arc<Stores>>,
    /// The address of the page, in a server.
    pub(crate) served_at: OnceLock<String>,
}

impl App {
    /// The language of the settings, or else of the locale.
    pub fn lang(&self) -> Lang {
        self.settings.lang.unwrap_or_else(|| {
            let locale = sys_locale::get_locale().unwrap_or_default();
            Lang::of_locale(&locale)
        })
    }

    /// Where a check takes place: this project, and the given session and stage.
    pub fn scope(&self, session: Option<String>, stage: Option<String>) -> Scope {
        let mut scope = Scope::default();
        scope.session = session;
        scope.stage = stage;
        scope.lang = self.lang();
        scope.project = Some(self.project.root.clone());
        scope.workspace = self.workspace.clone();
        if self.project.checkout != self.project.root {
            scope.checkout = Some(self.project.checkout.clone());
        }
        scope
    }

    /// How to print reports. With `all`, every finding is shown.
    pub fn report_options(&self, all: bool) -> gate_report::Options {
        let mut options = gate_report::Options::default();
        options.all = all;
        for gate in self.registry.iter() {
            options.rules.extend(gate.about().rules);
        }
        options
    }

    /// An engine with no log.
    pub fn engine(&self) -> Engine {
        let engine = Engine::new(self.registry.clone()).with_actor(&self.actor);
        match self.settings.now {
            Some(now) => engine.with_clock(move || now),
            None => engine,
        }
    }

    /// An engine on the store, which is created if need be.
    pub async fn writing_engine(&self) -> Result<Engine> {
        let location = self.settings.store()?;
        let mut log = match self.open_log(&location) {
            Some(log) => log,
            None => self.keep_open(&location, location.open().await?),
        };
        for plugin in self.plugins() {
            log = plugin.wrap_log(log, self)?;
        }
        Ok(self.engine().with_log(log))
    }

    /// An engine on the store, if there is one.
    pub async fn existing_engine(&self) -> Result<Option<Engine>> {
        let location = self.settings.store()?;
        let mut log = self.open_log(&location);
        if log.is_none()
            && let Some(store) = location.open_existing().await?
        {
            log = Some(self.keep_open(&location, store));
        }
        Ok(log.map(|log| self.engine().with_log(log)))
    }

    /// An engine on the store, which reads as empty if there is none.
    pub async fn reading_engine(&self) -> Result<Engine> {
        match self.existing_engine().await? {
            Some(engine) => Ok(engine),
            None => Ok(self.engine().with_log(Arc::new(MemoryLog::new()))),
        }
    }

    /// Every plug-in of this binary.
    pub fn plugins(&self) -> impl Iterator<Item = &dyn Plugin> {
        self.host.plugins()
    }

    /// Whether the process outlasts its checks, as a server or a Python program does.
    pub fn goes_on_running(&self) -> bool {
        self.stores.is_some() || self.served_at.get().is_some()
    }

    fn open_log(&self, location: &Location) -> Option<Arc<dyn Log>> {
        let stores = self.stores.as_ref()?;
        stores.get(self.settings.store.as_deref(), location)
    }

    fn keep_open(&self, location: &Location, store: Store) -> Arc<dyn Log> {
        let log = store.into_log();
        if let Some(stores) = &self.stores {
            stores.keep(self.settings.store.as_deref(), location, Arc::clone(&log));
        }
        log
    }
}
