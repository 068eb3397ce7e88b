//! Settings, layered: defaults, the user's `gate.toml`, the project's, a workflow's, `GATE_*` variables, flags.

mod entry;
mod sources;
mod store;
pub mod trust;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use figment::{Figment, error::Kind, providers::Serialized};
use gate_agent_hooks::{Agent, Environment, Installation, Tiers};
use gate_core::{Lang, Mode, Severity, Timestamp, did_you_mean};
use gate_engine::{Check, Project, Registry};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{args::Cli, commands};
use entry::Entry;
pub use sources::{assignment, duration};
use store::Location;

const FILE_NAME: &str = "gate.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub store: Option<String>,
    /// The URL of a gate server, which then holds the grants and approvals.
    pub server: Option<String>,
    pub lang: Option<Lang>,
    /// The level of the diagnostics on standard error.
    pub log: Option<String>,
    /// A fixed time for the clock, so that a test can cross months.
    pub now: Option<Timestamp>,
    pub chat: gate_llm::Chat,
    pub verify: commands::verify::Settings,
    pub digest: commands::digest::Settings,
    pub pack: commands::pack::Settings,
    pub tiers: Tiers,
    /// Whether the report shows pictures. It follows from the format.
    #[serde(skip)]
    pub pictures: bool,
    gates: BTreeMap<String, GateSettings>,
}

/// What the engine applies to any gate, then the gate's own settings.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct GateSettings {
    mode: Option<Mode>,
    timeout: Option<String>,
    max_findings: Option<usize>,
    /// By rule, without the gate's prefix.
    severity: BTreeMap<String, Severity>,
    #[serde(flatten)]
    own: Map<String, Value>,
}

impl Settings {
    /// A check of this gate, with all that is set for it.
    pub fn check(&self, gate: &str) -> Result<Check> {
        let set = self.gates.get(gate).cloned().unwrap_or_default();
        let timeout = set
            .timeout
            .as_deref()
            .map(gate_values::read_duration)
            .transpose()?;
        let check = set
            .mode
            .into_iter()
            .fold(Check::new(gate).pictures(self.pictures), Check::mode);
        let check = timeout.into_iter().fold(check, Check::timeout);
        let check = set
            .max_findings
            .into_iter()
            .fold(check, Check::max_findings);
        let check = set.severity.iter().fold(check, |check, (rule, severity)| {
            check.severity(rule, *severity)
        });
        Ok(set
            .own
            .into_iter()
            .fold(check, |check, (key, value)| check.set(key, value)))
    }

    /// A gate's own settings.
    pub fn config<T: DeserializeOwned>(&self, gate: &str) -> Result<T> {
        Ok(serde_json::from_value(
            self.gates
                .get(gate)
                .map(|set| set.own.clone())
                .unwrap_or_default()
                .into(),
        )?)
    }

    pub fn store(&self) -> Result<Location> {
        self.store.as_deref().map_or_else(
            || Ok(Location::File(data_folder()?.join("gate.db"))),
            Location::parse,
        )
    }

    /// Has the grants gate ask before a call changes the store, these settings, or a file that installs the hook.
    pub fn protect_own_files(&mut self) {
        let store = if let Ok(Location::File(path)) = self.store() {
            Some(Ok(path))
        } else {
            None
        };
        // The gate knows an agent's file in its usual place, and each check records this list.
        let home = etcetera::home_dir().unwrap_or_default();
        let is_usual = |file: &PathBuf| {
            gate_grants::PROTECTED_SETTINGS
                .iter()
                .any(|usual| *file == home.join(usual))
        };
        let moved = Agent::ALL
            .iter()
            .copied()
            .map(agent_file)
            .filter(|file| !file.as_ref().is_ok_and(is_usual));
        let own = store.into_iter().chain([config_folder()]).chain(moved);
        let own = own
            .filter_map(|path| Some(Value::from(std::path::absolute(path.ok()?).ok()?.to_str()?)));
        let own = Vec::from_iter(own);
        let set = self
            .gates
            .entry("grants".to_owned())
            .or_default()
            .own
            .entry("protected");
        if let Value::Array(paths) = set.or_insert(Value::Array(Vec::new())) {
            paths.extend(own);
        }
    }

    fn of(entries: &[Entry]) -> Result<Self> {
        let layer =
            |figment: Figment, entry: &Entry| figment.merge(Serialized::defaults(entry.nested()));
        entries
            .iter()
            .fold(Figment::new(), layer)
            .extract()
            .map_err(|error| anyhow::anyhow!(worded(error.kind)))
    }
}

/// In a user's words, not in those of Rust's types.
fn worded(fault: Kind) -> String {
    match fault {
        Kind::InvalidType(found, wanted) | Kind::InvalidValue(found, wanted) => {
            let is_whole = ["u8", "u16", "u32", "u64", "usize"].contains(&wanted.as_str());
            format!(
                "expected {}, and found {found}",
                if is_whole { "a whole number" } else { &wanted }
            )
        }
        Kind::UnknownVariant(given, known) => {
            format!(
                "unknown value `{given}`; {}",
                did_you_mean(&given, known.iter().copied())
            )
        }
        Kind::UnknownField(given, known) => {
            format!(
                "unknown key `{given}`; {}",
                did_you_mean(&given, known.iter().copied())
            )
        }
        other => other.to_string(),
    }
}

pub struct Loaded {
    pub settings: Settings,
    /// What the project's file asked for and did not get.
    withheld: Vec<Entry>,
}

impl Loaded {
    pub fn warning(&self) -> Option<String> {
        let keys: Vec<String> = self
            .withheld
            .iter()
            .map(|entry| format!("`{}`", entry.key()))
            .collect();
        let origin = &self.withheld.first()?.origin;
        Some(format!(
            "{origin}: ignored {}: a project's file can only tighten until you read it and run `gate trust`",
            keys.join(", ")
        ))
    }
}

pub fn load(registry: &Registry, project_file: Option<&Path>, cli: &Cli) -> Result<Loaded> {
    let validated = |entries: Vec<Entry>| {
        entries
            .into_iter()
            .map(|entry| entry.validated(registry))
            .collect::<Result<Vec<_>>>()
    };
    let user_file = config_folder()
        .ok()
        .and_then(|folder| dunce::canonicalize(folder.join(FILE_NAME)).ok());
    let mut entries = validated(
        user_file
            .as_deref()
            .map(sources::file)
            .transpose()?
            .map(|file| file.entries)
            .unwrap_or_default(),
    )?;
    let mut withheld = Vec::new();
    if let Some(path) = project_file.filter(|path| user_file.as_deref() != Some(path)) {
        let (file, below) = (sources::file(path)?, Settings::of(&entries)?);
        let is_trusted = trust::holds(path, file.digest);
        for entry in validated(file.entries)? {
            if is_trusted || trust::tightens(&entry, &below, registry) {
                entries.push(entry)
            } else {
                withheld.push(entry)
            }
        }
    }
    if let Some(source) = cli.command.source() {
        // The user named this file, as they would a Makefile, so it needs no trust.
        let own = |entry: &Entry| {
            entry
                .path
                .first()
                .is_some_and(|key| gate_workflow::Workflow::KEYS.contains(&key.as_str()))
        };
        entries.extend(validated(
            sources::file(&source.workflow)?
                .entries
                .into_iter()
                .filter(|entry| !own(entry))
                .collect(),
        )?);
    }
    entries.extend(validated(sources::environment(std::env::vars_os())?)?);
    entries.extend(validated(sources::flags(cli))?);
    Ok(Loaded {
        settings: Settings::of(&entries)?,
        withheld,
    })
}

/// The nearest `gate.toml`, from the folder up to the top of its checkout.
pub fn project_file(folder: &Path, project: &Project) -> Option<PathBuf> {
    let folder = dunce::canonicalize(folder).ok()?;
    let within = folder
        .ancestors()
        .take_while(|above| above.starts_with(&project.checkout));
    within
        .map(|above| above.join(FILE_NAME))
        .find(|file| file.exists())
}

fn config_folder() -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()
        .context("cannot find the home folder")?
        .config_dir()
        .join("gate"))
}

/// The agent's settings file for this user.
pub fn agent_file(agent: Agent) -> Result<PathBuf> {
    let environment = Environment::current().context("cannot find the home folder")?;
    Ok(Installation::of(agent).file(&environment))
}

pub fn data_folder() -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()
        .context("cannot find the home folder; give `--store`")?
        .data_dir()
        .join("gate"))
}

/// An agent's settings, unless the file is absent. Only UTF-8 is read, since the text may be written back.
pub fn agent_text(file: &Path) -> Result<Option<String>> {
    const MOST_BYTES: u64 = 16 << 20;
    if !file.try_exists()? {
        return Ok(None);
    }
    let bytes = gate_core::Artifact::from_path(file)
        .read(MOST_BYTES)?
        .into_owned();
    Ok(Some(String::from_utf8(bytes).ok().context(
        "it is not in UTF-8; save it again in that encoding",
    )?))
}
