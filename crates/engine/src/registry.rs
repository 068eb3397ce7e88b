use std::{collections::BTreeMap, fmt, sync::Arc};

use gate_card::Describer;
use gate_core::{DynGate, Gate, GateError, Rule, did_you_mean};

/// Gates by name.
#[derive(Clone, Default)]
pub struct Registry {
    gates: BTreeMap<&'static str, Arc<dyn DynGate>>,
    describers: Vec<Describer>,
}

impl Registry {
    /// No gate yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a gate, in place of any with the same name.
    pub fn with<G: Gate>(mut self, gate: G) -> Self {
        self.gates.insert(G::ABOUT.name, Arc::new(gate));
        self
    }

    /// Adds a way to put one kind of draft into words, for the person who must approve it.
    pub fn with_describer(mut self, describer: Describer) -> Self {
        self.describers.push(describer);
        self
    }

    pub(crate) fn describers(&self) -> &[Describer] {
        &self.describers
    }

    /// The gate with this name.
    pub fn get(&self, name: &str) -> Result<&Arc<dyn DynGate>, GateError> {
        self.gates.get(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.gates.keys().copied());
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
        self.gates.values()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.gates.keys()).finish()
    }
}
