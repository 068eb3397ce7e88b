//! A call, read as far as it can be without the file system.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    Call,
    access::{Access, Action, Filter},
    invocation::{Context, Invocation},
    patterns::{self, Patterns},
    programs::{Form, Programs},
    shell::{self, Command, Redirection, Script, Word, mentions, wrappers::Unwrapper},
};

pub(super) const MOST_PATHS: usize = 4000;

pub(crate) struct ParsedCall<'a> {
    pub(crate) call: &'a Call,
    /// The simple commands of a shell call.
    pub(super) steps: Vec<Step>,
    /// Every `NAME=value`, before a command or alone.
    pub(super) assignments: Vec<Word>,
    /// What no command answers for: a shell's redirections, or another tool's paths.
    pub(super) accesses: Vec<Access>,
    /// Why no prefix covers the call.
    pub(super) effects: Vec<String>,
    /// Why there may be commands that are not listed.
    pub(super) unread: Vec<String>,
    /// Every command that may run, through any wrapper.
    pub(crate) runs: Vec<Run>,
    /// The words of the here-documents that a program may run as code.
    pub(crate) input_mentions: Vec<String>,
    /// Why there may be more commands that run.
    pub(super) unread_runs: Vec<String>,
    pub(super) has_too_many_paths: bool,
}

/// A simple command of the line itself, which needs a grant.
pub(super) struct Step {
    /// The assignments before the command that are not known to be harmless.
    pub(super) assignments: Vec<Word>,
    pub(super) command: Command,
    /// Its paths start from the call's folder.
    pub(super) invocation: Invocation,
}

/// A command that may run, directly or through a wrapper. Deny rules and self-protection look at
/// these.
pub(crate) struct Run {
    pub(crate) words: Vec<Word>,
    /// The words by which it might run yet another command.
    pub(crate) mentions: Vec<String>,
    /// See [`Command::is_speculative`].
    pub(crate) is_speculative: bool,
}

impl<'a> ParsedCall<'a> {
    pub(crate) fn of(call: &'a Call, programs: &Programs) -> Self {
        let mut parsed = Self {
            call,
            steps: Vec::new(),
            assignments: Vec::new(),
            accesses: named_by(call),
            effects: Vec::new(),
            unread: Vec::new(),
            runs: Vec::new(),
            input_mentions: Vec::new(),
            unread_runs: Vec::new(),
            has_too_many_paths: false,
        };
        if let Some(line) = call.command() {
            parsed.read_line(line, programs);
        }
        if parsed.patterns().len() > MOST_PATHS {
            parsed.has_too_many_paths = true;
            parsed.unread.push(format!(
                "its files and folders make over {MOST_PATHS} paths"
            ));
            parsed.accesses.clear();
            for step in &mut parsed.steps {
                step.invocation.accesses.clear();
            }
        }
        parsed
    }

    fn read_line(&mut self, line: &str, programs: &Programs) {
        let script = shell::parse(line);
        self.effects = script.effects.clone();
        self.unread = script.unread.clone();
        if self.call.has_other_dialect() && !reads_like_bash(line) {
            let why = "the command is not in a dialect that gate reads";
            self.unread.push(why.to_owned());
        }
        self.accesses
            .extend(script.redirections.iter().map(redirected));
        self.accesses.extend(script.listed.iter().map(listed));

        let shown_secret = script
            .variables
            .iter()
            .find(|name| !programs.is_public(name));
        let mut unwrapper = Unwrapper::new(programs);
        let mut invocations: Vec<Invocation> = Vec::new();
        for command in &script.commands {
            let piped_from = command.piped_from.and_then(|index| invocations.get(index));
            let context = Context::new(programs, command.has_input, piped_from);
            let mut invocation = Invocation::read(&command.words, context);
            if let Some(name) = shown_secret {
                invocation
                    .mark_dangerous(format!("the line shows `${name}`, which may hold a secret"));
            }
            invocations.push(invocation.clone());

            let wrapped = unwrapper.run_by(command, &script);
            for run in wrapped.commands.iter().chain([command]) {
                self.add_run(run, programs);
            }
            self.unread_runs.extend(wrapped.unread.iter().cloned());
            // The inputs are those of the whole line, so they are read once.
            if invocation.may_run_input && self.input_mentions.is_empty() {
                let pieces = script
                    .inputs
                    .iter()
                    .flat_map(|input| mentions::in_code(input));
                self.input_mentions.extend(pieces.map(str::to_owned));
            }

            if command.words.is_empty() {
                self.add_lasting_assignments(command, programs);
            } else {
                let step = Step::new(command, invocation, &wrapped, &script, programs);
                self.steps.push(step);
            }
        }
    }

    fn add_run(&mut self, command: &Command, programs: &Programs) {
        let mentions = mentions::of(&command.words, programs);
        self.runs.push(Run {
            words: command.words.clone(),
            mentions: mentions.into_iter().map(str::to_owned).collect(),
            is_speculative: command.is_speculative,
        });
        self.assignments.extend(command.assignments.iter().cloned());
    }

    /// A bare `PATH=a` changes every later command, so no prefix covers it.
    fn add_lasting_assignments(&mut self, command: &Command, programs: &Programs) {
        for name in command.assignments.iter().map(Word::variable) {
            if !programs.is_harmless_in_shell(name) {
                self.effects.push(format!("it sets the variable `{name}`"));
            }
        }
    }

    /// Each access, with the index of the step that makes it, if one does.
    pub(super) fn all_accesses(&self) -> impl Iterator<Item = (Option<usize>, &Access)> {
        let steps = self.steps.iter().enumerate();
        let of_steps = steps.flat_map(|(at, step)| {
            step.invocation
                .accesses
                .iter()
                .map(move |access| (Some(at), access))
        });
        of_steps.chain(self.accesses.iter().map(|access| (None, access)))
    }

    /// What the file system is asked about.
    pub(crate) fn patterns(&self) -> BTreeSet<String> {
        let mut wanted = BTreeSet::new();
        for (_, access) in self.all_accesses() {
            if access.action == Action::Mention {
                continue;
            }
            for path in &access.paths.known {
                wanted.insert(path.clone());
                wanted.insert(patterns::fixed_folder(path));
                wanted.extend(
                    access
                        .copied_names
                        .iter()
                        .map(|name| format!("{path}/{name}")),
                );
            }
        }
        let globs = self.steps.iter().flat_map(|step| &step.invocation.globs);
        wanted.extend(globs.flat_map(|glob| glob.known.iter().cloned()));
        wanted
    }

    /// The folders in which a program would follow links.
    pub(crate) fn followed(&self) -> Vec<(&str, &Filter)> {
        let mut followed = Vec::new();
        for (_, access) in self.all_accesses() {
            if let Some(filter) = access.filter_through_links() {
                for pattern in &access.paths.known {
                    followed.push((pattern.as_str(), filter));
                }
            }
        }
        followed
    }

    pub(crate) fn names_home(&self) -> bool {
        self.all_accesses()
            .any(|(_, access)| access.paths.known.iter().any(|path| path.starts_with('~')))
    }

    pub(super) fn is_partly_unread(&self) -> bool {
        !self.unread.is_empty() || !self.unread_runs.is_empty()
    }
}

impl Step {
    fn new(
        command: &Command,
        mut invocation: Invocation,
        wrapped: &Script,
        script: &Script,
        programs: &Programs,
    ) -> Self {
        let mut assignments = command.assignments.clone();
        assignments.retain(|word| !programs.is_harmless_in_environment(word.variable()));
        for assignment in &assignments {
            invocation.accesses.extend(Access::guesses(assignment));
        }
        if invocation.may_run_input {
            for input in &script.inputs {
                invocation.accesses.extend(Access::mentions(input));
            }
        }

        invocation.move_accesses_to(&command.folders);
        for glob in &mut invocation.globs {
            *glob = glob.seen_from(&command.folders);
        }

        // Where a command is not wholly understood, all that it may run counts.
        if invocation.form == Form::Dangerous || !invocation.is_listed {
            invocation
                .accesses
                .extend(accesses_of_wrapped(wrapped, programs));
        }
        Self {
            assignments,
            command: command.clone(),
            invocation,
        }
    }

    /// The words that a plain prefix must match.
    pub(super) fn words(&self) -> Vec<Word> {
        [self.assignments.as_slice(), &self.command.words].concat()
    }

    /// The words that a grant with a form must match: `A=1 git -C b log -3` gives `A=1 git log`.
    /// `A=$x git log` has none.
    pub(super) fn name(&self) -> Option<Vec<String>> {
        let mut name = Vec::new();
        for word in &self.assignments {
            // `PYTHONPATH=$PWD` means the same each time.
            let is_current_folder = word.text.contains("=$PWD") && !word.patterns.has_unknown;
            if !word.is_literal && !is_current_folder {
                return None;
            }
            name.push(word.text.clone());
        }
        name.extend(self.invocation.name.iter().cloned());
        Some(name)
    }
}

/// Whether a line of PowerShell has only words, pipes and lists, on which it agrees with bash. Deny
/// rules can then read it.
fn reads_like_bash(line: &str) -> bool {
    line.is_ascii() && !line.contains(['\\', '`', '$', '{', '(', '@', '#', '<'])
}

fn accesses_of_wrapped(wrapped: &Script, programs: &Programs) -> Vec<Access> {
    let mut accesses = Vec::new();
    for command in &wrapped.commands {
        // The command of a `find -exec` is read with the files that are found.
        if command.words.iter().any(|word| word.is("{}")) {
            continue;
        }
        let mut inner = Invocation::read(&command.words, Context::new(programs, false, None));
        inner.move_accesses_to(&command.folders);
        accesses.extend(inner.accesses);
    }
    accesses.extend(wrapped.redirections.iter().map(redirected));
    accesses
}

/// To expand `src/*.rs`, the shell lists `src`.
fn listed(glob: &Patterns) -> Access {
    let first = glob.known.first().map_or("", String::as_str);
    Access::new(
        Action::List,
        &patterns::unescape(first),
        glob.map(patterns::fixed_folder),
    )
}

fn redirected(redirection: &Redirection) -> Access {
    let action = if redirection.is_write {
        Action::Write
    } else {
        Action::Read
    };
    let mut access = Access::to(action, &redirection.target);
    access.paths = access.paths.seen_from(&redirection.folders);
    access
}

/// The accesses of a tool other than the shell.
fn named_by(call: &Call) -> Vec<Access> {
    let action = match call.tool.as_str() {
        Call::FILE_READ => Action::Read,
        Call::FILE_WRITE => Action::Write,
        _ => Action::Any,
    };
    let below = call.recursive.then(|| search_filter(call));
    let access = |text: &str| Access {
        action,
        paths: Patterns::path(text),
        text: text.to_owned(),
        below: below.clone(),
        copied_names: Vec::new(),
    };
    call.paths().into_iter().map(access).collect()
}

/// The agents' searches leave out what git ignores, unless a glob or an option says otherwise.
fn search_filter(call: &Call) -> Filter {
    let mut filter = Filter::default();
    if let Some(glob) = call.input.get("glob").and_then(Value::as_str) {
        // A list of globs may be written with spaces or commas.
        let is_list = glob.contains(' ') || (glob.contains(',') && !glob.contains('{'));
        filter.include(&Word::literal(if is_list { "*" } else { glob }));
    }
    let is_option = |key: &String| {
        ["glob", "include", "ignore", "filter"]
            .iter()
            .any(|word| key.contains(word))
    };
    filter.skips_ignored = !call
        .input
        .iter()
        .any(|(key, value)| is_option(key) && !value.is_null() && *value != false);
    filter
}
