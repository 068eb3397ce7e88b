//! What a shell word may stand for as a path.
//!
//! A pattern is a glob in which a backslash protects the next character. A `~` at its start is the
//! home folder, and the empty pattern is the folder that the call starts in.

/// Starts a pattern at the top of the repository. To a shell it is a user's home, and no user has
/// this name.
pub(crate) const TOP: &str = "~:top";

/// The ways to start a path in the home folder.
pub(crate) const HOME_PREFIXES: [&str; 3] = ["~/", "$HOME/", "${HOME}/"];

const SPECIAL: &str = "*?[]{},!~\\";
const WILDCARDS: [char; 3] = ['*', '?', '['];
/// More alternatives than this count as unknown.
const MOST: usize = 64;
const LONGEST: usize = 4096;

/// The alternatives for one path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Patterns {
    pub(crate) known: Vec<String>,
    /// Whether it may also be any other path.
    pub(crate) has_unknown: bool,
}

impl Patterns {
    pub(crate) fn one(pattern: impl Into<String>) -> Self {
        Self {
            known: vec![pattern.into()],
            has_unknown: false,
        }
    }

    pub(crate) fn here() -> Self {
        Self::one("")
    }

    pub(crate) fn unknown() -> Self {
        Self {
            known: Vec::new(),
            has_unknown: true,
        }
    }

    /// A path as a tool is given it, with no wildcard. Programs that take one often expand `~`
    /// themselves, so `$HOME/a*` gives `~/a\*`.
    pub(crate) fn path(text: &str) -> Self {
        if text.is_empty() {
            return Self::unknown();
        }
        let below_home = HOME_PREFIXES
            .iter()
            .find_map(|home| text.strip_prefix(home));
        match below_home {
            Some(rest) => Self::one(format!("~/{}", escape(rest))),
            None if text == "~" => Self::one(text),
            None => Self::one(escape(text)),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.known.is_empty() && !self.has_unknown
    }

    fn push(&mut self, pattern: String) {
        if self.known.contains(&pattern) {
            return;
        }
        if self.known.len() < MOST && pattern.len() <= LONGEST {
            self.known.push(pattern);
        } else {
            self.has_unknown = true;
        }
    }

    /// Adds the alternatives of another.
    pub(crate) fn add(&mut self, other: &Self) {
        self.has_unknown |= other.has_unknown;
        for pattern in &other.known {
            self.push(pattern.clone());
        }
    }

    /// Keeps the first few, and counts the others as unknown.
    pub(crate) fn keep(&mut self, most: usize) {
        self.has_unknown |= self.known.len() > most;
        self.known.truncate(most);
    }

    pub(crate) fn map(&self, change: impl Fn(&str) -> String) -> Self {
        let mut changed = Self {
            known: Vec::new(),
            has_unknown: self.has_unknown,
        };
        for pattern in &self.known {
            changed.push(change(pattern));
        }
        changed
    }

    /// Each of these, followed by each of those.
    pub(crate) fn then(&self, next: &Self) -> Self {
        let mut joined = Self {
            known: Vec::new(),
            has_unknown: self.has_unknown || next.has_unknown,
        };
        for start in &self.known {
            for end in &next.known {
                joined.push(format!("{start}{end}"));
            }
        }
        joined
    }

    /// These paths, for a program that runs in one of `folders`.
    pub(crate) fn seen_from(&self, folders: &Self) -> Self {
        let mut joined = Self {
            known: Vec::new(),
            has_unknown: self.has_unknown,
        };
        for path in &self.known {
            if is_rooted(path) {
                joined.push(path.clone());
                continue;
            }
            joined.has_unknown |= folders.has_unknown;
            for folder in &folders.known {
                joined.push(join(folder, path));
            }
        }
        joined
    }

    /// `a.{rs,md}` is `a.rs` and `a.md`.
    pub(crate) fn with_braces_expanded(&self) -> Self {
        let mut expanded = Self {
            known: Vec::new(),
            has_unknown: self.has_unknown,
        };
        let mut pending = Vec::from_iter(self.known.iter().rev().cloned());
        for _ in 0..MOST * 4 {
            let Some(pattern) = pending.pop() else {
                return expanded;
            };
            let Some((start, choices, end)) = split_braces(&pattern) else {
                expanded.push(pattern);
                continue;
            };
            for choice in choices.iter().rev() {
                pending.push(format!("{start}{choice}{end}"));
            }
        }
        Self::unknown()
    }
}

pub(crate) fn is_rooted(pattern: &str) -> bool {
    pattern.starts_with('~') || std::path::Path::new(&unescape(pattern)).has_root()
}

fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() {
        return format!("{folder}{path}");
    }
    format!("{}/{path}", folder.trim_end_matches('/'))
}

/// A glob that matches this text alone.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if SPECIAL.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub(crate) fn unescape(pattern: &str) -> String {
    characters(pattern)
        .map(|(_, character, _)| character)
        .collect()
}

/// The path that a pattern names when its wildcards match nothing. Only a home folder starts with
/// `~`.
pub(crate) fn as_path(pattern: &str) -> String {
    let path = unescape(pattern);
    if pattern.starts_with("\\~") {
        format!("./{path}")
    } else {
        path
    }
}

pub(crate) fn has_wildcard(pattern: &str) -> bool {
    characters(pattern)
        .any(|(_, character, is_escaped)| !is_escaped && WILDCARDS.contains(&character))
}

/// `src/a*/b` starts from `src`.
pub(crate) fn fixed_folder(pattern: &str) -> String {
    pattern
        .split_inclusive('/')
        .take_while(|step| !has_wildcard(step))
        .collect()
}

/// The pattern without its first `count` characters.
pub(crate) fn skip(pattern: &str, count: usize) -> &str {
    characters(pattern)
        .nth(count)
        .and_then(|(offset, ..)| pattern.get(offset..))
        .unwrap_or_default()
}

/// Each character, with its offset and whether a backslash protects it.
fn characters(pattern: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut rest = pattern.char_indices();
    std::iter::from_fn(move || match rest.next()? {
        (offset, '\\') => Some((offset, rest.next()?.1, true)),
        (offset, character) => Some((offset, character, false)),
    })
}

/// Splits at the first group that closes: `a{b,c}d` gives `a`, `[b, c]` and `d`. A range such as
/// `{1..3}` counts as the wildcard `*`.
fn split_braces(pattern: &str) -> Option<(&str, Vec<&str>, &str)> {
    // For each open group, the offsets of its `{` and of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (offset, character, is_escaped) in characters(pattern) {
        match character {
            _ if is_escaped => {}
            '{' => open.push(vec![offset]),
            ',' => {
                if let Some(marks) = open.last_mut() {
                    marks.push(offset);
                }
            }
            '}' => {
                let Some(mut marks) = open.pop() else {
                    continue;
                };
                marks.push(offset);
                let mut choices = Vec::new();
                for (from, to) in marks.iter().zip(marks.iter().skip(1)) {
                    choices.push(pattern.get(from + 1..*to)?);
                }
                match choices.as_slice() {
                    [range] if range.contains("..") && !range.contains('/') => choices = vec!["*"],
                    [_] => continue,
                    _ => {}
                }
                let opening = *marks.first()?;
                let before = pattern.get(..opening)?;
                let after = pattern.get(offset + 1..)?;
                return Some((before, choices, after));
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_are_expanded_as_bash_does() {
        let expanded = |pattern: &str| Patterns::one(pattern).with_braces_expanded().known;
        assert_eq!(expanded("a.{rs,md}"), ["a.rs", "a.md"]);
        assert_eq!(expanded("{a,{b,c}/d}"), ["a", "b/d", "c/d"]);
        assert_eq!(expanded("@{u}x{1..3}"), ["@{u}x*"]);
        assert_eq!(expanded(r"\{a,b}"), [r"\{a,b}"]);
        assert!(
            Patterns::one("{a,b}".repeat(20))
                .with_braces_expanded()
                .has_unknown
        );
    }
}
