//! Reads every layer, weakest first, and merges them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gate_core::{Lang, say};
use serde_json::Value;

use super::{FILE_NAME, Settings, config_folder, entry::Entry, sources, trust, variables};
use crate::host::Host;

/// The layers that come from the command line.
#[derive(Default)]
pub(crate) struct Layers {
    pub named_file: Option<NamedFile>,
    flags: Vec<Entry>,
}

/// A file of the command's own, such as a workflow, that may also hold settings.
pub(crate) struct NamedFile {
    pub path: PathBuf,
    pub own_keys: &'static [&'static str],
}

pub(crate) struct Loaded {
    pub settings: Settings,
    /// What the project's file asked for and did not get.
    withheld: Vec<Entry>,
}

impl Layers {
    pub fn flag(&mut self, flag: &str, key: &str, value: Value) {
        let path = key.split('.').map(str::to_owned).collect();
        self.flags
            .extend(Entry::leaves(path, value, &|_| flag.to_owned()));
    }

    pub fn load(&self, host: &Host, project_file: Option<&Path>) -> Result<Loaded> {
        let mut entries = Vec::new();
        let mut withheld = Vec::new();

        let user_file = user_file();
        if let Some(path) = &user_file {
            let file = sources::file(path, &host.schema)?;
            entries.extend(validated(file.entries, host)?);
        }

        if let Some(path) = project_file
            && user_file.as_deref() != Some(path)
        {
            let file = sources::file(path, &host.schema)?;
            let below = Settings::of(&entries)?;
            let is_trusted = trust::holds(path, file.digest);
            for entry in validated(file.entries, host)? {
                if is_trusted || trust::tightens(&entry, &below, host) {
                    entries.push(entry);
                } else {
                    withheld.push(entry);
                }
            }
        }

        if let Some(named) = &self.named_file {
            let mut file = sources::file(&named.path, &host.schema)?;
            file.entries.retain(|entry| !named.owns(entry));
            entries.extend(validated(file.entries, host)?);
        }

        let variables = variables::entries(std::env::vars_os(), host)?;
        entries.extend(validated(variables, host)?);
        entries.extend(validated(self.flags.clone(), host)?);

        let settings = Settings::of(&entries)?;
        // Keys that are valid one by one may not be together.
        for table in &host.schema.tables {
            (table.validate)(&settings, table.name).with_context(|| format!("[{}]", table.name))?;
        }
        Ok(Loaded { settings, withheld })
    }
}

impl NamedFile {
    fn owns(&self, entry: &Entry) -> bool {
        let first = entry.path.first();
        first.is_some_and(|key| self.own_keys.contains(&key.as_str()))
    }
}

impl Loaded {
    pub fn warning(&self, lang: Lang) -> Option<String> {
        let origin = &self.withheld.first()?.origin;
        let keys: Vec<String> = self.withheld.iter().map(Entry::quoted_key).collect();
        Some(say!(
            lang,
            "{origin}: ignored {}: a project's file can only tighten until you read it and run \
             `gate trust`",
            "{origin} : {} sans effet : le fichier d'un projet ne peut que durcir les règles, tant \
             que vous ne l'avez pas lu et accepté par `gate trust`",
            keys.join(", ")
        ))
    }
}

/// The user's own `gate.toml`, if there is one.
fn user_file() -> Option<PathBuf> {
    let folder = config_folder().ok()?;
    dunce::canonicalize(folder.join(FILE_NAME)).ok()
}

fn validated(entries: Vec<Entry>, host: &Host) -> Result<Vec<Entry>> {
    entries
        .into_iter()
        .map(|entry| entry.validated(host))
        .collect()
}
