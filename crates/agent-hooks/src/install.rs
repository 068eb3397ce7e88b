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

use crate::{Agent, Environment, HookError, hook::PLAN_TOOL};

const BOM: &str = "\u{feff}";

const SHORTEST_TIMEOUT: Duration = Duration::from_secs(600);
/// Cursor's commands and MCP calls have events of their own, at which it can ask.
const CURSOR_FILE_TOOLS: &str = "Read|Grep|Glob|Write|StrReplace|Delete";

/// The hook's entries in one agent's settings.
#[derive(Debug, Clone, Copy)]
pub struct Installation {
    pub(crate) agent: Agent,
    pub(crate) is_for_plans: bool,
}

/// One hook under one event.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) event: String,
    pub(crate) matcher: Option<String>,
    /// Its command, time-out and so on.
    pub(crate) hook: Value,
    /// The place of its group in the event's list.
    pub(crate) group_index: usize,
    pub(crate) hook_index: usize,
}

impl Entry {
    pub(crate) fn command(&self) -> &str {
        command_of(&self.hook)
    }
}

impl Installation {
    /// For this agent.
    pub fn of(agent: Agent) -> Self {
        Self {
            agent,
            is_for_plans: false,
        }
    }

    /// For the hook that checks Claude Code's plans. It comes and goes apart from the one that
    /// checks tool calls.
    pub fn of_plans() -> Self {
        Self {
            agent: Agent::ClaudeCode,
            is_for_plans: true,
        }
    }

    /// The word after `gate hook` in its command.
    pub fn subcommand(self) -> &'static str {
        if self.is_for_plans {
            "claude-code-plan"
        } else {
            self.agent.name()
        }
    }

    /// The user's settings file.
    pub fn file(self, environment: &Environment) -> PathBuf {
        match self.agent {
            Agent::ClaudeCode => environment.claude_folder().join("settings.json"),
            Agent::Codex => environment.codex_folder().join("hooks.json"),
            Agent::Gemini => environment.gemini_folder().join("settings.json"),
            Agent::Cursor => environment.cursor_folder().join("hooks.json"),
        }
    }

    /// The files of a project that may hold the hook.
    pub fn project_files(self, folder: &Path) -> Vec<PathBuf> {
        let (parent, names): (&str, &[&str]) = match self.agent {
            Agent::ClaudeCode => (".claude", &["settings.local.json", "settings.json"]),
            Agent::Codex => (".codex", &["hooks.json"]),
            Agent::Gemini => (".gemini", &["settings.json"]),
            Agent::Cursor => (".cursor", &["hooks.json"]),
        };
        names
            .iter()
            .map(|name| folder.join(parent).join(name))
            .collect()
    }

    /// The options that the hook's command needs for this agent, and how long the agent must wait
    /// for it. `wait` is how long it holds a call for a person.
    pub fn options(self, wait: Option<Duration>) -> (Vec<String>, Duration) {
        let mut options = Vec::new();
        if self.agent == Agent::Codex {
            // Codex starts a hook in the session's folder. The `cwd` that it sends is one that the
            // model chose for the call.
            options.extend(["--project".to_owned(), ".".to_owned()]);
        }
        let Some(wait) = wait else {
            return (options, SHORTEST_TIMEOUT);
        };

        let timeout = SHORTEST_TIMEOUT.max(wait.saturating_mul(3) / 2);
        for (option, time) in [("--wait", wait), ("--host-timeout", timeout)] {
            options.extend([option.to_owned(), format!("{}s", time.as_secs())]);
        }
        (options, timeout)
    }

    /// The settings with the hook in them, once. `command` is a shell line, and `timeout` how long
    /// the agent waits.
    pub fn add(
        self,
        settings: &str,
        command: &str,
        timeout: Duration,
    ) -> Result<String, HookError> {
        let wanted = self.wanted(command, timeout);
        edit(settings, |root| {
            if self.agent == Agent::Cursor && root.get("version").is_none() {
                root.append("version", CstInputValue::Number("1".to_owned()));
            }
            let hooks = root
                .object_value_or_create("hooks")
                .ok_or_else(|| malformed("`hooks` is not an object"))?;
            let events: Vec<&str> = wanted.iter().map(|(event, _)| *event).collect();
            self.remove_from_events(&hooks, &events);
            for (event, element) in wanted {
                let list = hooks
                    .array_value_or_create(event)
                    .ok_or_else(|| malformed(&format!("`hooks.{event}` is not a list")))?;
                self.put(&list, element);
            }
            Ok(())
        })
    }

    /// The settings without the hook, nor any list that held nothing else.
    pub fn remove(self, settings: &str) -> Result<String, HookError> {
        if settings.trim().is_empty() {
            return Ok(settings.to_owned());
        }
        edit(settings, |root| {
            if let Some(hooks) = root.object_value("hooks")
                && self.remove_from_events(&hooks, &[])
                && let Some(property) = root.get("hooks")
            {
                property.remove();
            }
            Ok(())
        })
    }

    /// Our entries in these settings.
    pub(crate) fn entries(self, settings: &str) -> Result<Vec<Entry>, HookError> {
        let mut entries = Vec::new();
        edit(settings, |root| {
            let hooks = root
                .object_value("hooks")
                .and_then(|hooks| hooks.to_serde_value())
                .unwrap_or_default();
            for (event, list) in hooks.as_object().into_iter().flatten() {
                for (index, element) in list.as_array().into_iter().flatten().enumerate() {
                    entries.extend(entries_of(event, index, element));
                }
            }
            Ok(())
        })?;
        entries.retain(|entry| self.is_ours(&entry.hook));
        Ok(entries)
    }

    /// The entries that [`add`](Self::add) makes, whatever the command.
    pub(crate) fn expected_entries(self) -> Vec<Entry> {
        let wanted = self.wanted("", Duration::ZERO);
        wanted
            .iter()
            .flat_map(|(event, element)| entries_of(event, 0, element))
            .collect()
    }

    /// Codex trusts a hook by its place in the list, so ours is replaced where it stands and no
    /// other hook moves.
    fn put(self, list: &CstArray, element: Value) {
        let is_wholly_ours = |node: &CstNode| {
            let entries = entries_of("", 0, &node.to_serde_value().unwrap_or_default());
            !entries.is_empty() && entries.iter().all(|entry| self.is_ours(&entry.hook))
        };
        let elements = list.elements();
        let place = elements.iter().position(is_wholly_ours);
        for (index, node) in elements.iter().enumerate() {
            if Some(index) != place {
                self.remove_from_element(node.clone());
            }
        }
        match place.and_then(|place| elements.get(place)?.as_object()) {
            Some(old) if old.to_serde_value().as_ref() == Some(&element) => {}
            Some(old) => {
                old.replace_with(to_input(element));
            }
            None => {
                list.append(to_input(element));
            }
        }
    }

    /// Takes our hooks out of every event but those spared. Returns whether that left no event.
    fn remove_from_events(self, hooks: &CstObject, spared: &[&str]) -> bool {
        let had_events = !hooks.properties().is_empty();
        for event in hooks.properties() {
            let name = event
                .name()
                .and_then(|name| name.decoded_value().ok())
                .unwrap_or_default();
            if !spared.contains(&name.as_str())
                && let Some(list) = event.array_value()
                && self.remove_from_list(&list)
            {
                event.remove();
            }
        }
        had_events && hooks.properties().is_empty()
    }

    /// Returns whether that emptied the list.
    fn remove_from_list(self, list: &CstArray) -> bool {
        let had_elements = !list.elements().is_empty();
        for element in list.elements() {
            self.remove_from_element(element);
        }
        had_elements && list.elements().is_empty()
    }

    /// Removes an element that is our hook, or a group that held only ours.
    fn remove_from_element(self, element: CstNode) {
        let group = element
            .as_object()
            .and_then(|group| group.array_value("hooks"));
        let is_all_ours = match group {
            Some(group) => self.remove_from_list(&group),
            None => element
                .to_serde_value()
                .is_some_and(|hook| self.is_ours(&hook)),
        };
        if is_all_ours {
            element.remove();
        }
    }

    /// `/opt/gate-1.2 hook codex --wait 5m` is our hook for Codex.
    fn is_ours(self, hook: &Value) -> bool {
        let words = shlex::split(command_of(hook)).unwrap_or_default();
        let [program, verb, agent, ..] = words.as_slice() else {
            return false;
        };
        let is_gate = Path::new(program)
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("gate"));
        is_gate && verb == "hook" && agent == self.subcommand()
    }

    /// Each event, and the element that its list gets.
    fn wanted(self, command: &str, timeout: Duration) -> Vec<(&'static str, Value)> {
        let seconds = timeout.as_secs();
        let group = |matcher: &str, hook: Value| json!({"matcher": matcher, "hooks": [hook]});
        let blocking = |command: &str| {
            let hook = json!({
                "type": "command",
                "command": command,
                "timeout": seconds,
                "onFailure": "block",
            });
            group(if self.is_for_plans { PLAN_TOOL } else { "*" }, hook)
        };
        match self.agent {
            Agent::ClaudeCode => vec![("PreToolUse", blocking(command))],
            Agent::Codex => {
                // A Codex that does not know `onFailure` runs the call when the program is gone,
                // unless the status is 2.
                let command = if cfg!(unix) {
                    format!("{command} || exit 2")
                } else {
                    command.to_owned()
                };
                vec![
                    ("PreToolUse", blocking(&command)),
                    ("PermissionRequest", blocking(&command)),
                ]
            }
            Agent::Gemini => {
                let milliseconds = seconds.saturating_mul(1000);
                let hook = json!({
                    "name": "gate",
                    "type": "command",
                    "command": command,
                    "timeout": milliseconds,
                });
                vec![("BeforeTool", group(".*", hook))]
            }
            Agent::Cursor => {
                let hook = json!({"command": command, "timeout": seconds, "failClosed": true});
                let files = json!({
                    "command": command,
                    "timeout": seconds,
                    "failClosed": true,
                    "matcher": CURSOR_FILE_TOOLS,
                });
                vec![
                    ("beforeShellExecution", hook.clone()),
                    ("beforeMCPExecution", hook.clone()),
                    ("beforeReadFile", hook),
                    ("preToolUse", files),
                ]
            }
        }
    }
}

/// An element of an event's list is a group of hooks, or in Cursor, one hook.
fn entries_of(event: &str, group_index: usize, element: &Value) -> Vec<Entry> {
    let hooks = element
        .get("hooks")
        .and_then(Value::as_array)
        .map_or(std::slice::from_ref(element), Vec::as_slice);
    let entry = |(hook_index, hook): (usize, &Value)| Entry {
        event: event.to_owned(),
        matcher: element
            .get("matcher")
            .and_then(Value::as_str)
            .map(str::to_owned),
        hook: hook.clone(),
        group_index,
        hook_index,
    };
    hooks.iter().enumerate().map(entry).collect()
}

fn command_of(hook: &Value) -> &str {
    hook.get("command")
        .and_then(Value::as_str)
        .unwrap_or_default()
}

fn edit(
    settings: &str,
    change: impl FnOnce(CstObject) -> Result<(), HookError>,
) -> Result<String, HookError> {
    let (mark, text) = match settings.strip_prefix(BOM) {
        Some(text) => (BOM, text),
        None => ("", settings),
    };
    let root = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| malformed(&format!("it is not JSON: {error}")))?;
    let object = root
        .object_value_or_create()
        .ok_or_else(|| malformed("it is not a JSON object"))?;

    change(object)?;
    Ok(format!("{mark}{root}"))
}

fn malformed(why: &str) -> HookError {
    HookError::Settings(why.to_owned())
}

fn to_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(to_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .into_iter()
                .map(|(key, value)| (key, to_input(value)))
                .collect(),
        ),
    }
}
