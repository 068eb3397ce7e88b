use std::time::Duration;

use gate_core::{Artifact, GateError, Inputs, Mode, Policy, Progress, Severity};
use serde_json::{Map, Value};

use crate::{Once, Registry};

/// A request to run one gate.
#[derive(Clone)]
#[must_use]
pub struct Check {
    pub(crate) gate: String,
    pub(crate) inputs: Inputs,
    pub(crate) settings: Map<String, Value>,
    pub(crate) mode: Mode,
    pub(crate) timeout: Duration,
    pub(crate) policy: Policy,
    pub(crate) progress: Option<Progress>,
    pub(crate) once: Option<Once>,
}

impl Check {
    /// How long a gate may take unless told otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

    /// A check in `enforce` mode, with the gate's default settings.
    pub fn new(gate: impl Into<String>) -> Self {
        Self {
            gate: gate.into(),
            inputs: Inputs::new(),
            settings: Map::new(),
            mode: Mode::Enforce,
            timeout: Self::DEFAULT_TIMEOUT,
            policy: Policy::default(),
            progress: None,
            once: None,
        }
    }

    /// Adds an artifact to one of the gate's inputs.
    pub fn input(self, name: impl Into<String>, artifact: Artifact) -> Self {
        Self {
            inputs: self.inputs.with(name, artifact),
            ..self
        }
    }

    /// Sets one of the gate's own settings.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.settings.insert(key.into(), value.into());
        self
    }

    /// Sets how much the verdict counts.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets how long the gate may take.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how many findings of one rule are kept.
    pub fn max_findings(mut self, max_findings: usize) -> Self {
        self.policy.max_findings = max_findings;
        self
    }

    /// Changes the severity of a rule, named with or without the gate's prefix.
    pub fn severity(mut self, rule: &str, severity: Severity) -> Self {
        let id = if rule.contains('/') {
            rule.to_owned()
        } else {
            format!("{}/{rule}", self.gate)
        };
        self.policy.severities.insert(id, severity);
        self
    }

    /// Sets whether the gate draws pictures, for an HTML report.
    pub fn pictures(mut self, are_wanted: bool) -> Self {
        self.policy.pictures = are_wanted;
        self
    }

    /// Listens to the gate's progress.
    pub fn progress(self, progress: Progress) -> Self {
        Self {
            progress: Some(progress),
            ..self
        }
    }

    /// Keeps the report of a recorded check for
    /// [`Engine::earlier_answer`](crate::Engine::earlier_answer), unless it is pending or an error.
    /// If the key has an answer by then, nothing is recorded, and that answer is returned.
    pub fn once(self, once: Once) -> Self {
        Self {
            once: Some(once),
            ..self
        }
    }

    /// The gate's name.
    pub fn gate(&self) -> &str {
        &self.gate
    }

    /// The artifacts.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The gate's own settings that were set.
    pub fn settings(&self) -> &Map<String, Value> {
        &self.settings
    }

    /// Refuses an unknown gate, setting or rule, and a mode that the gate does not accept.
    pub fn validate(&self, registry: &Registry) -> Result<(), GateError> {
        self.resolve(registry).map(drop)
    }

    /// The same check, with every default setting filled in.
    pub(crate) fn resolve(&self, registry: &Registry) -> Result<Self, GateError> {
        let gate = registry.get(&self.gate)?;
        let about = gate.about();
        let name = &self.gate;

        let refuse = |why: String| Err(GateError::Setting(why));
        let mode = self.mode;
        if !about.modes().contains(&mode) {
            return refuse(format!(
                "`{name}` runs only in `enforce` mode, since `{mode}` would let \
                 everything through"
            ));
        }
        if about.is_strict() && !self.policy.severities.is_empty() {
            return refuse(format!("the severities of `{name}` cannot be changed"));
        }
        for id in self.policy.severities.keys() {
            if !id.starts_with(&format!("{name}/")) {
                return refuse(format!("`{id}` is not a rule of `{name}`"));
            }
            if !about.open_rules {
                registry.rule(id)?;
            }
        }

        let mode = if about.is_display_only() {
            mode.min(Mode::Advisory)
        } else {
            mode
        };
        Ok(Self {
            settings: gate.resolve(&self.settings)?,
            mode,
            ..self.clone()
        })
    }
}
