//! The word lists of `data/`.

use std::sync::LazyLock;

use gate_values::WordList;

pub(crate) static NAME_ENDINGS: WordList = WordList::new(include_str!("../data/name-endings.txt"));
pub(crate) static PASSWORD_ENDINGS: WordList =
    WordList::new(include_str!("../data/password-endings.txt"));
pub(crate) static LAST_WORDS: WordList = WordList::new(include_str!("../data/last-words.txt"));
pub(crate) static QUALIFIERS: WordList = WordList::new(include_str!("../data/qualifiers.txt"));
pub(crate) static LAST_OPERANDS: WordList =
    WordList::new(include_str!("../data/last-operands.txt"));
pub(crate) static NOT_SECRETS: WordList = WordList::new(include_str!("../data/not-secrets.txt"));
pub(crate) static SWITCHES: WordList = WordList::new(include_str!("../data/switches.txt"));
pub(crate) static FILE_ENDINGS: WordList = WordList::new(include_str!("../data/file-endings.txt"));
pub(crate) static TOKEN_PREFIXES: WordList =
    WordList::new(include_str!("../data/token-prefixes.txt"));
pub(crate) static WEBHOOKS: WordList = WordList::new(include_str!("../data/webhooks.txt"));

static OPTION_LINES: WordList = WordList::new(include_str!("../data/options.txt"));
pub(crate) static OPTIONS: LazyLock<Vec<PasswordOption>> = LazyLock::new(|| {
    OPTION_LINES
        .iter()
        .filter_map(PasswordOption::parse)
        .collect()
});

/// An option that gives a password to certain programs.
pub(crate) struct PasswordOption {
    pub(crate) name: &'static str,
    /// Whether the value follows with no space, as in `mysql -pSECRET`.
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
