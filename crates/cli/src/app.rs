use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use gate_core::{Lang, Scope, log::MemoryLog};
use gate_engine::{Engine, Project, Registry};

use crate::{
    args::{self, Cli, Format},
    commands::Command,
    logging,
    output::{self, Output},
    settings::{self, Settings},
};

/// What every command works with.
pub struct App {
    pub registry: Registry,
    pub settings: Settings,
    pub project: Project,
    /// The project's `gate.toml`, if it has one.
    pub project_file: Option<PathBuf>,
    /// What that file asked for and did not get, in words.
    pub withheld: Option<String>,
    pub output: Output,
    /// Whether `--store` was given, so that a command to copy needs it too.
    pub has_store_flag: bool,
    /// The folder that `--project` names.
    workspace: Option<PathBuf>,
    /// Who causes the events that the command records.
    actor: String,
}

impl App {
    pub fn new(cli: &Cli, registry: Registry, output: Output) -> Result<Self> {
        let is_general = matches!(cli.global.format, Format::Human | Format::Json);
        let is_page = matches!(
            (&cli.command, cli.global.format),
            (Command::Review(_), Format::Html)
        );
        ensure!(
            is_general || is_page || cli.command.gate().is_some(),
            "only `check`, `run` and `drill run` have this format, and `review` has `html`; use `human` or `json`"
        );
        let folder = cli.global.project.as_deref().unwrap_or(Path::new("."));
        let project = Project::of(folder)?;
        let project_file = settings::project_file(folder, &project);
        let mut loaded = settings::load(&registry, project_file.as_deref(), cli)?;
        if !matches!(cli.command, Command::Trust(_) | Command::Doctor) {
            loaded
                .warning()
                .into_iter()
                .for_each(|warning| output::warn(&warning));
        }
        if cli.global.server.is_some() && !cli.command.can_use_server() {
            output::warn("this command does not use `--server`; it works on the store");
        }
        let default_level = matches!(cli.command, Command::Serve(_)).then_some("warn");
        loaded
            .settings
            .log
            .as_deref()
            .or(default_level)
            .map(logging::start)
            .transpose()?;
        if let Some(now) = loaded.settings.now {
            output::warn(&format!("the setting `now` holds the clock at {now}"));
        }
        loaded.settings.protect_own_files();
        loaded.settings.pictures = cli.global.format == Format::Html;
        Ok(Self {
            registry,
            withheld: loaded.warning(),
            settings: loaded.settings,
            project,
            project_file,
            output,
            has_store_flag: cli.global.store.is_some(),
            workspace: cli
                .global
                .project
                .as_ref()
                .and_then(|folder| dunce::canonicalize(folder).ok()),
            actor: actor(&cli.command),
        })
    }

    pub fn lang(&self) -> Lang {
        self.settings
            .lang
            .unwrap_or_else(|| Lang::of_locale(&sys_locale::get_locale().unwrap_or_default()))
    }

    pub fn scope(&self, session: Option<String>, stage: Option<String>) -> Scope {
        let mut scope = Scope::default();
        (scope.session, scope.stage, scope.lang) = (session, stage, self.lang());
        (scope.project, scope.workspace) =
            (Some(self.project.root.clone()), self.workspace.clone());
        scope.checkout =
            Some(self.project.checkout.clone()).filter(|checkout| *checkout != self.project.root);
        scope
    }

    pub fn report_options(&self, all: bool) -> gate_report::Options {
        let mut options = gate_report::Options::default();
        (options.all, options.rules) = (
            all,
            self.registry
                .iter()
                .flat_map(|gate| gate.about().rules)
                .collect(),
        );
        options
    }

    /// An engine with no log.
    pub fn engine(&self) -> Engine {
        let engine = Engine::new(self.registry.clone()).with_actor(&self.actor);
        self.settings
            .now
            .into_iter()
            .fold(engine, |engine, now| engine.with_clock(move || now))
    }

    /// An engine on the store, which is created if need be.
    pub async fn writing_engine(&self) -> Result<Engine> {
        Ok(self
            .engine()
            .with_log(self.settings.store()?.open().await?.into_log()))
    }

    /// An engine on the store, if there is one.
    pub async fn existing_engine(&self) -> Result<Option<Engine>> {
        Ok(self
            .settings
            .store()?
            .open_existing()
            .await?
            .map(|store| self.engine().with_log(store.into_log())))
    }

    /// An engine on the store, which reads as empty if there is none.
    pub async fn reading_engine(&self) -> Result<Engine> {
        Ok(self
            .existing_engine()
            .await?
            .unwrap_or_else(|| self.engine().with_log(Arc::new(MemoryLog::new()))))
    }
}

fn actor(command: &Command) -> String {
    if let Some((agent, _)) = command.hook() {
        return format!("hook:{agent}");
    }
    match command {
        Command::Mcp(_) => "hook:mcp".to_owned(),
        _ => format!("user:{}", args::login()),
    }
}
