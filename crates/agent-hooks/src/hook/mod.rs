//! One run of a hook: what the agent sent, and what it is told.

mod call;
mod paths;
mod point;
mod reply;
mod tools;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use gate_grants::Call;
use gate_values::{json::Document, text};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Agent, HookError, Question, Ruling, Tiers, Warden, warden::TRY_AGAIN};
use point::Point;
use reply::Answer;
pub use reply::Reply;
use tools::Kind;
pub use tools::shared_tool_name;

/// In these modes Claude Code has no person answer its prompt.
const UNATTENDED_MODES: [&str; 3] = ["bypassPermissions", "auto", "dontAsk"];

/// A tool call, as an agent announced it.
#[derive(Debug)]
pub struct Hook {
    point: Point,
    sent: Sent,
}

/// What is used of all that the four agents send.
#[derive(Debug, Deserialize)]
struct Sent {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    permission_mode: Option<String>,
    cursor_version: Option<Value>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Hook {
    /// The most that an agent may send, in bytes.
    pub const MOST_BYTES: u64 = 16 << 20;

    /// Reads what the agent wrote to the hook's standard input.
    pub fn read(agent: Agent, bytes: &[u8]) -> Result<Self, HookError> {
        let unusable = |cause: &dyn std::fmt::Display| HookError::Payload(cause.to_string());
        if bytes.len() as u64 > Self::MOST_BYTES {
            return Err(unusable(&format_args!("it is over {} MiB", Self::MOST_BYTES >> 20)));
        }
        let text = text::decode(bytes).map_err(|error| unusable(&error))?;
        let document = Document::parse(&text).map_err(|error| unusable(&error))?;
        if let Some(pointer) = document.repeated_keys().first() {
            return Err(unusable(&format_args!("{pointer} is given twice")));
        }
        if !document.value().is_object() {
            return Err(unusable(&"it is not a JSON object"));
        }
        let sent = Sent::deserialize(document.value()).map_err(|error| unusable(&error))?;
        Ok(Self { point: Point::of(agent, sent.hook_event_name.as_deref())?, sent })
    }

    /// The agent's id for its session.
    pub fn session(&self) -> Option<&str> {
        [&self.sent.conversation_id, &self.sent.session_id]
            .into_iter()
            .flatten()
            .map(|id| id.trim())
            .find(|id| !id.is_empty())
    }

    /// The folder that the agent works in. The hook's own directory says nothing of it.
    pub fn folder(&self) -> Option<&Path> {
        let roots = self.sent.workspace_roots.iter().flatten();
        self.sent.cwd.iter().chain(roots).map(PathBuf::as_path).find(|folder| folder.is_absolute())
    }

    /// The call, under the tool names that all agents share.
    pub fn call(&self, tiers: &Tiers) -> Result<Call, HookError> {
        call::translate(self, tiers).map(|(call, _)| call)
    }

    /// Decides the call. With `wait`, an ungranted one is held that long for a person, and then denied.
    pub async fn answer(&self, warden: &dyn Warden, tiers: &Tiers, wait: Option<Duration>) -> Reply {
        let (call, kind) = match call::translate(self, tiers) {
            Ok(translated) => translated,
            Err(error) => return self.denial(&error.to_string()),
        };
        // Only Cursor's own hook is told the server, so only it can match a grant or open a request.
        let lacks_server = self.is_borrowed_by_cursor() && call.tool.starts_with("mcp:/");
        let wait = wait.filter(|_| !lacks_server);
        let (defer, is_for_host) = (lacks_server || wait.is_none() && self.can_ask(), self.leaves_to_host(&call, kind));
        let question = Question {
            call,
            defer,
            hook: Some(self.point.event().to_owned()),
            shares_approval: self.point.shares_approval() || self.sent.cursor_version.is_some(),
        };
        let answer = match (warden.rule(question, patience(wait)).await, wait) {
            (Ruling::Allow(_) | Ruling::Pending { .. }, _) if lacks_server => Answer::NoOpinion,
            (Ruling::Allow(by), _) if is_for_host && by.starts_with("tier:") => Answer::NoOpinion,
            (Ruling::Allow(by), _) => Answer::Allow(format!("allowed by {by}")),
            (Ruling::Deny(reason), _) => Answer::Deny(reason),
            (Ruling::Pending { reason, .. }, _) if defer => Answer::Ask(reason),
            (Ruling::Pending { reason, .. }, waited) => {
                let lead = waited.map_or("this call needs approval", |_| "nobody answered in time");
                Answer::Deny(format!("{lead}: {reason}\n{TRY_AGAIN}"))
            }
        };
        Reply::of(self.point, answer)
    }

    /// Denies the call.
    pub fn denial(&self, reason: &str) -> Reply {
        Reply::of(self.point, Answer::Deny(reason.to_owned()))
    }

    /// Cursor runs Claude Code's hooks too, with its own names for tools.
    fn is_borrowed_by_cursor(&self) -> bool {
        self.point == Point::ClaudeTool && self.sent.cursor_version.is_some()
    }

    fn can_ask(&self) -> bool {
        let is_unattended = self.sent.permission_mode.as_deref().is_some_and(|mode| UNATTENDED_MODES.contains(&mode));
        // Cursor has no prompt for the `ask` of a borrowed hook.
        self.point.can_ask() && !self.is_borrowed_by_cursor() && !(self.point == Point::ClaudeTool && is_unattended)
    }

    /// An `allow` skips the agent's own prompt, so a call that merely needs no grant must not widen what it would do.
    fn leaves_to_host(&self, call: &Call, kind: Kind) -> bool {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        // A search of a folder reads files that no rule was asked about.
        let is_file_inside = |path: &Value| {
            let within = path.as_str().map(Path::new).and_then(real).zip(self.folder().and_then(real));
            within.is_some_and(|(path, folder)| path.starts_with(folder) && !path.is_dir())
        };
        self.point.is_at_prompt()
            || kind == Kind::Dialogue
            || (kind == Kind::Read && !call.input.get("path").is_some_and(is_file_inside))
    }
}

fn patience(wait: Option<Duration>) -> crate::Stop<'static> {
    match wait {
        Some(wait) => Box::pin(tokio::time::sleep(wait)),
        None => Box::pin(std::future::ready(())),
    }
}
