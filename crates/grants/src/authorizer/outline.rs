//! The parts of a command line that a person must see, whatever they look like.

use std::collections::BTreeSet;

use super::ParsedCall;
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

impl ParsedCall<'_> {
    pub(crate) fn outline(&self) -> Outline<'_> {
        let all_words = self
            .runs
            .iter()
            .flat_map(|run| &run.words)
            .chain(&self.assignments);
        let paths = self
            .all_accesses()
            .filter(|(_, access)| access.action > Action::Any)
            .map(|(_, access)| access.text.as_str())
            .filter(|text| !text.contains("://"));
        Outline {
            programs: self.programs(),
            paths: paths.collect(),
            words: all_words.map(|word| word.text.as_str()).collect(),
            passed_on: self.passed_on_assignments(),
            has_here_document: self.call.command().is_some_and(|line| line.contains("<<")),
            is_partly_unread: self.is_partly_unread(),
        }
    }

    /// The names of the programs that the line may run.
    fn programs(&self) -> BTreeSet<&str> {
        let mut option_values = BTreeSet::new();
        for run in &self.runs {
            for (before, word) in run.words.iter().zip(run.words.iter().skip(1)) {
                if before.text.starts_with('-') && !before.is("--") {
                    option_values.insert(word.text.as_str());
                }
            }
        }

        let mut programs = BTreeSet::new();
        for program in self
            .steps
            .iter()
            .filter_map(|step| step.command.words.first())
        {
            programs.insert(base_name(&program.text));
        }
        for program in self.runs.iter().filter_map(|run| run.words.first()) {
            // Any operand after a wrapper is tried as its command, also the `x` of
            // `sudo tool --token x`.
            let text = program.text.as_str();
            if !option_values.contains(text) && !gate_secrets::is_random(text) {
                programs.insert(base_name(text));
            }
        }
        programs
    }

    fn passed_on_assignments(&self) -> BTreeSet<&str> {
        let mut assignments = BTreeSet::new();
        for run in &self.runs {
            if let Some((program, arguments)) = run.words.split_first()
                && !program.is("export")
            {
                let texts = arguments.iter().map(|word| word.text.as_str());
                assignments.extend(texts.filter(|text| is_assignment(text)));
            }
        }
        assignments
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

impl Outline<'_> {
    /// Whether a piece of the line names a program or a file, or may be several words of a command.
    /// `id_rsa` does in `cat --token id_rsa`, and `a b` does in `ssh host TOKEN='a b'`.
    pub(crate) fn acts_on(&self, text: &str) -> bool {
        let is_in_path = |path: &&str| path.split(['/', '=', ':']).any(|step| step == text);
        let is_named = |piece: &str| {
            !piece.is_empty() && (self.programs.contains(piece) || self.paths.contains(piece))
        };
        let mut pieces = text.split([' ', ';', '&', '|', '<', '>', '(', ')']);
        if self.paths.iter().any(is_in_path) || pieces.any(is_named) {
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
