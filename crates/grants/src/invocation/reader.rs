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
            self.invocation.doubt(format!(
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
        let mut invocation = self.invocation;
        invocation.accesses = invocation
            .accesses
            .into_iter()
            .map(|access| access.seen_from(&self.folder))
            .collect();
        invocation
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

    fn descend(&mut self, word: &Word) -> bool {
        if !word.is_literal
            || !self.operands.is_empty()
            || self.arguments.are_options_over
            || word.text.contains(' ')
        {
            return false;
        }
        let name = format!("{} {}", self.listed, word.text);
        let programs = self.context.programs;
        let Some(program) = programs
            .get(&name)
            .or(programs.has_subcommands(&name).then_some(&UNLISTED))
        else {
            return false;
        };
        self.invocation.name.push(word.text.clone());
        self.program = program;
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
                    self.own_words
                        .iter()
                        .take(own)
                        .for_each(|word| self.invocation.add_to_name(word));
                }
                for operand in std::mem::take(&mut self.operands) {
                    self.note_spill(&operand);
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
        if self.program.strict && !is_test_command(&subcommand.text) || self.has_unlisted_option {
            Form::Dangerous
        } else {
            Form::Ordinary
        }
    }

    fn wrap(&mut self, command: &[Word]) {
        let assignments = command
            .iter()
            .take_while(|word| word.start.contains('='))
            .count();
        let (assignments, command) = command.split_at(assignments);
        for assignment in assignments {
            if !self
                .context
                .programs
                .is_harmless_in_environment(assignment.variable())
            {
                self.invocation
                    .doubt(format!("it sets the variable `{}`", assignment.variable()));
            }
        }
        if self.program.language == Some(Language::Xargs) {
            let files = self
                .context
                .piped_from
                .map(Invocation::named_files)
                .unwrap_or_default();
            let mut command = command.to_vec();
            if self.marker.is_none() {
                command.push(find::found_files());
            }
            self.invocation.run_on(
                &files,
                &command,
                self.marker.as_deref().unwrap_or("{}"),
                self.context,
            );
            self.invocation.may_run_input |= self.invocation.form == Form::Dangerous;
            return;
        }
        if command.is_empty() {
            return self
                .invocation
                .doubt(format!("`{}` is given no command", self.listed));
        }
        let inner = Invocation::read(command, self.context.deeper());
        self.invocation.raise(inner.form);
        self.invocation.why_dangerous =
            self.invocation.why_dangerous.take().or(inner.why_dangerous);
        self.invocation.name.extend(inner.name);
        self.invocation.is_listed = inner.is_listed;
        self.invocation.accesses.extend(inner.accesses);
        self.invocation.globs.extend(inner.globs);
        self.invocation.may_run_input |= inner.may_run_input;
    }

    fn finish(&mut self, names_left: usize) -> Form {
        match self.program.operands.as_deref().and_then(<[_]>::last) {
            Some(OperandRole::Program) if !self.given.contains(&OptionRole::Code) => {
                let only_answers = self
                    .own_words
                    .iter()
                    .any(|word| word.is("--version") || word.is("--help"));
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
