use crate::{Agent, HookError};

/// The moments at which an agent asks a hook about a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum HookEvent {
    ClaudeTool,
    ClaudePermission,
    CodexTool,
    CodexPermission,
    GeminiTool,
    CursorShell,
    CursorMcp,
    CursorRead,
    CursorTool,
}

use HookEvent::*;

impl HookEvent {
    /// The agent's events. The first is taken when it names none.
    fn all(agent: Agent) -> &'static [Self] {
        match agent {
            Agent::ClaudeCode => &[ClaudeTool, ClaudePermission],
            Agent::Codex => &[CodexTool, CodexPermission],
            Agent::Gemini => &[GeminiTool],
            Agent::Cursor => &[CursorShell, CursorMcp, CursorRead, CursorTool],
        }
    }

    pub(super) fn of(agent: Agent, name: Option<&str>) -> Result<Self, HookError> {
        let events = Self::all(agent);
        let is_named =
            |event: &&Self| name.is_none_or(|name| event.name().eq_ignore_ascii_case(name));
        if let Some(event) = events.iter().find(is_named) {
            return Ok(*event);
        }

        let known: Vec<&str> = events.iter().map(|event| event.name()).collect();
        Err(HookError::Payload(format!(
            "the {agent} hook answers {}, not `{}`",
            known.join(", "),
            name.unwrap_or_default()
        )))
    }

    /// The agent whose hook this is.
    pub(super) fn agent(self) -> Agent {
        match self {
            ClaudeTool | ClaudePermission => Agent::ClaudeCode,
            CodexTool | CodexPermission => Agent::Codex,
            GeminiTool => Agent::Gemini,
            CursorShell | CursorMcp | CursorRead | CursorTool => Agent::Cursor,
        }
    }

    /// As the agent spells it.
    pub(super) fn name(self) -> &'static str {
        match self {
            ClaudeTool | CodexTool => "PreToolUse",
            ClaudePermission | CodexPermission => "PermissionRequest",
            GeminiTool => "BeforeTool",
            CursorShell => "beforeShellExecution",
            CursorMcp => "beforeMCPExecution",
            CursorRead => "beforeReadFile",
            CursorTool => "preToolUse",
        }
    }

    /// Whether another hook may have seen the same call just before.
    pub(super) fn shares_approval(self) -> bool {
        !matches!(self, ClaudeTool | CodexTool | GeminiTool)
    }
}
