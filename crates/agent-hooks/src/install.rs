//! Edits go through a concrete syntax tree, so the user's comments, order and layout stay.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::{Value, json};

use crate::{Agent, HookError};

const BOM: &str = "\u{feff}";

/// The hook's entries in one agent's settings.
#[derive(Debug, Clone, Copy)]
pub struct Installation(Agent);

impl Installation {
    /// For this agent.
    pub fn of(agent: Agent) -> Self {
        Self(agent)
    }

    /// The user's settings file, given their home folder and a way to read a variable that moves it.
    pub fn file(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        match self.0 {
            Agent::ClaudeCode => variable("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")).join("settings.json"),
            Agent::Codex => variable("CODEX_HOME").unwrap_or(home.join(".codex")).join("hooks.json"),
            Agent::Gemini => {
                variable("GEMINI_CLI_HOME").unwrap_or(home.to_owned()).join(".gemini").join("settings.json")
            }
            Agent::Cursor => home.join(".cursor").join("hooks.json"),
        }
    }

    /// The settings with the hook in them, once. `command` is a shell line, and `timeout` how long the agent waits.
    pub fn add(self, settings: &str, command: &str, timeout: Duration) -> Result<String, HookError> {
        edit(&self.remove(settings)?, |root| {
            if self.0 == Agent::Cursor && root.get("version").is_none() {
                root.append("version", CstInputValue::Number("1".to_owned()));
            }
            let hooks = root.object_value_or_create("hooks").ok_or_else(|| misshapen("`hooks` is not an object"))?;
            for (event, entry) in self.entries(command, timeout.as_secs()) {
                let list = hooks.array_value_or_create(event);
                list.ok_or_else(|| misshapen(&format!("`hooks.{event}` is not a list")))?.append(to_input(entry));
            }
            Ok(())
        })
    }

    /// The settings without the hook, nor any list that held nothing else.
    pub fn remove(self, settings: &str) -> Result<String, HookError> {
        edit(settings, |root| {
            let Some(hooks) = root.object_value("hooks") else { return Ok(()) };
            let events = hooks.properties();
            let emptied = Vec::from_iter(
                events.iter().filter(|event| event.array_value().is_some_and(|list| self.empties(&list))),
            );
            emptied.iter().for_each(|&event| event.clone().remove());
            if !emptied.is_empty() && emptied.len() == events.len() {
                root.get("hooks").into_iter().for_each(|property| property.remove());
            }
            Ok(())
        })
    }

    /// The program that the hook in these settings runs, if they have one.
    pub fn program(self, settings: &str) -> Result<Option<String>, HookError> {
        let mut pending = Vec::new();
        edit(settings, |root| {
            pending.extend(root.object_value("hooks").and_then(|hooks| hooks.to_serde_value()));
            Ok(())
        })?;
        while let Some(value) = pending.pop() {
            match value {
                Value::String(line) if self.runs(&line) => return Ok(shlex::Shlex::new(&line).next()),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.into_values()),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Takes our entries out of a list and of its groups. Returns whether that emptied it.
    fn empties(self, list: &CstArray) -> bool {
        let is_ours = |node: &CstNode| {
            let group = node.as_object().and_then(|group| group.array_value("hooks"));
            group.is_some_and(|group| self.empties(&group))
                || node.to_serde_value().is_some_and(|entry| {
                    entry.get("command").and_then(Value::as_str).is_some_and(|line| self.runs(line))
                })
        };
        let ours = Vec::from_iter(list.elements().into_iter().filter(is_ours));
        let had_any = !ours.is_empty();
        ours.into_iter().for_each(CstNode::remove);
        had_any && list.elements().is_empty()
    }

    fn runs(self, command: &str) -> bool {
        let words = shlex::split(command).unwrap_or_default();
        matches!(words.as_slice(), [program, verb, agent, ..] if verb == "hook"
            && agent == self.0.name()
            && Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("gate")))
    }

    fn entries(self, command: &str, seconds: u64) -> Vec<(&'static str, Value)> {
        let group = |matcher: &str, hook: Value| json!({"matcher": matcher, "hooks": [hook]});
        match self.0 {
            Agent::ClaudeCode => {
                let hook = json!({"type": "command", "command": command, "timeout": seconds, "onFailure": "block"});
                vec![("PreToolUse", group("*", hook))]
            }
            Agent::Codex => {
                let entry = group("*", json!({"type": "command", "command": command, "timeout": seconds}));
                vec![("PreToolUse", entry.clone()), ("PermissionRequest", entry)]
            }
            Agent::Gemini => {
                let milliseconds = seconds.saturating_mul(1000);
                let hook = json!({"name": "gate", "type": "command", "command": command, "timeout": milliseconds});
                vec![("BeforeTool", group(".*", hook))]
            }
            Agent::Cursor => {
                let hook = json!({"command": command, "timeout": seconds, "failClosed": true});
                let files =
                    json!({"command": command, "timeout": seconds, "failClosed": true, "matcher": "Read|Write|Delete"});
                vec![("beforeShellExecution", hook.clone()), ("beforeMCPExecution", hook), ("preToolUse", files)]
            }
        }
    }
}

fn edit(settings: &str, change: impl FnOnce(CstObject) -> Result<(), HookError>) -> Result<String, HookError> {
    let (mark, text) = settings.strip_prefix(BOM).map_or(("", settings), |text| (BOM, text));
    let root = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| misshapen(&format!("it is not JSON: {error}")))?;
    change(root.object_value_or_create().ok_or_else(|| misshapen("it is not a JSON object"))?)?;
    Ok(format!("{mark}{root}"))
}

fn misshapen(why: &str) -> HookError {
    HookError::Settings(why.to_owned())
}

fn to_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(to_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key, to_input(value))).collect())
        }
    }
}
