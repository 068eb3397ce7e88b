//! What others may rely on, as text under api/, so that no change to it goes unseen.

mod binary;
mod library;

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

pub fn run(check: bool) -> Result<()> {
    let folder = workspace::root().join("api");
    let (recorded, mut found) = (read(&folder)?, library::surface()?);
    found.extend(binary::surface()?);

    let (before, after) = (facts(&recorded), facts(&found));
    let (removed, added) = (
        Vec::from_iter(before.difference(&after)),
        Vec::from_iter(after.difference(&before)),
    );
    for (title, sign, changed) in [
        ("Removed or changed, which breaks users", '-', &removed),
        ("Added", '+', &added),
    ] {
        if !changed.is_empty() && !recorded.is_empty() {
            println!("{title}:");
            changed
                .iter()
                .for_each(|(file, fact)| println!("{sign} api/{file}: {fact}"));
        }
    }
    let tally = format!("{} removed, {} added", removed.len(), added.len());
    if check {
        ensure!(
            recorded == found,
            "api/ is stale ({tally}); if the change is meant, run `cargo xtask api`"
        );
    } else {
        fs::create_dir_all(&folder)?;
        recorded
            .keys()
            .filter(|file| !found.contains_key(*file))
            .try_for_each(|file| fs::remove_file(folder.join(file)))?;
        found
            .iter()
            .try_for_each(|(file, lines)| fs::write(folder.join(file), lines.join("\n") + "\n"))?;
    }
    println!("api/ is current ({} files; {tally})", found.len());
    Ok(())
}

fn read(folder: &Path) -> Result<Surface> {
    let names = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(|entry| entry.file_name().into_string());
    let lines = |name: &str| {
        fs::read_to_string(folder.join(name)).map(|text| text.lines().map(Into::into).collect())
    };
    names
        .filter(|name| name.ends_with(".txt"))
        .map(|name| Ok((name.clone(), lines(&name)?)))
        .collect()
}

/// One line for several facts, each of which is added or removed alone.
fn listing(head: &str, items: impl IntoIterator<Item = impl Into<String>>) -> String {
    format!(
        "{head} {{{}}}",
        Vec::from_iter(BTreeSet::from_iter(items.into_iter().map(Into::into))).join(", ")
    )
}

fn facts(surface: &Surface) -> BTreeSet<(&str, String)> {
    let unfold = |line: &String| match line
        .strip_suffix('}')
        .and_then(|line| line.rsplit_once(" {"))
    {
        Some((head, items)) => items
            .split(", ")
            .map(|item| format!("{head} {item}"))
            .collect(),
        None => vec![line.clone()],
    };
    let of_file = |(file, lines): (_, &Vec<String>)| {
        Vec::from_iter(
            lines
                .iter()
                .flat_map(unfold)
                .map(|fact| (String::as_str(file), fact)),
        )
    };
    surface.iter().flat_map(of_file).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_list_removes_nothing() {
        let surface = |traits: &[&str]| {
            Surface::from([("a".into(), vec![listing("A is", traits.iter().copied())])])
        };
        let (short, long) = (surface(&["Send"]), surface(&["Send", "Clone"]));
        assert_eq!(
            Vec::from_iter(facts(&long).symmetric_difference(&facts(&short))),
            [&("a", "A is Clone".into())]
        );
    }
}
