//! Each agent's tools, under the names that grants use.

use std::path::{Path, PathBuf};

use gate_grants::{Call, Tier};
use serde_json::{Map, Value, json};

use super::{Hook, point::Point};
use crate::{HookError, Tiers, mcp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shell,
    PowerShell,
    Write,
    Patch,
    Read,
    Fetch,
    Search,
    /// Changes nothing outside the agent. A sub-agent's own calls come through the hook.
    Bookkeeping,
    /// Puts a question to the user, which an `allow` would answer for them.
    Dialogue,
    Other,
}

use Kind::*;

type Tools = &'static [(Kind, &'static str)];

const CLAUDE: Tools = &[
    (Shell, "Bash Monitor Shell"),
    (PowerShell, "PowerShell"),
    (Write, "Write Edit MultiEdit NotebookEdit"),
    (Read, "Read NotebookRead Glob Grep LS"),
    (Fetch, "WebFetch"),
    (Search, "WebSearch"),
    (Bookkeeping, "Agent Task TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop"),
    (Bookkeeping, "BashOutput KillShell ToolSearch CronList ListMcpResourcesTool"),
    (Dialogue, "AskUserQuestion EnterPlanMode ExitPlanMode Skill"),
];
const CODEX: Tools = &[
    (Shell, "Bash"),
    (Patch, "apply_patch"),
    (Read, "view_image"),
    (Search, "web_search"),
    (Bookkeeping, "update_plan spawn_agent wait_agent close_agent tool_search list_mcp_resources"),
    (Dialogue, "request_user_input"),
];
const GEMINI: Tools = &[
    (Shell, "run_shell_command"),
    (Write, "write_file replace"),
    (Read, "read_file read_many_files list_directory glob grep_search search_file_content"),
    (Fetch, "web_fetch"),
    (Search, "google_web_search"),
    (Bookkeeping, "write_todos get_internal_docs complete_task"),
    (Dialogue, "ask_user enter_plan_mode exit_plan_mode activate_skill"),
];
const CURSOR: Tools = &[(Shell, "Shell"), (Write, "Write Delete"), (Read, "Read Grep"), (Bookkeeping, "Task")];

/// Where the agents put the file that a tool works on.
const PATH_KEYS: [&str; 5] = ["file_path", "notebook_path", "absolute_path", "dir_path", "path"];
/// Where a search is told which files to read.
const FILTER_KEYS: [&str; 4] = ["glob", "glob_pattern", "include", "include_pattern"];
const MOST_FILTERS: usize = 100;
const PATCH_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

impl Kind {
    fn of(hook: &Hook, tool: &str) -> Self {
        let tools = match hook.point {
            Point::ClaudeTool | Point::ClaudePermission => CLAUDE,
            Point::CodexTool | Point::CodexPermission => CODEX,
            Point::GeminiTool => GEMINI,
            Point::CursorShell | Point::CursorRead | Point::CursorTool => CURSOR,
            Point::CursorMcp => &[],
        };
        let borrowed = if hook.is_borrowed_by_cursor() { CURSOR } else { &[] };
        let mut known = borrowed.iter().chain(tools);
        known.find(|(_, names)| names.split(' ').any(|name| name == tool)).map_or(Other, |(kind, _)| *kind)
    }

    /// Our name for it, if we have one, and its built-in tier.
    fn ours(self) -> (Option<&'static str>, Tier) {
        match self {
            Shell | PowerShell => (Some("shell"), Tier::T3),
            Write | Patch => (Some("file_write"), Tier::T3),
            Read => (Some("file_read"), Tier::T1),
            Fetch => (Some("web_fetch"), Tier::T2),
            Search => (Some("web_search"), Tier::T2),
            Bookkeeping | Dialogue => (None, Tier::T0),
            Other => (None, Tiers::UNKNOWN),
        }
    }
}

/// The name that rules must use for an agent's tool, if it differs from the agent's own.
pub fn shared_tool_name(tool: &str) -> Option<String> {
    let mut known = [CLAUDE, CODEX, GEMINI, CURSOR].into_iter().flatten();
    let found = known.find(|(_, names)| names.split(' ').any(|name| name.eq_ignore_ascii_case(tool)));
    let mcp = || tool.strip_prefix("mcp__")?.split_once("__").map(|(server, tool)| format!("mcp:{server}/{tool}"));
    found.and_then(|(kind, _)| kind.ours().0).map(str::to_owned).or_else(mcp).filter(|ours| ours != tool)
}

pub(super) fn translate(hook: &Hook, tiers: &Tiers) -> Result<(Call, Kind), HookError> {
    let (name, mut input) = named_input(hook)?;
    let mcp_name = mcp_name(hook, name);
    let kind = match Kind::of(hook, name) {
        // It may watch a socket instead.
        Shell if name == "Monitor" && !input.contains_key("command") => Other,
        _ if mcp_name.is_some() => Other,
        kind => kind,
    };
    let (folder, mut cwd) = (hook.folder().unwrap_or(Path::new("")), None);
    match kind {
        Shell | PowerShell => {
            let command = text(&input, "command", name)?;
            let given =
                ["dir_path", "working_directory", "workdir", "cwd"].iter().find_map(|key| input.get(*key)?.as_str());
            cwd = given.map(|given| locate(folder, given)).or_else(|| hook.folder().map(Path::to_owned));
            // A description or a time-out differs on each try, and an approval must still match.
            input = Map::from_iter([("command".to_owned(), command.into())]);
            input.extend((kind == PowerShell).then(|| ("dialect".to_owned(), "powershell".into())));
        }
        Patch => {
            let patch = text(&input, "command", name)?;
            let paths = Vec::from_iter(patched_paths(patch).map(|path| locate(folder, path)));
            if paths.is_empty() {
                return Err(HookError::Payload("the patch names no file".to_owned()));
            }
            input = Map::from_iter([("paths".to_owned(), json!(paths)), ("patch".to_owned(), patch.into())]);
        }
        Write | Read => name_paths(&mut input, kind, name, folder)?,
        _ => {}
    }
    let (ours, built_in) = kind.ours();
    let tool = mcp_name.unwrap_or_else(|| ours.unwrap_or(name).to_owned());
    let mut call = Call::new(&tool, tiers.of(&tool, built_in), input);
    call.cwd = cwd;
    Ok((call, kind))
}

/// Two of Cursor's events name no tool, and carry its input at the top.
fn named_input(hook: &Hook) -> Result<(&str, Map<String, Value>), HookError> {
    let only = |key: &str| Map::from_iter(hook.sent.rest.get(key).map(|value| (key.to_owned(), value.clone())));
    match (hook.point, hook.sent.tool_name.as_deref()) {
        (Point::CursorShell, _) => Ok(("Shell", only("command"))),
        (Point::CursorRead, _) => Ok(("Read", only("file_path"))),
        (_, Some(name)) if !name.trim().is_empty() => {
            let given = &hook.sent.tool_input;
            let decoded = given.as_str().and_then(|text| serde_json::from_str(text).ok());
            Ok(match decoded.unwrap_or_else(|| given.clone()) {
                Value::Object(input) => (name, input),
                Value::Null => (name, Map::new()),
                other => (name, Map::from_iter([("input".to_owned(), other)])),
            })
        }
        _ => Err(HookError::Payload("it has no `tool_name`".to_owned())),
    }
}

fn mcp_name(hook: &Hook, name: &str) -> Option<String> {
    let sent = |key: &str| hook.sent.rest.get(key).and_then(Value::as_str);
    let context = |key: &str| hook.sent.rest.get("mcp_context")?.get(key)?.as_str();
    let (server, tool) = match hook.point {
        Point::CursorMcp => {
            let named = sent("mcp_server_name").or_else(|| sent("url")).map(str::to_owned);
            let launched = || sent("command").map(|command| mcp::server_name(command.split_whitespace()));
            (named.or_else(launched).unwrap_or_default(), name)
        }
        Point::CursorTool => (String::new(), name.strip_prefix("MCP:")?),
        _ if hook.is_borrowed_by_cursor() && name.starts_with("MCP:") => (String::new(), name.strip_prefix("MCP:")?),
        Point::GeminiTool => {
            let pair = context("server_name").zip(context("tool_name"));
            pair.or_else(|| name.strip_prefix("mcp_")?.split_once('_'))
                .map(|(server, tool)| (server.to_owned(), tool))?
        }
        _ => name.strip_prefix("mcp__")?.split_once("__").map(|(server, tool)| (server.to_owned(), tool))?,
    };
    Some(format!("mcp:{server}/{tool}"))
}

fn text<'a>(input: &'a Map<String, Value>, key: &str, tool: &str) -> Result<&'a str, HookError> {
    let found = input.get(key).and_then(Value::as_str);
    found.ok_or_else(|| HookError::Payload(format!("a call of {tool} needs `{key}`, as text")))
}

/// Moves the agent's own keys for a file to `path`, or `paths`, made absolute.
fn name_paths(input: &mut Map<String, Value>, kind: Kind, tool: &str, folder: &Path) -> Result<(), HookError> {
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
    glob.split_inclusive('/').take_while(|step| !step.contains(['*', '?', '[', '{'])).collect()
}

/// The agents expand `~` themselves, so it must not read as a folder of the project.
fn locate(folder: &Path, path: &str) -> PathBuf {
    let from_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.unwrap_or_else(|| folder.join(path)).components().collect()
}

/// Codex trims a header before reading it. A context line that looks like one only adds a path to be covered.
fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)))
        .map(str::trim)
}
