//! Settings, in layers: defaults, the user's `gate.toml`, the project's, a file that the command
//! names, `GATE_*` variables, and flags.

mod entry;
mod layers;
#[cfg(feature = "operations")]
mod reload;
mod schema;
mod snapshot;
mod sources;
mod store;
pub(crate) mod trust;
mod variables;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use etcetera::BaseStrategy;
use figment::{Figment, error::Kind, providers::Serialized};
use gate_core::{Lang, Mode, Severity, Timestamp, did_you_mean};
use gate_engine::{Check, Project};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use entry::Entry;
pub(crate) use layers::{Layers, NamedFile};
#[cfg(feature = "operations")]
pub(crate) use reload::Reloader;
pub use schema::{Schema, Table};
pub(crate) use snapshot::Snapshot;
pub use sources::{assignment, duration};
pub use store::{Location, Store};

const FILE_NAME: &str = "gate.toml";

/// Every layer of settings, merged.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The store, if one is named. [`Settings::store`] also gives the default one.
    pub store: Option<String>,
    /// The URL of a gate server, which then holds the grants and approvals.
    pub server: Option<String>,
    pub(crate) lang: Option<Lang>,
    /// The level of the diagnostics on standard error.
    pub(crate) log: Option<String>,
    /// A fixed time for the clock, so that a test can cross months.
    pub(crate) now: Option<Timestamp>,
    /// Whether the report shows pictures. It follows from the format.
    #[serde(skip)]
    pub(crate) pictures: bool,
    gates: BTreeMap<String, GateSettings>,
    /// The plug-ins' tables, by name.
    #[serde(flatten)]
    tables: Map<String, Value>,
}

/// What the engine applies to any gate, then the gate's own settings.
#[derive(Debug, Default, Deserialize)]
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
        let mut check = Check::new(gate).pictures(self.pictures);
        let Some(set) = self.gates.get(gate) else {
            return Ok(check);
        };
        if let Some(mode) = set.mode {
            check = check.mode(mode);
        }
        if let Some(timeout) = &set.timeout {
            check = check.timeout(gate_values::read_duration(timeout)?);
        }
        if let Some(most) = set.max_findings {
            check = check.max_findings(most);
        }
        for (rule, severity) in &set.severity {
            check = check.severity(rule, *severity);
        }
        for (key, value) in &set.own {
            check = check.set(key.clone(), value.clone());
        }
        Ok(check)
    }

    /// A gate's own settings.
    pub fn config<T: DeserializeOwned>(&self, gate: &str) -> Result<T> {
        let own = self.gates.get(gate).map(|set| set.own.clone());
        Ok(serde_json::from_value(own.unwrap_or_default().into())?)
    }

    /// A gate's own settings, for a plug-in to complete.
    pub fn config_mut(&mut self, gate: &str) -> &mut Map<String, Value> {
        &mut self.gates.entry(gate.to_owned()).or_default().own
    }

    /// A table that a plug-in has [declared](Schema::table), or its default if nothing is set.
    pub fn table<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let Some(table) = self.tables.get(name) else {
            return Ok(T::default());
        };
        let table = figment::value::Value::serialize(table).map_err(worded)?;
        table.deserialize().map_err(worded)
    }

    /// The store that is named, or else the one in the user's data folder.
    pub fn store(&self) -> Result<Location> {
        match &self.store {
            Some(store) => Location::parse(store),
            None => Ok(Location::File(data_folder()?.join("gate.db"))),
        }
    }

    /// A later entry overrides an earlier one.
    fn of(entries: &[Entry]) -> Result<Self> {
        let mut merged = Figment::new();
        for entry in entries {
            merged = merged.merge(Serialized::defaults(entry.nested()));
        }
        merged.extract().map_err(worded)
    }
}

/// The error in a user's words, not in those of Rust's types.
fn worded(error: figment::Error) -> anyhow::Error {
    const WHOLE_NUMBERS: [&str; 5] = ["u8", "u16", "u32", "u64", "usize"];
    match error.kind {
        Kind::InvalidType(found, wanted) | Kind::InvalidValue(found, wanted) => {
            if WHOLE_NUMBERS.contains(&wanted.as_str()) {
                anyhow!("expected a whole number, and found {found}")
            } else {
                anyhow!("expected {wanted}, and found {found}")
            }
        }
        Kind::UnknownVariant(given, known) => {
            let hint = did_you_mean(&given, known.iter().copied());
            anyhow!("unknown value `{given}`; {hint}")
        }
        Kind::UnknownField(given, known) => {
            let hint = did_you_mean(&given, known.iter().copied());
            anyhow!("unknown key `{given}`; {hint}")
        }
        other => anyhow!("{other}"),
    }
}

/// The nearest `gate.toml`, from the folder up to the top of its checkout.
pub(crate) fn project_file(folder: &Path, project: &Project) -> Option<PathBuf> {
    let folder = dunce::canonicalize(folder).ok()?;
    folder
        .ancestors()
        .take_while(|above| above.starts_with(&project.checkout))
        .map(|above| above.join(FILE_NAME))
        .find(|file| file.exists())
}

/// The folder of the user's own `gate.toml`, and of the record of trusted files.
pub fn config_folder() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().context("cannot find the home folder")?;
    Ok(folders.config_dir().join("gate"))
}

pub(crate) fn data_folder() -> Result<PathBuf> {
    let folders =
        etcetera::choose_base_strategy().context("cannot find the home folder; give `--store`")?;
    Ok(folders.data_dir().join("gate"))
}
