//! A command line, as the simple commands that it would run.

mod cost;
mod heredocs;
pub(crate) mod mentions;
pub(crate) mod programs;
mod walk;
mod worker;
pub(crate) mod wrappers;

use std::panic;

const LONGEST: usize = 256 << 10;
/// A line this short, with so few openers, cannot nest deeply, and needs no stack of its own.
const FEW_OPENERS: usize = 2;
const SHORT: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Script {
    /// Those of every list, pipe, loop and substitution.
    pub(crate) commands: Vec<Vec<Word>>,
    /// What it does besides running them, which no prefix covers.
    pub(crate) effects: Vec<String>,
    /// Why there may be commands that are not listed.
    pub(crate) unread: Vec<String>,
    /// The files that it redirects to.
    pub(crate) targets: Vec<Word>,
    /// Its here-documents and here-strings.
    inputs: Vec<String>,
    /// The quoted here-documents that only their own delimiter can end, and whether tabs may come before it.
    sealed: Vec<(String, bool)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes, and with its expansions as they are written.
    pub(crate) text: String,
    /// Whether that is also what the program will get.
    pub(crate) is_literal: bool,
    /// What every word that it becomes starts with.
    pub(crate) start: String,
}

impl Word {
    fn unknown(text: &str) -> Self {
        Self { text: text.to_owned(), is_literal: false, start: String::new() }
    }
}

pub(crate) fn parse(line: &str) -> Script {
    if line.len() > LONGEST {
        return unread("the command is too long to be read");
    }
    heredocs::parse_around(line, parse_whole)
}

fn unread(why: &str) -> Script {
    Script { unread: vec![why.to_owned()], ..Script::default() }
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

/// The words of a text that is one plain command.
pub(crate) fn literal_words(text: &str) -> Option<Vec<String>> {
    let script = parse(text);
    match script.commands.as_slice() {
        [words]
            if script.effects.is_empty() && script.unread.is_empty() && words.iter().all(|word| word.is_literal) =>
        {
            Some(literal_start(words))
        }
        _ => None,
    }
}

/// The words up to the first that is not known.
pub(crate) fn literal_start(words: &[Word]) -> Vec<String> {
    words.iter().take_while(|word| word.is_literal).map(|word| word.text.clone()).collect()
}

/// Words as a shell would read them back.
pub(crate) fn quote(words: &[String]) -> String {
    let is_plain = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:@+,".contains(c));
    let quoted = words
        .iter()
        .map(|word| if is_plain(word) { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) });
    Vec::from_iter(quoted).join(" ")
}

/// `/usr/bin/git` and `git.exe` are `git`.
pub(crate) fn base_name(program: &str) -> &str {
    program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe")
}
