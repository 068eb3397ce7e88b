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
    /// Gives each operand its role: in `cp a b c`, `a` and `b` are read, and `c` is the target.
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
        } else if let Some(most) = self.program.most_operands
            && let Some(extra) = operands.get(most)
        {
            let why = format!("with `{}`, it changes something", extra.text);
            self.invocation.mark_dangerous(why);
        }
        if roles.pop_if(|role| *role == OperandRole::Target).is_some()
            && let Some(target) = self.target.take().or_else(|| operands.pop())
        {
            self.add_copy_target(&target, &operands);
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
                .mark_dangerous(format!("with `{}`, it may do more than usual", word.text));
        }
        match role {
            OperandRole::Text => self.note_word_splitting(word),
            OperandRole::Task => {
                self.invocation.add_to_name(word);
                self.invocation.accesses.extend(Access::guesses(word));
            }
            OperandRole::Script => {
                self.note_word_splitting(word);
                self.script(word);
            }
            OperandRole::Variable => self.read_variable(word),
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

    /// `export CI=1` is harmless, and `export PATH=a` is not.
    fn read_variable(&mut self, word: &Word) {
        let programs = self.context.programs;
        let is_named = word.is_literal || word.start.contains('=');
        let is_harmless = if word.text.contains('=') {
            programs.is_harmless_in_environment(word.variable())
        } else {
            programs.is_harmless_in_shell(&word.text)
        };
        if !is_named || !is_harmless {
            let why = format!("it sets the variable `{}`", word.variable());
            self.invocation.mark_dangerous(why);
        }
    }

    /// Whether the data lists such an operand as dangerous, as it does the `+main` of `git push`.
    /// One that is not known may be any.
    fn is_dangerous(&self, operand: &Word) -> bool {
        // A glob's `*` stops at a slash.
        let flat = |text: &str| text.replace('/', "\0");
        let is_known = !operand.patterns.has_unknown && !operand.is_glob();
        let matches = |glob: &str| {
            let mut values = operand.patterns.known.iter();
            values.any(|value| fast_glob::glob_match(flat(glob), flat(&patterns::unescape(value))))
        };
        let mut globs = self.program.dangerous_operands.split_whitespace();
        globs.any(|glob| !is_known || matches(glob))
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
        let may_expand_globs = self.program.form >= Form::Ordinary || self.program.only_tracked;
        if may_expand_globs && let Some(mut access) = Access::of_quoted_glob(action, word) {
            if let Some(filter) = &mut access.below {
                filter.only_tracked = self.program.only_tracked;
            }
            self.invocation.accesses.push(access);
        }
    }

    /// Which files below a folder the program takes, if it is recursive with these options.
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

    /// `cp a/b c` writes `c`, or `c/b` if that is a folder. A source such as `a/.` puts its
    /// contents there.
    fn add_copy_target(&mut self, target: &Word, sources: &[Word]) {
        let mut copied_names = Vec::new();
        for source in sources {
            for pattern in &source.patterns.known {
                let name = pattern
                    .trim_end_matches('/')
                    .rsplit('/')
                    .next()
                    .unwrap_or_default();
                copied_names.push(name.to_owned());
                if pattern.ends_with('/') || patterns::has_wildcard(name) {
                    copied_names.push(".".to_owned());
                }
            }
            if source.patterns.has_unknown || self.has_unlisted_option {
                copied_names.push(".".to_owned());
            }
        }
        self.push(Access {
            below: self.below().map(|_| Filter::default()),
            copied_names,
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

    /// In `HEAD:src/a.rs`, the path starts from the top of the repository, which may be any folder
    /// above.
    fn read_revision(&mut self, word: &Word) {
        self.reach(Action::Read, word);
        let Some((revision, after_colon)) = word.start.rsplit_once(':') else {
            return;
        };
        if after_colon.starts_with('/') {
            return;
        }

        let path = word.after(&format!("{revision}:"));
        self.reach(Action::Read, &path);
        for depth in 1..=MOST_DEPTH {
            let paths = Patterns::one("../".repeat(depth)).then(&path.patterns);
            self.invocation
                .accesses
                .push(Access::new(Action::Mention, &word.text, paths));
        }
    }

    /// `git diff main` shows the whole repository. Only after `--`, or after a colon, is a word
    /// sure to be a file.
    fn imply_repository(&mut self, operands: &[Word]) {
        let has_magic = operands.iter().any(|word| word.text.starts_with(':'));
        let names_files = self.names_paths
            || (!operands.is_empty() && operands.iter().all(|word| word.start.contains(':')));
        if (has_magic || !names_files)
            && let Some(filter) = self.below()
        {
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
        if self.program.prints == Some(Prints::Lines) && only_filters {
            self.invocation.passed_on = self.context.piped_files();
        }
    }
}
