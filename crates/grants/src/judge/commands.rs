//! Which grants cover a command line, and which ones to suggest.

use std::{collections::BTreeSet, path::Path};

use super::{
    Case, Cover, Gap,
    files::{self, may_write},
    sensitive,
    subject::Step,
    touches::Touch,
};
use crate::{
    Call, Form, Grant, Suggestion, Terms,
    access::Action,
    shell::{self, Word, literal_start},
};

/// The short options of `rg` and `grep` that take no value.
const BARE_LETTERS: &str = "-cFHilnNoqsSuUvwx";
/// With one of these, a command does less than usual, and its usual work was not seen.
const REHEARSALS: [&str; 6] = [
    "--dry-run",
    "--dryrun",
    "--check",
    "--abort",
    "--help",
    "--version",
];

impl<'a> Case<'a> {
    pub(super) fn cover_line(&self) -> Vec<Cover<'a>> {
        let subject = self.subject;
        let mut grants = self.grants_of_call();
        grants.retain(|grant| grant.terms.unsandboxed || !subject.call.unsandboxed);
        if let Some(whole_shell) = grants.iter().find(|grant| grant.terms.command.is_empty()) {
            return vec![Ok(whole_shell)];
        }
        if subject.call.has_other_dialect() {
            return vec![Err(Gap::ungranted(
                "no prefix covers a command that is not in bash".to_owned(),
                None,
            ))];
        }
        let mut covers = Vec::new();
        for (at, step) in subject.steps.iter().enumerate() {
            let touches =
                Vec::from_iter(self.touches.iter().filter(|touch| touch.step == Some(at)));
            covers.extend(self.cover_step(step, &touches, &grants));
        }
        for touch in self.touches.iter().filter(|touch| touch.step.is_none()) {
            let is_free = touch.action != Action::Write
                && touch.real().is_some_and(|path| self.is_inside(path));
            if !is_free {
                covers.push(
                    self.file_grant(touch)
                        .ok_or_else(|| self.file_gap(touch, files::tool_for(touch.action))),
                );
            }
        }
        let others = subject.effects.iter().chain(&subject.unread);
        covers.extend(others.map(|why| Err(Gap::ungranted(why.clone(), None))));
        if covers.is_empty() {
            covers.push(Err(Gap::ungranted(
                "the command runs nothing".to_owned(),
                None,
            )));
        }
        covers
    }

    fn is_inside(&self, path: &Path) -> bool {
        self.places.inside(path).is_some()
    }

    fn cover_step(&self, step: &Step, touches: &[&Touch], grants: &[&'a Grant]) -> Vec<Cover<'a>> {
        let form = self.form_of(step);
        let matching = Vec::from_iter(
            grants
                .iter()
                .copied()
                .filter(|grant| covers_words(&grant.terms, step, form)),
        );
        let mut covers = Vec::from_iter(matching.first().copied().map(Ok));
        let mut uncleared = Vec::new();
        for touch in touches.iter().filter(|touch| is_judged(touch)) {
            let clearing = matching
                .iter()
                .copied()
                .find(|grant| self.clears(&grant.terms, touch));
            match clearing.or_else(|| self.file_grant(touch)) {
                Some(grant) if !matching.is_empty() => covers.push(Ok(grant)),
                Some(_) => {}
                None if matching.is_empty() && !self.needs_folder(touch, Some(form)) => {}
                None => uncleared.push(*touch),
            }
        }
        if !matching.is_empty() && uncleared.is_empty() {
            return covers;
        }
        if let Some(unknown) = uncleared.iter().find(|touch| touch.place.is_none()) {
            return vec![Err(files::unknown_path(unknown))];
        }
        // Whichever program reads a file, it is the same read.
        let (reads, others): (Vec<&Touch>, Vec<&Touch>) = uncleared
            .into_iter()
            .partition(|touch| touch.action == Action::Read && form <= Form::Writing);
        let mut gaps = Vec::from_iter(
            reads
                .iter()
                .map(|touch| Err(self.file_gap(touch, Call::FILE_READ))),
        );
        let why = match others.first().and_then(|touch| touch.real()) {
            _ if matching.is_empty() => self.why_uncovered(step, form),
            Some(path) => format!(
                "no grant lets `{}` reach {}",
                step.invocation.name.join(" "),
                path.display()
            ),
            None => return gaps,
        };
        gaps.push(Err(Gap::ungranted(why, self.suggest(step, form, &others))));
        gaps
    }

    fn why_uncovered(&self, step: &Step, form: Form) -> String {
        let mut why = format!("no grant covers `{}`", shell::join(&step.words()));
        if self.subject.call.unsandboxed {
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

    /// A file named `--output=a` turns `*` into an option.
    fn form_of(&self, step: &Step) -> Form {
        let is_option = |path: &String| path.split('/').any(|name| name.starts_with('-'));
        let may_be_option = |glob: &String| {
            self.places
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
    fn is_guarded(&self, touch: &Touch, form: Option<Form>) -> bool {
        let is_sensitive = touch
            .real()
            .is_some_and(|path| !sensitive::steps(path, self.places).is_empty());
        may_write(touch) && is_sensitive
            || touch.action == Action::Write && form == Some(Form::Writing)
    }

    fn needs_folder(&self, touch: &Touch, form: Option<Form>) -> bool {
        self.is_guarded(touch, form) || !touch.real().is_some_and(|path| self.is_inside(path))
    }

    fn clears(&self, terms: &Terms, touch: &Touch) -> bool {
        // A plain prefix allows any argument, though not one that is plainly a path.
        let is_mere_argument =
            touch.action == Action::Any && touch.place.is_none() && !touch.text.is_empty();
        if is_mere_argument && terms.form.is_none() && !touch.text.contains(['/', '~']) {
            return true;
        }
        let is_free = !self.is_outside(touch, terms) && !self.is_guarded(touch, terms.form);
        is_free
            || terms
                .folders
                .iter()
                .any(|glob| self.glob_covers(glob, terms, touch))
    }

    /// The command's name in the form that was seen; if that form is dangerous, these exact words.
    fn suggest(&self, step: &Step, form: Form, uncleared: &[&Touch]) -> Option<Suggestion> {
        if step.invocation.may_run_input {
            return None;
        }
        let folders = uncleared
            .iter()
            .map(|touch| files::suggested_glob(touch, self.places));
        let folders = folders.collect::<Option<BTreeSet<String>>>()?;
        let common = Suggestion {
            folders: folders.into_iter().collect(),
            unsandboxed: self.subject.call.unsandboxed,
            ..Suggestion::default()
        };
        let words = step.words();
        let is_rehearsal = form == Form::Ordinary
            && words
                .iter()
                .any(|word| REHEARSALS.contains(&word.text.as_str()));
        if form < Form::Dangerous && !is_rehearsal {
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

fn is_judged(touch: &Touch) -> bool {
    touch.action != Action::Mention && !touch.is_rootless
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
    let in_full = [step.command.assignments.as_slice(), &step.command.words].concat();
    [step.words(), in_full].iter().any(|words| {
        literal_start(words).starts_with(&terms.command)
            && (!terms.exact || words.len() == terms.command.len())
            && !has_excepted_option(terms, words)
    })
}

/// Whether an argument may be an option which the grant leaves out.
fn has_excepted_option(terms: &Terms, words: &[Word]) -> bool {
    let is_git = terms
        .command
        .first()
        .is_some_and(|program| program == "git");
    let mut are_options_over = false;
    let mut pairs = words
        .iter()
        .zip(words.iter().skip(1))
        .skip(terms.command.len().saturating_sub(1));
    pairs.any(|(before, word)| {
        // In `rg -e -- x`, the dashes are a value. Git looks for them first.
        let may_be_value = before.text.starts_with('-')
            && !before.text.contains('=')
            && !before
                .text
                .chars()
                .all(|letter| BARE_LETTERS.contains(letter));
        are_options_over |= word.is("--") && (is_git || !may_be_value);
        // Programs accept an option cut short.
        let name = word.start.split('=').next().unwrap_or_default();
        let may_be_option = if word.is_literal {
            name.len() > 2
        } else {
            !are_options_over
        };
        may_be_option && terms.except.iter().any(|option| option.starts_with(name))
    })
}
