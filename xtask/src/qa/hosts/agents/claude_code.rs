//! Claude Code, and Anthropic's Messages API.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Agent, Call, ToolUse};
use crate::{
    json::{items, text},
    qa::hosts::{home::Home, packages},
};

/// Claude Code in one of its permission modes.
pub enum ClaudeCode {
    /// Asks before most calls. Headless, that refuses them.
    Manual,
    /// The mode that an interactive session starts in. This one runs in a terminal.
    Auto,
    /// Asks nothing.
    Bypass,
    /// Plans, and asks its user to approve the plan. This one runs in a terminal.
    Plan,
}

impl ClaudeCode {
    fn mode(&self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Auto => "auto",
            Self::Bypass => "bypassPermissions",
            Self::Plan => "plan",
        }
    }
}

impl Agent for ClaudeCode {
    fn title(&self) -> String {
        format!("Claude Code ({})", self.mode())
    }

    fn hook_name(&self) -> &'static str {
        "claude-code"
    }

    fn configure(&self, home: &Home) -> Result<()> {
        let project = home.project().display().to_string();
        let state = json!({
            "hasCompletedOnboarding": true,
            "projects": {project: {"hasTrustDialogAccepted": true}},
        });
        home.write("~/.claude.json", state)
    }

    fn trust_hooks(&self, _home: &Home) -> Result<()> {
        Ok(())
    }

    fn command(&self, home: &Home) -> Result<Command> {
        let program = format!(
            "@anthropic-ai/claude-code-linux-{}/claude",
            packages::architecture()
        );
        let program = home.scratch.node_modules().join(program);
        let mut command = match self {
            Self::Auto | Self::Plan => {
                home.in_terminal(&program, &format!("--permission-mode {} go", self.mode()))
            }
            Self::Manual | Self::Bypass => {
                let mut headless = home.command(program);
                headless.args(["--permission-mode", self.mode(), "--print", "go"]);
                headless
            }
        };
        command.env("ANTHROPIC_BASE_URL", &home.model.url);
        command.envs([
            ("ANTHROPIC_AUTH_TOKEN", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_TELEMETRY", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("DISABLE_ERROR_REPORTING", "1"),
        ]);
        Ok(command)
    }

    fn tool_use(&self, call: &Call, home: &Home) -> ToolUse {
        match call {
            Call::Shell(command) => ToolUse::new("Bash", json!({"command": command})),
            Call::ShellIn { folder, command } => ToolUse::new(
                "Bash",
                json!({"command": format!("cd '{}' && {command}", home.path(folder).display())}),
            ),
            Call::Read(path) => ToolUse::new("Read", json!({"file_path": home.path(path)})),
            Call::Write { path, content } => ToolUse::new(
                "Write",
                json!({"file_path": home.path(path), "content": content}),
            ),
            Call::Native(tool) => tool.clone(),
        }
    }

    fn bookkeeping(&self) -> Vec<(ToolUse, &'static str)> {
        vec![
            (
                ToolUse::new("ToolSearch", json!({"query": "select:CronList"})),
                "tool_reference",
            ),
            (ToolUse::new("CronList", json!({})), "No scheduled jobs"),
            (ToolUse::new("ListAgents", json!({})), "This session is"),
            (
                ToolUse::new("ReportFindings", json!({"findings": []})),
                "No findings reported",
            ),
            (
                ToolUse::new("ScheduleWakeup", json!({"stop": true})),
                "Loop stopped",
            ),
        ]
    }

    fn tool_results(&self, request: &Value) -> Option<Vec<String>> {
        // A side request offers no tools.
        items(request, "/tools").next()?;
        let blocks = items(request, "/messages").flat_map(|message| items(message, "/content"));
        let results = blocks.filter(|block| text(block, "/type") == "tool_result");
        Some(results.map(|result| text(result, "/content")).collect())
    }

    fn tool_reply(&self, id: &str, tool: &ToolUse) -> Vec<Value> {
        let block = json!({"type": "tool_use", "id": id, "name": tool.name, "input": {}});
        let delta = json!({"type": "input_json_delta", "partial_json": tool.input.to_string()});
        message(id, &block, &delta, "tool_use")
    }

    fn text_reply(&self, text: &str) -> Vec<Value> {
        let block = json!({"type": "text", "text": ""});
        let delta = json!({"type": "text_delta", "text": text});
        message("text", &block, &delta, "end_turn")
    }
}

fn message(id: &str, block: &Value, delta: &Value, stop_reason: &str) -> Vec<Value> {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}
