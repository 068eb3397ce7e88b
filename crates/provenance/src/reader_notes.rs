//! The French of what the document readers say, in English, of a text or a part that they left out.

use gate_core::Phrase;

/// On each line, a reader's words, a tab, and their French.
const TRANSLATIONS: &str = include_str!("../data/reader-notes.tsv");

/// A note that is not listed is quoted as it is.
pub(crate) fn worded(note: &str) -> Phrase {
    let mut pairs = TRANSLATIONS
        .lines()
        .filter_map(|line| line.split_once('\t'));
    let french = match pairs.find(|(english, _)| *english == note) {
        Some((_, french)) => french.to_owned(),
        None => format!("le lecteur signale, en anglais, «\u{a0}{note}\u{a0}»"),
    };
    Phrase::new(note.to_owned(), french)
}
