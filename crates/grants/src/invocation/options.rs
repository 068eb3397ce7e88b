//! What a program's options add to what it does.

use super::{reader::Reader, scripts};
use crate::{
    access::{Access, Action},
    patterns::{self, Patterns},
    programs::{Form, OperandRole, OptionRole},
    shell::Word,
};

impl Reader<'_> {
    /// An option that the data does not list. If the program may write, `--out a` may write `a`.
    pub(super) fn unlisted(&mut self, word: &Word, next: Option<&Word>) {
        // `head -20` still passes whole lines on.
        self.has_unlisted_option |= word.text.parse::<i32>().is_err();
        if self.program.strict {
            self.invocation.mark_dangerous(format!(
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
        if !only_reads
            && !word.text.contains('=')
            && let Some(next) = next
        {
            self.invocation.accesses.extend(Access::guesses(next));
        }
    }

    /// A word that may turn out to be any option, such as `$flags` or `--outp`.
    pub(super) fn doubtful(&mut self, word: &Word) {
        self.has_unlisted_option = true;
        let is_cut_short = word.start.starts_with("--");
        if self.program.has_risky_options() || (is_cut_short && self.program.options.len() > 1) {
            self.invocation.mark_dangerous(format!(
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
        let risky = [OptionRole::Dangerous, OptionRole::Code, OptionRole::Line];
        if roles.iter().any(|role| risky.contains(role)) {
            let why = format!("`{name}` can destroy something or run any code");
            self.invocation.mark_dangerous(why);
        }
        for value in values {
            self.note_word_splitting(value);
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
                            .mark_dangerous(format!("its script is in `{}`", value.text));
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
                OptionRole::InPlace | OptionRole::Marker => self
                    .invocation
                    .mark_dangerous(format!("`{name}` has an odd value")),
                OptionRole::Dangerous => self.invocation.accesses.extend(Access::guesses(value)),
                _ => {}
            }
        }
    }

    /// A word that is meant as text may become several, and the others are then operands or
    /// options: `grep $text a` may read any file.
    pub(super) fn note_word_splitting(&mut self, word: &Word) {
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
            self.invocation.mark_dangerous(format!(
                "`{}` may be an option that writes or runs something",
                word.text
            ));
        }
        if is_several && takes_files {
            let action = match self.program.form {
                Form::Reading => Action::Read,
                _ => Action::Any,
            };
            self.access(action, word);
        } else if word.is_glob() {
            let folders = word.patterns.map(patterns::fixed_folder);
            self.invocation
                .accesses
                .push(Access::new(Action::List, &word.text, folders));
        }
    }

    /// `rg -g '*.rs'` includes those files, and `rg -g '!target/**'` excludes that folder.
    fn include(&mut self, glob: &Word) {
        // Only to the programs that follow .gitignore does `!` exclude.
        if self.program.skips_ignored
            && glob.is_literal
            && let Some(name) = glob.text.strip_prefix('!')
        {
            let folder = name.trim_end_matches("/**").trim_end_matches('/');
            self.filter.exclude.push(name.to_owned());
            self.filter.exclude_folders.push(folder.to_owned());
        } else if self.filter.exclude.is_empty() {
            self.filter.include(glob);
        } else {
            // The last glob that matches wins, and after a first `--exclude`, grep takes what none
            // matches.
            self.filter.include.push("*".to_owned());
        }
    }

    pub(super) fn script(&mut self, script: &Word) {
        let Some(language) = self.program.language else {
            return;
        };
        if !script.is_literal || !scripts::only_prints(language, &script.text) {
            self.invocation
                .mark_dangerous("its script may open a file or run a command".to_owned());
            self.invocation
                .accesses
                .extend(Access::mentions(&script.text));
        }
    }
}
