//! The lists of names in `data/`.

const HARMLESS_VARIABLES: &str = include_str!("../data/harmless-variables.txt");
const PLAIN_ENDINGS: &str = include_str!("../data/plain-endings.txt");
const SENSITIVE_NAMES: &str = include_str!("../data/sensitive-names.txt");

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
}

pub(crate) fn is_harmless_variable(name: &str) -> bool {
    words(HARMLESS_VARIABLES).any(|known| known == name)
}

pub(crate) fn plain_ending(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit_once('.')?;
    words(PLAIN_ENDINGS)
        .any(|known| known == ending)
        .then_some(ending)
}

pub(crate) fn is_sensitive_name(name: &str) -> bool {
    name.starts_with('.') && words(SENSITIVE_NAMES).any(|known| known.eq_ignore_ascii_case(name))
}
