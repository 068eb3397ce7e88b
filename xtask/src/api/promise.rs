//! Which public items the promise to users covers: those that a page shows. See api/README.md.

use std::{collections::HashSet, fs};

use anyhow::Result;

use super::Surface;
use crate::workspace;

/// The files that users learn from, as git's patterns.
const PAGES: [&str; 5] = [
    "README.md",
    "docs/*.md",
    "crates/*/README.md",
    "*examples/*.md",
    "*examples/*.rs",
];
/// How the name of each of our crates starts, in code.
const OURS: &str = "gate_";

/// The names that one page uses.
pub type Page = HashSet<String>;

pub fn pages() -> Result<Vec<Page>> {
    let listed = workspace::git(&[&["ls-files"], PAGES.as_slice()].concat())?;
    let mut pages = Vec::new();
    for file in listed.lines() {
        let text = fs::read_to_string(workspace::root().join(file))?;
        pages.push(if file.ends_with(".rs") {
            names_in_rust(&text)
        } else {
            names_in_markdown(&text)
        });
    }
    Ok(pages)
}

/// Keeps the items that some page shows, and the files that still have one.
pub fn documented(mut surface: Surface, pages: &[Page]) -> Surface {
    let lines = || surface.values().flatten();
    let traits: HashSet<String> = lines()
        .filter(|line| line.contains("pub trait "))
        .filter_map(|line| own_paths(line).first()?.last().cloned())
        .collect();
    let items: Vec<Item<'_>> = lines().map(|line| Item::new(line, &traits)).collect();

    let mut shown = HashSet::new();
    for page in pages {
        shown.extend(shown_by(page, &items).into_iter().map(str::to_owned));
    }

    for lines in surface.values_mut() {
        lines.retain(|line| shown.contains(line));
    }
    surface.retain(|_, lines| !lines.is_empty());
    surface
}

/// A page that calls `engine.check(..)` has a `Report` in hand without naming it. So the types in a
/// shown item's signature count as named, until no more items follow.
fn shown_by<'a>(page: &Page, items: &[Item<'a>]) -> HashSet<&'a str> {
    let mut names = page.clone();
    let mut shown = HashSet::new();
    loop {
        let before = shown.len();
        for item in items {
            let is_named = item.required.iter().all(|name| names.contains(name));
            if is_named && shown.insert(item.line) {
                names.extend(item.mentioned.iter().cloned());
            }
        }
        if shown.len() == before {
            return shown;
        }
    }
}

struct Item<'a> {
    line: &'a str,
    /// The names that a page must use to show it.
    required: Vec<String>,
    /// The crates and types in its signature.
    mentioned: Vec<String>,
}

impl<'a> Item<'a> {
    fn new(line: &'a str, traits: &HashSet<String>) -> Self {
        let mut paths = own_paths(line);
        let mentioned = if line.starts_with("impl") || paths.is_empty() {
            Vec::new()
        } else {
            paths.split_off(1).concat()
        };

        // Whoever implements a trait depends on all its members.
        if let [path] = paths.as_mut_slice()
            && path.get(1).is_some_and(|owner| traits.contains(owner))
        {
            path.truncate(2);
        }

        let mut required = paths.concat();
        if required.is_empty() {
            // A member of a foreign type, such as `Arc<G>::Config`. No page has this name.
            required.push(line.to_owned());
        }
        Self {
            line,
            required,
            mentioned,
        }
    }
}

/// The paths into our crates, without generics or the modules above a type.
///
/// `pub fn gate_a::m::B<T>::c() -> gate_d::E` gives `[gate_a, B, c]` and `[gate_d, E]`.
fn own_paths(line: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for (start, _) in line.match_indices(OURS) {
        let (before, rest) = line.split_at(start);
        if before.ends_with(|c| is_in_name(c) || c == ':') {
            continue;
        }

        let mut path: Vec<String> = words(&leading_path(rest)).collect();
        if let Some(position @ 1..) = path.iter().position(|name| is_type(name)) {
            path.drain(1..position);
        }
        paths.push(path);
    }
    paths
}

/// `a::B<T, U>::c(V)` gives `a::B::c`.
fn leading_path(text: &str) -> String {
    let mut path = String::new();
    let mut depth = 0_usize;
    for c in text.chars() {
        match c {
            '<' => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if is_in_name(c) || c == ':' => path.push(c),
            _ => break,
        }
    }
    path
}

/// `Report` is one. `STREAM` and `desk` are not.
fn is_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// The names in code spans and blocks, and the crates that are named anywhere.
fn names_in_markdown(text: &str) -> Page {
    let code = text.split('`').skip(1).step_by(2);
    let mut names: Page = code.flat_map(words).collect();
    let as_in_code = text.replace('-', "_");
    names.extend(words(&as_in_code).filter(|word| word.starts_with(OURS)));
    names
}

fn names_in_rust(text: &str) -> Page {
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(words).collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c| !is_in_name(c))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    const ITEMS: [&str; 10] = [
        "pub struct gate_a::Engine",
        "pub fn gate_a::Engine::check(&self) -> Option<gate_b::Report<u8>>",
        "pub fn gate_a::Engine::replay(&self) -> gate_b::Replay",
        "pub fn gate_a::desk::add()",
        "impl gate_b::Log for gate_a::Engine",
        "pub struct gate_b::report::Report<E>",
        "pub fn gate_b::report::Report<E>::verdict(&self) -> bool",
        "pub struct gate_b::Replay",
        "pub trait gate_b::Log: Send",
        "pub fn gate_b::Log::append(&self)",
    ];

    /// The positions in [`ITEMS`] of those that the pages show.
    fn shown(pages: &[&str]) -> Vec<usize> {
        let surface = Surface::from([("a".to_owned(), ITEMS.map(str::to_owned).to_vec())]);
        let pages: Vec<Page> = pages.iter().map(|page| names_in_markdown(page)).collect();
        let kept = documented(surface, &pages).into_values().flatten();
        kept.filter_map(|line| ITEMS.iter().position(|item| *item == line))
            .collect()
    }

    #[test]
    fn a_returned_type_is_shown_with_the_members_that_the_page_uses() {
        let page = "# gate-a\nIt can replay.\n```rust\nEngine.check().verdict()\n```";
        assert_eq!(shown(&[page]), [0, 1, 5, 6]);
    }

    #[test]
    fn a_trait_is_shown_whole() {
        assert_eq!(shown(&["Implement `gate_b::Log`."]), [8, 9]);
    }

    #[test]
    fn one_page_must_name_the_whole_path() {
        assert!(shown(&["`gate_a::add`", "`desk::add`, `Engine`"]).is_empty());
        assert_eq!(shown(&["`gate_a::desk::add`"]), [3]);
    }
}
