//! The `[verify]` table, and the verifiers that it defines.

use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use gate_autonomy::verification::{Roster, Runtime};
use gate_llm::Chat;
use serde::Deserialize;

use super::verifier::{Means, Verifier};
use crate::{App, families::workflows};

pub const TABLE: &str = "verify";

const BASELINE: &str = "baseline";
const USUAL_TIMEOUT: Duration = Duration::from_secs(600);

/// Its own `run`, `family`, `url`, `model` and `api_key_env` define the baseline.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    run: Vec<String>,
    family: Option<String>,
    url: Option<String>,
    model: Option<String>,
    api_key_env: Option<String>,
    /// The model family that builds the work; by default, the baseline's.
    builder: Option<String>,
    #[serde(deserialize_with = "crate::settings::duration")]
    timeout: Option<Duration>,
    runtimes: BTreeMap<String, Definition>,
}

/// A command, or else the model of `[chat]` with these keys in place of its own.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Definition {
    run: Vec<String>,
    family: Option<String>,
    url: Option<String>,
    model: Option<String>,
    api_key_env: Option<String>,
}

/// Every verifier that could be started.
pub struct Verifiers {
    pub roster: Roster,
    pub builder: Option<String>,
    all: Vec<Verifier>,
}

impl Verifiers {
    /// `command` and `family` come from the command line, and stand for a table that names no verifier.
    pub fn of(app: &App, command: &[String], family: Option<&str>) -> Result<Self> {
        let set: &Settings = &app.settings.table(TABLE)?;
        let chat = &workflows::chat(app)?;
        let mut baseline = Definition {
            run: set.run.clone(),
            family: set.family.clone(),
            url: set.url.clone(),
            model: set.model.clone(),
            api_key_env: set.api_key_env.clone(),
        };
        let mut folder = app
            .project_file
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(&app.project.root)
            .to_owned();
        if !command.is_empty() {
            ensure!(
                !baseline.names_a_verifier() && set.runtimes.is_empty(),
                "[verify] says who may verify, so no other command can; add it under [verify.runtimes], and admit it"
            );
            (baseline.run, baseline.family) = (
                command.to_vec(),
                family.map(str::to_owned).or(baseline.family),
            );
            folder = std::env::current_dir().context("cannot find the current folder")?;
        }
        ensure!(
            baseline.names_a_verifier() || !chat.url.is_empty(),
            "no verifier is set: give its command after `--`, or set `run` in [verify], or a model in [chat]"
        );
        let verifier = |name: &str, definition: &Definition| -> Result<Verifier> {
            let means = definition
                .means(chat, &folder)
                .with_context(|| format!("the verifier `{name}`"))?;
            let runtime = Runtime::new(name, definition.family.as_deref(), means.digest()?);
            Ok(Verifier {
                runtime,
                means,
                chat: chat.clone(),
                timeout: set.timeout.unwrap_or(USUAL_TIMEOUT),
            })
        };
        let first = verifier(BASELINE, &baseline)?;
        let mut all = Vec::new();
        for (name, definition) in &set.runtimes {
            ensure!(
                name != BASELINE,
                "the keys of [verify] itself define `{BASELINE}`; give this runtime another name"
            );
            ensure!(
                definition.names_a_verifier(),
                "[verify.runtimes.{name}] needs `run`, `model` or `url`"
            );
            all.push(verifier(name, definition)?);
        }
        let roster = Roster::new(
            first.runtime.clone(),
            all.iter().map(|other| other.runtime.clone()).collect(),
        );
        all.push(first);
        Ok(Self {
            roster,
            builder: set.builder.clone().or(baseline.family),
            all,
        })
    }

    pub fn get(&self, runtime: &Runtime) -> Result<&Verifier> {
        self.all
            .iter()
            .find(|verifier| verifier.runtime == *runtime)
            .context("the runtime is not defined")
    }
}

impl Definition {
    fn names_a_verifier(&self) -> bool {
        !self.run.is_empty() || self.names_a_model()
    }

    fn names_a_model(&self) -> bool {
        self.url.is_some() || self.model.is_some()
    }

    fn means(&self, usual: &Chat, folder: &Path) -> Result<Means> {
        match self.run.split_first() {
            Some(_) if self.names_a_model() => bail!("give `run` or a model, and not both"),
            Some((program, arguments)) => Ok(Means::command(program, arguments, folder)),
            None => {
                // The key of one server is not sent to another.
                let elsewhere = self.url.as_ref().filter(|url| **url != usual.url);
                let mut chat = elsewhere.map_or_else(|| usual.clone(), Chat::new);
                chat.model = self.model.clone().or(chat.model);
                match &self.api_key_env {
                    Some(variable) => chat.api_key_env = variable.clone(),
                    None if elsewhere.is_some() => chat.api_key_env = "VERIFIER_API_KEY".to_owned(),
                    None => {}
                }
                ensure!(
                    !chat.url.is_empty(),
                    "it needs a `url`, of its own or in [chat]"
                );
                chat.validate()?;
                Ok(Means::Model(chat))
            }
        }
    }
}
