//! One simple command, read with what is known of its program: its name, its form, and the files
//! that it touches.

mod arguments;
mod find;
mod operands;
mod options;
mod own;
mod reader;
mod scripts;
mod unknown;

use std::path::Path;

use crate::{
    access::{Access, Action},
    patterns::{self, Patterns},
    programs::{Form, Programs},
    shell::{Word, base_name},
};
use reader::Reader;

/// A program in one of these folders is the one that its name says.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
const MOST_WRAPPERS: u8 = 6;

#[derive(Debug, Clone)]
pub(crate) struct Invocation {
    /// The words that say what it does: `git -C a log -3` is `git log`.
    pub(crate) name: Vec<String>,
    /// Whether the data describes that name. If not, the name is all that is known.
    pub(crate) is_listed: bool,
    pub(crate) form: Form,
    pub(crate) why_dangerous: Option<String>,
    /// From the folder that it is started in.
    pub(crate) accesses: Vec<Access>,
    /// The globs that would give it an option, if a file's name started with a dash.
    pub(crate) globs: Vec<Patterns>,
    /// Whether its output is the names of the files that it lists or reads.
    prints_names: bool,
    /// The files whose names it gets as input, and passes on.
    passed_on: Vec<Access>,
    /// Whether its input may decide what it does, so that its words alone do not.
    pub(crate) may_run_input: bool,
}

/// What a command's reading depends on, besides its words.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    programs: &'a Programs<'a>,
    has_input: bool,
    /// The command whose output is its input.
    piped_from: Option<&'a Invocation>,
    wrappers: u8,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        programs: &'a Programs,
        has_input: bool,
        piped_from: Option<&'a Invocation>,
    ) -> Self {
        Self {
            programs,
            has_input,
            piped_from,
            wrappers: 0,
        }
    }

    fn deeper(self) -> Self {
        Self {
            wrappers: self.wrappers + 1,
            piped_from: None,
            ..self
        }
    }

    /// The files whose names are its input, as in `find . | xargs cat`.
    fn piped_files(self) -> Vec<Access> {
        self.piped_from
            .map(Invocation::named_files)
            .unwrap_or_default()
    }
}

impl Invocation {
    pub(crate) fn read(words: &[Word], context: Context) -> Self {
        let mut invocation = Self {
            name: Vec::new(),
            is_listed: true,
            form: Form::Reading,
            why_dangerous: None,
            accesses: Vec::new(),
            globs: Vec::new(),
            prints_names: false,
            passed_on: Vec::new(),
            may_run_input: false,
        };
        let Some((program, arguments)) = words.split_first() else {
            return invocation;
        };

        let listed = context
            .programs
            .name_of(&program.text)
            .filter(|_| context.wrappers < MOST_WRAPPERS);
        let folder = Path::new(&program.text)
            .parent()
            .and_then(Path::to_str)
            .unwrap_or_default();
        if listed.is_some() && program.is_literal && SYSTEM_FOLDERS.contains(&folder) {
            invocation.name.push(base_name(&program.text).to_owned());
        } else {
            invocation.add_to_name(program);
            if listed.is_none() || !folder.is_empty() {
                invocation.raise(Form::Ordinary);
            }
        }

        if base_name(&program.text).eq_ignore_ascii_case("gate") {
            invocation.add_folders_of_gate(arguments);
        }

        let Some(listed) = listed else {
            invocation.add_unknown(arguments);
            invocation.work_in(Action::Any, Patterns::here());
            return invocation;
        };
        Reader::new(invocation, listed, arguments, context).read()
    }

    /// Makes its form at least this one.
    fn raise(&mut self, form: Form) {
        self.form = self.form.max(form);
    }

    /// Makes it dangerous. The first reason is kept.
    pub(crate) fn mark_dangerous(&mut self, why: String) {
        self.form = Form::Dangerous;
        self.why_dangerous.get_or_insert(why);
    }

    fn add_to_name(&mut self, word: &Word) {
        if !word.is_literal {
            self.mark_dangerous(format!("`{}` is not known before it runs", word.text));
        }
        self.name.push(word.text.clone());
    }

    /// Moves its paths to a program that runs in one of `folders`.
    pub(crate) fn move_accesses_to(&mut self, folders: &Patterns) {
        for access in &mut self.accesses {
            access.paths = access.paths.seen_from(folders);
        }
    }

    /// Notes a glob that could match a file named like an option: `*.rs` could, and `src/*.rs`
    /// could not.
    fn note_glob(&mut self, word: &Word) {
        let starts_with_wildcard = |pattern: &String| {
            pattern
                .split('/')
                .next()
                .is_some_and(patterns::has_wildcard)
        };
        if word.start.is_empty() && word.patterns.known.iter().any(starts_with_wildcard) {
            self.globs.push(word.patterns.clone());
        }
    }

    /// A program that finds its own files works on the folder that it runs in.
    fn work_in(&mut self, action: Action, folder: Patterns) {
        self.accesses.push(Access::new(action, "", folder));
    }

    /// The files whose names it prints, if that is all that it prints.
    fn named_files(&self) -> Vec<Access> {
        if self.form != Form::Reading {
            return Vec::new();
        }
        if !self.prints_names {
            return self.passed_on.clone();
        }
        let is_source = |access: &&Access| {
            matches!(access.action, Action::List | Action::Read)
                && (!access.text.is_empty() || access.below.is_some())
        };
        let whole = |access: &Access| Access {
            below: Some(access.below.clone().unwrap_or_default()),
            ..access.clone()
        };
        self.accesses.iter().filter(is_source).map(whole).collect()
    }
}
