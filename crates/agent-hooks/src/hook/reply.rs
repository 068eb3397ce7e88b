use std::fmt;

use serde_json::{Value, json};

use super::{answer::Answer, point::Point};
use crate::Agent;

/// What a hook prints, in its agent's dialect. It may be empty, and the exit status is always 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply(Option<Value>);

impl Reply {
    /// Denies a call that could not be read. `sent` is only searched for the event's name, which shapes the reply.
    pub fn denial(agent: Agent, sent: &[u8], reason: &str) -> Self {
        let is_at_prompt = String::from_utf8_lossy(sent)
            .split("\"hook_event_name\"")
            .nth(1)
            .is_some_and(|after| {
                after
                    .trim_start_matches([':', ' ', '\t', '\r', '\n'])
                    .starts_with("\"PermissionRequest\"")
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
        Self(match point {
            Point::ClaudeTool => answer
                .word_and_reason()
                .map(|(word, reason)| before_tool(word, &reason)),
            // Codex rejects any decision but a denial here, and then runs the call.
            Point::CodexTool => match answer.word_and_reason() {
                Some(("deny", reason)) => Some(before_tool("deny", &reason)),
                _ => None,
            },
            Point::ClaudePermission | Point::CodexPermission => at_prompt(answer),
            Point::GeminiTool => gemini(answer),
            Point::CursorShell | Point::CursorMcp | Point::CursorRead | Point::CursorTool => {
                Some(cursor(point, answer))
            }
        })
    }
}

fn before_tool(word: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": word,
        "permissionDecisionReason": reason,
    }})
}

/// The agent is about to ask its user, and does so unless it is answered.
fn at_prompt(answer: Answer) -> Option<Value> {
    let decision = match answer.word_and_reason()? {
        ("allow", _) => json!({"behavior": "allow"}),
        ("deny", reason) => json!({"behavior": "deny", "message": reason}),
        _ => return None,
    };
    Some(
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}),
    )
}

fn gemini(answer: Answer) -> Option<Value> {
    Some(match answer.word_and_reason()? {
        ("allow", _) => json!({"decision": "allow"}),
        (word, reason) => json!({"decision": word, "reason": reason, "systemMessage": reason}),
    })
}

/// Cursor takes silence for a failure, so having no opinion is spelt `ask`, which skips none of its checks.
fn cursor(point: Point, answer: Answer) -> Value {
    match answer.word_and_reason() {
        Some(("allow", _)) => json!({"permission": "allow"}),
        Some((word, reason)) => {
            json!({"permission": word, "user_message": reason, "agent_message": reason})
        }
        // The file has been read by now, and this event has no `ask`.
        None if point == Point::CursorRead => json!({"permission": "allow"}),
        None => json!({"permission": "ask"}),
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|reply| writeln!(f, "{reply}"))
    }
}
