//! Each agent's tools, under the names that grants use.

use gate_grants::{Call, Tier};
use serde_json::{Map, Value};

use super::Hook;
use crate::{Agent, Tiers, mcp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ToolKind {
    Shell,
    PowerShell,
    Write,
    Patch,
    /// Reads one file, or the names in a folder.
    Read,
    /// Reads the contents of the files below a folder.
    Grep,
    Fetch,
    WebSearch,
    /// Changes nothing outside the agent. A sub-agent's own calls come through the hook.
    Bookkeeping,
    /// Puts a question to the user, which an `allow` would answer for them.
    Dialogue,
    Other,
}

use ToolKind::*;

type Tools = &'static [(ToolKind, &'static [&'static str])];

const CLAUDE: Tools = &[
    (Shell, &["Bash", "Monitor", "Shell"]),
    (PowerShell, &["PowerShell"]),
    (Write, &["Write", "Edit", "MultiEdit", "NotebookEdit"]),
    (Read, &["Read", "NotebookRead", "Glob", "LS"]),
    (Grep, &["Grep"]),
    (Fetch, &["WebFetch"]),
    (WebSearch, &["WebSearch"]),
    (
        Bookkeeping,
        &[
            "Agent",
            "Task",
            "ListAgents",
            "SendMessage",
            "Skill",
            "ReportFindings",
        ],
    ),
    (
        Bookkeeping,
        &[
            "TodoWrite",
            "TodoRead",
            "TaskCreate",
            "TaskUpdate",
            "TaskGet",
            "TaskList",
        ],
    ),
    (
        Bookkeeping,
        &[
            "TaskOutput",
            "TaskStop",
            "BashOutput",
            "KillShell",
            "StructuredOutput",
        ],
    ),
    (
        Bookkeeping,
        &[
            "ScheduleWakeup",
            "CronList",
            "ToolSearch",
            "ListMcpResourcesTool",
        ],
    ),
    (
        Dialogue,
        &["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"],
    ),
];
/// Codex joins a tool's namespace and its name with nothing between them.
const CODEX: Tools = &[
    (Shell, &["Bash"]),
    (Patch, &["apply_patch"]),
    (Read, &["view_image"]),
    (WebSearch, &["web_search"]),
    (
        Bookkeeping,
        &[
            "update_plan",
            "get_goal",
            "create_goal",
            "update_goal",
            "clocksleep",
            "clockcurr_time",
            "wait",
        ],
    ),
    (
        Bookkeeping,
        &[
            "tool_search",
            "list_mcp_resources",
            "list_mcp_resource_templates",
            "list_agent_models",
        ],
    ),
    (Bookkeeping, CODEX_SUB_AGENT_TOOLS),
    (
        Dialogue,
        &[
            "request_user_input",
            "request_user_input_async",
            "send_message_to_user_async",
        ],
    ),
];
/// These come bare, or in one of [`CODEX_SUB_AGENT_NAMESPACES`], according to the model.
const CODEX_SUB_AGENT_TOOLS: &[&str] = &[
    "spawn_agent",
    "wait_agent",
    "list_agents",
    "interrupt_agent",
    "resume_agent",
    "close_agent",
    "send_input",
    "send_message",
    "followup_task",
];
const CODEX_SUB_AGENT_NAMESPACES: [&str; 2] = ["collaboration", "multi_agent_v1"];
const GEMINI: Tools = &[
    (Shell, &["run_shell_command"]),
    (Write, &["write_file", "replace"]),
    (Read, &["read_file", "list_directory", "glob"]),
    (
        Grep,
        &["grep_search", "search_file_content", "read_many_files"],
    ),
    (Fetch, &["web_fetch"]),
    (WebSearch, &["google_web_search"]),
    (
        Bookkeeping,
        &[
            "write_todos",
            "update_topic",
            "get_internal_docs",
            "list_mcp_resources",
        ],
    ),
    (
        Bookkeeping,
        &[
            "invoke_agent",
            "complete_task",
            "list_background_processes",
            "read_background_output",
        ],
    ),
    (
        Bookkeeping,
        &[
            "tracker_create_task",
            "tracker_update_task",
            "tracker_get_task",
            "tracker_list_tasks",
        ],
    ),
    (
        Bookkeeping,
        &["tracker_add_dependency", "tracker_visualize"],
    ),
    (
        Dialogue,
        &[
            "ask_user",
            "enter_plan_mode",
            "exit_plan_mode",
            "activate_skill",
        ],
    ),
];
const CURSOR: Tools = &[
    (Shell, &["Shell"]),
    (Write, &["Write", "StrReplace", "Delete"]),
    (Read, &["Read", "Glob"]),
    (Grep, &["Grep"]),
    (Fetch, &["WebFetch"]),
    (WebSearch, &["WebSearch"]),
    (Bookkeeping, &["Task", "TodoWrite", "ReadLints"]),
];

impl ToolKind {
    pub(super) fn of(hook: &Hook, tool: &str, input: &Map<String, Value>) -> Self {
        if is_other_use(tool, input) {
            return Other;
        }
        let find = |tools: Tools| {
            tools
                .iter()
                .find(|(_, names)| names.contains(&tool))
                .map(|(kind, _)| *kind)
        };
        let kind = match hook.agent() {
            Agent::ClaudeCode => find(CLAUDE),
            Agent::Codex if is_codex_sub_agent_tool(tool) => Some(Bookkeeping),
            Agent::Codex => find(CODEX),
            Agent::Gemini => find(GEMINI),
            Agent::Cursor if hook.is_run_by_cursor() => find(CURSOR).or_else(|| find(CLAUDE)),
            Agent::Cursor => find(CURSOR),
        };
        kind.unwrap_or(Other)
    }

    /// Our name for it, if we have one.
    pub(super) fn shared_name(self) -> Option<&'static str> {
        match self {
            Shell | PowerShell => Some(Call::SHELL),
            Write | Patch => Some(Call::FILE_WRITE),
            Read | Grep => Some(Call::FILE_READ),
            Fetch => Some(Call::WEB_FETCH),
            WebSearch => Some("web_search"),
            Bookkeeping | Dialogue | Other => None,
        }
    }

    pub(super) fn built_in_tier(self) -> Tier {
        match self {
            Bookkeeping | Dialogue => Tier::T0,
            Read | Grep => Tier::T1,
            Fetch | WebSearch => Tier::T2,
            Shell | PowerShell | Write | Patch => Tier::T3,
            Other => Tiers::UNKNOWN,
        }
    }
}

/// Some arguments make a listed tool do something else.
fn is_other_use(tool: &str, input: &Map<String, Value>) -> bool {
    match tool {
        // It watches a socket.
        "Monitor" => !input.contains_key("command"),
        // The sub-agent runs on another machine, where no hook sees its calls.
        "Agent" | "Task" => input
            .get("isolation")
            .is_some_and(|place| !place.is_null() && place != "worktree"),
        // A name may be that of another session, even one on another machine.
        "SendMessage" => input
            .get("to")
            .is_some_and(|to| !to.as_str().is_some_and(is_within_session)),
        _ => false,
    }
}

/// The main conversation, or a sub-agent's id: `a` and 16 hexadecimal digits.
fn is_within_session(recipient: &str) -> bool {
    let is_id =
        |digits: &str| digits.len() == 16 && digits.chars().all(|digit| digit.is_ascii_hexdigit());
    recipient == "main" || recipient.strip_prefix('a').is_some_and(is_id)
}

/// `collaborationspawn_agent` is one.
fn is_codex_sub_agent_tool(tool: &str) -> bool {
    let bare = CODEX_SUB_AGENT_NAMESPACES
        .iter()
        .find_map(|namespace| tool.strip_prefix(namespace));
    bare.is_some_and(|name| CODEX_SUB_AGENT_TOOLS.contains(&name))
}

/// The name that rules must use for an agent's tool, if it differs from the agent's own: `Bash`
/// gives `shell`.
pub fn shared_tool_name(tool: &str) -> Option<String> {
    let mut known = [CLAUDE, CODEX, GEMINI, CURSOR].into_iter().flatten();
    let found = known.find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(tool)));
    let shared = match found {
        Some((kind, _)) => kind.shared_name()?.to_owned(),
        None => mcp_parts(tool).map(|(server, tool)| mcp::tool_name(server, tool))?,
    };
    (shared != tool).then_some(shared)
}

/// The server and the tool in `mcp__SERVER__TOOL`.
pub(super) fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}
