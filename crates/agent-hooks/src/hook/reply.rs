use std::fmt;

use serde_json::{Map, Value, json};

use super::{answer::Answer, event::HookEvent};
use crate::Agent;

/// What a hook prints, in its agent's dialect. It may be empty, and the exit status is always 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply(Option<Value>);

impl Reply {
    /// Denies a call that could not be read. `sent` is only searched for the event's name, which
    /// shapes the reply.
    pub fn denial(agent: Agent, sent: &[u8], reason: &str) -> Self {
        let is_at_prompt = names_permission_request(&String::from_utf8_lossy(sent));
        let event = match agent {
            Agent::ClaudeCode | Agent::Codex if is_at_prompt => HookEvent::ClaudePermission,
            Agent::ClaudeCode | Agent::Codex => HookEvent::ClaudeTool,
            Agent::Gemini => HookEvent::GeminiTool,
            Agent::Cursor => HookEvent::CursorShell,
        };
        Self::of(event, Answer::Deny(reason.to_owned()))
    }

    /// Sends Claude Code's plan back, or else decides nothing, so that its user is asked as ever.
    /// Either text may be empty.
    pub fn to_plan(is_sent_back: bool, for_agent: &str, for_user: &str) -> Self {
        let mut reply = Map::new();
        if is_sent_back {
            if let Value::Object(denial) = before_tool("deny", for_agent) {
                reply = denial;
            }
        } else if !for_agent.is_empty() {
            let context = json!({"hookEventName": "PreToolUse", "additionalContext": for_agent});
            reply.insert("hookSpecificOutput".to_owned(), context);
        }
        if !for_user.is_empty() {
            reply.insert("systemMessage".to_owned(), for_user.into());
        }
        Self((!reply.is_empty()).then(|| reply.into()))
    }

    pub(super) fn of(event: HookEvent, answer: Answer) -> Self {
        Self(match event {
            HookEvent::ClaudeTool => answer
                .word_and_reason()
                .map(|(word, reason)| before_tool(word, &reason)),
            // Codex rejects any decision but a denial here, and then runs the call.
            HookEvent::CodexTool => match answer.word_and_reason() {
                Some(("deny", reason)) => Some(before_tool("deny", &reason)),
                _ => None,
            },
            HookEvent::ClaudePermission | HookEvent::CodexPermission => at_prompt(answer),
            HookEvent::GeminiTool => gemini(answer),
            HookEvent::CursorShell
            | HookEvent::CursorMcp
            | HookEvent::CursorRead
            | HookEvent::CursorTool => Some(cursor(event, answer)),
        })
    }
}

/// Whether a text, which may be broken JSON, has `"hook_event_name": "PermissionRequest"`.
fn names_permission_request(payload: &str) -> bool {
    let Some((_, after_key)) = payload.split_once("\"hook_event_name\"") else {
        return false;
    };
    let value = after_key.trim_start_matches([':', ' ', '\t', '\r', '\n']);
    value.starts_with("\"PermissionRequest\"")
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
    Some(json!({"hookSpecificOutput": {
        "hookEventName": "PermissionRequest",
        "decision": decision,
    }}))
}

fn gemini(answer: Answer) -> Option<Value> {
    Some(match answer.word_and_reason()? {
        ("allow", _) => json!({"decision": "allow"}),
        (word, reason) => json!({"decision": word, "reason": reason, "systemMessage": reason}),
    })
}

/// Cursor takes silence for a failure, so having no opinion is spelt `ask`, which skips none of its
/// checks.
fn cursor(event: HookEvent, answer: Answer) -> Value {
    match answer.word_and_reason() {
        Some(("allow", _)) => json!({"permission": "allow"}),
        Some((word, reason)) => {
            json!({"permission": word, "user_message": reason, "agent_message": reason})
        }
        // The file has been read by now, and this event has no `ask`.
        None if event == HookEvent::CursorRead => json!({"permission": "allow"}),
        None => json!({"permission": "ask"}),
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(reply) => writeln!(f, "{reply}"),
            None => Ok(()),
        }
    }
}
