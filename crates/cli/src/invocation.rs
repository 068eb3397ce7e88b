use std::{
    path::{Path, PathBuf},
    pin::Pin,
    process::ExitCode,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use gate_core::{Lang, Verdict};
use gate_engine::Project;
use serde_json::Value;

use crate::{
    App, Ending,
    args::{self, Format, Global},
    host::Host,
    interruption, logging,
    output::{self, Output},
    settings::{self, Layers, NamedFile, Settings},
};

/// What a shell reports for a process ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

type Running<'a> = Pin<Box<dyn Future<Output = Result<Verdict>> + 'a>>;
/// A command's work, boxed so that what surrounds it is compiled once for all commands.
type Work = Box<dyn for<'a> FnOnce(&'a App) -> Running<'a>>;

/// A command that is parsed, and whose settings are not yet loaded.
pub struct Invocation {
    host: Arc<Host>,
    global: Global,
    layers: Layers,
    actor: String,
    /// The gate that a failure is reported for, if the command prints reports.
    reported_gate: Option<String>,
    uses_server: bool,
    warns_of_untrusted: bool,
    is_service: bool,
}

impl Invocation {
    pub(crate) fn new(host: Arc<Host>, global: Global, uses_server: bool) -> Self {
        let mut layers = Layers::default();
        let flags = [
            ("store", &global.store),
            ("server", &global.server),
            ("lang", &global.lang),
        ];
        for (key, value) in flags {
            if let Some(value) = value {
                layers.flag(&format!("--{key}"), key, value.as_str().into());
            }
        }
        Self {
            host,
            global,
            layers,
            actor: format!("user:{}", args::login()),
            reported_gate: None,
            uses_server,
            warns_of_untrusted: true,
            is_service: false,
        }
    }

    /// Lets a flag set a key such as `gates.fec.mode`, above every other layer.
    pub fn set(&mut self, flag: &str, key: &str, value: Value) {
        self.layers.flag(flag, key, value);
    }

    /// Reads settings from a file that the user has named, but for the keys that are its own.
    /// Like a Makefile, such a file needs no trust.
    pub fn read_settings_of(&mut self, path: &Path, own_keys: &'static [&'static str]) {
        self.layers.named_file = Some(NamedFile {
            path: path.to_owned(),
            own_keys,
        });
    }

    /// Prints a failure as a report of this gate, in whichever format was asked for.
    pub fn report_as(&mut self, gate: &str) {
        self.reported_gate = Some(gate.to_owned());
    }

    /// Names who causes the events, in place of the local user.
    pub fn act_as(&mut self, actor: impl Into<String>) {
        self.actor = actor.into();
    }

    /// The folder that `--project` names.
    pub fn project(&self) -> Option<&Path> {
        self.global.project.as_deref()
    }

    /// Takes this folder as if `--project` had named it.
    pub fn set_project(&mut self, folder: PathBuf) {
        self.global.project = Some(folder);
    }

    /// Runs on every core, logs warnings by default, and leaves signals to the command.
    pub fn become_service(&mut self) {
        self.is_service = true;
    }

    /// For a command that itself tells what the project's file was refused.
    pub(crate) fn keep_quiet_on_trust(&mut self) {
        self.warns_of_untrusted = false;
    }

    /// Loads the settings, runs the work, and prints its error if it fails.
    pub fn run<E: Ending>(self, work: impl AsyncFnOnce(&App) -> Result<E> + 'static) -> ExitCode {
        self.run_or(work, |error, _| Err(error))
    }

    /// Like [`run`](Self::run), but `unloadable` has the last word if the settings do not load.
    pub(crate) fn run_or<E: Ending>(
        self,
        work: impl AsyncFnOnce(&App) -> Result<E> + 'static,
        unloadable: fn(anyhow::Error, Output) -> Result<Verdict>,
    ) -> ExitCode {
        let work: Work = Box::new(|app| Box::pin(async move { work(app).await.map(E::verdict) }));
        self.run_boxed(work, unloadable)
    }

    fn run_boxed(
        self,
        work: Work,
        unloadable: fn(anyhow::Error, Output) -> Result<Verdict>,
    ) -> ExitCode {
        let output = Output::new(self.global.format);
        let ending = match self.load() {
            Ok(app) => self.block_on(Box::pin(async {
                let verdict = work(&app).await;
                for plugin in app.plugins() {
                    plugin.tidy(&app).await;
                }
                verdict
            })),
            Err(error) => unloadable(error, output).map(Some),
        };
        match ending {
            Ok(Some(verdict)) => verdict.exit_code().into(),
            Ok(None) => INTERRUPTED.into(),
            Err(error) => {
                output.failure(self.reported_gate.as_deref(), &format!("{error:#}"));
                Verdict::Error.exit_code().into()
            }
        }
    }

    /// `None` if a signal interrupted the work.
    fn block_on(&self, running: Running<'_>) -> Result<Option<Verdict>> {
        if self.is_service {
            interruption::run_service(running)?.map(Some)
        } else {
            interruption::run_until(running)?.transpose()
        }
    }

    /// Finds the project and loads the settings, for a command that does not use
    /// [`run`](Self::run). Call it once, since it also starts the diagnostics.
    pub fn load(&self) -> Result<App> {
        let folder = self.project().unwrap_or(Path::new("."));
        let project = Project::of(folder)?;
        let project_file = settings::project_file(folder, &project);
        let loaded = self.layers.load(&self.host, project_file.as_deref())?;

        let withheld = loaded.warning(Lang::En);
        if let Some(warning) = &withheld
            && self.warns_of_untrusted
        {
            output::warn(warning);
        }
        let has_server_flag = self.global.server.is_some();
        if has_server_flag && !self.uses_server {
            output::warn_of_unused_server();
        }

        let mut settings = loaded.settings;
        self.start_diagnostics(&settings)?;
        if let Some(now) = settings.now {
            output::warn(&format!("the setting `now` holds the clock at {now}"));
        }
        settings.pictures = self.global.format == Format::Html;
        for plugin in self.host.plugins() {
            plugin.complete_settings(&mut settings);
        }

        Ok(App {
            registry: self.host.registry.clone(),
            settings,
            project,
            project_file,
            withheld,
            output: Output::new(self.global.format),
            has_store_flag: self.global.store.is_some(),
            has_server_flag,
            workspace: self
                .project()
                .and_then(|folder| dunce::canonicalize(folder).ok()),
            actor: self.actor.clone(),
            host: Arc::clone(&self.host),
            stores: None,
            served_at: OnceLock::new(),
        })
    }

    fn start_diagnostics(&self, settings: &Settings) -> Result<()> {
        match settings.log.as_deref() {
            Some(level) => logging::start(level),
            None if self.is_service => logging::start("warn"),
            None => Ok(()),
        }
    }
}
