use anyhow::{Result, ensure};
use gate_engine::Registry;

use crate::{Command, Plugin, command::Access, settings::Schema};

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
        let read_only = host.read_only_commands();
        let changing = host.changing_commands();
        for Family { plugin, .. } in &host.families {
            host.registry = plugin.gates_given_commands(host.registry, &read_only, &changing);
        }
        Ok(host)
    }

    pub fn plugins(&self) -> impl Iterator<Item = &dyn Plugin> {
        self.families.iter().map(|family| family.plugin.as_ref())
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.families.iter().flat_map(|family| &family.commands)
    }

    fn read_only_commands(&self) -> Vec<Vec<&'static str>> {
        let mut paths = Vec::new();
        for command in self.commands() {
            match command.access {
                Access::ReadOnly => paths.push(vec![command.name]),
                Access::Changes { except } => {
                    paths.extend(except.iter().map(|below| vec![command.name, below]));
                }
            }
        }
        paths
    }

    fn changing_commands(&self) -> Vec<&'static str> {
        self.commands()
            .filter(|command| matches!(command.access, Access::Changes { .. }))
            .map(|command| command.name)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::{builtin, families};

    /// An embedded `GrantsGate` has no plug-ins to ask, and falls back on its own copy.
    #[test]
    fn the_grants_gate_takes_no_changing_command_for_a_read_only_one() {
        let host = super::Host::new(builtin::around(families::all())).unwrap();
        let read_only = host.read_only_commands();
        let changing = host.changing_commands();
        for line in include_str!("../../grants/data/read-only-commands.txt").lines() {
            let path: Vec<&str> = line.split(' ').collect();
            assert!(
                read_only.contains(&path) || !changing.contains(&path[0]),
                "{line}"
            );
        }
    }
}
