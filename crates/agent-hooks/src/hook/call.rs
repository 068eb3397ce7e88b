//! From what an agent sent to the call that grants judge.

use std::path::Path;

use gate_grants::Call;
use serde_json::{Map, Value, json};

use super::{
    Hook,
    paths::{locate, name_paths, patched_paths},
    point::Point,
    tools::{
        Kind::{self, *},
        mcp_parts,
    },
};
use crate::{HookError, Tiers, mcp};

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
        _ => mcp_parts(name).map(|(server, tool)| (server.to_owned(), tool))?,
    };
    Some(mcp::tool_name(&server, tool))
}

pub(super) fn text<'a>(input: &'a Map<String, Value>, key: &str, tool: &str) -> Result<&'a str, HookError> {
    let found = input.get(key).and_then(Value::as_str);
    found.ok_or_else(|| HookError::Payload(format!("a call of {tool} needs `{key}`, as text")))
}
