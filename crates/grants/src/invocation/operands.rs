//! What a program does with its operands, once all its options are known.

use std::mem;

use super::reader::Reader;
use crate::{
    access::{Access, Action, Filter},
    patterns::{self, Patterns},
    programs::{Form, OperandRole, OptionRole, Prints},
    shell::Word,
};

/// How far below the top of a repository a command is taken to run.
const MOST_DEPTH: usize = 6;

impl Reader<'_> {
    pub(super) fn read_operands(&mut self) {
        let mut operands = mem::take(&mut self.operands);
        let mut roles = self
            .program
            .operands
            .clone()
            .unwrap_or_else(|| vec![OperandRole::Any]);
        if self.has(OptionRole::Script) || self.has(OptionRole::ScriptFile) {
            roles.retain(|role| *role != OperandRole::Script);
        }
        if self.has(OptionRole::Query) {
            roles = vec![OperandRole::Text];
        } else if let Some(extra) = self
            .program
            .most_operands
            .and_then(|most| operands.get(most))
        {
            self.invocation
                .doubt(format!("with `{}`, it changes something", extra.text));
        }
        if roles.pop_if(|role| *role == OperandRole::Target).is_some()
            && let Some(target) = self.target.take().or_else(|| operands.pop())
        {
            self.land(&target, &operands);
        }
        let last = roles.last().copied().unwrap_or(OperandRole::Any);
        for (at, word) in operands.iter().enumerate() {
            self.read_operand(roles.get(at).copied().unwrap_or(last), word);
        }
        let names_no_file = operands.len() < roles.len();
        if last == OperandRole::Revision {
            self.imply_repository(&operands);
        }
        if last == OperandRole::Task {
            self.invocation.is_listed = false;
        }
        self.imply_current_folder(last, names_no_file);
        self.note_output(names_no_file);
    }

    fn has(&self, role: OptionRole) -> bool {
        self.given.contains(&role)
    }

    fn read_operand(&mut self, role: OperandRole, word: &Word) {
        if self.is_dangerous(word) {
            self.invocation
                .doubt(format!("with `{}`, it may do more than usual", word.text));
        }
        match role {
            OperandRole::Text => self.note_spill(word),
            OperandRole::Task => {
                self.invocation.add_to_name(word);
                self.invocation.accesses.extend(Access::guesses(word));
            }
            OperandRole::Script => {
                self.note_spill(word);
                self.script(word);
            }
            OperandRole::Variable => {
                let is_named = word.is_literal || word.start.contains('=');
                let is_harmless = if word.text.contains('=') {
                    self.context
                        .programs
                        .is_harmless_in_environment(word.variable())
                } else {
                    self.context.programs.is_harmless_in_shell(&word.text)
                };
                if !is_named || !is_harmless {
                    self.invocation
                        .doubt(format!("it sets the variable `{}`", word.variable()));
                }
            }
            OperandRole::List if self.has(OptionRole::InPlace) => self.reach(Action::Write, word),
            OperandRole::List => self.reach(Action::List, word),
            OperandRole::Read if self.has(OptionRole::InPlace) => self.read_and_write(word),
            OperandRole::Read => self.reach(Action::Read, word),
            OperandRole::Write | OperandRole::Target => self.reach(Action::Write, word),
            OperandRole::Move => self.read_and_write(word),
            OperandRole::Revision => self.read_revision(word),
            OperandRole::Any | OperandRole::Command | OperandRole::Program => {}
        }
        let is_any = matches!(
            role,
            OperandRole::Any | OperandRole::Command | OperandRole::Program
        );
        if is_any || self.program.form == Form::Dangerous {
            self.invocation.accesses.extend(Access::guesses(word));
        }
    }

    fn is_dangerous(&self, operand: &Word) -> bool {
        // A glob's `*` stops at a slash.
        let flat = |text: &str| text.replace('/', "\0");
        let mut globs = self.program.dangerous_operands.split_whitespace();
        let is_known = !operand.patterns.has_unknown && !operand.is_glob();
        let values = || {
            operand
                .patterns
                .known
                .iter()
                .map(|pattern| flat(&patterns::unescape(pattern)))
        };
        globs
            .any(|glob| !is_known || values().any(|value| fast_glob::glob_match(flat(glob), value)))
    }

    fn read_and_write(&mut self, word: &Word) {
        self.reach(Action::Read, word);
        self.reach(Action::Write, word);
    }

    /// An access to an operand, and for a recursive program to all that is below it.
    pub(super) fn reach(&mut self, action: Action, word: &Word) {
        self.push(Access {
            below: self.below(),
            ..Access::to(action, word)
        });
        if self.program.form >= Form::Ordinary || self.program.only_tracked {
            self.invocation
                .accesses
                .extend(Access::of_quoted_glob(action, word).map(|mut access| {
                    access
                        .below
                        .iter_mut()
                        .for_each(|filter| filter.only_tracked = self.program.only_tracked);
                    access
                }));
        }
    }

    fn below(&self) -> Option<Filter> {
        let is_usually = self.program.recursive && !self.has(OptionRole::Summary);
        if !is_usually && !self.has(OptionRole::Recursive) {
            return None;
        }
        let mut filter = self.filter.clone();
        // A glob that includes a file overrides the other reasons to skip it.
        let includes = !filter.include.is_empty();
        if includes {
            filter.exclude.clear();
        }
        if includes && self.program.skips_ignored {
            filter.exclude_folders.clear();
        }
        filter.skips_hidden =
            self.program.skips_hidden && !includes && !self.has(OptionRole::Hidden);
        filter.skips_ignored =
            self.program.skips_ignored && !includes && !self.has(OptionRole::Ignored);
        filter.only_tracked = self.program.only_tracked && !self.has(OptionRole::Ignored);
        filter.follows_links = self.program.follows_links || self.has(OptionRole::Follow);
        filter
            .include
            .extend(self.program.files.split_whitespace().map(str::to_owned));
        Some(filter)
    }

    /// `cp a/b c` writes `c`, or `c/b` if that is a folder. A source such as `a/.` spills its contents there.
    fn land(&mut self, target: &Word, sources: &[Word]) {
        let mut landing = Vec::new();
        for source in sources {
            for pattern in &source.patterns.known {
                let name = pattern
                    .trim_end_matches('/')
                    .rsplit('/')
                    .next()
                    .unwrap_or_default();
                landing.push(name.to_owned());
                if pattern.ends_with('/') || patterns::has_wildcard(name) {
                    landing.push(".".to_owned());
                }
            }
            if source.patterns.has_unknown || self.has_unlisted_option {
                landing.push(".".to_owned());
            }
        }
        self.push(Access {
            below: self.below().map(|_| Filter::default()),
            landing,
            ..Access::to(Action::Write, target)
        });
    }

    /// `ls` and `rg x` work on the current folder.
    fn imply_current_folder(&mut self, role: OperandRole, names_no_file: bool) {
        let reads_pipe = self.program.prefers_input && self.context.piped_from.is_some();
        let is_recursive = self.below().is_some();
        let action = match role {
            OperandRole::List if names_no_file && self.has(OptionRole::InPlace) => Action::Write,
            OperandRole::List if names_no_file => Action::List,
            OperandRole::Write if names_no_file && self.program.recursive => Action::Write,
            OperandRole::Read if names_no_file && is_recursive && !reads_pipe => Action::Read,
            _ => return,
        };
        self.push(Access {
            below: self.below(),
            ..Access::new(action, ".", Patterns::one("."))
        });
    }

    /// In `HEAD:src/a.rs`, the path starts from the top of the repository, which may be any folder above.
    fn read_revision(&mut self, word: &Word) {
        self.reach(Action::Read, word);
        let Some((revision, _)) = word
            .start
            .rsplit_once(':')
            .filter(|(_, path)| !path.starts_with('/'))
        else {
            return;
        };
        let path = word.after(&format!("{revision}:"));
        self.reach(Action::Read, &path);
        for depth in 1..=MOST_DEPTH {
            let paths = Patterns::one("../".repeat(depth)).then(&path.patterns);
            self.invocation
                .accesses
                .push(Access::new(Action::Mention, &word.text, paths));
        }
    }

    /// `git diff main` shows the whole repository. Only after `--`, or after a colon, is a word sure to be a file.
    fn imply_repository(&mut self, operands: &[Word]) {
        let has_magic = operands.iter().any(|word| word.text.starts_with(':'));
        let names_files = self.names_paths
            || !operands.is_empty() && operands.iter().all(|word| word.start.contains(':'));
        if let Some(filter) = self.below().filter(|_| has_magic || !names_files) {
            self.push(Access {
                below: Some(filter),
                ..Access::new(Action::Read, "", Patterns::here())
            });
        }
    }

    /// `find . | sort | head` still prints the names of files below the current folder.
    fn note_output(&mut self, names_no_file: bool) {
        if self.has(OptionRole::Reformats) {
            return;
        }
        if self.has(OptionRole::Names) || self.program.prints == Some(Prints::Names) {
            self.invocation.prints_names = true;
            return;
        }
        let only_filters =
            names_no_file && !self.has_unlisted_option && self.invocation.accesses.is_empty();
        let files = self
            .context
            .piped_from
            .map(super::Invocation::named_files)
            .unwrap_or_default();
        if self.program.prints == Some(Prints::Lines) && only_filters {
            self.invocation.passed_on = files;
        }
    }
}
