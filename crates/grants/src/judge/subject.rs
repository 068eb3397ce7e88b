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

pub(crate) struct Subject<'a> {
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
    pub(super) runs: Vec<Run>,
    /// Why there may be more of those.
    pub(super) unread_runs: Vec<String>,
    pub(super) has_too_many_paths: bool,
}

pub(super) struct Step {
    /// The assignments before the command that are not known to be harmless.
    pub(super) assignments: Vec<Word>,
    pub(super) command: Command,
    /// Its paths start from the call's folder.
    pub(super) invocation: Invocation,
}

pub(super) struct Run {
    pub(super) words: Vec<Word>,
    /// The words by which it might run yet another command.
    pub(super) mentions: Vec<String>,
}

impl<'a> Subject<'a> {
    pub(crate) fn of(call: &'a Call, programs: &Programs) -> Self {
        let mut subject = Self {
            call,
            steps: Vec::new(),
            assignments: Vec::new(),
            accesses: named_by(call),
            effects: Vec::new(),
            unread: Vec::new(),
            runs: Vec::new(),
            unread_runs: Vec::new(),
            has_too_many_paths: false,
        };
        if let Some(line) = call.command() {
            subject.read_line(line, programs);
        }
        if subject.patterns().len() > MOST_PATHS {
            subject.has_too_many_paths = true;
            subject.unread.push(format!(
                "its files and folders make over {MOST_PATHS} paths"
            ));
            subject.accesses.clear();
            subject
                .steps
                .iter_mut()
                .for_each(|step| step.invocation.accesses.clear());
        }
        subject
    }

    fn read_line(&mut self, line: &str, programs: &Programs) {
        let script = shell::parse(line);
        self.effects = script.effects.clone();
        self.unread = script.unread.clone();
        // Deny rules can read plain PowerShell, which agrees with bash on words, pipes and lists.
        let is_plain = line.is_ascii() && !line.contains(['\\', '`', '$', '{', '(', '@', '#', '<']);
        if self.call.has_other_dialect() && !is_plain {
            self.unread
                .push("the command is not in a dialect that gate reads".to_owned());
        }
        self.accesses
            .extend(script.redirections.iter().map(redirected));
        for glob in &script.listed {
            let text = glob
                .known
                .first()
                .map(|pattern| patterns::unescape(pattern))
                .unwrap_or_default();
            self.accesses.push(Access::new(
                Action::List,
                &text,
                glob.map(patterns::fixed_folder),
            ));
        }
        let mut unwrapper = Unwrapper::new(programs);
        let mut invocations: Vec<Invocation> = Vec::new();
        for command in &script.commands {
            let piped_from = command.piped_from.and_then(|index| invocations.get(index));
            let mut invocation = Invocation::read(
                &command.words,
                Context::new(programs, command.has_input, piped_from),
            );
            if let Some(name) = script
                .variables
                .iter()
                .find(|name| !programs.is_public(name))
            {
                invocation.doubt(format!("the line shows `${name}`, which may hold a secret"));
            }
            invocations.push(invocation.clone());
            let wrapped = unwrapper.run_by(command, &script);
            for run in wrapped.commands.iter().chain([command]) {
                let mentions = mentions::of(&run.words, programs)
                    .into_iter()
                    .map(str::to_owned)
                    .collect();
                self.runs.push(Run {
                    words: run.words.clone(),
                    mentions,
                });
                self.assignments.extend(run.assignments.iter().cloned());
            }
            self.unread_runs.extend(wrapped.unread.iter().cloned());
            if command.words.is_empty() {
                let names = command.assignments.iter().map(Word::variable);
                let risky = names.filter(|name| !programs.is_harmless_in_shell(name));
                self.effects
                    .extend(risky.map(|name| format!("it sets the variable `{name}`")));
            } else {
                self.steps
                    .push(Step::new(command, invocation, &wrapped, &script, programs));
            }
        }
    }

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
        for (_, access) in self
            .all_accesses()
            .filter(|(_, access)| access.action != Action::Mention)
        {
            for path in &access.paths.known {
                wanted.insert(path.clone());
                wanted.insert(patterns::fixed_folder(path));
                wanted.extend(access.landing.iter().map(|name| format!("{path}/{name}")));
            }
        }
        let globs = self.steps.iter().flat_map(|step| &step.invocation.globs);
        wanted.extend(globs.flat_map(|glob| glob.known.iter().cloned()));
        wanted
    }

    /// The folders in which a program would follow links.
    pub(crate) fn followed(&self) -> Vec<(&str, &Filter)> {
        let mut followed = Vec::new();
        for (_, access) in self
            .all_accesses()
            .filter(|(_, access)| access.action != Action::List)
        {
            if let Some(filter) = access
                .below
                .as_ref()
                .filter(|filter| filter.reads_through_links())
            {
                followed.extend(
                    access
                        .paths
                        .known
                        .iter()
                        .map(|pattern| (pattern.as_str(), filter)),
                );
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
        let is_risky = |word: &&Word| !programs.is_harmless_in_environment(word.variable());
        let assignments = Vec::from_iter(command.assignments.iter().filter(is_risky).cloned());
        invocation
            .accesses
            .extend(assignments.iter().flat_map(Access::guesses));
        if invocation.may_run_input {
            invocation.accesses.extend(
                script
                    .inputs
                    .iter()
                    .flat_map(|input| Access::mentions(input)),
            );
        }
        let mut invocation = started_in(invocation, &command.folders);
        // Where a command is not wholly understood, all that it may run counts.
        if invocation.form == Form::Dangerous || !invocation.is_listed {
            for run in wrapped
                .commands
                .iter()
                .filter(|run| !run.words.iter().any(|word| word.is("{}")))
            {
                let inner = Invocation::read(&run.words, Context::new(programs, false, None));
                invocation
                    .accesses
                    .extend(started_in(inner, &run.folders).accesses);
            }
            invocation
                .accesses
                .extend(wrapped.redirections.iter().map(redirected));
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

    /// The words that a grant with a form must match.
    pub(super) fn name(&self) -> Option<Vec<String>> {
        // `PYTHONPATH=$PWD` means the same each time.
        let is_fixed = |word: &Word| {
            word.is_literal || word.text.contains("=$PWD") && !word.patterns.has_unknown
        };
        let assignments = self
            .assignments
            .iter()
            .map(|word| is_fixed(word).then(|| word.text.clone()));
        Some(
            [
                assignments.collect::<Option<Vec<_>>>()?,
                self.invocation.name.clone(),
            ]
            .concat(),
        )
    }
}

fn started_in(mut invocation: Invocation, folders: &Patterns) -> Invocation {
    invocation.accesses = invocation
        .accesses
        .into_iter()
        .map(|access| access.seen_from(folders))
        .collect();
    invocation.globs = invocation
        .globs
        .iter()
        .map(|glob| glob.seen_from(folders))
        .collect();
    invocation
}

fn redirected(redirection: &Redirection) -> Access {
    let action = if redirection.is_write {
        Action::Write
    } else {
        Action::Read
    };
    Access::to(action, &redirection.target).seen_from(&redirection.folders)
}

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
        landing: Vec::new(),
    };
    call.paths().into_iter().map(access).collect()
}

/// The agents' searches leave out what git ignores, unless a glob or an option says otherwise.
fn search_filter(call: &Call) -> Filter {
    let mut filter = Filter::default();
    if let Some(glob) = call.input.get("glob").and_then(Value::as_str) {
        // A list of globs may be written with spaces or commas.
        let is_list = glob.contains(' ') || glob.contains(',') && !glob.contains('{');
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
