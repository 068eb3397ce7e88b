//! The word lists of `data/`, each split at its first use.

use std::sync::LazyLock;

type List = LazyLock<Vec<&'static str>>;

pub(crate) static NAME_ENDINGS: List =
    List::new(|| words(include_str!("../data/name-endings.txt")));
pub(crate) static PASSWORD_ENDINGS: List =
    List::new(|| words(include_str!("../data/password-endings.txt")));
pub(crate) static LAST_WORDS: List = List::new(|| words(include_str!("../data/last-words.txt")));
pub(crate) static NOT_SECRETS: List = List::new(|| words(include_str!("../data/not-secrets.txt")));
pub(crate) static SWITCHES: List = List::new(|| words(include_str!("../data/switches.txt")));
pub(crate) static FILE_ENDINGS: List =
    List::new(|| words(include_str!("../data/file-endings.txt")));
pub(crate) static TOKEN_PREFIXES: List =
    List::new(|| words(include_str!("../data/token-prefixes.txt")));
pub(crate) static WEBHOOKS: List = List::new(|| words(include_str!("../data/webhooks.txt")));
pub(crate) static OPTIONS: LazyLock<Vec<PasswordOption>> = LazyLock::new(|| {
    lines(include_str!("../data/options.txt"))
        .filter_map(PasswordOption::parse)
        .collect()
});

/// An option that gives a password to certain programs.
pub(crate) struct PasswordOption {
    pub(crate) name: &'static str,
    pub(crate) must_touch: bool,
    pub(crate) programs: Vec<&'static str>,
}

impl PasswordOption {
    fn parse(line: &'static str) -> Option<Self> {
        let (option, programs) = line.split_once(' ')?;
        Some(Self {
            name: option.trim_end_matches('+'),
            must_touch: option.ends_with('+'),
            programs: programs.split_whitespace().collect(),
        })
    }
}

fn lines(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.starts_with('#'))
}

fn words(file: &'static str) -> Vec<&'static str> {
    lines(file).flat_map(str::split_whitespace).collect()
}

/// Whether a list has a word, in any letter case.
pub(crate) fn has(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
