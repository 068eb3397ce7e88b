//! The words by which a program that we do not know might run a command, those in its strings
//! included.

use super::Word;
use crate::programs::Programs;

/// After one of these, even the string of a program that takes prose is code.
const CODE_LEADS: [&str; 5] = ["-c", "-x", "--exec", "foreach", "run"];
const PROSE_OPTIONS: [&str; 7] = [
    "-m",
    "-am",
    "--message",
    "--title",
    "--body",
    "--description",
    "--note",
];

/// `python -c 'run("git push")'` mentions `python`, `-c`, `run`, `git` and `push`. Prose stays in
/// one piece, as in `git commit -m 'git push less'`, and `echo git push` mentions nothing.
pub(crate) fn of<'w>(words: &'w [Word], programs: &Programs) -> Vec<&'w str> {
    let Some(program) = words.first() else {
        return Vec::new();
    };
    if programs.is_inert(&program.text) {
        return Vec::new();
    }

    let mut pieces = vec![program.text.as_str()];
    let mut takes_prose = false;
    for (before, word) in words.iter().zip(words.iter().skip(1)) {
        takes_prose |= programs
            .find(&before.text)
            .is_some_and(|program| program.prose);
        let option = word.text.split_once('=').map_or("", |(option, _)| option);
        let is_led_by =
            |leads: &[&str]| leads.contains(&before.text.as_str()) || leads.contains(&option);
        if is_led_by(&PROSE_OPTIONS) || (takes_prose && !is_led_by(&CODE_LEADS)) {
            pieces.push(&word.text);
        } else {
            pieces.extend(in_code(&word.text));
        }
    }
    pieces
}

/// `open(".env").read()` mentions `open`, `.env` and `.read`.
pub(crate) fn in_code(code: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "\"',()[];".contains(c);
    code.split(is_break).filter(|piece| !piece.is_empty())
}
