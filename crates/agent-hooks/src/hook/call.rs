//! From what an agent sent to the call that grants judge.

use std::{env, path::Path};

use gate_grants::Call;
use serde_json::{Map, Value, json};

use super::{
    Hook, cursor_servers,
    paths::{locate, name_paths, patched_paths},
    point::Point,
    tools::{Kind, mcp_parts},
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

pub(super) fn translate(hook: &Hook, tiers: &Tiers) -> Result<(Call, Kind), HookError> {
    let (name, mut input) = named_input(hook)?;
    let mcp_name = mcp_name(hook, name);
    let kind = if mcp_name.is_some() {
        Kind::Other
    } else {
        Kind::of(hook, name, &input)
    };
    let unsandboxed = mcp_name.is_none() && leaves_sandbox(hook.point, kind, &input);
    let working_folder = hook.workspace.working_folder();
    let folder = working_folder.unwrap_or(Path::new(""));

    let mut cwd = None;
    match kind {
        Kind::Shell | Kind::PowerShell => {
            let command = text(&input, "command", name)?;
            let given = FOLDER_KEYS.iter().find_map(|key| input.get(*key)?.as_str());
            // With no folder open, Cursor's terminal starts in the home folder.
            let start = working_folder
                .map(Path::to_owned)
                .or_else(|| env::home_dir().filter(|_| hook.has_no_workspace()));
            cwd = given.map(|given| locate(folder, given)).or(start);
            // A description or a time-out differs on each try, and an approval must still match.
            input = Map::from_iter([("command".to_owned(), command.into())]);
            if kind == Kind::PowerShell {
                input.insert("dialect".to_owned(), "powershell".into());
            }
        }
        Kind::Patch => {
            let patch = text(&input, "command", name)?;
            let paths: Vec<_> = patched_paths(patch)
                .map(|path| locate(folder, path))
                .collect();
            if paths.is_empty() {
                return Err(HookError::Payload("the patch names no file".to_owned()));
            }
            input = Map::from_iter([
                ("paths".to_owned(), json!(paths)),
                ("patch".to_owned(), patch.into()),
            ]);
        }
        Kind::Write | Kind::Read | Kind::Grep => {
            name_paths(&mut input, kind, name, &hook.workspace)?
        }
        Kind::Fetch if hook.agent() == Agent::Gemini => name_urls(&mut input),
        _ => {}
    }

    let tool = mcp_name.unwrap_or_else(|| kind.shared_name().unwrap_or(name).to_owned());
    let mut call = Call::new(&tool, tiers.of(&tool, kind.built_in_tier()), input);
    call.cwd = cwd;
    call.unsandboxed = unsandboxed;
    call.recursive = kind == Kind::Grep;
    Ok((call, kind))
}

fn leaves_sandbox(point: Point, kind: Kind, input: &Map<String, Value>) -> bool {
    match (point, kind) {
        // The grant of a patch has spoken of its paths, which are all that Codex asks about.
        (Point::CodexPermission, Kind::Patch) => false,
        // Codex does not say why it asks, and what is allowed here may run outside its sandbox.
        (Point::CodexPermission, _) => true,
        (_, Kind::Shell | Kind::PowerShell) => {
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
            .sent
            .rest
            .iter()
            .filter(|(key, _)| keys.contains(&key.as_str()));
        given
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    match (hook.point, hook.sent.tool_name.as_deref()) {
        (Point::CursorShell, _) => Ok(("Shell", top_level(&["command", "required_permissions"]))),
        (Point::CursorRead, _) if hook.sent.text("file_path").is_none() => Err(HookError::Payload(
            "a read needs `file_path`, as text".to_owned(),
        )),
        (Point::CursorRead, _) => Ok(("Read", top_level(&["file_path"]))),
        (_, Some(name)) if !name.trim().is_empty() => {
            let given = &hook.sent.tool_input;
            let decoded = given
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok());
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
    if hook.point == Point::CursorMcp {
        return Some(mcp::tool_name(
            &cursor_servers::name(&hook.sent, &hook.workspace),
            name,
        ));
    }
    let (server, tool) = match hook.agent() {
        Agent::Cursor => name
            .strip_prefix("MCP:")
            .map(|tool| ("", tool))
            .or_else(|| mcp_parts(name))?,
        Agent::Gemini => {
            let context = |key: &str| hook.sent.rest.get("mcp_context")?.get(key)?.as_str();
            context("server_name")
                .zip(context("tool_name"))
                .or_else(|| name.strip_prefix("mcp_")?.split_once('_'))?
        }
        Agent::ClaudeCode | Agent::Codex => mcp_parts(name)?,
    };
    Some(mcp::tool_name(server, tool))
}

pub(super) fn text<'a>(
    input: &'a Map<String, Value>,
    key: &str,
    tool: &str,
) -> Result<&'a str, HookError> {
    let found = input.get(key).and_then(Value::as_str);
    found.ok_or_else(|| HookError::Payload(format!("a call of {tool} needs `{key}`, as text")))
}
