use anyhow::{Result, ensure};
use gate_engine::Registry;

use crate::{Command, Gates, InputFinder, Plugin, settings::Schema};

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

        let mut gates = Gates::beside(host.commands());
        for plugin in host.plugins() {
            plugin.gates(&mut gates);
        }
        host.registry = gates.into_registry();
        Ok(host)
    }

    pub fn plugins(&self) -> impl Iterator<Item = &dyn Plugin> {
        self.families.iter().map(|family| family.plugin.as_ref())
    }

    pub fn input_finder(&self, gate: &str) -> Option<InputFinder> {
        self.plugins().find_map(|plugin| plugin.input_finder(gate))
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.families.iter().flat_map(|family| &family.commands)
    }
}

#[cfg(test)]
mod tests {
    use gate_core::Lang;

    use crate::{Gates, builtin, families};

    #[test]
    fn every_rule_has_its_title_and_help_in_french() {
        let host = super::Host::new(builtin::around(families::all())).unwrap();
        for rule in host.registry.iter().flat_map(|gate| gate.about().rules) {
            for text in [rule.title, rule.help] {
                assert_ne!(text.get(Lang::Fr), text.get(Lang::En), "{}", rule.id);
            }
        }
    }

    /// An embedded `GrantsGate` has no plug-ins to ask, and falls back on its own copy.
    #[test]
    fn the_grants_gate_takes_no_changing_command_for_a_read_only_one() {
        let host = super::Host::new(builtin::around(families::all())).unwrap();
        let gates = Gates::beside(host.commands());
        let read_only = gates.read_only_commands();
        let changing = gates.changing_commands();
        for line in include_str!("../../grants/data/read-only-commands.txt").lines() {
            let path: Vec<&str> = line.split(' ').collect();
            assert!(
                read_only.contains(&path) || !changing.contains(&path[0]),
                "{line}"
            );
        }
    }
}
