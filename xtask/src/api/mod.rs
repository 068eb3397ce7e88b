//! What others may rely on, as text under api/, so that no change to it goes unseen.

mod binary;
mod library;
mod promise;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use anyhow::{Result, ensure};

use crate::workspace;
pub use library::stand_in_for_rustdoc;

/// Lines, by the name of their file.
type Surface = BTreeMap<String, Vec<String>>;

/// A file's name, and one thing that it records.
type Fact<'a> = (&'a str, String);

pub fn run(check: bool) -> Result<()> {
    let folder = workspace::root().join("api");
    let recorded = read(&folder)?;
    let mut found = promise::documented(library::surface()?, &promise::pages()?);
    found.extend(binary::surface()?);

    let before = facts(&recorded);
    let after = facts(&found);
    let removed = &before - &after;
    let added = &after - &before;
    if !recorded.is_empty() {
        print_changes("Removed or changed, which breaks users", '-', &removed);
        print_changes("Added", '+', &added);
    }

    let tally = format!("{} removed, {} added", removed.len(), added.len());
    if check {
        ensure!(
            recorded == found,
            "api/ is stale ({tally}); if the change is meant, run `cargo xtask api`"
        );
    } else {
        for file in recorded.keys() {
            fs::remove_file(folder.join(file))?;
        }
        for (file, lines) in &found {
            workspace::write(&folder.join(file), lines.join("\n") + "\n")?;
        }
    }
    println!("api/ is current ({} files; {tally})", found.len());
    Ok(())
}

fn print_changes(title: &str, sign: char, changes: &BTreeSet<Fact<'_>>) {
    if !changes.is_empty() {
        println!("{title}:");
    }
    for (file, fact) in changes {
        println!("{sign} api/{file}: {fact}");
    }
}

fn read(folder: &Path) -> Result<Surface> {
    let mut surface = Surface::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if file.ends_with(".txt") {
            let text = fs::read_to_string(folder.join(&file))?;
            surface.insert(file, text.lines().map(str::to_owned).collect());
        }
    }
    Ok(surface)
}

/// One line for several facts, each of which is added or removed alone.
fn listing(head: &str, items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    items.sort();
    items.dedup();
    format!("{head} {{{}}}", items.join(", "))
}

/// The reverse of [`listing`]: `A is {Clone, Send}` gives `A is Clone` and `A is Send`.
fn unfold(line: &str) -> Vec<String> {
    let listed = line
        .strip_suffix('}')
        .and_then(|line| line.rsplit_once(" {"));
    match listed {
        Some((head, items)) => items
            .split(", ")
            .map(|item| format!("{head} {item}"))
            .collect(),
        None => vec![line.to_owned()],
    }
}

fn facts(surface: &Surface) -> BTreeSet<Fact<'_>> {
    let mut facts = BTreeSet::new();
    for (file, lines) in surface {
        for fact in lines.iter().flat_map(|line| unfold(line)) {
            facts.insert((file.as_str(), fact));
        }
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_list_removes_nothing() {
        let surface = |traits: &[&str]| {
            Surface::from([("a".into(), vec![listing("A is", traits.iter().copied())])])
        };
        let short = surface(&["Send"]);
        let long = surface(&["Send", "Clone"]);
        assert_eq!(
            Vec::from_iter(facts(&long).symmetric_difference(&facts(&short))),
            [&("a", "A is Clone".into())]
        );
    }
}
