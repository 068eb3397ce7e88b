//! From what an agent sent to the call that grants judge.

use std::{env, path::PathBuf};

use gate_grants::Call;
use serde_json::{Map, Value, json};

use super::{
    Hook, cursor_servers,
    event::HookEvent,
    paths::{locate, name_paths, patched_paths},
    tools::{ToolKind, mcp_parts},
    web::name_urls,
};
use crate::{Agent, HookError, Tiers, mcp};

/// Where a command is told which folder to run in.
const FOLDER_KEYS: [&str; 4] = ["dir_path", "working_directory", "workdir", "cwd"];
/// The arguments with which a command asks for more than its sandbox gives.
const SANDBOX_KEYS: [&str; 4] = [
    // Claude Code
    "dangerouslyDisableSandbox",
    "allowed_domains",
    // Gemini CLI
    "additional_permissions",
    // Cursor
    "required_permissions",
];

pub(super) fn translate(hook: &Hook, tiers: &Tiers) -> Result<(Call, ToolKind), HookError> {
    let (name, mut input) = named_input(hook)?;
    let mcp_name = mcp_name(hook, name);
    let kind = if mcp_name.is_some() {
        ToolKind::Other
    } else {
        ToolKind::of(hook, name, &input)
    };
    let unsandboxed = mcp_name.is_none() && leaves_sandbox(hook.event, kind, &input);
    let mut cwd = None;
    match kind {
        ToolKind::Shell | ToolKind::PowerShell => {
            cwd = command_folder(hook, &input);
            input = shell_input(text(&input, "command", name)?, kind);
        }
        ToolKind::Patch => input = patch_input(text(&input, "command", name)?, hook)?,
        ToolKind::Write | ToolKind::Read | ToolKind::Grep => {
            name_paths(&mut input, kind, name, &hook.workspace)?
        }
        ToolKind::Fetch if hook.agent() == Agent::Gemini => name_urls(&mut input),
        _ => {}
    }

    let tool = mcp_name.unwrap_or_else(|| kind.shared_name().unwrap_or(name).to_owned());
    let mut call = Call::new(&tool, tiers.of(&tool, kind.built_in_tier()), input);
    call.cwd = cwd;
    call.unsandboxed = unsandboxed;
    call.recursive = kind == ToolKind::Grep;
    Ok((call, kind))
}

/// Where a command runs: in the folder that it is given, or else in the agent's.
fn command_folder(hook: &Hook, input: &Map<String, Value>) -> Option<PathBuf> {
    if let Some(given) = FOLDER_KEYS.iter().find_map(|key| input.get(*key)?.as_str()) {
        return Some(locate(hook.workspace.base(), given));
    }
    match hook.workspace.working_folder() {
        Some(folder) => Some(folder.to_owned()),
        // With no folder open, Cursor's terminal starts in the home folder.
        None if hook.has_no_workspace() => env::home_dir(),
        None => None,
    }
}

/// The command alone. A description or a time-out differs on each try, and an approval must still
/// match.
fn shell_input(command: &str, kind: ToolKind) -> Map<String, Value> {
    let mut input = Map::new();
    input.insert("command".to_owned(), command.into());
    if kind == ToolKind::PowerShell {
        input.insert("dialect".to_owned(), "powershell".into());
    }
    input
}

fn patch_input(patch: &str, hook: &Hook) -> Result<Map<String, Value>, HookError> {
    let paths: Vec<PathBuf> = patched_paths(patch)
        .map(|path| locate(hook.workspace.base(), path))
        .collect();
    if paths.is_empty() {
        return Err(HookError::Payload("the patch names no file".to_owned()));
    }
    Ok(Map::from_iter([
        ("paths".to_owned(), json!(paths)),
        ("patch".to_owned(), patch.into()),
    ]))
}

fn leaves_sandbox(event: HookEvent, kind: ToolKind, input: &Map<String, Value>) -> bool {
    match (event, kind) {
        // The grant of a patch has spoken of its paths, which are all that Codex asks about.
        (HookEvent::CodexPermission, ToolKind::Patch) => false,
        // Codex does not say why it asks, and what is allowed here may run outside its sandbox.
        (HookEvent::CodexPermission, _) => true,
        (_, ToolKind::Shell | ToolKind::PowerShell) => {
            SANDBOX_KEYS.iter().any(|key| is_set(input.get(*key)))
        }
        _ => false,
    }
}

/// Agents coerce what a model writes, such as `"true"`, so only a plain no counts as one.
fn is_set(argument: Option<&Value>) -> bool {
    match argument {
        None | Some(Value::Null | Value::Bool(false)) => false,
        Some(Value::Array(items)) => !items.is_empty(),
        Some(Value::Object(fields)) => fields.values().any(|field| is_set(Some(field))),
        Some(_) => true,
    }
}

/// Two of Cursor's events name no tool, and carry its input at the top.
pub(super) fn named_input(hook: &Hook) -> Result<(&str, Map<String, Value>), HookError> {
    let top_level = |keys: &[&str]| {
        let given = hook
            .payload
            .rest
            .iter()
            .filter(|(key, _)| keys.contains(&key.as_str()));
        given
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    match (hook.event, hook.payload.tool_name.as_deref()) {
        (HookEvent::CursorShell, _) => {
            Ok(("Shell", top_level(&["command", "required_permissions"])))
        }
        (HookEvent::CursorRead, _) if hook.payload.text("file_path").is_none() => Err(
            HookError::Payload("a read needs `file_path`, as text".to_owned()),
        ),
        (HookEvent::CursorRead, _) => Ok(("Read", top_level(&["file_path"]))),
        (_, Some(name)) if !name.trim().is_empty() => {
            Ok((name, as_fields(&hook.payload.tool_input)))
        }
        _ => Err(HookError::Payload("it has no `tool_name`".to_owned())),
    }
}

/// An agent may send the input as JSON within a string. What is no object goes under the key
/// `input`.
fn as_fields(given: &Value) -> Map<String, Value> {
    let decoded = given
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok());
    match decoded.unwrap_or_else(|| given.clone()) {
        Value::Object(fields) => fields,
        Value::Null => Map::new(),
        other => Map::from_iter([("input".to_owned(), other)]),
    }
}

/// Claude Code's `mcp__fs__read` and Gemini CLI's `mcp_fs_read` both give `mcp:fs/read`.
fn mcp_name(hook: &Hook, name: &str) -> Option<String> {
    if hook.event == HookEvent::CursorMcp {
        let server = cursor_servers::name(&hook.payload, &hook.workspace);
        return Some(mcp::tool_name(&server, name));
    }
    let (server, tool) = match hook.agent() {
        Agent::Cursor => match name.strip_prefix("MCP:") {
            Some(tool) => ("", tool),
            None => mcp_parts(name)?,
        },
        Agent::Gemini => gemini_mcp_parts(hook, name)?,
        Agent::ClaudeCode | Agent::Codex => mcp_parts(name)?,
    };
    Some(mcp::tool_name(server, tool))
}

/// The payload's own fields come first, since a server's name may hold a `_`.
fn gemini_mcp_parts<'a>(hook: &'a Hook, name: &'a str) -> Option<(&'a str, &'a str)> {
    if let Some(context) = hook.payload.rest.get("mcp_context")
        && let Some(Value::String(server)) = context.get("server_name")
        && let Some(Value::String(tool)) = context.get("tool_name")
    {
        return Some((server, tool));
    }
    name.strip_prefix("mcp_")?.split_once('_')
}

pub(super) fn text<'a>(
    input: &'a Map<String, Value>,
    key: &str,
    tool: &str,
) -> Result<&'a str, HookError> {
    let found = input.get(key).and_then(Value::as_str);
    found.ok_or_else(|| HookError::Payload(format!("a call of {tool} needs `{key}`, as text")))
}
