//! The lists in `data/`. Each file opens with what it holds.

use gate_values::WordList;

pub(crate) static HARMLESS_VARIABLES: WordList =
    WordList::new(include_str!("../data/harmless-variables.txt"));
pub(crate) static PUBLIC_VARIABLES: WordList =
    WordList::new(include_str!("../data/public-variables.txt"));
pub(crate) static SPECIAL_VARIABLES: WordList =
    WordList::new(include_str!("../data/special-variables.txt"));

pub(crate) static CONTENT_KEYS: WordList = WordList::new(include_str!("../data/content-keys.txt"));
pub(crate) static PAYLOAD_KEYS: WordList = WordList::new(include_str!("../data/payload-keys.txt"));
pub(crate) static EDIT_DETAIL_KEYS: WordList =
    WordList::new(include_str!("../data/edit-detail-keys.txt"));
pub(crate) static DATA_ENDINGS: WordList = WordList::new(include_str!("../data/data-endings.txt"));

pub(crate) static PROTECTED_SETTINGS: WordList =
    WordList::new(include_str!("../data/protected-settings.txt"));
static PLAIN_ENDINGS: WordList = WordList::new(include_str!("../data/plain-endings.txt"));
static SENSITIVE_NAMES: WordList = WordList::new(include_str!("../data/sensitive-names.txt"));

/// `a.rs` gives `rs`, and `prod.yml` gives nothing.
pub(crate) fn plain_ending(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit_once('.')?;
    PLAIN_ENDINGS.contains(ending).then_some(ending)
}

pub(crate) fn is_sensitive_name(name: &str) -> bool {
    name.starts_with('.') && SENSITIVE_NAMES.contains_ignore_case(name)
}
