//! The parts of a command line that a person must see, whatever they look like.

use std::collections::BTreeSet;

use super::Subject;
use crate::{access::Action, shell::base_name};

pub(crate) struct Outline<'a> {
    programs: BTreeSet<&'a str>,
    /// The files that it is known to list, read or write.
    paths: BTreeSet<&'a str>,
    /// Every word and assignment, of every command that may run.
    pub(crate) words: BTreeSet<&'a str>,
    /// The arguments that another shell would read as assignments, as in `ssh host NAME='a b'`.
    passed_on: BTreeSet<&'a str>,
    has_here_document: bool,
    pub(crate) is_partly_unread: bool,
}

impl Subject<'_> {
    pub(crate) fn outline(&self) -> Outline<'_> {
        let mut outline = Outline {
            programs: BTreeSet::new(),
            paths: BTreeSet::new(),
            words: BTreeSet::new(),
            passed_on: BTreeSet::new(),
            has_here_document: self.call.command().is_some_and(|line| line.contains("<<")),
            is_partly_unread: self.is_partly_unread(),
        };
        let pairs = self
            .runs
            .iter()
            .flat_map(|run| run.words.iter().zip(run.words.iter().skip(1)));
        let after_options =
            pairs.filter(|(before, _)| before.text.starts_with('-') && !before.is("--"));
        let values = BTreeSet::from_iter(after_options.map(|(_, word)| word.text.as_str()));
        let first_words = self
            .steps
            .iter()
            .filter_map(|step| step.command.words.first());
        outline
            .programs
            .extend(first_words.map(|program| base_name(&program.text)));
        for run in &self.runs {
            outline
                .words
                .extend(run.words.iter().map(|word| word.text.as_str()));
            let Some((program, arguments)) = run.words.split_first() else {
                continue;
            };
            // Any operand after a wrapper is tried as its command, also the `x` of `sudo tool --token x`.
            if !values.contains(program.text.as_str()) && !gate_secrets::is_random(&program.text) {
                outline.programs.insert(base_name(&program.text));
            }
            if !program.is("export") {
                let texts = arguments.iter().map(|word| word.text.as_str());
                outline
                    .passed_on
                    .extend(texts.filter(|text| is_assignment(text)));
            }
        }
        outline
            .words
            .extend(self.assignments.iter().map(|word| word.text.as_str()));
        let named = self
            .all_accesses()
            .map(|(_, access)| access)
            .filter(|access| access.action > Action::Any);
        outline.paths.extend(
            named
                .map(|access| access.text.as_str())
                .filter(|text| !text.contains("://")),
        );
        outline
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

impl Outline<'_> {
    /// Whether a piece of the line names a program or a file, or may be several words of a command.
    pub(crate) fn acts_on(&self, text: &str) -> bool {
        let is_named = |piece: &str| self.programs.contains(piece) || self.paths.contains(piece);
        let is_in_path = self
            .paths
            .iter()
            .any(|path| path.split(['/', '=', ':']).any(|step| step == text));
        if is_in_path
            || text
                .split([' ', ';', '&', '|', '<', '>', '(', ')'])
                .any(|it| !it.is_empty() && is_named(it))
        {
            return true;
        }
        if !text.contains(' ') {
            return false;
        }
        let is_one_word =
            self.has_here_document || self.words.iter().any(|word| word.contains(text));
        !is_one_word || self.passed_on.iter().any(|word| word.ends_with(text))
    }
}
