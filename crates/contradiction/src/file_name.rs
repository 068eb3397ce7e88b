//! What a record's path says of it. No file is opened, so a replay reads a name as the check did.

use gate_values::{Date, WordList};

use crate::dates;

static MARKDOWN: WordList = WordList::new(include_str!("../data/markdown-extensions.txt"));
static GENERATORS: WordList = WordList::new(include_str!("../data/generator-extensions.txt"));
static INDEX_NAMES: WordList = WordList::new(include_str!("../data/index-names.txt"));
static TEMPLATE_WORDS: WordList = WordList::new(include_str!("../data/template-words.txt"));

/// `./docs/../adr\7.md` gives `docs`, `adr` and `7.md`.
pub(crate) fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect()
}

/// The name of the folder that holds the file.
pub(crate) fn folder(path: &str) -> Option<&str> {
    parts(path).into_iter().nth_back(1)
}

/// `a.md` and `a.html.md.erb` are. `a.md.orig` is not.
pub(crate) fn is_markdown(path: &str) -> bool {
    let extensions = path.split('.').skip(1).collect::<Vec<_>>();
    extensions
        .iter()
        .rfind(|extension| !GENERATORS.contains_ignore_case(extension))
        .is_some_and(|extension| MARKDOWN.contains_ignore_case(extension))
}

/// `adr/007-Cache.html.md.erb` gives `007-cache`.
fn stem(path: &str) -> String {
    let mut stem = parts(path).pop().unwrap_or_default();
    while let Some((rest, extension)) = stem.rsplit_once('.')
        && (MARKDOWN.contains_ignore_case(extension) || GENERATORS.contains_ignore_case(extension))
    {
        stem = rest;
    }
    stem.to_lowercase()
}

/// `007-cache.md` and `007-cache/README.md` both give `007-cache`.
pub(crate) fn record_name(path: &str) -> String {
    let stem = stem(path);
    let folder = folder(path).unwrap_or_default().to_lowercase();
    let is_numbered = folder
        .trim_start_matches("adr-")
        .starts_with(|c: char| c.is_ascii_digit());

    if is_numbered && INDEX_NAMES.contains(&stem) {
        folder
    } else {
        stem
    }
}

/// `adr/README.md` is. `0007-cache/README.md` is a record that has a folder of its own.
pub(crate) fn is_index(path: &str) -> bool {
    INDEX_NAMES.contains(&record_name(path))
}

/// `template.md` and `0000-adr-template.md` are; `0007-choose-a-template-engine.md` is not.
pub(crate) fn is_template(path: &str) -> bool {
    let stem = stem(path);
    let mut words = stem.split(|c: char| !c.is_alphabetic());
    stem.contains("template") && words.all(|word| word.is_empty() || TEMPLATE_WORDS.contains(word))
}

/// `7-cache.md`, `ADR7.md`, `ops-007.md` and `2024-03-05_007-cache.md` give 7. `s3-cache.md` gives
/// none.
pub(crate) fn number(path: &str) -> Option<u64> {
    let name = record_name(path);
    let after_date = leading_date(&name).map_or(name.as_str(), |(_, rest)| rest);

    let (prefix, rest) = after_date.split_at(after_date.find(|c: char| c.is_ascii_digit())?);
    let digits = rest.split(|c: char| !c.is_alphanumeric()).next()?;
    let prefix = prefix.trim_matches(['-', '_', ' ']);
    if matches!(prefix, "" | "adr") || digits.starts_with('0') {
        digits.parse().ok()
    } else {
        None
    }
}

/// `20240305-cache.md` and `007-cache-2024-03-05.md` give the same day.
pub(crate) fn date(path: &str) -> Option<Date> {
    let name = record_name(path);
    let mut starts = name
        .match_indices(|c: char| !c.is_ascii_digit())
        .map(|(index, separator)| index + separator.len());

    let date_at = |start: usize| Some(leading_date(name.get(start..)?)?.0);
    date_at(0).or_else(|| starts.find_map(date_at))
}

/// The date with which a name begins, and what follows it.
fn leading_date(name: &str) -> Option<(Date, &str)> {
    ["2024-03-05".len(), "20240305".len()]
        .into_iter()
        .filter_map(|length| name.split_at_checked(length))
        .filter(|(start, rest)| {
            start.ends_with(|c: char| c.is_ascii_digit())
                && !rest.starts_with(|c: char| c.is_ascii_digit())
        })
        .find_map(|(start, rest)| Some((dates::read(&start.replace('_', "-")).ok()?, rest)))
}
