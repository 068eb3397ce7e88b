use anyhow::{Context, Result, bail};
use gate_core::did_you_mean;
use gate_engine::Registry;
use serde_json::{Value, json};

use super::Settings;

const GENERAL_KEYS: [&str; 11] = [
    "store", "server", "lang", "log", "now", "chat", "tiers", "verify", "digest", "pack", "gates",
];
const ENGINE_KEYS: [&str; 4] = ["mode", "timeout", "max_findings", "severity"];

/// Other ways to write a key, or a table.
const ALIASES: [(&[&str], &[&str]); 3] = [
    (
        &["project", "enabled"],
        &["gates", "contradiction", "enabled"],
    ),
    (
        &["router", "embedder"],
        &["gates", "contradiction", "embedder"],
    ),
    (
        &["router", "l3", "backend"],
        &["gates", "contradiction", "memory"],
    ),
];

/// One value, and where it was set.
#[derive(Debug, Clone)]
pub struct Entry {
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
        match value {
            Value::Object(table) => {
                let under =
                    |(key, value)| Self::leaves([path.clone(), vec![key]].concat(), value, origin);
                table.into_iter().flat_map(under).collect()
            }
            value => vec![Self {
                origin: origin(&path),
                path,
                value,
            }],
        }
    }

    pub fn key(&self) -> String {
        self.path.join(".")
    }

    pub fn steps(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    /// The value, inside a table for each step of its path.
    pub fn nested(&self) -> Value {
        self.path
            .iter()
            .rfold(self.value.clone(), |value, step| json!({ step: value }))
    }

    /// Checks the key and the value on their own, so that an error names their place.
    pub fn validated(mut self, registry: &Registry) -> Result<Self> {
        self.normalise();
        self.validate(registry)
            .with_context(|| self.origin.clone())?;
        Ok(self)
    }

    /// A rule may be written with its gate's prefix, and a keyword in any letter case.
    fn normalise(&mut self) {
        let meant = ALIASES
            .iter()
            .find_map(|(alias, key)| Some([key, self.steps().strip_prefix(*alias)?].concat()));
        if let Some(path) = meant.map(|steps| steps.into_iter().map(str::to_owned).collect()) {
            self.path = path;
        }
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
        if let (true, Value::String(word)) = (is_keyword, &mut self.value) {
            *word = word.trim().to_lowercase();
        }
        if matches!(self.steps().as_slice(), ["gates", _, "timeout"]) && self.value.is_number() {
            self.value = self.value.to_string().into();
        }
    }

    fn validate(&self, registry: &Registry) -> Result<()> {
        let settings = || {
            Settings::of(std::slice::from_ref(self)).with_context(|| format!("`{}`", self.key()))
        };
        match self.steps().as_slice() {
            ["gates", gate, key, ..] => {
                let own = registry.get(gate)?.descriptor().settings;
                let known = own
                    .iter()
                    .map(|setting| setting.name.as_str())
                    .chain(ENGINE_KEYS);
                if !known.clone().any(|known| known == *key) {
                    bail!(
                        "`{gate}` has no setting `{key}`; {}",
                        did_you_mean(key, known)
                    );
                }
                Ok(settings()?.check(gate)?.validate(registry)?)
            }
            ["gates", ..] => bail!("`{}` must be a table, as in [gates.NAME]", self.key()),
            ["project" | "router", ..] => {
                bail!(
                    "unknown key `{}`; {}",
                    self.key(),
                    did_you_mean(
                        &self.key(),
                        ["project.enabled", "router.embedder", "router.l3.backend"]
                    )
                )
            }
            ["stages", ..] => bail!("unknown key `stages`; a workflow lists each as [[stage]]"),
            [key, ..] if registry.get(key).is_ok() => {
                bail!("unknown key `{key}`; a gate's settings go under [gates.{key}]")
            }
            [key, ..] if !GENERAL_KEYS.contains(key) => {
                bail!("unknown key `{key}`; {}", did_you_mean(key, GENERAL_KEYS))
            }
            _ => settings().map(drop),
        }
    }
}
