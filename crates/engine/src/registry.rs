use std::{collections::BTreeMap, fmt, sync::Arc};

use gate_core::{DynGate, Gate, GateError, Rule, did_you_mean};

/// Gates by name.
#[derive(Clone, Default)]
pub struct Registry(BTreeMap<&'static str, Arc<dyn DynGate>>);

impl Registry {
    /// No gate yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a gate, in place of any with the same name.
    pub fn with<G: Gate>(mut self, gate: G) -> Self {
        self.0.insert(G::ABOUT.name, Arc::new(gate));
        self
    }

    /// The gate with this name.
    pub fn get(&self, name: &str) -> Result<&Arc<dyn DynGate>, GateError> {
        self.0.get(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.0.keys().copied());
            GateError::NotFound(format!("unknown gate `{name}`; {hint}"))
        })
    }

    /// The rule with this id, such as `schema/violation`.
    pub fn rule(&self, id: &str) -> Result<&'static Rule, GateError> {
        let (gate, _) = id.split_once('/').unwrap_or((id, ""));
        let about = self.get(gate)?.about();
        about.rule(id).ok_or_else(|| {
            let hint = did_you_mean(id, about.rules.iter().map(|rule| rule.id));
            GateError::Input(format!("unknown rule `{id}`; {hint}"))
        })
    }

    /// Every gate, by name.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn DynGate>> {
        self.0.values()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
