//! Tells a program's options from its operands.

use crate::{
    patterns,
    programs::{OptionRole, Program},
    shell::Word,
};

pub(super) enum Argument {
    Option {
        name: String,
        roles: Vec<OptionRole>,
        values: Vec<Word>,
    },
    /// An option that the data does not list.
    Unlisted(Word),
    /// A word that may turn out to be any option.
    Doubtful(Word),
    Operand,
}

pub(super) struct Arguments<'w> {
    /// The words that are not read yet.
    pub(super) rest: &'w [Word],
    pub(super) are_options_over: bool,
}

impl<'w> Arguments<'w> {
    pub(super) fn new(rest: &'w [Word]) -> Self {
        Self {
            rest,
            are_options_over: false,
        }
    }

    pub(super) fn take(&mut self) -> Option<&'w Word> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(first)
    }

    /// What a word that was just taken comes to. The values of its options are taken too.
    pub(super) fn read(&mut self, word: &Word, program: &Program) -> Vec<Argument> {
        if self.are_options_over {
            return vec![Argument::Operand];
        }
        if word.is("--") {
            self.are_options_over = true;
            return Vec::new();
        }
        let (name, value) = match word.start.split_once('=') {
            Some((name, _)) if name.starts_with('-') => {
                (name, Some(word.after(&format!("{name}="))))
            }
            _ => (word.start.as_str(), None),
        };
        let is_name_known = word.is_literal || value.is_some();
        let is_long = name.starts_with("--") || program.whole_options;
        let roles = program.roles_of(name);
        if is_name_known && !roles.is_empty() && (is_long || value.is_none()) {
            return vec![self.option(name, roles, value)];
        }
        if may_become_option(word) && !is_name_known {
            return self.unknown_option(word, program);
        }
        if !name.starts_with('-') || name == "-" {
            return vec![Argument::Operand];
        }
        if !is_long {
            return self.cluster(word, program);
        }
        if may_be_abbreviated(name, program) {
            return vec![Argument::Doubtful(word.clone())];
        }
        vec![Argument::Unlisted(word.clone())]
    }

    /// In `-m"$text"` the option is known, though its value is not.
    fn unknown_option(&mut self, word: &Word, program: &Program) -> Vec<Argument> {
        let short = word
            .start
            .get(..2)
            .filter(|_| !program.whole_options)
            .unwrap_or_default();
        let roles = program.roles_of(short);
        if roles.iter().any(|role| role.values() == 1) {
            return vec![self.option(short, roles, Some(word.after(short)))];
        }
        vec![Argument::Doubtful(word.clone()), Argument::Operand]
    }

    /// `-rnA3` is `-r -n -A 3`.
    fn cluster(&mut self, word: &Word, program: &Program) -> Vec<Argument> {
        let mut arguments = Vec::new();
        let mut read = "-".to_owned();
        for letter in word.start.chars().skip(1) {
            read.push(letter);
            let name = format!("-{letter}");
            let roles = program.roles_of(&name);
            if roles.is_empty() {
                arguments.push(Argument::Unlisted(Word::literal(&name)));
                // What follows may be its value.
                if word.text.contains(['/', '.']) || !word.is_literal {
                    arguments.push(Argument::Unlisted(word.clone()));
                }
                continue;
            }
            let takes_rest = roles
                .iter()
                .any(|role| role.values() > 0 || *role == OptionRole::InPlace);
            let value =
                Some(word.after(&read)).filter(|value| takes_rest && !value.text.is_empty());
            arguments.push(self.option(&name, roles, value));
            if takes_rest {
                break;
            }
        }
        arguments
    }

    fn option(&mut self, name: &str, roles: Vec<OptionRole>, attached: Option<Word>) -> Argument {
        let wanted = roles.iter().map(|role| role.values()).max().unwrap_or(0);
        let mut values = Vec::from_iter(attached);
        while values.len() < wanted
            && let Some(value) = self.take()
        {
            values.push(value.clone());
        }
        Argument::Option {
            name: name.to_owned(),
            roles,
            values,
        }
    }
}

/// `$x` and `{-f,a}` may. What a glob such as `*.rs` matches is checked on the disk.
fn may_become_option(word: &Word) -> bool {
    if word.patterns.has_unknown {
        return word.start.is_empty() || word.start.starts_with('-');
    }
    word.patterns
        .known
        .iter()
        .any(|pattern| patterns::unescape(pattern).starts_with('-'))
}

/// Whether it may be a listed option cut short, since programs accept `--outp` for `--output`.
fn may_be_abbreviated(name: &str, program: &Program) -> bool {
    let mut lists = program
        .options
        .iter()
        .filter(|(role, _)| !matches!(role, OptionRole::Flag | OptionRole::Names));
    name.starts_with("--")
        && lists.any(|(_, names)| {
            names
                .split_whitespace()
                .any(|listed| listed.starts_with(name))
        })
}
