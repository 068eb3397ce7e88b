//! The files that a tool's input names.

use std::path::{Path, PathBuf, is_separator};

use serde_json::{Map, Value, json};

use super::{
    call::text,
    tools::Kind::{self, Read, Write},
};
use crate::HookError;

/// Where the agents put the file that a tool works on.
const PATH_KEYS: [&str; 5] = ["file_path", "notebook_path", "absolute_path", "dir_path", "path"];
/// Where a search is told which files to read.
const FILTER_KEYS: [&str; 4] = ["glob", "glob_pattern", "include", "include_pattern"];
const MOST_FILTERS: usize = 100;
const PATCH_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// Moves the agent's own keys for a file to `path`, or `paths`, made absolute.
pub(super) fn name_paths(
    input: &mut Map<String, Value>,
    kind: Kind,
    tool: &str,
    folder: &Path,
) -> Result<(), HookError> {
    let mut paths = Vec::new();
    for key in PATH_KEYS {
        if input.get(key).is_some_and(|value| !value.is_null()) {
            paths.push(locate(folder, text(input, key, tool)?));
        }
        input.remove(key);
    }
    if kind == Write && paths.is_empty() {
        return Err(HookError::Payload(format!("a call of {tool} needs `file_path`, as text")));
    }
    let globs = match tool {
        "Glob" | "glob" => Vec::from_iter(input.get("pattern")),
        "read_many_files" => {
            ["include", "paths"].iter().filter_map(|key| input.get(*key)?.as_array()).flatten().collect()
        }
        _ => Vec::new(),
    };
    let base = paths.first().cloned().unwrap_or_else(|| folder.to_owned());
    if paths.is_empty() || !globs.is_empty() {
        paths = globs.iter().filter_map(|glob| glob.as_str()).map(|glob| locate(&base, &literal_start(glob))).collect();
    }
    paths.extend(paths.is_empty().then(|| base.clone()));
    let filters = FILTER_KEYS.iter().filter(|_| kind == Read).filter_map(|key| input.get(*key)?.as_str());
    paths.extend(filters.flat_map(filtered_names).take(MOST_FILTERS).map(|name| locate(&base, &name)));
    match paths.as_slice() {
        [path] => input.insert("path".to_owned(), json!(path)),
        _ => input.insert("paths".to_owned(), json!(paths)),
    };
    Ok(())
}

/// Paths that a search's filter would match: `**/.env*` names `.env`, and `*.{pem,key}` names `.pem` and `.key`.
fn filtered_names(filter: &str) -> Vec<String> {
    let spell = |glob: &str| match glob.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?))) {
        Some((start, (choices, end))) => {
            choices.split(',').take(MOST_FILTERS).map(|choice| format!("{start}{choice}{end}")).collect()
        }
        None => Vec::from_iter(glob.split(',').map(str::to_owned)),
    };
    let globs = filter.split_whitespace().take(MOST_FILTERS).flat_map(spell).filter(|glob| !glob.starts_with('!'));
    let names = globs.map(|glob| glob.replace("**/", "").replace('*', "").trim_start_matches('/').to_owned());
    names.filter(|name| !name.is_empty()).collect()
}

fn literal_start(glob: &str) -> String {
    glob.split_inclusive(is_separator).take_while(|step| !step.contains(['*', '?', '[', '{'])).collect()
}

/// The agents expand `~` themselves, so it must not read as a folder of the project.
pub(super) fn locate(folder: &Path, path: &str) -> PathBuf {
    let from_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.unwrap_or_else(|| folder.join(path)).components().collect()
}

/// Codex trims a header before reading it. A context line that looks like one only adds a path to be covered.
pub(super) fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)))
        .map(str::trim)
}
