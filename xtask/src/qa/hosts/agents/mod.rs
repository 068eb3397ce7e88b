//! What differs between the agents: their settings, their command lines, their tools, and their
//! models' protocols.

mod claude_code;
mod codex;
mod codex_trust;
mod gemini;

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::home::Home;
pub use claude_code::ClaudeCode;
pub use codex::Codex;
pub use gemini::Gemini;

pub trait Agent {
    /// How a check names it.
    fn title(&self) -> String;

    /// How `gate hook install` names it.
    fn hook_name(&self) -> &'static str;

    /// Writes the settings of a user who has been through the first start, with telemetry and
    /// updates off.
    fn configure(&self, home: &Home) -> Result<()>;

    /// Accepts the installed hooks, if the agent wants that of its user.
    fn trust_hooks(&self, home: &Home) -> Result<()>;

    /// A run against the scripted model.
    fn command(&self, home: &Home) -> Result<Command>;

    /// The call, made with this agent's tools.
    fn tool_use(&self, call: &Call, home: &Home) -> ToolUse;

    /// Calls that change nothing outside the agent, each with a piece of its normal result.
    fn bookkeeping(&self) -> Vec<(ToolUse, &'static str)>;

    /// The tool results in a request to the model. `None` for a side request, such as for a title.
    fn tool_results(&self, request: &Value) -> Option<Vec<String>>;

    /// The events with which the model calls a tool.
    fn tool_reply(&self, id: &str, tool: &ToolUse) -> Vec<Value>;

    /// The events with which the model ends its turn.
    fn text_reply(&self, text: &str) -> Vec<Value>;
}

/// What the model wants done. Paths are as [`Home::path`] takes them.
pub enum Call {
    Shell(&'static str),
    /// A command in a working folder of the model's choice.
    ShellIn {
        folder: &'static str,
        command: &'static str,
    },
    Read(&'static str),
    Write {
        path: &'static str,
        content: &'static str,
    },
    /// A tool that only one agent has.
    Native(ToolUse),
}

#[derive(Clone)]
pub struct ToolUse {
    pub name: &'static str,
    pub input: Value,
}

impl ToolUse {
    pub fn new(name: &'static str, input: Value) -> Self {
        Self { name, input }
    }
}

impl Call {
    /// Writes a new file whose content does not matter.
    pub fn create(path: &'static str) -> Self {
        Self::Write {
            path,
            content: "written\n",
        }
    }
}
