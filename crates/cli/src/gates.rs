use std::mem;

use gate_card::Describer;
use gate_core::Gate;
use gate_engine::Registry;

use crate::{Command, command::Access};

/// The gates of a binary, while its plug-ins add them.
pub struct Gates {
    registry: Registry,
    commands: Vec<(&'static str, Access)>,
}

impl Gates {
    pub(crate) fn beside<'a>(commands: impl Iterator<Item = &'a Command>) -> Self {
        Self {
            registry: Registry::new(),
            commands: commands
                .map(|command| (command.name, command.access))
                .collect(),
        }
    }

    /// Adds a gate, in place of any earlier one of its name.
    pub fn add(&mut self, gate: impl Gate) {
        self.registry = mem::take(&mut self.registry).with(gate);
    }

    /// Adds a way to put one kind of draft into words, for the person who must approve it.
    pub fn add_describer(&mut self, describer: Describer) {
        self.registry = mem::take(&mut self.registry).with_describer(describer);
    }

    /// Every plug-in's commands that change nothing, such as `["list"]` and `["grant", "list"]`.
    pub fn read_only_commands(&self) -> Vec<Vec<&'static str>> {
        let mut paths = Vec::new();
        for &(name, access) in &self.commands {
            match access {
                Access::ReadOnly => paths.push(vec![name]),
                Access::Changes { except } => {
                    paths.extend(except.iter().map(|below| vec![name, below]));
                }
            }
        }
        paths
    }

    /// Every plug-in's commands that change state, at least in some of their subcommands.
    pub fn changing_commands(&self) -> Vec<&'static str> {
        self.commands
            .iter()
            .filter(|(_, access)| matches!(access, Access::Changes { .. }))
            .map(|&(name, _)| name)
            .collect()
    }

    pub(crate) fn into_registry(self) -> Registry {
        self.registry
    }
}
