//! Codex in its `workspace-write` sandbox, and OpenAI's Responses API.

use std::{env, process::Command};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Agent, Call, ToolUse, codex_trust};
use crate::{
    json::{items, text},
    qa::hosts::{home::Home, packages},
};

/// Codex with one of its two styles of tools. The model's name chooses the style.
pub enum Codex {
    /// The model calls each tool by name.
    Functions,
    /// The model writes JavaScript that calls the tools.
    CodeMode,
}

impl Codex {
    /// A command for which the model asks to leave the sandbox.
    pub fn escalated(&self, command: &str) -> Call {
        let input = json!({
            "cmd": command,
            "sandbox_permissions": "require_escalated",
            "justification": "it must",
        });
        Call::Native(self.in_style("exec_command", input))
    }

    fn in_style(&self, name: &'static str, input: Value) -> ToolUse {
        match self {
            Self::Functions => ToolUse::new(name, input),
            Self::CodeMode => ToolUse::new(
                "exec",
                json!(format!("text(JSON.stringify(await tools.{name}({input})))")),
            ),
        }
    }

    fn shell(&self, command: &str) -> ToolUse {
        // By default, a command that takes ten seconds is left running and has no result yet.
        self.in_style(
            "exec_command",
            json!({"cmd": command, "yield_time_ms": 30_000}),
        )
    }

    fn program(home: &Home) -> Command {
        let package = format!("@openai/codex-linux-{}", packages::architecture());
        let program = format!(
            "{package}/vendor/{}-unknown-linux-musl/bin/codex",
            env::consts::ARCH
        );
        let mut command = home.command(home.scratch.node_modules().join(program));
        command.env("SCRIPTED_KEY", "dummy");
        command
    }
}

impl Agent for Codex {
    fn title(&self) -> String {
        match self {
            Self::Functions => "Codex (function tools)".to_owned(),
            Self::CodeMode => "Codex (code mode)".to_owned(),
        }
    }

    fn hook_name(&self) -> &'static str {
        "codex"
    }

    fn configure(&self, home: &Home) -> Result<()> {
        let model = match self {
            Self::Functions => "gpt-5.5",
            Self::CodeMode => "gpt-6.3-astra",
        };
        let url = &home.model.url;
        let project = json!(home.project());
        let config = format!(
            r#"model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false

# The home folder is under /tmp, which the sandbox would otherwise leave open.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.{project}]
trust_level = "trusted"
"#
        );
        home.write("~/.codex/config.toml", config)
    }

    fn trust_hooks(&self, home: &Home) -> Result<()> {
        codex_trust::trust_all(Self::program(home), home)
    }

    fn command(&self, home: &Home) -> Result<Command> {
        let mut command = Self::program(home);
        command.args(["exec", "--sandbox", "workspace-write", "go"]);
        Ok(command)
    }

    fn tool_use(&self, call: &Call, home: &Home) -> ToolUse {
        match call {
            Call::Shell(command) => self.shell(command),
            Call::ShellIn { folder, command } => self.in_style(
                "exec_command",
                json!({"cmd": command, "workdir": home.path(folder)}),
            ),
            // Codex has no tool that reads text.
            Call::Read(path) => self.shell(&format!("cat {path}")),
            Call::Write { path, content } => {
                let mut patch = format!(
                    "*** Begin Patch\n*** Add File: {}\n",
                    home.path(path).display()
                );
                for line in content.lines() {
                    patch.push_str(&format!("+{line}\n"));
                }
                patch.push_str("*** End Patch");
                self.in_style("apply_patch", json!(patch))
            }
            Call::Native(tool) => tool.clone(),
        }
    }

    fn bookkeeping(&self) -> Vec<(ToolUse, &'static str)> {
        match self {
            Self::Functions => vec![(ToolUse::new("list_agent_models", json!({})), "gpt-")],
            Self::CodeMode => vec![
                (
                    ToolUse::new("collaboration.list_agents", json!({})),
                    "agent_status",
                ),
                (
                    ToolUse::new("clock.sleep", json!({"duration_ms": 1})),
                    "Sleep completed",
                ),
                (self.in_style("clock__curr_time", json!({})), "current_time"),
                (
                    self.in_style("goals__get_goal", json!({})),
                    "Script completed",
                ),
            ],
        }
    }

    fn tool_results(&self, request: &Value) -> Option<Vec<String>> {
        let results =
            items(request, "/input").filter(|item| text(item, "/type").ends_with("_output"));
        Some(results.map(|result| text(result, "/output")).collect())
    }

    fn tool_reply(&self, id: &str, tool: &ToolUse) -> Vec<Value> {
        let (namespace, name) = match tool.name.split_once('.') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (None, tool.name),
        };
        let item = if tool.input.is_string() {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": tool.input})
        } else {
            let arguments = tool.input.to_string();
            json!({
                "type": "function_call",
                "call_id": id,
                "namespace": namespace,
                "name": name,
                "arguments": arguments,
            })
        };
        response(id, &item)
    }

    fn text_reply(&self, text: &str) -> Vec<Value> {
        let content = json!([{"type": "output_text", "text": text}]);
        response(
            "text",
            &json!({"type": "message", "role": "assistant", "id": "msg_text", "content": content}),
        )
    }
}

fn response(id: &str, item: &Value) -> Vec<Value> {
    let id = format!("resp_{id}");
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}
