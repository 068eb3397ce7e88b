//! Visits all that bash would run. Every match here is exhaustive, so that new syntax cannot slip
//! by.

use std::{io::Read, mem};

use brush_parser::{
    Parser, ParserOptions,
    ast::{
        self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind,
        IoFileRedirectTarget, IoRedirect,
    },
};

use super::{Command, Redirection, Script, Word, folders, variables::Variables};
use crate::patterns::Patterns;

pub(super) struct Walker {
    pub(super) script: Script,
    pub(super) variables: Variables,
    /// Where the shell may be at this point of the line.
    pub(super) folders: Patterns,
    has_input: bool,
}

pub(super) fn script(line: &str) -> Script {
    let walk = |variables| {
        let mut walker = Walker {
            script: Script::default(),
            variables,
            folders: Patterns::here(),
            has_input: false,
        };
        walker.program(line);
        walker
    };
    let first = walk(Variables::default());
    if first.variables.is_unsound {
        walk(Variables::ignored()).script
    } else {
        first.script
    }
}

impl Walker {
    pub(super) fn program(&mut self, text: &str) {
        // The tokenizer loops for ever if the text ends on the line that opens a here-document with
        // an empty delimiter.
        let may_have_here_document = text.contains("<<");
        if may_have_here_document && text.ends_with('\\') {
            self.note_unread("the command ends in a backslash");
            return;
        }
        let end = if may_have_here_document { "\n" } else { "" };

        let source = text.as_bytes().chain(end.as_bytes());
        match Parser::new(source, &ParserOptions::default()).parse_program() {
            Ok(program) => {
                for list in &program.complete_commands {
                    self.list(list);
                }
            }
            Err(error) => self.note_unread(format!("the command is not valid shell: {error}")),
        }
    }

    /// Notes why the line may run commands that are not listed.
    pub(super) fn note_unread(&mut self, why: impl Into<String>) {
        self.script.unread.push(why.into());
    }

    /// Visits what cannot change the shell's own folder or variables.
    pub(super) fn in_subshell(&mut self, visit: impl FnOnce(&mut Self)) {
        let folders = self.folders.clone();
        let values = self.variables.values.clone();
        visit(self);
        self.folders = folders;
        self.variables.values = values;
    }

    /// Visits what may or may not run.
    fn perhaps(&mut self, visit: impl FnOnce(&mut Self)) {
        let folders = self.folders.clone();
        let values = self.variables.values.clone();
        visit(self);
        self.may_be_in(&folders);
        self.variables.values = values;
    }

    /// Visits what may run any number of times. If it moves the shell, nothing says where its next
    /// round starts.
    fn repeatedly(&mut self, visit: impl FnOnce(&mut Self)) {
        let before = self.folders.clone();
        let commands = self.script.commands.len();
        let redirections = self.script.redirections.len();
        self.perhaps(visit);
        if self.folders == before {
            return;
        }
        self.folders.has_unknown = true;
        for command in self.script.commands.iter_mut().skip(commands) {
            command.folders.has_unknown = true;
        }
        for redirection in self.script.redirections.iter_mut().skip(redirections) {
            redirection.folders.has_unknown = true;
        }
    }

    fn may_be_in(&mut self, others: &Patterns) {
        self.folders.add(others);
        self.folders.keep(folders::MOST);
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            match separator {
                ast::SeparatorOperator::Async => self.in_subshell(|walker| walker.chain(chain)),
                ast::SeparatorOperator::Sequence => self.chain(chain),
            }
        }
    }

    /// In `cd a && make || ls`, `make` runs in `a`, and `ls` there or here.
    fn chain(&mut self, chain: &ast::AndOrList) {
        let mut on_failure = self.pipeline(&chain.first);
        let lasting_values = self.variables.values.clone();
        for next in &chain.additional {
            match next {
                ast::AndOr::And(pipeline) => on_failure.add(&self.pipeline(pipeline)),
                ast::AndOr::Or(pipeline) => {
                    let on_success = mem::replace(&mut self.folders, on_failure);
                    self.variables.values = lasting_values.clone();
                    on_failure = self.pipeline(pipeline);
                    self.variables.values = lasting_values.clone();
                    if is_exit(pipeline) {
                        on_failure = on_success.clone();
                        self.folders = on_success;
                    } else {
                        self.may_be_in(&on_success);
                    }
                }
            }
        }
        self.may_be_in(&on_failure);
        self.variables.values = lasting_values;
    }

    /// Leaves the shell where it is if the pipeline succeeds, and returns where it is if not.
    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Patterns {
        if let [only] = pipeline.seq.as_slice()
            && !pipeline.bang
        {
            let before = self.folders.clone();
            self.command(only, None);
            return if matches!(only, ast::Command::Simple(_)) {
                before
            } else {
                self.folders.clone()
            };
        }
        let had_input = self.has_input;
        let mut piped_from = None;
        for command in &pipeline.seq {
            // zsh runs the last command of a pipeline in the shell itself.
            self.perhaps(|walker| piped_from = walker.command(command, piped_from));
            self.has_input = true;
        }
        self.has_input = had_input;
        self.folders.clone()
    }

    /// Returns the index of a simple command.
    fn command(&mut self, command: &ast::Command, piped_from: Option<usize>) -> Option<usize> {
        let had_input = self.has_input;
        match command {
            ast::Command::Simple(simple) => return self.simple(simple, piped_from),
            ast::Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects.as_ref());
                let mut words = vec![Word::literal("[[")];
                self.test(&test.expr, &mut words);
                self.script.commands.push(Command {
                    words,
                    folders: self.folders.clone(),
                    ..Command::default()
                });
            }
            ast::Command::Compound(compound, redirects) => {
                self.redirects(redirects.as_ref());
                self.compound(compound);
            }
            ast::Command::Function(function) => {
                self.script.effects.push(format!(
                    "it defines the function `{}`",
                    function.fname.value
                ));
                self.redirects(function.body.1.as_ref());
                self.repeatedly(|walker| walker.compound(&function.body.0));
            }
        }
        self.has_input = had_input;
        None
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => {
                self.in_subshell(|walker| walker.list(&subshell.list))
            }
            CompoundCommand::WhileClause(looped) | CompoundCommand::UntilClause(looped) => {
                let ast::WhileOrUntilClauseCommand(condition, body, ..) = looped;
                self.repeatedly(|walker| {
                    walker.list(condition);
                    walker.list(&body.list);
                });
            }
            CompoundCommand::ForClause(looped) => self.for_loop(looped),
            CompoundCommand::IfClause(branch) => self.if_clause(branch),
            CompoundCommand::CaseClause(choice) => self.case_clause(choice),
            CompoundCommand::Coprocess(coprocess) => self.in_subshell(|walker| {
                walker.command(&coprocess.body, None);
            }),
            CompoundCommand::ArithmeticForClause(looped) => {
                self.arithmetic();
                self.repeatedly(|walker| walker.list(&looped.body.list));
            }
            CompoundCommand::Arithmetic(_) => self.arithmetic(),
        }
    }

    fn if_clause(&mut self, branch: &ast::IfClauseCommand) {
        let mut lists = vec![&branch.condition, &branch.then];
        for other in branch.elses.iter().flatten() {
            lists.extend(&other.condition);
            lists.push(&other.body);
        }
        for list in lists {
            self.perhaps(|walker| walker.list(list));
        }
    }

    fn case_clause(&mut self, choice: &ast::CaseClauseCommand) {
        for pattern in choice
            .cases
            .iter()
            .flat_map(|authorizer| &authorizer.patterns)
        {
            self.word(&pattern.value);
        }
        self.word(&choice.value.value);
        for list in choice.cases.iter().flat_map(|authorizer| &authorizer.cmd) {
            self.perhaps(|walker| walker.list(list));
        }
    }

    fn for_loop(&mut self, looped: &ast::ForClauseCommand) {
        let name = &looped.variable_name;
        let mut values = if looped.values.is_some() {
            Patterns::default()
        } else {
            Patterns::unknown()
        };
        for value in looped.values.iter().flatten() {
            let word = self.word(&value.value);
            values.add(&word.patterns);
            if word.is_glob() {
                self.script
                    .listed
                    .push(word.patterns.seen_from(&self.folders));
            }
        }
        let assignments = vec![Word::unknown(&format!("{name}="))];
        self.script.commands.push(Command {
            assignments,
            ..Command::default()
        });
        self.repeatedly(|walker| {
            walker.variables.set(name, values);
            walker.list(&looped.body.list);
        });
    }

    /// Adds to `files` the operands that name one.
    fn test(&mut self, test: &ast::ExtendedTestExpr, files: &mut Vec<Word>) {
        use ast::{BinaryPredicate::*, ExtendedTestExpr::*, UnaryPredicate::*};
        match test {
            And(left, right) | Or(left, right) => {
                self.test(left, files);
                self.test(right, files);
            }
            Not(inner) | Parenthesized(inner) => self.test(inner, files),
            UnaryTest(predicate, operand) => {
                let operand = self.word(&operand.value);
                match predicate {
                    ShellVariableIsSetAndAssigned | ShellVariableIsSetAndNameRef => {
                        if !operand.is_literal || operand.text.contains('[') {
                            self.arithmetic();
                        }
                    }
                    StringHasZeroLength | StringHasNonZeroLength => {}
                    _ => files.push(operand),
                }
            }
            BinaryTest(predicate, left, right) => {
                let left = self.word(&left.value);
                let right = self.word(&right.value);
                let are_numbers = is_number(&left) && is_number(&right);
                let is_arithmetic = matches!(
                    predicate,
                    ArithmeticEqualTo
                        | ArithmeticNotEqualTo
                        | ArithmeticLessThan
                        | ArithmeticLessThanOrEqualTo
                        | ArithmeticGreaterThan
                        | ArithmeticGreaterThanOrEqualTo
                );
                if is_arithmetic && !are_numbers {
                    self.arithmetic();
                }
            }
        }
    }

    /// Bash runs what a variable holds in an array index.
    pub(super) fn arithmetic(&mut self) {
        self.note_unread("arithmetic can run commands");
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, piped_from: Option<usize>) -> Option<usize> {
        let folders = self.folders.clone();
        let mut command = Command {
            folders,
            has_input: self.has_input,
            piped_from,
            ..Command::default()
        };
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut command);
        }
        if let Some(name) = &simple.word_or_name {
            command.words.push(self.word(&name.value));
        }
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut command);
        }
        match command.words.as_slice() {
            [] if command.assignments.is_empty() => return None,
            [] => {
                for assignment in &command.assignments {
                    self.variables.assign(assignment);
                }
            }
            [program] if program.is("cd") => self.script.listed.push(Patterns::one("~")),
            [program, ..] if !program.is_literal => {
                self.note_unread(format!("`{}` is not known before it runs", program.text));
            }
            _ => {}
        }
        if changes_expansion(&command) {
            self.note_unread("it changes how the shell finds files");
        }
        self.variables.run(&command.words);
        if let Some(entered) = folders::after(&command.words, &self.folders) {
            self.folders = entered;
        }
        self.script.commands.push(command);
        Some(self.script.commands.len() - 1)
    }

    fn item(&mut self, item: &Item, command: &mut Command) {
        match item {
            Item::IoRedirect(redirect) => {
                if self.redirect(redirect) {
                    command.has_input = true;
                    command.piped_from = None;
                }
            }
            Item::AssignmentWord(_, word) if command.words.is_empty() => {
                let assignment = self.word(&word.value);
                if assignment.variable().contains('[') {
                    self.arithmetic();
                }
                command.assignments.push(assignment);
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                command.words.push(self.word(&word.value))
            }
            Item::ProcessSubstitution(_, subshell) => {
                self.in_subshell(|walker| walker.list(&subshell.list));
                let start = "/dev/fd/".to_owned();
                command.words.push(Word {
                    start,
                    patterns: Patterns::one("/dev/fd/63"),
                    ..Word::unknown("<(…)")
                });
            }
        }
    }

    fn redirects(&mut self, redirects: Option<&ast::RedirectList>) {
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.has_input |= self.redirect(redirect);
        }
    }

    /// Returns whether it gives the command input.
    fn redirect(&mut self, redirect: &IoRedirect) -> bool {
        match redirect {
            IoRedirect::HereString(_, word) => {
                let input = self.word(&word.value).text;
                self.script.inputs.push(input);
                true
            }
            IoRedirect::HereDocument(_, document) => {
                let body = &document.doc.value;
                if document.requires_expansion {
                    self.here_document(body);
                } else {
                    self.script
                        .quoted_bodies
                        .push((body.clone(), document.remove_tabs));
                }
                self.script.inputs.push(body.clone());
                true
            }
            IoRedirect::OutputAndError(target, _) => {
                self.open(&target.value, &IoFileRedirectKind::Write);
                false
            }
            IoRedirect::File(_, kind, target) => {
                match target {
                    IoFileRedirectTarget::Fd(_) => {}
                    IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                        self.in_subshell(|walker| walker.list(&subshell.list));
                    }
                    IoFileRedirectTarget::Duplicate(target) if is_descriptor(&target.value) => {}
                    IoFileRedirectTarget::Filename(target)
                    | IoFileRedirectTarget::Duplicate(target) => {
                        self.open(&target.value, kind);
                    }
                }
                use IoFileRedirectKind::{DuplicateInput, Read, ReadAndWrite};
                matches!(kind, Read | ReadAndWrite | DuplicateInput)
            }
        }
    }

    fn open(&mut self, target: &str, kind: &IoFileRedirectKind) {
        let target = self.word(target);
        if target.text.starts_with("/dev/tcp") || target.text.starts_with("/dev/udp") {
            let effect = format!("it opens the socket `{}`", target.text);
            self.script.effects.push(effect);
            return;
        }
        let directions: &[bool] = match kind {
            IoFileRedirectKind::Read => &[false],
            IoFileRedirectKind::ReadAndWrite => &[false, true],
            _ => &[true],
        };
        for &is_write in directions {
            let folders = self.folders.clone();
            self.script.redirections.push(Redirection {
                target: target.clone(),
                is_write,
                folders,
            });
        }
    }
}

/// `shopt -s dotglob`, `export HOME=/a` and `CDPATH=/a cd b` all change which files a word names.
fn changes_expansion(command: &Command) -> bool {
    let is_setting = |word: &Word| ["CDPATH", "GLOBIGNORE", "cdpath"].contains(&word.variable());
    let moves_home = |word: &Word| word.text.starts_with("HOME=");
    match command.words.split_first() {
        None => command
            .assignments
            .iter()
            .any(|word| is_setting(word) || moves_home(word)),
        Some((program, _)) if program.is("shopt") || program.is("setopt") => true,
        Some((program, names)) if program.is("export") => names
            .iter()
            .any(|word| is_setting(word) || moves_home(word)),
        Some(_) => command.assignments.iter().any(is_setting),
    }
}

/// `2` and `$?` are numbers whatever the shell's variables hold.
fn is_number(word: &Word) -> bool {
    ["$?", "$#"].contains(&word.text.as_str())
        || word.text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The target of `>&2` or `>&-`, as opposed to that of `>&out.txt`.
fn is_descriptor(target: &str) -> bool {
    let number = target.trim_end_matches('-');
    number.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_exit(pipeline: &ast::Pipeline) -> bool {
    let [ast::Command::Simple(simple)] = pipeline.seq.as_slice() else {
        return false;
    };
    simple
        .word_or_name
        .as_ref()
        .is_some_and(|name| name.value == "exit")
}
