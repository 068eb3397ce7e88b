//! How a command changes the folder that later ones run in.

use super::Word;
use crate::patterns::Patterns;

/// Each `cd` that may fail doubles the folders that the rest of a line may run in.
pub(super) const MOST: usize = 8;

/// Where the shell is once this command has succeeded, if it is one that moves it.
pub(super) fn after(words: &[Word], before: &Patterns) -> Option<Patterns> {
    let (program, arguments) = words.split_first()?;
    let anywhere = Patterns {
        has_unknown: true,
        ..before.clone()
    };
    match (program.text.as_str(), arguments) {
        ("cd", []) => Some(Patterns::one("~")),
        ("cd" | "pushd", [folder]) if !folder.text.starts_with(['-', '+']) => {
            Some(enter(folder, before))
        }
        ("cd" | "pushd", [dashes, folder]) if dashes.is("--") && !folder.is("-") => {
            Some(enter(folder, before))
        }
        ("cd" | "pushd" | "popd", _) => Some(anywhere),
        ("builtin" | "command" | "eval", _) if arguments.iter().any(may_move) => Some(anywhere),
        _ => None,
    }
}

/// `eval 'cd a'` may move the shell.
fn may_move(word: &Word) -> bool {
    word.text
        .split(|c: char| !c.is_alphanumeric())
        .any(|piece| ["cd", "pushd", "popd"].contains(&piece))
}

fn enter(folder: &Word, before: &Patterns) -> Patterns {
    folder.patterns.seen_from(before).map(without_detours)
}

/// To `cd`, `a/b/..` is `a` even if `b` is a link.
fn without_detours(path: &str) -> String {
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split('/') {
        let can_go_back = steps
            .last()
            .is_some_and(|last| !["", ".."].contains(last) && !last.starts_with('~'));
        let is_root = steps.is_empty() && path.starts_with('/');
        match step {
            "." => {}
            "" if !is_root => {}
            ".." if can_go_back => {
                steps.pop();
            }
            step => steps.push(step),
        }
    }
    if steps == [""] {
        "/".to_owned()
    } else {
        steps.join("/")
    }
}
