//! Expands a glob as a shell would. Where shells differ, it takes what any of them matches.

use std::{fs, path::PathBuf};

use crate::patterns;

const MOST_ENTRIES: usize = 50_000;

type Locate<'a> = &'a dyn Fn(&str) -> Option<PathBuf>;

/// The matches, spelt as the shell would. `None` if they are more than `most`, or cannot be known.
pub(super) fn matches(pattern: &str, locate: Locate, most: usize) -> Option<Vec<String>> {
    let start = patterns::fixed_folder(pattern);
    let mut expansion = Expansion {
        locate,
        entries_left: MOST_ENTRIES,
    };
    // Each is empty or ends with a slash.
    let mut found = vec![patterns::as_path(&start)];
    let rest = pattern.strip_prefix(&start)?;
    let steps: Vec<&str> = rest.split('/').filter(|step| !step.is_empty()).collect();

    for (at, step) in steps.iter().enumerate() {
        let is_last = at + 1 == steps.len();
        let mut next = Vec::new();
        for folder in &found {
            match *step {
                "**" if !is_last => expansion.add_folders_below(folder, &mut next)?,
                step if patterns::has_wildcard(step) => {
                    for name in expansion.names(folder, step)? {
                        next.push(format!("{folder}{name}/"));
                    }
                }
                step => next.push(format!("{folder}{}/", patterns::unescape(step))),
            }
        }
        found = next;
    }
    let mut paths: Vec<String> = found
        .iter()
        .map(|path| path.trim_end_matches('/').to_owned())
        .collect();
    paths.retain(|path| locate(path).is_some_and(|path| path.symlink_metadata().is_ok()));
    paths.sort();
    (paths.len() <= most).then_some(paths)
}

struct Expansion<'a> {
    locate: Locate<'a>,
    entries_left: usize,
}

impl Expansion<'_> {
    /// The names in a folder that one step of a glob matches.
    fn names(&mut self, folder: &str, step: &str) -> Option<Vec<String>> {
        let takes_hidden = step.starts_with('.');
        // A named class, as in `[[:digit:]]`, is taken to match anything.
        let glob = if step.contains("[:") { "*" } else { step };
        // Before bash 5.2, `.*` matches `..` too.
        let mut names = vec!["..".to_owned()];
        let folder = (self.locate)(folder)?;
        for entry in fs::read_dir(folder).into_iter().flatten() {
            self.entries_left = self.entries_left.checked_sub(1)?;
            let name = entry.ok()?.file_name();
            names.push(name.into_string().ok()?);
        }
        // To `glob_match`, a leading `!` negates.
        let is_match =
            |name: &String| fast_glob::glob_match(format!("/{glob}"), format!("/{name}"));
        names.retain(|name| (takes_hidden || !name.starts_with('.')) && is_match(name));
        Some(names)
    }

    /// In zsh, `**/` is any depth.
    fn add_folders_below(&mut self, top: &str, found: &mut Vec<String>) -> Option<()> {
        let mut pending = vec![top.to_owned()];
        while let Some(folder) = pending.pop() {
            for name in self.names(&folder, "*")? {
                let below = format!("{folder}{name}");
                let path = (self.locate)(&below)?;
                match (path.is_dir(), path.is_symlink()) {
                    (true, false) => pending.push(below + "/"),
                    (true, true) => found.push(below + "/"),
                    (false, _) => {}
                }
            }
            found.push(folder);
        }
        Some(())
    }
}
