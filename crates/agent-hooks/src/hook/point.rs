use crate::{Agent, HookError};

/// The moments at which an agent asks a hook about a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Point {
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

use Point::*;

impl Point {
    /// The agent's points. The first is taken when it names no event.
    fn all(agent: Agent) -> &'static [Self] {
        match agent {
            Agent::ClaudeCode => &[ClaudeTool, ClaudePermission],
            Agent::Codex => &[CodexTool, CodexPermission],
            Agent::Gemini => &[GeminiTool],
            Agent::Cursor => &[CursorShell, CursorMcp, CursorRead, CursorTool],
        }
    }

    pub(super) fn of(agent: Agent, event: Option<&str>) -> Result<Self, HookError> {
        let points = Self::all(agent).iter().copied();
        let found = points
            .clone()
            .find(|point| event.is_none_or(|event| point.event().eq_ignore_ascii_case(event)));
        found.ok_or_else(|| {
            let known = Vec::from_iter(points.map(Self::event)).join(", ");
            HookError::Payload(format!(
                "the {agent} hook answers {known}, not `{}`",
                event.unwrap_or_default()
            ))
        })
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

    pub(super) fn event(self) -> &'static str {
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
