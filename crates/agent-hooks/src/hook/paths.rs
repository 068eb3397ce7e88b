//! The files that a tool's input names.

use std::path::{Path, PathBuf, is_separator};

use serde_json::{Map, Value, json};

use super::{
    call::text,
    tools::ToolKind,
    workspace::{Workspace, native},
};
use crate::HookError;

/// Where the agents put the file that a tool works on.
pub(super) const PATH_KEYS: [&str; 6] = [
    "file_path",
    "notebook_path",
    "absolute_path",
    "dir_path",
    "target_directory",
    "path",
];
/// Where a search is told which files to read.
const FILTER_KEYS: [&str; 4] = ["glob", "glob_pattern", "include", "include_pattern"];
const MOST_FILTERS: usize = 100;
const PATCH_HEADERS: [&str; 4] = [
    "*** Add File:",
    "*** Update File:",
    "*** Delete File:",
    "*** Move to:",
];

/// Moves the agent's own keys for a file to `path`, or `paths`, made absolute.
pub(super) fn name_paths(
    input: &mut Map<String, Value>,
    kind: ToolKind,
    tool: &str,
    workspace: &Workspace,
) -> Result<(), HookError> {
    let mut paths = Vec::new();
    for key in PATH_KEYS {
        if input.get(key).is_some_and(|value| !value.is_null()) {
            paths.push(locate(workspace.base(), text(input, key, tool)?));
        }
        input.remove(key);
    }
    if paths.is_empty() {
        if kind == ToolKind::Write {
            return Err(HookError::Payload(format!(
                "a call of {tool} needs `file_path`, as text"
            )));
        }
        paths = workspace.searched_folders();
    }

    let bases = paths.clone();
    let below_bases = |name: &str| {
        bases
            .iter()
            .map(|base| locate(base, name))
            .collect::<Vec<_>>()
    };
    let globs = path_globs(input, tool);
    if !globs.is_empty() {
        paths = globs
            .iter()
            .flat_map(|glob| below_bases(&literal_start(glob)))
            .collect();
    }
    if kind != ToolKind::Write {
        let filters = FILTER_KEYS
            .iter()
            .filter_map(|key| input.get(*key)?.as_str());
        for name in filters.flat_map(filtered_names).take(MOST_FILTERS) {
            paths.extend(below_bases(&name));
        }
    }
    if kind == ToolKind::Grep {
        name_glob(input, tool);
    }
    match paths.as_slice() {
        [path] => input.insert("path".to_owned(), json!(path)),
        _ => input.insert("paths".to_owned(), json!(paths)),
    };
    Ok(())
}

/// The globs that a tool takes in place of paths.
fn path_globs<'a>(input: &'a Map<String, Value>, tool: &str) -> Vec<&'a str> {
    let keys: &[&str] = match tool {
        "Glob" | "glob" => &["pattern"],
        "read_many_files" => &["include", "paths"],
        _ => &[],
    };
    let given = keys.iter().filter_map(|key| input.get(*key));
    let each = given.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    each.filter_map(Value::as_str).collect()
}

/// Leaves under `glob` the one filter that the search obeys, or nothing. A deny rule spares a
/// search whose `glob` leaves its files out, so an argument that the tool would ignore or read
/// otherwise must not stand there.
fn name_glob(input: &mut Map<String, Value>, tool: &str) {
    let argument = |key: &str| input.get(key).and_then(Value::as_str);
    let obeyed = match (tool, path_globs(input, tool).as_slice()) {
        ("Grep", _) => argument("glob"),
        ("grep_search", _) => argument("include_pattern"),
        ("read_many_files", [glob]) => glob.strip_prefix(&literal_start(glob)),
        _ => None,
    };
    let glob = obeyed.filter(|filter| is_one_glob(filter)).map(Value::from);
    if let Some(given) = input.remove("glob")
        && Some(&given) != glob.as_ref()
    {
        input.insert("filter".to_owned(), given);
    }
    if let Some(glob) = glob {
        input.insert("glob".to_owned(), glob);
    }
}

/// `*.{rs,md}` is one glob. `*.rs,*.md` and `*.rs *.md` are two, and `!*.rs` includes all else.
fn is_one_glob(filter: &str) -> bool {
    let (before, braced) = filter.split_once('{').unwrap_or((filter, ""));
    let after = braced.split_once('}').map_or(braced, |(_, after)| after);
    let is_list =
        filter.contains(char::is_whitespace) || before.contains(',') || after.contains(',');
    !(filter.is_empty() || is_list || filter.starts_with('!') || filter.contains(".."))
}

/// Paths that a search's filter would match: `**/.env*` names `.env`, and `*.{pem,key}` names
/// `.pem` and `.key`.
fn filtered_names(filter: &str) -> Vec<String> {
    let globs = filter
        .split_whitespace()
        .take(MOST_FILTERS)
        .flat_map(alternatives);
    let mut names = Vec::new();
    for glob in globs.filter(|glob| !glob.starts_with('!')) {
        let without_wildcards = glob.replace("**/", "").replace('*', "");
        let name = without_wildcards.trim_start_matches('/');
        if !name.is_empty() {
            names.push(name.to_owned());
        }
    }
    names
}

/// `a.{rs,md}` and `a.rs,a.md` both give `a.rs` and `a.md`.
fn alternatives(glob: &str) -> Vec<String> {
    if let Some((start, rest)) = glob.split_once('{')
        && let Some((choices, end)) = rest.split_once('}')
    {
        let choices = choices.split(',').take(MOST_FILTERS);
        return choices
            .map(|choice| format!("{start}{choice}{end}"))
            .collect();
    }
    glob.split(',').map(str::to_owned).collect()
}

/// `src/a*/b` gives `src/`.
fn literal_start(glob: &str) -> String {
    glob.split_inclusive(is_separator)
        .take_while(|step| !step.contains(['*', '?', '[', '{']))
        .collect()
}

/// The agents expand `~` themselves, so it must not read as a folder of the project.
pub(super) fn locate(folder: &Path, path: &str) -> PathBuf {
    let located = if let Ok(rest) = Path::new(path).strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        home.join(rest)
    } else {
        folder.join(native(path))
    };
    // Without `.` steps or a final slash.
    located.components().collect()
}

/// Codex trims a header before reading it. A context line that looks like one only adds a path to
/// be covered.
pub(super) fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| {
            PATCH_HEADERS
                .iter()
                .find_map(|header| line.trim().strip_prefix(header))
        })
        .map(str::trim)
}
