//! A command line, as the simple commands that it would run.

mod cost;
mod expand;
mod folders;
mod heredocs;
pub(crate) mod mentions;
mod variables;
mod walk;
mod word;
mod worker;
pub(crate) mod wrappers;

use std::panic;

pub(crate) use word::Word;

use crate::patterns::Patterns;

const LONGEST: usize = 256 << 10;
/// A line this short, with so few openers, cannot nest deeply, and needs no stack of its own.
const FEW_OPENERS: usize = 2;
const SHORT: usize = 200;

/// All that a command line would do, as far as its text says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Script {
    /// Those of every list, pipe, loop and substitution.
    pub(crate) commands: Vec<Command>,
    pub(crate) redirections: Vec<Redirection>,
    /// The folders that the shell itself opens: for the glob of a loop, or a bare `cd`.
    pub(crate) listed: Vec<Patterns>,
    /// The variables that it expands.
    pub(crate) variables: Vec<String>,
    /// What else it does, which no prefix covers.
    pub(crate) effects: Vec<String>,
    /// Why there may be commands that are not listed.
    pub(crate) unread: Vec<String>,
    /// Its here-documents and here-strings.
    pub(crate) inputs: Vec<String>,
    /// The quoted here-documents that only their own delimiter can end, and whether tabs may come
    /// before it.
    quoted_bodies: Vec<(String, bool)>,
}

/// A simple command: a program and its arguments, or assignments alone.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Command {
    /// `NAME=value`, before the program.
    pub(crate) assignments: Vec<Word>,
    /// The program and its arguments. Without them, the assignments last for the rest of the line.
    pub(crate) words: Vec<Word>,
    /// Where it may run.
    pub(crate) folders: Patterns,
    /// Whether a pipe, a file or a here-document is its standard input.
    pub(crate) has_input: bool,
    /// The index of the command whose output is all of that input.
    pub(crate) piped_from: Option<usize>,
    /// Whether it is only one of the places where a wrapper's command may start, and an unlikely
    /// one, as `b` is in `sudo a b`.
    pub(crate) is_speculative: bool,
}

impl Command {
    /// The words, after all the assignments that lead them.
    pub(crate) fn in_full(&self) -> Vec<Word> {
        [self.assignments.as_slice(), &self.words].concat()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Redirection {
    pub(crate) target: Word,
    pub(crate) is_write: bool,
    pub(crate) folders: Patterns,
}

pub(crate) fn parse(line: &str) -> Script {
    if line.len() > LONGEST {
        return unread("the command is too long to be read");
    }
    heredocs::parse_around(line, parse_whole)
}

fn unread(why: &str) -> Script {
    Script {
        unread: vec![why.to_owned()],
        ..Script::default()
    }
}

fn parse_whole(line: &str) -> Script {
    let openers = cost::openers(line);
    if cost::is_too_high(line, openers) {
        return unread("the command is too long or too deeply nested to be read");
    }
    if line.contains(['\0', '\r']) {
        return unread("the command holds a control character");
    }
    if openers <= FEW_OPENERS && line.len() <= SHORT && !line.contains("<<") {
        return panic::catch_unwind(|| walk::script(line))
            .unwrap_or_else(|_| unread("the command could not be parsed"));
    }
    worker::script(line)
}

/// The words of a text that is one plain command, with the assignments that lead it.
pub(crate) fn literal_words(text: &str) -> Option<Vec<String>> {
    let script = parse(text);
    let [command] = script.commands.as_slice() else {
        return None;
    };
    let does_more =
        !script.effects.is_empty() || !script.unread.is_empty() || !script.redirections.is_empty();
    let words = command.in_full();
    if does_more || command.words.is_empty() || words.iter().any(|word| !word.is_literal) {
        return None;
    }
    Some(literal_start(&words))
}

/// The words up to the first that is not known.
pub(crate) fn literal_start(words: &[Word]) -> Vec<String> {
    words
        .iter()
        .take_while(|word| word.is_literal)
        .map(|word| word.text.clone())
        .collect()
}

/// Words as they were written, less their quotes.
pub(crate) fn join(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

/// Words as a shell would read them back.
pub(crate) fn quote(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| quote_word(word)).collect();
    quoted.join(" ")
}

/// `a.rs` stays as it is, and `it's` becomes `'it'\''s'`.
fn quote_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@+,=".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `/usr/bin/git` and `git.exe` are `git`.
pub(crate) fn base_name(program: &str) -> &str {
    program
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(program)
        .trim_end_matches(".exe")
}
