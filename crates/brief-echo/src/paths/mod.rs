//! Whether an echoed path is one that the brief names.

mod mentions;
mod syntax;

use std::path::Path;

pub(crate) use mentions::Mentions;
use syntax::{LONGEST_PATH, expand_braces, is_document, is_plain, normalise};

/// Up to this size, searching a brief for each file is quicker than listing its paths.
const SHORT_BRIEF: usize = 16 << 10;

/// Whether a short brief has this very path as code, which is how most name their files.
pub(crate) fn is_in_backticks(path: &str, prose: &str) -> bool {
    prose.len() <= SHORT_BRIEF && is_plain(path) && prose.contains(&["`", path, "`"].concat())
}

/// How well the brief supports a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grounding {
    Absent,
    /// A glob or a folder of the brief covers it.
    Covered,
    Named,
}

impl Mentions {
    /// The echoed path, relative to the workspace if it is inside, and how well the brief supports
    /// it. `src/a.rs (new)` is tried with and without its note.
    pub(crate) fn ground(&self, echoed: &str, workspace: Option<&Path>) -> (String, Grounding) {
        let echoed = restore_backslashes(echoed.trim());

        let mut readings = Vec::new();
        if echoed.contains(' ') {
            for mark in [" (", " - ", " — ", ": "] {
                readings.extend(echoed.split_once(mark).map(|(path, _)| path));
            }
        }
        readings.push(&echoed);

        readings
            .into_iter()
            .map(|written| self.ground_reading(written, workspace))
            .max_by_key(|(_, grounding)| *grounding)
            .unwrap_or((String::new(), Grounding::Absent))
    }

    /// `a/{b,c}.rs` is as well supported as the worse of its two paths.
    fn ground_reading(&self, written: &str, workspace: Option<&Path>) -> (String, Grounding) {
        let path = normalise(written);
        let inside = workspace.and_then(|folder| Path::new(&path).strip_prefix(folder).ok());
        let path = inside.and_then(Path::to_str).unwrap_or(&path);
        let path = path.trim_end_matches('/');

        let expanded = expand_braces(&path.to_lowercase());
        let worst = expanded.iter().map(|one| self.grounding(one)).min();
        (path.to_owned(), worst.unwrap_or(Grounding::Absent))
    }

    fn grounding(&self, path: &str) -> Grounding {
        if self.names(path) {
            Grounding::Named
        } else if self.covers(path) {
            Grounding::Covered
        } else {
            Grounding::Absent
        }
    }

    /// `src/a.rs` in the brief names `a.rs` and `src` too, and `README` names `README.md`.
    fn names(&self, path: &str) -> bool {
        let is_named_document = path.rsplit_once('.').is_some_and(|(stem, extension)| {
            matches!(extension, "md" | "txt" | "rst")
                && is_document(stem)
                && self.whole.contains(stem)
        });
        self.parts.contains(path)
            || self.parts.contains(path.trim_start_matches('/'))
            || is_named_document
    }

    /// `src/new.rs` is covered by `src`, by `*.rs`, and by `new.rs` with `src/old.rs` elsewhere.
    fn covers(&self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let matches = |glob: &String| {
            let subject = if glob.contains('/') { path } else { name };
            fast_glob::glob_match(glob, subject)
        };

        self.whole.contains(folder)
            || self.whole.contains(name) && self.parts.contains(folder)
            || path.len() <= LONGEST_PATH && self.globs.iter().any(matches)
    }
}

/// In `scripts\new.ps1`, JSON reads `\n` as a line end. This gives `scripts/new.ps1`.
fn restore_backslashes(echoed: &str) -> String {
    let mut path = String::with_capacity(echoed.len());
    for letter in echoed.chars() {
        match letter {
            '\n' => path.push_str("/n"),
            '\t' => path.push_str("/t"),
            '\r' => path.push_str("/r"),
            '\x08' => path.push_str("/b"),
            '\x0c' => path.push_str("/f"),
            _ => path.push(letter),
        }
    }
    path
}
