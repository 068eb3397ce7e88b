//! What the gate's decision means for the agent.
//!
//! An `allow` skips the agent's own prompt, so it is given only where a grant, a person or the
//! user's tiers have spoken.

use gate_grants::{Authorization, Call};

use super::{Hook, event::HookEvent, tools::ToolKind};
use crate::{Agent, warden::TRY_AGAIN};

pub(super) enum Answer {
    Allow(String),
    Ask(String),
    Deny(String),
    /// The agent does what it would do with no hook.
    NoOpinion,
}

/// What becomes of a call that needs a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fallback {
    /// The agent asks its user.
    Prompt,
    /// A request is opened, and the call is denied for now.
    Request,
    /// A request is opened, and the call waits for its answer.
    Hold,
    /// Another hook is told more of this call, and decides it.
    OtherHook,
}

impl Answer {
    pub(super) fn of(
        authorization: Authorization,
        hook: &Hook,
        call: &Call,
        kind: ToolKind,
        fallback: Fallback,
    ) -> Self {
        match authorization {
            Authorization::Deny(reason) => Self::Deny(reason),
            Authorization::Allow(_)
                if fallback == Fallback::OtherHook || kind == ToolKind::Dialogue =>
            {
                Self::NoOpinion
            }
            Authorization::Allow(by) if by.is_tier() && !tier_allows(hook, call, kind) => {
                Self::NoOpinion
            }
            Authorization::Allow(by) => Self::Allow(format!("allowed by {by}")),
            Authorization::LeftToAgent => Self::NoOpinion,
            Authorization::Pending { reason, .. } => match fallback {
                Fallback::Prompt => Self::Ask(reason),
                Fallback::Request => {
                    Self::Deny(format!("this call needs approval: {reason}\n{TRY_AGAIN}"))
                }
                Fallback::Hold => {
                    Self::Deny(format!("nobody answered in time: {reason}\n{TRY_AGAIN}"))
                }
                Fallback::OtherHook => Self::NoOpinion,
            },
        }
    }

    /// The word that all agents use for it, and the reason as it is shown.
    pub(super) fn word_and_reason(self) -> Option<(&'static str, String)> {
        let (word, reason) = match self {
            Self::Allow(reason) => ("allow", reason),
            Self::Ask(reason) => ("ask", reason),
            Self::Deny(reason) => ("deny", reason),
            Self::NoOpinion => return None,
        };
        Some((word, format!("gate: {reason}")))
    }
}

/// Whether a call that needs no grant gets an `allow`.
fn tier_allows(hook: &Hook, call: &Call, kind: ToolKind) -> bool {
    if call.unsandboxed
        || matches!(
            hook.event,
            HookEvent::ClaudePermission | HookEvent::CodexPermission
        )
    {
        return false;
    }
    match kind {
        // Cursor asks before none of these, and has no other way to be told to go on.
        ToolKind::Read | ToolKind::Grep | ToolKind::Bookkeeping => hook.agent() == Agent::Cursor,
        // Only the user's own `[tiers]` puts any other tool this low.
        _ => true,
    }
}
