//! What is known of programs and variables: the built-in data, under the user's own.

mod program;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    sync::{LazyLock, OnceLock},
};

pub use program::{Form, Program};
pub(crate) use program::{Language, OperandRole, OptionRole, Prints, Runs};

use crate::{
    GrantsConfig,
    shell::base_name,
    word_lists::{HARMLESS_VARIABLES, PUBLIC_VARIABLES, SPECIAL_VARIABLES},
};

const PROGRAMS: &str = include_str!("../../data/programs.toml");
static BUILT_IN: LazyLock<Index> = LazyLock::new(Index::new);

/// A hook needs a few entries among hundreds, so each is parsed when it is first wanted.
struct Index {
    names: BTreeMap<&'static str, usize>,
    entries: Vec<(&'static str, OnceLock<Option<Program>>)>,
}

impl Index {
    fn new() -> Self {
        let mut index = Self {
            names: BTreeMap::new(),
            entries: Vec::new(),
        };
        // Each table starts with a line such as `["head, tail"]`.
        let tables = PROGRAMS.split("\n[\"").skip(1);
        for (header, body) in tables.filter_map(|table| table.split_once("\"]\n")) {
            for name in header.split(", ") {
                index.names.insert(name, index.entries.len());
            }
            index.entries.push((body, OnceLock::new()));
        }
        index
    }

    fn get(&self, name: &str) -> Option<&Program> {
        let position = *self.names.get(name)?;
        let (body, parsed) = self.entries.get(position)?;
        parsed.get_or_init(|| toml::from_str(body).ok()).as_ref()
    }
}

/// The built-in data, under the entries and variables of the user's settings.
pub(crate) struct Programs<'a> {
    own: BTreeMap<&'a str, &'a Program>,
    own_variables: &'a [String],
}

impl<'a> Programs<'a> {
    pub(crate) fn new(config: &'a GrantsConfig) -> Self {
        let mut own = BTreeMap::new();
        for (names, program) in &config.programs {
            own.extend(names.split(',').map(|name| (name.trim(), program)));
        }
        Self {
            own,
            own_variables: &config.harmless_variables,
        }
    }

    /// By its name in the data, such as `git log`.
    pub(crate) fn get(&self, name: &str) -> Option<&'a Program> {
        self.own.get(name).copied().or_else(|| BUILT_IN.get(name))
    }

    /// The name in the data of a command's first word: `/usr/bin/python3.12` is `python`.
    pub(crate) fn name_of<'w>(&self, word: &'w str) -> Option<&'w str> {
        let name = base_name(word);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_interpreter =
            |program: &Program| program.operands.as_deref() == Some(&[OperandRole::Program]);
        if word.contains(' ') && !word.contains(['/', '\\']) {
            None
        } else if self.get(word).is_some() {
            Some(word)
        } else if self.get(name).is_some() || self.has_subcommands(name) {
            Some(name)
        } else {
            self.get(unversioned)
                .is_some_and(is_interpreter)
                .then_some(unversioned)
        }
    }

    /// By a command's first word.
    pub(crate) fn find(&self, word: &str) -> Option<&'a Program> {
        self.get(self.name_of(word)?)
    }

    /// Whether the data has an entry below this name, as it has `git log` below `git`.
    pub(crate) fn has_subcommands(&self, name: &str) -> bool {
        let prefix = format!("{name} ");
        has_key_starting_with(&self.own, &prefix) || has_key_starting_with(&BUILT_IN.names, &prefix)
    }

    /// Whether it only reads, whatever its arguments. `./cat` may be anything.
    pub(crate) fn is_inert(&self, word: &str) -> bool {
        self.get(word).is_some_and(|program| {
            program.form == Form::Reading
                && !program.has_risky_options()
                && program.language.is_none()
                && program.runs.is_none()
        })
    }

    /// The programs of which some use only reads.
    pub(crate) fn readers(&self) -> BTreeSet<&'a str> {
        let names = BUILT_IN.names.keys().chain(self.own.keys()).copied();
        let readers = names.filter(|name| {
            self.get(name)
                .is_some_and(|program| program.form == Form::Reading)
        });
        readers.filter_map(|name| name.split(' ').next()).collect()
    }

    /// Whether a program may be given this variable without becoming another one.
    pub(crate) fn is_harmless_in_environment(&self, name: &str) -> bool {
        HARMLESS_VARIABLES.contains(name) || self.own_variables.iter().any(|own| own == name)
    }

    /// Whether a command may be shown this variable. Any other may hold a key.
    pub(crate) fn is_public(&self, name: &str) -> bool {
        PUBLIC_VARIABLES.contains(name) || self.is_harmless_in_shell(name)
    }

    /// Whether the shell may keep this variable. One in lower case is the line's own, and no
    /// program gets it.
    pub(crate) fn is_harmless_in_shell(&self, name: &str) -> bool {
        let is_lower_case = name
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        let is_special = SPECIAL_VARIABLES
            .iter()
            .any(|special| fast_glob::glob_match(special, name));
        (is_lower_case && !is_special) || self.is_harmless_in_environment(name)
    }
}

fn has_key_starting_with<T>(map: &BTreeMap<&str, T>, prefix: &str) -> bool {
    let from = (Bound::Included(prefix), Bound::Unbounded);
    let next = map.range::<str, _>(from).next();
    next.is_some_and(|(key, _)| key.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_reads_the_data_as_a_toml_parser_does() {
        let whole: BTreeMap<String, Program> = toml::from_str(PROGRAMS).unwrap();
        let mut count = 0;
        for (names, program) in &whole {
            for name in names.split(", ") {
                assert_eq!(BUILT_IN.get(name), Some(program), "{name}");
                count += 1;
            }
        }
        assert_eq!(BUILT_IN.names.len(), count);
    }
}
