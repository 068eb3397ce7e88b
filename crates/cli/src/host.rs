use anyhow::{Result, ensure};
use gate_engine::Registry;

use crate::{Command, Plugin, settings::Schema};

/// All that the plug-ins bring, gathered once at the start.
pub(crate) struct Host {
    pub families: Vec<Family>,
    pub registry: Registry,
    pub schema: Schema,
}

pub(crate) struct Family {
    pub plugin: Box<dyn Plugin>,
    pub commands: Vec<Command>,
}

impl Host {
    pub fn new(plugins: Vec<Box<dyn Plugin>>) -> Result<Self> {
        let mut host = Self {
            families: Vec::new(),
            registry: Registry::new(),
            schema: Schema::default(),
        };
        for plugin in plugins {
            host.registry = plugin.gates(host.registry);
            plugin.settings(&mut host.schema);
            let commands = plugin.commands();
            host.families.push(Family { plugin, commands });
        }

        let mut names = Vec::new();
        for command in host.commands() {
            let name = command.name;
            ensure!(!names.contains(&name), "two commands are named `{name}`");
            names.push(name);
        }
        Ok(host)
    }

    pub fn plugins(&self) -> impl Iterator<Item = &dyn Plugin> {
        self.families.iter().map(|family| family.plugin.as_ref())
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.families.iter().flat_map(|family| &family.commands)
    }
}
