use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Settings;

/// The keys that the plug-ins add to `gate.toml`. A gate's own settings need no declaring.
#[derive(Default)]
pub struct Schema {
    pub(super) tables: Vec<Table>,
    pub(super) aliases: Vec<Alias>,
    pub(super) paths: Vec<&'static str>,
    pub(super) hints: Vec<Hint>,
}

/// A table of `gate.toml` that a plug-in reads with [`Settings::table`].
pub struct Table {
    pub(super) name: &'static str,
    pub(super) validate: fn(&Settings, &str) -> Result<()>,
    pub(super) tightens: Option<Tightens>,
}

/// Takes a key below the table, its value, and the settings of the layers below.
type Tightens = fn(&[&str], &Value, &Settings) -> bool;

pub(super) struct Alias {
    pub alias: &'static str,
    pub key: &'static str,
}

pub(super) struct Hint {
    pub mistaken_key: &'static str,
    pub advice: &'static str,
}

impl Table {
    /// The table `[name]`, whose keys are the fields of `T`. Each key must be valid on its own,
    /// so give `T` the attribute `#[serde(default, deny_unknown_fields)]`.
    pub fn of<T: DeserializeOwned + Default>(name: &'static str) -> Self {
        Self {
            name,
            validate: |settings, name| settings.table::<T>(name).map(drop),
            tightens: None,
        }
    }

    /// Lets a project's file set, before `gate trust`, the values that this accepts as no looser
    /// than the layers below. Without it, such a file can set nothing in the table.
    #[must_use]
    pub fn tightened_when(mut self, tightens: Tightens) -> Self {
        self.tightens = Some(tightens);
        self
    }
}

impl Schema {
    /// Declares a table.
    pub fn table(&mut self, table: Table) {
        self.tables.push(table);
    }

    /// Declares another way to write a key or a table. Both are dotted, as in `router.embedder`.
    pub fn alias(&mut self, alias: &'static str, key: &'static str) {
        self.aliases.push(Alias { alias, key });
    }

    /// Declares that this dotted key holds a path, which is relative to the file that sets it.
    pub fn path(&mut self, key: &'static str) {
        self.paths.push(key);
    }

    /// Gives advice to whoever writes this key, which does not exist.
    pub fn hint(&mut self, mistaken_key: &'static str, advice: &'static str) {
        self.hints.push(Hint {
            mistaken_key,
            advice,
        });
    }

    pub(super) fn find_table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// The key that these steps stand for: `router.embedder.url` gives
    /// `gates.contradiction.embedder.url`.
    pub(super) fn resolve(&self, steps: &[&str]) -> Vec<String> {
        for Alias { alias, key } in &self.aliases {
            let alias: Vec<&str> = alias.split('.').collect();
            if let Some(rest) = steps.strip_prefix(alias.as_slice()) {
                let resolved = key.split('.').chain(rest.iter().copied());
                return resolved.map(str::to_owned).collect();
            }
        }
        steps.iter().map(|step| (*step).to_owned()).collect()
    }

    pub(super) fn is_path(&self, steps: &[&str]) -> bool {
        let key = self.resolve(steps).join(".");
        key == "store" || self.paths.contains(&key.as_str())
    }
}
