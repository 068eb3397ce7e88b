//! The words by which a program that we do not know might run a command, those in its strings included.

use super::{
    Word,
    programs::{is_among, only_reads},
};

/// Their strings are messages or patterns, unless they follow one of `CODE_LEADS`.
const PROSE_TAKERS: &str = "git gh glab jj hg svn rg ag sed printf";
const CODE_LEADS: [&str; 5] = ["-c", "-x", "--exec", "foreach", "run"];
const PROSE_OPTIONS: [&str; 7] = ["-m", "-am", "--message", "--title", "--body", "--description", "--note"];

pub(crate) fn of(words: &[Word]) -> Vec<&str> {
    let Some(program) = words.first().filter(|program| !only_reads(&program.text)) else { return Vec::new() };
    let (mut pieces, mut takes_prose) = (vec![program.text.as_str()], false);
    for (before, word) in words.iter().zip(words.iter().skip(1)) {
        takes_prose |= is_among(PROSE_TAKERS, &before.text);
        let option = word.text.split_once('=').map_or("", |(option, _)| option);
        let is_led_by = |leads: &[&str]| leads.contains(&before.text.as_str()) || leads.contains(&option);
        if is_led_by(&PROSE_OPTIONS) || takes_prose && !is_led_by(&CODE_LEADS) {
            pieces.push(&word.text);
        } else {
            let is_break = |c: char| c.is_whitespace() || "\"',()[];".contains(c);
            pieces.extend(word.text.split(is_break).filter(|piece| !piece.is_empty()));
        }
    }
    pieces
}
