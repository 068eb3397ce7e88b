//! What a call would do to files, as far as its words say.

use serde::Serialize;

use crate::{
    patterns::{self, Patterns},
    shell::{Word, mentions},
};

/// Paths that hold no data of the user's, so that no grant is needed for them.
const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/dev/fd/63",
];
const LONGEST_NAME: usize = 512;
const MOST_MENTIONS: usize = 500;

/// What is done to a file, from the least to the most certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Action {
    /// Its name stands in a piece of code. Only deny and ask rules care.
    Mention,
    /// It may be a file, and the program may do anything to it.
    Any,
    /// Its name, its size or the names in it are shown.
    List,
    Read,
    Write,
}

/// One action on the paths that a word may stand for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Access {
    pub(crate) action: Action,
    pub(crate) paths: Patterns,
    /// As the call wrote it.
    pub(crate) text: String,
    /// Which files below a folder it reaches too.
    pub(crate) below: Option<Filter>,
    /// If the path is a folder, the access is to these names in it, as for the target of `cp`.
    pub(crate) copied_names: Vec<String>,
}

/// Which files a recursive program takes. The globs are of names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Filter {
    /// If there are any, one must match.
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) exclude_folders: Vec<String>,
    pub(crate) skips_hidden: bool,
    pub(crate) skips_ignored: bool,
    /// Whether it takes only what git tracks.
    pub(crate) only_tracked: bool,
    pub(crate) follows_links: bool,
    /// Whether it opens a link to a file, though it enters no link to a folder.
    pub(crate) opens_links: bool,
    /// Whether no link is among the files, as with `find -type f`.
    pub(crate) skips_links: bool,
}

impl Filter {
    /// Adds a glob of names: `**/*.RS` adds `*.rs`. One that we cannot match as the program does,
    /// such as `src/*.rs`, is taken to include everything.
    pub(crate) fn include(&mut self, glob: &Word) {
        let name = glob.text.strip_prefix("**/").unwrap_or(&glob.text);
        let is_plain =
            !glob.patterns.has_unknown && !name.contains(['/', '!', '$']) && !name.contains("[:");
        let glob = if is_plain { name } else { "*" };
        self.include.push(glob.to_lowercase());
    }

    pub(crate) fn takes_file(&self, name: &str) -> bool {
        let is_included =
            self.include.is_empty() || any_matches(&self.include, &name.to_lowercase());
        is_included && !any_matches(&self.exclude, name)
    }

    pub(crate) fn enters(&self, folder: &str) -> bool {
        !any_matches(&self.exclude_folders, folder)
    }
}

fn any_matches(globs: &[String], name: &str) -> bool {
    globs.iter().any(|glob| fast_glob::glob_match(glob, name))
}

impl Access {
    pub(crate) fn new(action: Action, text: &str, mut paths: Patterns) -> Self {
        paths.known.retain(|path| !DEVICES.contains(&path.as_str()));
        Self {
            action,
            paths,
            text: text.to_owned(),
            below: None,
            copied_names: Vec::new(),
        }
    }

    pub(crate) fn to(action: Action, word: &Word) -> Self {
        Self::new(action, &word.text, word.patterns.clone())
    }

    /// Its filter, if it reads or writes through the links below a folder.
    pub(crate) fn filter_through_links(&self) -> Option<&Filter> {
        let filter = self.below.as_ref()?;
        let opens_links = filter.follows_links || filter.opens_links;
        (opens_links && self.action != Action::List).then_some(filter)
    }

    /// For a word whose meaning is not known: `--out=a`, `-I/usr/include` and `a:/b` may each name
    /// a file.
    pub(crate) fn guesses(word: &Word) -> Vec<Self> {
        if word.text.len() > LONGEST_NAME || word.text.contains('\n') {
            return Self::mentions(&word.text);
        }
        let mut paths = Patterns {
            known: Vec::new(),
            has_unknown: word.patterns.has_unknown,
        };
        for pattern in &word.patterns.known {
            for path in paths_within(pattern) {
                paths.add(&Patterns::one(path));
            }
        }
        let mut guesses = vec![Self::new(Action::Any, &word.text, paths)];
        guesses.extend(Self::of_quoted_glob(Action::Any, word));
        if word.text.contains([' ', '\'', '"']) {
            guesses.extend(Self::mentions(&word.text));
        }
        guesses
    }

    /// Many programs expand a quoted glob themselves, and to git its `*` crosses folders. So
    /// `'src/*.rs'` reaches every `*.rs` below `src`.
    pub(crate) fn of_quoted_glob(action: Action, word: &Word) -> Option<Self> {
        let is_quoted_glob = word.is_literal && patterns::has_wildcard(&word.text);
        if !is_quoted_glob || word.text.starts_with('-') || word.text.contains(' ') {
            return None;
        }

        let name = word.text.rsplit('/').next()?;
        let mut filter = Filter::default();
        filter.include(&Word::literal(name));

        let folder = patterns::fixed_folder(&word.text);
        let paths = Patterns::one(patterns::escape(&folder));
        Some(Self {
            below: Some(filter),
            ..Self::new(action, &word.text, paths)
        })
    }

    /// Each piece of some code, as a file that it may name: `open(".env")` gives `open` and `.env`.
    pub(crate) fn mentions(code: &str) -> Vec<Self> {
        let pieces = mentions::in_code(code)
            .filter(|piece| piece.len() <= LONGEST_NAME)
            .take(MOST_MENTIONS);
        pieces
            .map(|piece| Self::new(Action::Mention, piece, Patterns::path(piece)))
            .collect()
    }
}

/// The paths that may hide in one word: `--out=a` gives `a`, `-I/usr` gives `/usr`, `file:///a`
/// gives `/a`, and `https://a.org` gives none.
fn paths_within(pattern: &str) -> Vec<&str> {
    if let Some((scheme, rest)) = pattern.split_once("://") {
        return if scheme.ends_with("file") {
            vec![rest]
        } else {
            Vec::new()
        };
    }
    if pattern.starts_with(patterns::TOP) {
        return vec![pattern];
    }

    let mut paths: Vec<&str> = pattern
        .split(['=', ':', ',', '@'])
        .map(|piece| piece.trim_end_matches('\\'))
        .collect();
    if !pattern.contains('=') {
        paths.push(pattern);
    }
    let is_short_option = pattern.starts_with('-') && !pattern.starts_with("--");
    if is_short_option && pattern.contains(['/', '.']) {
        paths.push(patterns::skip(pattern, 2));
    }

    paths.retain(|path| !path.is_empty() && !path.starts_with('-'));
    paths
}
