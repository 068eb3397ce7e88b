//! The values that a line gives its own variables, as in `for f in *.rs` or `log=out.txt`.

use std::collections::{BTreeMap, BTreeSet};

use super::Word;
use crate::patterns::{self, Patterns};

/// Built-ins that assign to the variables which their arguments name.
const ASSIGNING: [&str; 11] = [
    "read",
    "export",
    "declare",
    "typeset",
    "local",
    "readonly",
    "unset",
    "printf",
    "mapfile",
    "readarray",
    "getopts",
];
/// Built-ins after which any variable may have changed.
const OPAQUE: [&str; 6] = ["eval", "source", ".", "let", "builtin", "trap"];

pub(super) type Values = BTreeMap<String, Patterns>;

#[derive(Debug, Default)]
pub(super) struct Variables {
    /// Those that are sure to be set at this point of the line.
    pub(super) values: Values,
    assigned: BTreeSet<String>,
    /// Whether a value may have changed after it was noted. The line is then read again, with none.
    pub(super) is_unsound: bool,
}

impl Variables {
    pub(super) fn ignored() -> Self {
        Self {
            is_unsound: true,
            ..Self::default()
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Patterns) {
        self.note(name);
        if !value.has_unknown && !self.is_unsound {
            self.values.insert(name.to_owned(), value);
        }
    }

    /// A command that is only `NAME=value`.
    pub(super) fn assign(&mut self, assignment: &Word) {
        let name = assignment.variable();
        let prefix = format!("{name}=");
        let value = assignment.after(&prefix);
        // Braces are not expanded here, and the current folder may change before the value is used.
        let is_plain =
            value.patterns.known.len() == 1 && !value.text.to_lowercase().contains("pwd");
        if is_plain && assignment.text.starts_with(&prefix) {
            self.set(name, value.patterns);
        } else {
            self.note(name);
        }
    }

    /// Notes what a command may assign.
    pub(super) fn run(&mut self, words: &[Word]) {
        let Some((program, arguments)) = words.split_first() else {
            return;
        };
        self.is_unsound |= OPAQUE.contains(&program.text.as_str());
        if ASSIGNING.contains(&program.text.as_str()) {
            for argument in arguments {
                self.note(argument.variable());
            }
        }
    }

    fn note(&mut self, name: &str) {
        let is_first = self.assigned.insert(name.to_owned());
        // IFS says where a value is split.
        self.is_unsound |= !is_first || name == "IFS";
    }

    /// What `$name` becomes, if that is known. `source` is how it is written.
    pub(super) fn expand(&self, name: &str, source: &str, is_quoted: bool) -> Option<Word> {
        let value = self.values.get(name)?;
        let is_one_word =
            |pattern: &String| !pattern.is_empty() && !pattern.contains([' ', '\t', '\n', '\\']);
        if !is_quoted && !value.known.iter().all(is_one_word) {
            return None;
        }
        let word = match value.known.as_slice() {
            [only] if !patterns::has_wildcard(only) => Word::literal(&patterns::unescape(only)),
            _ => Word::unknown(source),
        };
        Some(Word {
            patterns: value.clone(),
            ..word
        })
    }
}
