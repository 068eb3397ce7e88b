//! One run of a hook: what the agent sent, and what it is told.

mod answer;
mod call;
mod cursor_servers;
mod event;
mod existing;
mod gemini_prompt;
mod parent;
mod paths;
mod reply;
mod tools;
mod web;
mod workspace;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use gate_grants::Call;
use gate_values::{json::Document, text};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Agent, HookError, Question, Stop, Tiers, Warden};
use answer::{Answer, Fallback};
use event::HookEvent;
pub use reply::Reply;
use tools::ToolKind;
pub use tools::shared_tool_name;
use workspace::Workspace;

/// The modes of Claude Code in which a hook's `ask` is put to a person, or else refused.
const ASKING_MODES: [&str; 5] = ["default", "manual", "acceptEdits", "plan", "auto"];

/// The tool with which Claude Code shows its plan to its user.
pub(crate) const PLAN_TOOL: &str = "ExitPlanMode";

/// A tool call, as an agent announced it.
#[derive(Debug)]
pub struct Hook {
    event: HookEvent,
    payload: Payload,
    workspace: Workspace,
}

/// What is used of all that the four agents send.
#[derive(Debug, Deserialize)]
struct Payload {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    cwd: Option<String>,
    workspace_roots: Option<Vec<String>>,
    permission_mode: Option<String>,
    cursor_version: Option<Value>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Payload {
    /// A further field, unless it is blank.
    fn text(&self, key: &str) -> Option<&str> {
        self.rest
            .get(key)?
            .as_str()
            .filter(|text| !text.trim().is_empty())
    }
}

impl Hook {
    /// The most that an agent may send, in bytes.
    pub const MOST_BYTES: u64 = 16 << 20;

    /// Reads what the agent wrote to the hook's standard input.
    pub fn read(agent: Agent, bytes: &[u8]) -> Result<Self, HookError> {
        let unusable = |cause: &dyn std::fmt::Display| HookError::Payload(cause.to_string());
        if bytes.len() as u64 > Self::MOST_BYTES {
            return Err(unusable(&format_args!(
                "it is over {} MiB",
                Self::MOST_BYTES >> 20
            )));
        }

        let text = text::decode(bytes).map_err(|error| unusable(&error))?;
        let document = Document::parse(&text).map_err(|error| unusable(&error))?;
        if let Some(pointer) = document.repeated_keys().first() {
            return Err(unusable(&format_args!("{pointer} is given twice")));
        }
        if !document.value().is_object() {
            return Err(unusable(&"it is not a JSON object"));
        }

        let payload = Payload::deserialize(document.value()).map_err(|error| unusable(&error))?;
        let event = HookEvent::of(agent, payload.hook_event_name.as_deref())?;
        let workspace = Workspace::new(
            payload.cwd.as_deref(),
            payload.workspace_roots.as_deref().unwrap_or_default(),
        );
        Ok(Self {
            event,
            payload,
            workspace,
        })
    }

    /// The agent that makes the call. Cursor also runs the hook of Claude Code.
    pub fn agent(&self) -> Agent {
        if self.is_run_by_cursor() {
            Agent::Cursor
        } else {
            self.event.agent()
        }
    }

    /// The agent's id for its session.
    pub fn session(&self) -> Option<&str> {
        [&self.payload.conversation_id, &self.payload.session_id]
            .into_iter()
            .flatten()
            .map(|id| id.trim())
            .find(|id| !id.is_empty())
    }

    /// The folder whose project judges the call: the agent's own, or under Cursor, the root that
    /// holds the call's file.
    pub fn folder(&self) -> Option<PathBuf> {
        let holder = self
            .cursor_file()
            .and_then(|file| self.workspace.folder_holding(&file));
        holder.or_else(|| self.workspace.working_folder().map(Path::to_owned))
    }

    /// The same, if it can serve as a project. `None` if the agent has no folder open.
    pub fn project_folder(&self) -> Result<Option<PathBuf>, HookError> {
        match self.folder() {
            Some(folder) if folder.is_dir() => Ok(Some(folder)),
            // A folder above it may be another project, or all of them.
            Some(folder) => Err(HookError::Project(format!(
                "the agent's folder {} does not exist, so its project is not known",
                folder.display()
            ))),
            None if self.has_no_workspace() => Ok(None),
            None => Err(HookError::Project(
                "the agent named no folder; give `--project`".to_owned(),
            )),
        }
    }

    /// Whether the agent says that it has no folder open, as Cursor does in an empty window.
    pub fn has_no_workspace(&self) -> bool {
        self.payload
            .workspace_roots
            .as_ref()
            .is_some_and(Vec::is_empty)
    }

    /// The plan that the call would show the user, if it is such a call. It is empty if the agent
    /// has written none.
    pub fn plan(&self) -> Option<&str> {
        let plan = self.payload.tool_input.get("plan").and_then(Value::as_str);
        (self.payload.tool_name.as_deref() == Some(PLAN_TOOL)).then(|| plan.unwrap_or_default())
    }

    /// The call, under the tool names that all agents share.
    pub fn call(&self, tiers: &Tiers) -> Result<Call, HookError> {
        call::translate(self, tiers).map(|(call, _)| call)
    }

    /// Decides the call. With `wait`, an ungranted one is held that long for a person, and then
    /// denied.
    pub async fn answer(
        &self,
        warden: &dyn Warden,
        tiers: &Tiers,
        wait: Option<Duration>,
    ) -> Reply {
        let (call, kind) = match call::translate(self, tiers) {
            Ok(translated) => translated,
            Err(error) => return self.denial(&error.to_string()),
        };
        let fallback = self.fallback(&call, wait).await;
        let mut question = Question::new(call.clone());
        question.defer = matches!(fallback, Fallback::Prompt | Fallback::OtherHook);
        if kind == ToolKind::Write && !question.defer {
            question.call.existing = existing::text(&call, &self.workspace);
        }
        question.hook = Some(self.event.name().to_owned());
        question.shares_approval = self.event.shares_approval() || self.is_run_by_cursor();
        let hold = if fallback == Fallback::Hold {
            wait
        } else {
            None
        };
        let authorization = warden.authorize(question, stop_after(hold)).await;
        Reply::of(
            self.event,
            Answer::of(authorization, self, &call, kind, fallback),
        )
    }

    /// Denies the call.
    pub fn denial(&self, reason: &str) -> Reply {
        Reply::of(self.event, Answer::Deny(reason.to_owned()))
    }

    /// Cursor runs Claude Code's hooks too, with its own names for tools.
    fn is_run_by_cursor(&self) -> bool {
        self.event == HookEvent::ClaudeTool && self.payload.cursor_version.is_some()
    }

    fn cursor_file(&self) -> Option<PathBuf> {
        if self.agent() != Agent::Cursor || self.event == HookEvent::CursorMcp {
            return None;
        }
        let (tool, input) = call::named_input(self).ok()?;
        if !matches!(
            ToolKind::of(self, tool, &input),
            ToolKind::Write | ToolKind::Read | ToolKind::Grep
        ) {
            return None;
        }
        let file = paths::PATH_KEYS
            .iter()
            .find_map(|key| input.get(*key)?.as_str())?;
        Some(paths::locate(self.workspace.base(), file))
    }

    async fn fallback(&self, call: &Call, wait: Option<Duration>) -> Fallback {
        // Only `beforeMCPExecution` is told the server, so only it can match a grant or open a
        // request.
        if self.agent() == Agent::Cursor
            && self.event != HookEvent::CursorMcp
            && call.tool.starts_with("mcp:/")
        {
            Fallback::OtherHook
        } else if wait.is_some() {
            Fallback::Hold
        } else if self.can_ask().await {
            Fallback::Prompt
        } else {
            Fallback::Request
        }
    }

    /// Whether the call can be left to the agent's own prompt.
    async fn can_ask(&self) -> bool {
        match self.event {
            // Cursor has no prompt for the `ask` of a borrowed hook.
            HookEvent::ClaudeTool if self.is_run_by_cursor() => false,
            HookEvent::ClaudeTool => self
                .payload
                .permission_mode
                .as_deref()
                .is_none_or(|mode| ASKING_MODES.contains(&mode)),
            HookEvent::GeminiTool => gemini_prompt::is_usable(self.workspace.base()).await,
            HookEvent::ClaudePermission
            | HookEvent::CodexPermission
            | HookEvent::CursorShell
            | HookEvent::CursorMcp => true,
            HookEvent::CodexTool | HookEvent::CursorRead | HookEvent::CursorTool => false,
        }
    }
}

/// With no wait, it is ready at once, which even a timer of zero is not.
fn stop_after(wait: Option<Duration>) -> Stop<'static> {
    match wait {
        Some(wait) => Box::pin(tokio::time::sleep(wait)),
        None => Box::pin(std::future::ready(())),
    }
}
