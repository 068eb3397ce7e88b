//! Goes through the arguments of a program that the data describes.

use std::{collections::BTreeSet, sync::LazyLock};

use super::{
    Context, Invocation,
    arguments::{Argument, Arguments},
    find,
    unknown::is_test_command,
};
use crate::{
    access::{Access, Action, Filter},
    patterns::Patterns,
    programs::{Form, Language, OperandRole, OptionRole, Program},
    shell::Word,
};

/// For a program of which only some sub-commands are listed.
static UNLISTED: LazyLock<Program> = LazyLock::new(|| Program {
    form: Form::Dangerous,
    ..Program::default()
});

pub(super) struct Reader<'a> {
    pub(super) invocation: Invocation,
    pub(super) context: Context<'a>,
    /// The entry that is being read by, and its name in the data.
    pub(super) program: &'a Program,
    listed: String,
    /// The words after that entry's name.
    own_words: &'a [Word],
    arguments: Arguments<'a>,
    pub(super) operands: Vec<Word>,
    /// The roles of the options that were given.
    pub(super) given: BTreeSet<OptionRole>,
    pub(super) filter: Filter,
    pub(super) target: Option<Word>,
    pub(super) has_unlisted_option: bool,
    /// Whether an operand came after `--`.
    pub(super) names_paths: bool,
    /// Where an option has it run.
    pub(super) folder: Patterns,
    pub(super) marker: Option<String>,
    is_subcommand: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        invocation: Invocation,
        listed: &str,
        words: &'a [Word],
        context: Context<'a>,
    ) -> Self {
        Self {
            invocation,
            context,
            program: context.programs.get(listed).unwrap_or(&UNLISTED),
            listed: listed.to_owned(),
            own_words: words,
            arguments: Arguments::new(words),
            operands: Vec::new(),
            given: BTreeSet::new(),
            filter: Filter::default(),
            target: None,
            has_unlisted_option: false,
            names_paths: false,
            folder: Patterns::here(),
            marker: None,
            is_subcommand: false,
        }
    }

    pub(super) fn read(mut self) -> Invocation {
        if self.program.language == Some(Language::Find) {
            return find::read(self.invocation, self.program, self.own_words, self.context);
        }
        let form = self.read_arguments();
        self.invocation.raise(form);
        if form == Form::Dangerous {
            self.invocation.mark_dangerous(format!(
                "the arguments of `{}` decide all that it does",
                self.listed
            ));
            self.invocation.may_run_input |= self.context.has_input;
        }

        // `git log` reads the repository around it, and `mkdir` touches nothing but its operands.
        let only_writes =
            !self.is_subcommand && self.program.operands.as_deref() == Some(&[OperandRole::Write]);
        if self.program.unpacks {
            let below = Some(Filter::default());
            self.push(Access {
                below,
                ..Access::new(Action::Write, "", Patterns::here())
            });
        }
        if form >= Form::Ordinary && !only_writes {
            self.invocation.work_in(Action::Any, Patterns::here());
        } else if self.is_subcommand && !self.listed.contains(" -") {
            self.invocation.work_in(Action::Read, Patterns::here());
        }
        self.invocation.move_accesses_to(&self.folder);
        self.invocation
    }

    /// Returns the form that the entry has, apart from its arguments.
    fn read_arguments(&mut self) -> Form {
        let mut names_left = self.program.subcommands;
        loop {
            let from_here = self.arguments.rest;
            let Some(word) = self.arguments.take() else {
                break;
            };
            if self.descend(word) {
                names_left = self.program.subcommands;
                continue;
            }
            for argument in self.arguments.read(word, self.program) {
                match argument {
                    Argument::Option { roles, values, .. }
                        if roles.contains(&OptionRole::Module) =>
                    {
                        self.invocation
                            .name
                            .push(word.start.chars().take(2).collect());
                        self.wrap(&[values.as_slice(), self.arguments.rest].concat());
                        return self.program.form;
                    }
                    Argument::Option {
                        name,
                        roles,
                        values,
                    } => self.option(&name, &roles, &values),
                    Argument::Unlisted(option) => {
                        self.unlisted(&option, self.arguments.rest.first())
                    }
                    Argument::Doubtful(word) => self.doubtful(&word),
                    Argument::Operand if names_left > 0 => {
                        names_left -= 1;
                        self.invocation.add_to_name(word);
                    }
                    Argument::Operand => {
                        if let Some(form) = self.operand(word, from_here) {
                            return form;
                        }
                    }
                }
            }
        }
        self.finish(names_left)
    }

    /// Goes on with the entry of a sub-command, if the word names one: `git`, then `git log`.
    fn descend(&mut self, word: &Word) -> bool {
        let is_in_place = self.operands.is_empty() && !self.arguments.are_options_over;
        if !is_in_place || !word.is_literal || word.text.contains(' ') {
            return false;
        }

        let name = format!("{} {}", self.listed, word.text);
        let programs = self.context.programs;
        self.program = match programs.get(&name) {
            Some(program) => program,
            None if programs.has_subcommands(&name) => &UNLISTED,
            None => return false,
        };
        self.invocation.name.push(word.text.clone());
        self.listed = name;
        self.own_words = self.arguments.rest;
        self.is_subcommand = true;
        true
    }

    /// Returns the form if the operand ends the reading, as the command of a wrapper does.
    fn operand(&mut self, word: &Word, from_here: &[Word]) -> Option<Form> {
        let Some(roles) = &self.program.operands else {
            if self.context.programs.has_subcommands(&self.listed) {
                return Some(self.unlisted_subcommand(from_here));
            }
            self.push_operand(word);
            return None;
        };
        match roles.get(self.operands.len()) {
            Some(OperandRole::Command) => {
                let own = self.own_words.len().saturating_sub(from_here.len());
                // How long `timeout` waits does not say what runs, and what `uv run` installs does.
                if self.program.form != Form::Reading {
                    for word in self.own_words.iter().take(own) {
                        self.invocation.add_to_name(word);
                    }
                }
                for operand in std::mem::take(&mut self.operands) {
                    self.note_word_splitting(&operand);
                }
                self.wrap(from_here);
            }
            Some(OperandRole::Program) if self.given.contains(&OptionRole::Code) => {
                self.invocation.add_unknown(from_here);
            }
            Some(OperandRole::Program) => {
                self.invocation.may_run_input |= word.is("-") || word.start.starts_with("/dev/");
                self.invocation.add_to_name(word);
                self.invocation
                    .accesses
                    .push(Access::to(Action::Read, word));
                self.invocation.add_unknown(self.arguments.rest);
            }
            _ => {
                self.push_operand(word);
                return None;
            }
        }
        Some(self.program.form)
    }

    fn push_operand(&mut self, word: &Word) {
        // BSD's sed takes the suffix of `-i` as a word of its own.
        let is_suffix =
            word.is("") && self.operands.is_empty() && self.given.contains(&OptionRole::InPlace);
        if is_suffix {
            return;
        }
        if self.program.has_risky_options() && !self.arguments.are_options_over {
            self.invocation.note_glob(word);
        }
        self.names_paths |= self.arguments.are_options_over;
        self.operands.push(word.clone());
    }

    fn unlisted_subcommand(&mut self, words: &[Word]) -> Form {
        let Some((subcommand, arguments)) = words.split_first() else {
            return Form::Dangerous;
        };
        self.invocation.add_to_name(subcommand);
        self.invocation.accesses.extend(Access::guesses(subcommand));
        self.invocation.add_unknown(arguments);
        let is_unexpected = self.program.strict && !is_test_command(&subcommand.text);
        if is_unexpected || self.has_unlisted_option {
            Form::Dangerous
        } else {
            Form::Ordinary
        }
    }

    /// Reads the command of a wrapper as part of it: `timeout 5 cargo test` is named
    /// `timeout cargo test`.
    fn wrap(&mut self, command: &[Word]) {
        let count = command
            .iter()
            .take_while(|word| word.start.contains('='))
            .count();
        let (assignments, command) = command.split_at(count);
        for name in assignments.iter().map(Word::variable) {
            if !self.context.programs.is_harmless_in_environment(name) {
                self.invocation
                    .mark_dangerous(format!("it sets the variable `{name}`"));
            }
        }

        if self.program.language == Some(Language::Xargs) {
            self.run_on_input(command);
            return;
        }
        if command.is_empty() {
            let why = format!("`{}` is given no command", self.listed);
            self.invocation.mark_dangerous(why);
            return;
        }

        let inner = Invocation::read(command, self.context.deeper());
        let outer = &mut self.invocation;
        outer.raise(inner.form);
        if outer.why_dangerous.is_none() {
            outer.why_dangerous = inner.why_dangerous;
        }
        outer.name.extend(inner.name);
        outer.is_listed = inner.is_listed;
        outer.accesses.extend(inner.accesses);
        outer.globs.extend(inner.globs);
        outer.may_run_input |= inner.may_run_input;
    }

    /// The command of `xargs`, which gets the files that its input names.
    fn run_on_input(&mut self, command: &[Word]) {
        let files = self.context.piped_files();
        let mut command = command.to_vec();
        if self.marker.is_none() {
            command.push(find::found_files());
        }
        let marker = self.marker.as_deref().unwrap_or("{}");
        self.invocation
            .run_on(&files, &command, marker, self.context);
        self.invocation.may_run_input |= self.invocation.form == Form::Dangerous;
    }

    /// The form, once every argument is read. A program that still lacks its script, command or
    /// sub-command, such as a bare `python`, is dangerous.
    fn finish(&mut self, names_left: usize) -> Form {
        let roles = self.program.operands.as_deref().unwrap_or_default();
        match roles.last() {
            Some(OperandRole::Program) if !self.given.contains(&OptionRole::Code) => {
                let only_answers = self
                    .own_words
                    .iter()
                    .any(|word| word.is_any(&["--version", "--help"]));
                self.invocation.may_run_input |= !only_answers || self.context.has_input;
                Form::Dangerous
            }
            Some(OperandRole::Command) if self.program.language != Some(Language::Xargs) => {
                Form::Dangerous
            }
            _ if names_left > 0 => Form::Dangerous,
            _ => {
                self.read_operands();
                self.program.form
            }
        }
    }

    pub(super) fn access(&mut self, action: Action, word: &Word) {
        self.push(Access::to(action, word));
    }

    pub(super) fn push(&mut self, access: Access) {
        // A dash is the standard input or output.
        if access.text == "-" {
            return;
        }
        if access.action == Action::Write && !access.paths.is_empty() {
            self.invocation.raise(Form::Writing);
        }
        self.invocation.accesses.push(access);
    }
}
