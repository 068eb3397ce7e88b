use anyhow::{Context, Result, bail};
use gate_core::did_you_mean;
use serde_json::{Value, json};

use super::{Schema, Settings};
use crate::host::Host;

const HOST_KEYS: [&str; 6] = ["store", "server", "lang", "log", "now", "gates"];
const ENGINE_KEYS: [&str; 4] = ["mode", "timeout", "max_findings", "severity"];

/// One value, and where it was set.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub path: Vec<String>,
    pub value: Value,
    /// `gate.toml:3`, a variable or a flag.
    pub origin: String,
}

impl Entry {
    /// One entry for each value under `path`.
    pub fn leaves(
        path: Vec<String>,
        value: Value,
        origin: &dyn Fn(&[String]) -> String,
    ) -> Vec<Self> {
        let Value::Object(table) = value else {
            let origin = origin(&path);
            return vec![Self {
                path,
                value,
                origin,
            }];
        };
        let mut leaves = Vec::new();
        for (key, value) in table {
            let mut below = path.clone();
            below.push(key);
            leaves.extend(Self::leaves(below, value, origin));
        }
        leaves
    }

    pub fn key(&self) -> String {
        self.path.join(".")
    }

    pub fn steps(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    /// The value, inside a table for each step of its path.
    pub fn nested(&self) -> Value {
        let mut value = self.value.clone();
        for step in self.path.iter().rev() {
            value = json!({ step: value });
        }
        value
    }

    /// Checks the key and the value on their own, so that an error names their place.
    pub fn validated(mut self, host: &Host) -> Result<Self> {
        self.normalise(&host.schema);
        self.validate(host).with_context(|| self.origin.clone())?;
        Ok(self)
    }

    /// `severity."fec/number-gap" = " Warning"` becomes `severity.number-gap = "warning"`.
    fn normalise(&mut self, schema: &Schema) {
        self.path = schema.resolve(&self.steps());
        if let [_, gate, severity, rule] = self.path.as_mut_slice()
            && severity == "severity"
            && let Some(bare) = rule.strip_prefix(&format!("{gate}/"))
        {
            *rule = bare.to_owned();
        }

        let is_keyword = matches!(
            self.steps().as_slice(),
            ["lang" | "log"] | ["gates", _, "mode"] | ["gates", _, "severity", _]
        );
        if is_keyword && let Value::String(word) = &mut self.value {
            *word = word.trim().to_lowercase();
        }

        // As text, a bare number is told that it lacks its unit.
        if matches!(self.steps().as_slice(), ["gates", _, "timeout"]) && self.value.is_number() {
            self.value = self.value.to_string().into();
        }
    }

    fn validate(&self, host: &Host) -> Result<()> {
        match self.steps().as_slice() {
            ["gates", gate, key, ..] => self.validate_for_gate(gate, key, host),
            [] | ["gates", ..] => bail!("`{}` must be a table, as in [gates.NAME]", self.key()),
            [key, ..] if HOST_KEYS.contains(key) => self.alone().map(drop),
            [key, ..] => match host.schema.find_table(key) {
                Some(table) => {
                    (table.validate)(&self.alone()?, key).with_context(|| self.quoted_key())
                }
                None => bail!(self.unknown(key, host)),
            },
        }
    }

    fn validate_for_gate(&self, gate: &str, key: &str, host: &Host) -> Result<()> {
        let own = host.registry.get(gate)?.descriptor().settings;
        let mut known: Vec<&str> = own.iter().map(|setting| setting.name.as_str()).collect();
        known.extend(ENGINE_KEYS);
        if !known.contains(&key) {
            bail!(
                "`{gate}` has no setting `{key}`; {}",
                did_you_mean(key, known)
            );
        }
        let check = self.alone()?.check(gate)?;
        Ok(check.validate(&host.registry)?)
    }

    /// Why the first step of the key is refused, and what may have been meant.
    fn unknown(&self, first: &str, host: &Host) -> String {
        let schema = &host.schema;
        let aliases = schema.aliases.iter().map(|alias| alias.alias);
        if aliases
            .clone()
            .any(|alias| alias.split('.').next() == Some(first))
        {
            let key = self.key();
            return format!("unknown key `{key}`; {}", did_you_mean(&key, aliases));
        }
        if let Some(hint) = schema.hints.iter().find(|hint| hint.mistaken_key == first) {
            return format!("unknown key `{first}`; {}", hint.advice);
        }
        if host.registry.get(first).is_ok() {
            return format!("unknown key `{first}`; a gate's settings go under [gates.{first}]");
        }
        let tables = schema.tables.iter().map(|table| table.name);
        let hint = did_you_mean(first, HOST_KEYS.into_iter().chain(tables));
        format!("unknown key `{first}`; {hint}")
    }

    /// The settings, if this were the only entry.
    fn alone(&self) -> Result<Settings> {
        Settings::of(std::slice::from_ref(self)).with_context(|| self.quoted_key())
    }

    pub fn quoted_key(&self) -> String {
        format!("`{}`", self.key())
    }
}
