//! Gemini CLI, and Google's `streamGenerateContent`.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Agent, Call, ToolUse};
use crate::{
    json::{items, text},
    qa::hosts::home::Home,
};

/// Gemini CLI in `yolo` mode, the only one in which a headless run is offered a shell.
pub enum Gemini {
    Headless,
    Terminal,
}

impl Agent for Gemini {
    fn title(&self) -> String {
        match self {
            Self::Headless => "Gemini CLI (headless)".to_owned(),
            Self::Terminal => "Gemini CLI (in a terminal)".to_owned(),
        }
    }

    fn hook_name(&self) -> &'static str {
        "gemini"
    }

    fn configure(&self, home: &Home) -> Result<()> {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "model": {"name": "gemini-2.5-pro"},
        });
        home.write("~/.gemini/settings.json", settings)?;
        let project = home.project().display().to_string();
        home.write(
            "~/.gemini/trustedFolders.json",
            json!({project: "TRUST_FOLDER"}),
        )
    }

    fn trust_hooks(&self, _home: &Home) -> Result<()> {
        Ok(())
    }

    fn command(&self, home: &Home) -> Result<Command> {
        let program = home.scratch.node_modules().join(".bin/gemini");
        let mut command = match self {
            Self::Headless => {
                let mut gemini = home.command(program);
                gemini.args(["--approval-mode", "yolo", "-p", "go"]);
                gemini
            }
            Self::Terminal => home.in_terminal(&program, "--approval-mode yolo -i go"),
        };
        command.env("GOOGLE_GEMINI_BASE_URL", &home.model.url);
        command.envs([
            ("GEMINI_API_KEY", "dummy"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]);
        Ok(command)
    }

    fn tool_use(&self, call: &Call, home: &Home) -> ToolUse {
        match call {
            Call::Shell(command) => ToolUse::new("run_shell_command", json!({"command": command})),
            Call::ShellIn { folder, command } => ToolUse::new(
                "run_shell_command",
                json!({"command": command, "dir_path": home.path(folder)}),
            ),
            Call::Read(path) => ToolUse::new("read_file", json!({"file_path": home.path(path)})),
            Call::Write { path, content } => ToolUse::new(
                "write_file",
                json!({"file_path": home.path(path), "content": content}),
            ),
            Call::Native(tool) => tool.clone(),
        }
    }

    fn bookkeeping(&self) -> Vec<(ToolUse, &'static str)> {
        let todos = json!({"todos": [{"description": "test", "status": "pending"}]});
        let topic = json!({
            "title": "Tests",
            "summary": "Running them",
            "strategic_intent": "Find the fault",
        });
        vec![
            (ToolUse::new("write_todos", todos), "updated the todo list"),
            (ToolUse::new("update_topic", topic), "Current topic"),
            (
                ToolUse::new("list_background_processes", json!({})),
                "No background processes",
            ),
        ]
    }

    fn tool_results(&self, request: &Value) -> Option<Vec<String>> {
        // A side request offers no tools.
        items(request, "/tools").next()?;
        let parts = items(request, "/contents").flat_map(|content| items(content, "/parts"));
        let results = parts.filter_map(|part| part.get("functionResponse"));
        Some(results.map(|result| text(result, "/response")).collect())
    }

    fn tool_reply(&self, _id: &str, tool: &ToolUse) -> Vec<Value> {
        candidate(&json!({"functionCall": {"name": tool.name, "args": tool.input}}))
    }

    fn text_reply(&self, text: &str) -> Vec<Value> {
        candidate(&json!({"text": text}))
    }
}

fn candidate(part: &Value) -> Vec<Value> {
    let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
    vec![json!({"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}})]
}
