//! What a program's options add to what it does.

use super::{reader::Reader, scripts};
use crate::{
    access::{Access, Action},
    patterns::{self, Patterns},
    programs::{Form, OperandRole, OptionRole},
    shell::Word,
};

impl Reader<'_> {
    pub(super) fn unlisted(&mut self, word: &Word, next: Option<&Word>) {
        // `head -20` still passes whole lines on.
        self.has_unlisted_option |= word.text.parse::<i32>().is_err();
        if self.program.strict {
            self.invocation.doubt(format!(
                "`{}` is not an option that gate knows to be harmless",
                word.text
            ));
        }
        let only_reads =
            self.invocation.form == Form::Reading && self.program.form == Form::Reading;
        if !only_reads || word.text.contains('/') {
            self.invocation.accesses.extend(Access::guesses(word));
        }
        // The next word may be its value, and a file to write.
        if !only_reads && !word.text.contains('=') {
            self.invocation
                .accesses
                .extend(next.into_iter().flat_map(Access::guesses));
        }
    }

    pub(super) fn doubtful(&mut self, word: &Word) {
        self.has_unlisted_option = true;
        let is_cut_short = word.start.starts_with("--");
        if self.program.has_risky_options() || is_cut_short && self.program.options.len() > 1 {
            self.invocation.doubt(format!(
                "`{}` may be an option that writes or runs something",
                word.text
            ));
        }
        if self.program.options.contains_key(&OptionRole::Recursive) {
            self.invocation.accesses.push(Access::new(
                Action::Mention,
                &word.text,
                Patterns::unknown(),
            ));
        }
    }

    pub(super) fn option(&mut self, name: &str, roles: &[OptionRole], values: &[Word]) {
        self.given.extend(roles);
        if roles.iter().any(|role| {
            matches!(
                role,
                OptionRole::Dangerous | OptionRole::Code | OptionRole::Line
            )
        }) {
            self.invocation
                .doubt(format!("`{name}` can destroy something or run any code"));
        }
        for value in values {
            self.note_spill(value);
        }
        let Some(value) = values.last() else { return };
        for role in roles {
            match role {
                OptionRole::List => self.access(Action::List, value),
                OptionRole::Read | OptionRole::NamedFile => self.reach(Action::Read, value),
                OptionRole::Write => self.access(Action::Write, value),
                OptionRole::Target => self.target = Some(value.clone()),
                OptionRole::Folder => self.folder = value.patterns.seen_from(&self.folder),
                OptionRole::Script => self.script(value),
                OptionRole::ScriptFile => {
                    self.access(Action::Read, value);
                    if self.program.language.is_some() {
                        self.invocation
                            .doubt(format!("its script is in `{}`", value.text));
                    }
                }
                OptionRole::Include => self.include(value),
                OptionRole::Exclude if value.is_literal => {
                    self.filter.exclude.push(value.text.clone())
                }
                OptionRole::ExcludeFolder if value.is_literal => {
                    self.filter.exclude_folders.push(value.text.clone())
                }
                OptionRole::Marker if value.is_literal && !value.is("") => {
                    self.marker = Some(value.text.clone())
                }
                OptionRole::Code | OptionRole::Line => self
                    .invocation
                    .accesses
                    .extend(Access::mentions(&value.text)),
                // The suffix of a backup can name another file.
                OptionRole::InPlace if value.is_literal && !value.text.contains(['/', '*']) => {}
                OptionRole::InPlace | OptionRole::Marker => {
                    self.invocation.doubt(format!("`{name}` has an odd value"))
                }
                OptionRole::Dangerous => self.invocation.accesses.extend(Access::guesses(value)),
                _ => {}
            }
        }
    }

    /// A word that is meant as text may become several, and the others are then operands or options.
    pub(super) fn note_spill(&mut self, word: &Word) {
        let is_file = |role: &OperandRole| {
            !matches!(
                role,
                OperandRole::Text | OperandRole::Variable | OperandRole::Task
            )
        };
        let takes_files = self
            .program
            .operands
            .as_ref()
            .is_none_or(|roles| roles.iter().any(is_file));
        let is_several = word.may_split || word.is_glob() || word.patterns.known.len() > 1;
        if word.may_split && self.program.has_risky_options() {
            self.invocation.doubt(format!(
                "`{}` may be an option that writes or runs something",
                word.text
            ));
        }
        if is_several && takes_files {
            self.access(
                if self.program.form == Form::Reading {
                    Action::Read
                } else {
                    Action::Any
                },
                word,
            );
        } else if word.is_glob() {
            let folders = word.patterns.map(patterns::fixed_folder);
            self.invocation
                .accesses
                .push(Access::new(Action::List, &word.text, folders));
        }
    }

    fn include(&mut self, glob: &Word) {
        // To the programs that follow .gitignore, `!` excludes.
        match glob
            .text
            .strip_prefix('!')
            .filter(|_| self.program.skips_ignored && glob.is_literal)
        {
            Some(name) => {
                self.filter.exclude.push(name.to_owned());
                self.filter.exclude_folders.push(
                    name.trim_end_matches("/**")
                        .trim_end_matches('/')
                        .to_owned(),
                );
            }
            // The last glob that matches wins, and after a first `--exclude`, grep takes what none matches.
            None if self.filter.exclude.is_empty() => self.filter.include(glob),
            None => self.filter.include.push("*".to_owned()),
        }
    }

    pub(super) fn script(&mut self, script: &Word) {
        let Some(language) = self.program.language else {
            return;
        };
        if !script.is_literal || !scripts::only_prints(language, &script.text) {
            self.invocation
                .doubt("its script may open a file or run a command".to_owned());
            self.invocation
                .accesses
                .extend(Access::mentions(&script.text));
        }
    }
}
