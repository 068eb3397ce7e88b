//! Which values are keys. They are left out of a digest, so that a server keeps its name when its
//! key changes.

use gate_values::WordList;

static NAMES: WordList = WordList::new(include_str!("../../../data/key-names.txt"));
static ENDINGS: WordList = WordList::new(include_str!("../../../data/key-endings.txt"));

/// Whether an option, variable, header or query parameter of this name holds a key: `--api-key`
/// does, and `--project-key` does not.
pub(crate) fn names_a_key(name: &str) -> bool {
    let letters = name.replace(['-', '_'], "").to_ascii_lowercase();
    let is_switch = name.starts_with("--no-");
    !is_switch
        && (NAMES.contains(&letters) || ENDINGS.iter().any(|ending| letters.ends_with(ending)))
}

/// The words of a command, without the options and variables that give a key or a header.
pub(super) fn without_keys<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let gives_key = |name: &str| name == "--header" || names_a_key(name);
    let mut kept = Vec::new();
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((name, _)) if gives_key(name) && !name.contains(['/', ' ']) => {
                // Docker's `-e` goes with its variable.
                kept.pop_if(|option| matches!(*option, "-e" | "--env"));
            }
            None if word.starts_with("--") && gives_key(word) => {
                words.next();
            }
            _ => kept.push(word),
        }
    }
    kept
}
