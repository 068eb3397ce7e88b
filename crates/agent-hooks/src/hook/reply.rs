use std::fmt;

use serde_json::{Value, json};

use super::point::Point;
use crate::Agent;

pub(super) enum Answer {
    Allow(String),
    Ask(String),
    Deny(String),
    /// The agent does what it would do with no hook.
    NoOpinion,
}

/// What a hook prints, in its agent's dialect. It may be empty, and the exit status is always 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply(Option<Value>);

impl Reply {
    /// Denies a call that could not be read. `sent` is only searched for the event's name, which shapes the reply.
    pub fn denial(agent: Agent, sent: &[u8], reason: &str) -> Self {
        let is_at_prompt = String::from_utf8_lossy(sent).split("\"hook_event_name\"").nth(1).is_some_and(|after| {
            after.trim_start_matches([':', ' ', '\t', '\r', '\n']).starts_with("\"PermissionRequest\"")
        });
        let point = match agent {
            Agent::ClaudeCode | Agent::Codex if is_at_prompt => Point::ClaudePermission,
            Agent::ClaudeCode | Agent::Codex => Point::ClaudeTool,
            Agent::Gemini => Point::GeminiTool,
            Agent::Cursor => Point::CursorShell,
        };
        Self::of(point, Answer::Deny(reason.to_owned()))
    }

    pub(super) fn of(point: Point, answer: Answer) -> Self {
        let (word, reason) = match answer {
            Answer::Allow(reason) => ("allow", reason),
            Answer::Ask(reason) => ("ask", reason),
            Answer::Deny(reason) => ("deny", reason),
            // Cursor may take silence for a failure.
            Answer::NoOpinion if matches!(point, Point::CursorRead | Point::CursorTool) => ("allow", String::new()),
            Answer::NoOpinion => return Self(None),
        };
        let reason = format!("gate: {reason}");
        let at_prompt =
            |decision| json!({"hookSpecificOutput": {"hookEventName": point.event(), "decision": decision}});
        Self(match (point, word) {
            // Codex rejects any other decision here, and then runs the call.
            (Point::ClaudeTool, _) | (Point::CodexTool, "deny") => Some(json!({"hookSpecificOutput": {
                "hookEventName": point.event(),
                "permissionDecision": word,
                "permissionDecisionReason": reason,
            }})),
            (Point::CodexTool, _) | (Point::ClaudePermission | Point::CodexPermission, "ask") => None,
            (Point::ClaudePermission | Point::CodexPermission, "allow") => Some(at_prompt(json!({"behavior": word}))),
            (Point::ClaudePermission | Point::CodexPermission, _) => {
                Some(at_prompt(json!({"behavior": word, "message": reason})))
            }
            (Point::GeminiTool, "allow") => Some(json!({"decision": word})),
            (Point::GeminiTool, _) => Some(json!({"decision": word, "reason": reason, "systemMessage": reason})),
            (_, "allow") => Some(json!({"permission": word})),
            (_, _) => Some(json!({"permission": word, "user_message": reason, "agent_message": reason})),
        })
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|reply| writeln!(f, "{reply}"))
    }
}
