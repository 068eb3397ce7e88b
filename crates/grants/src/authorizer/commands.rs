//! Which grants cover a command line, and which ones to suggest.

use std::collections::BTreeSet;

use super::{
    Authorizer, Cover, Gap,
    accesses::ResolvedAccess,
    files::{self, may_write},
    parsed_call::Step,
    sensitive,
};
use crate::{
    Call, Form, Grant, Suggestion, Terms,
    access::Action,
    shell::{self, Word, literal_start},
};

/// The short options of `rg` and `grep` that take no value.
const BARE_LETTERS: &str = "-cFHilnNoqsSuUvwx";
/// With one of these, a command does less than usual, and its usual work was not seen.
const DRY_RUN_OPTIONS: [&str; 6] = [
    "--dry-run",
    "--dryrun",
    "--check",
    "--abort",
    "--help",
    "--version",
];

impl<'a> Authorizer<'a> {
    /// A grant or a gap for each command of the line, and for each of its redirections.
    pub(super) fn cover_line(&self) -> Vec<Cover<'a>> {
        let parsed = self.parsed;
        let mut grants = self.grants_of_call();
        grants.retain(|grant| grant.terms.unsandboxed || !parsed.call.unsandboxed);
        if let Some(whole_shell) = grants.iter().find(|grant| grant.terms.command.is_empty()) {
            return vec![Ok(whole_shell)];
        }
        if parsed.call.has_other_dialect() {
            let why = "no prefix covers a command that is not in bash";
            return vec![Err(Gap::ungranted(why.to_owned(), None))];
        }

        let mut covers = Vec::new();
        for (at, step) in parsed.steps.iter().enumerate() {
            let accesses: Vec<&ResolvedAccess> = self
                .accesses
                .iter()
                .filter(|access| access.step == Some(at))
                .collect();
            covers.extend(self.cover_step(step, &accesses, &grants));
        }
        for access in self.accesses.iter().filter(|access| access.step.is_none()) {
            if access.action == Action::Write || !self.is_inside(access) {
                let tool = files::tool_for(access.action);
                covers.push(
                    self.file_grant(access)
                        .ok_or_else(|| self.file_gap(access, tool)),
                );
            }
        }
        for why in parsed.effects.iter().chain(&parsed.unread) {
            covers.push(Err(Gap::ungranted(why.clone(), None)));
        }

        if covers.is_empty() {
            let why = "the command runs nothing";
            covers.push(Err(Gap::ungranted(why.to_owned(), None)));
        }
        covers
    }

    /// Whether its path is known to be in the project.
    fn is_inside(&self, access: &ResolvedAccess) -> bool {
        access
            .real()
            .is_some_and(|path| self.resolved.inside(path).is_some())
    }

    /// A command needs a grant of its words, and each of its paths needs to be within the reach of
    /// such a grant or of a file grant.
    fn cover_step(
        &self,
        step: &Step,
        accesses: &[&ResolvedAccess],
        grants: &[&'a Grant],
    ) -> Vec<Cover<'a>> {
        let form = self.form_of(step);
        let mut matching = grants.to_vec();
        matching.retain(|grant| covers_words(&grant.terms, step, form));

        let mut covers = Vec::new();
        if let Some(first) = matching.first() {
            covers.push(Ok(*first));
        }
        let mut out_of_reach = Vec::new();
        for access in accesses.iter().filter(|access| needs_grant(access)) {
            let reaching = matching
                .iter()
                .copied()
                .find(|grant| self.reaches(&grant.terms, access));
            match reaching.or_else(|| self.file_grant(access)) {
                Some(grant) => covers.push(Ok(grant)),
                // The grant that will be suggested for the words reaches it.
                None if matching.is_empty() && !self.needs_folder(access, Some(form)) => {}
                None => out_of_reach.push(*access),
            }
        }

        let has_grant = !matching.is_empty();
        if has_grant && out_of_reach.is_empty() {
            return covers;
        }
        let gaps = self.gaps_of_step(step, form, has_grant, out_of_reach);
        gaps.into_iter().map(Err).collect()
    }

    /// `has_grant` says whether one covers the command's words.
    fn gaps_of_step(
        &self,
        step: &Step,
        form: Form,
        has_grant: bool,
        out_of_reach: Vec<&ResolvedAccess>,
    ) -> Vec<Gap> {
        if let Some(unknown) = out_of_reach.iter().find(|access| access.path.is_none()) {
            return vec![files::unknown_path(unknown)];
        }

        // Whichever program reads a file, it is the same read.
        let (reads, others): (Vec<&ResolvedAccess>, Vec<&ResolvedAccess>) = out_of_reach
            .into_iter()
            .partition(|access| access.action == Action::Read && form <= Form::Writing);
        let mut gaps: Vec<Gap> = reads
            .iter()
            .map(|access| self.file_gap(access, Call::FILE_READ))
            .collect();

        let why = if !has_grant {
            self.why_uncovered(step, form)
        } else if let Some(path) = others.first().and_then(|access| access.real()) {
            let name = step.invocation.name.join(" ");
            format!("no grant lets `{name}` reach {}", path.display())
        } else {
            return gaps;
        };
        gaps.push(Gap::ungranted(why, self.suggest(step, form, &others)));
        gaps
    }

    fn why_uncovered(&self, step: &Step, form: Form) -> String {
        let mut why = format!("no grant covers `{}`", shell::join(&step.words()));
        if self.parsed.call.unsandboxed {
            why += " outside the agent's sandbox";
        }
        match &step.invocation.why_dangerous {
            Some(reason) => format!("{why}: {reason}"),
            None if form == Form::Dangerous => {
                format!("{why}: a glob may match a name that reads as an option")
            }
            None => why,
        }
    }

    /// The command's form, now that its globs are expanded: a file named `--output=a` turns `*`
    /// into an option.
    fn form_of(&self, step: &Step) -> Form {
        let is_option = |path: &String| path.split('/').any(|name| name.starts_with('-'));
        let may_be_option = |glob: &String| {
            self.resolved
                .expand(glob)
                .is_none_or(|paths| paths.iter().any(is_option))
        };
        let mut globs = step.invocation.globs.iter().flat_map(|glob| &glob.known);
        let reads = step
            .invocation
            .accesses
            .iter()
            .any(|access| access.action != Action::List);
        match step.invocation.form {
            _ if globs.any(may_be_option) => Form::Dangerous,
            Form::Reading if !reads => Form::Listing,
            form => form,
        }
    }

    /// Whether a grant with this form must name the path, even in its own project.
    fn is_guarded(&self, access: &ResolvedAccess, form: Option<Form>) -> bool {
        let is_sensitive = access
            .real()
            .is_some_and(|path| !sensitive::steps(path, self.resolved).is_empty());
        (may_write(access) && is_sensitive)
            || (access.action == Action::Write && form == Some(Form::Writing))
    }

    fn needs_folder(&self, access: &ResolvedAccess, form: Option<Form>) -> bool {
        self.is_guarded(access, form) || !self.is_inside(access)
    }

    /// Whether a grant of a command lets it make this access.
    fn reaches(&self, terms: &Terms, access: &ResolvedAccess) -> bool {
        // A plain prefix allows any argument, though not one that is plainly a path.
        let is_mere_argument =
            access.action == Action::Any && access.path.is_none() && !access.text.is_empty();
        if is_mere_argument && terms.form.is_none() && !access.text.contains(['/', '~']) {
            return true;
        }
        let is_free = !self.is_outside(access, terms) && !self.is_guarded(access, terms.form);
        is_free
            || terms
                .folders
                .iter()
                .any(|glob| self.glob_covers(glob, terms, access))
    }

    /// The command's name in the form that was seen: `cargo test -q` gives `cargo test`, ordinary.
    /// If that form is dangerous, as in `rm -rf a`, it gives these exact words.
    fn suggest(
        &self,
        step: &Step,
        form: Form,
        out_of_reach: &[&ResolvedAccess],
    ) -> Option<Suggestion> {
        if step.invocation.may_run_input {
            return None;
        }
        let mut folders = BTreeSet::new();
        for access in out_of_reach {
            folders.insert(files::suggested_glob(access, self.resolved)?);
        }
        let common = Suggestion {
            folders: folders.into_iter().collect(),
            unsandboxed: self.parsed.call.unsandboxed,
            ..Suggestion::default()
        };
        let words = step.words();
        let is_dry_run = form == Form::Ordinary
            && words
                .iter()
                .any(|word| DRY_RUN_OPTIONS.contains(&word.text.as_str()));
        if form < Form::Dangerous && !is_dry_run {
            // Within the project, a program that may list may read.
            let form = if common.folders.is_empty() {
                form.max(Form::Reading)
            } else {
                form
            };
            return Some(Suggestion {
                command: step.name()?,
                form: Some(form),
                ..common
            });
        }
        let command = literal_start(&words);
        (command.len() == words.len()).then_some(Suggestion {
            command,
            exact: true,
            ..common
        })
    }
}

fn needs_grant(access: &ResolvedAccess) -> bool {
    access.action != Action::Mention && !access.is_rootless
}

fn covers_words(terms: &Terms, step: &Step, form: Form) -> bool {
    if let Some(most) = terms.form {
        let Some(name) = step.name() else {
            return false;
        };
        let is_named = if step.invocation.is_listed {
            name.starts_with(&terms.command)
        } else {
            name == terms.command
        };
        return is_named && form <= most;
    }
    // A prefix may spell out a harmless variable, or leave it out.
    [step.words(), step.command.in_full()].iter().any(|words| {
        literal_start(words).starts_with(&terms.command)
            && (!terms.exact || words.len() == terms.command.len())
            && !has_excepted_option(terms, words)
    })
}

/// Whether an argument may be an option which the grant leaves out. With `--pre` left out,
/// `rg --pr=a` and `rg $x` may have it, and `rg -- $x` does not.
fn has_excepted_option(terms: &Terms, words: &[Word]) -> bool {
    let is_git = terms
        .command
        .first()
        .is_some_and(|program| program == "git");
    let pairs = words.iter().zip(words.iter().skip(1));

    let mut are_options_over = false;
    for (before, word) in pairs.skip(terms.command.len().saturating_sub(1)) {
        // In `rg -e -- x`, the dashes are a value. Git looks for them first.
        are_options_over |= word.is("--") && (is_git || !may_take_value(&before.text));

        // Programs accept an option cut short.
        let name = word.start.split('=').next().unwrap_or_default();
        let may_be_option = if word.is_literal {
            name.len() > 2
        } else {
            !are_options_over
        };
        if may_be_option && terms.except.iter().any(|option| option.starts_with(name)) {
            return true;
        }
    }
    false
}

/// `-e` may take the next word as its value. `-in` and `--glob=a` do not.
fn may_take_value(word: &str) -> bool {
    let is_bare = word.chars().all(|letter| BARE_LETTERS.contains(letter));
    word.starts_with('-') && !word.contains('=') && !is_bare
}
