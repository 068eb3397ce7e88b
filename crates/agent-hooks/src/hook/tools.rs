//! Each agent's tools, under the names that grants use.

use gate_grants::Tier;

use super::{Hook, point::Point};
use crate::{Tiers, mcp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shell,
    PowerShell,
    Write,
    Patch,
    Read,
    Fetch,
    Search,
    /// Changes nothing outside the agent. A sub-agent's own calls come through the hook.
    Bookkeeping,
    /// Puts a question to the user, which an `allow` would answer for them.
    Dialogue,
    Other,
}

use Kind::*;

type Tools = &'static [(Kind, &'static str)];

const CLAUDE: Tools = &[
    (Shell, "Bash Monitor Shell"),
    (PowerShell, "PowerShell"),
    (Write, "Write Edit MultiEdit NotebookEdit"),
    (Read, "Read NotebookRead Glob Grep LS"),
    (Fetch, "WebFetch"),
    (Search, "WebSearch"),
    (Bookkeeping, "Agent Task TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop"),
    (Bookkeeping, "BashOutput KillShell ToolSearch CronList ListMcpResourcesTool"),
    (Dialogue, "AskUserQuestion EnterPlanMode ExitPlanMode Skill"),
];
const CODEX: Tools = &[
    (Shell, "Bash"),
    (Patch, "apply_patch"),
    (Read, "view_image"),
    (Search, "web_search"),
    (Bookkeeping, "update_plan spawn_agent wait_agent close_agent tool_search list_mcp_resources"),
    (Dialogue, "request_user_input"),
];
const GEMINI: Tools = &[
    (Shell, "run_shell_command"),
    (Write, "write_file replace"),
    (Read, "read_file read_many_files list_directory glob grep_search search_file_content"),
    (Fetch, "web_fetch"),
    (Search, "google_web_search"),
    (Bookkeeping, "write_todos get_internal_docs complete_task"),
    (Dialogue, "ask_user enter_plan_mode exit_plan_mode activate_skill"),
];
const CURSOR: Tools = &[(Shell, "Shell"), (Write, "Write Delete"), (Read, "Read Grep"), (Bookkeeping, "Task")];

impl Kind {
    pub(super) fn of(hook: &Hook, tool: &str) -> Self {
        let tools = match hook.point {
            Point::ClaudeTool | Point::ClaudePermission => CLAUDE,
            Point::CodexTool | Point::CodexPermission => CODEX,
            Point::GeminiTool => GEMINI,
            Point::CursorShell | Point::CursorRead | Point::CursorTool => CURSOR,
            Point::CursorMcp => &[],
        };
        let borrowed = if hook.is_borrowed_by_cursor() { CURSOR } else { &[] };
        let mut known = borrowed.iter().chain(tools);
        known.find(|(_, names)| names.split(' ').any(|name| name == tool)).map_or(Other, |(kind, _)| *kind)
    }

    /// Our name for it, if we have one, and its built-in tier.
    pub(super) fn ours(self) -> (Option<&'static str>, Tier) {
        match self {
            Shell | PowerShell => (Some("shell"), Tier::T3),
            Write | Patch => (Some("file_write"), Tier::T3),
            Read => (Some("file_read"), Tier::T1),
            Fetch => (Some("web_fetch"), Tier::T2),
            Search => (Some("web_search"), Tier::T2),
            Bookkeeping | Dialogue => (None, Tier::T0),
            Other => (None, Tiers::UNKNOWN),
        }
    }
}

/// The name that rules must use for an agent's tool, if it differs from the agent's own.
pub fn shared_tool_name(tool: &str) -> Option<String> {
    let mut known = [CLAUDE, CODEX, GEMINI, CURSOR].into_iter().flatten();
    let found = known.find(|(_, names)| names.split(' ').any(|name| name.eq_ignore_ascii_case(tool)));
    let mcp = || mcp_parts(tool).map(|(server, tool)| mcp::tool_name(server, tool));
    found.and_then(|(kind, _)| kind.ours().0).map(str::to_owned).or_else(mcp).filter(|ours| ours != tool)
}

/// The server and the tool in `mcp__SERVER__TOOL`.
pub(super) fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}
