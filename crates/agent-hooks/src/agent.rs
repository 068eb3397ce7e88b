use std::{fmt, str::FromStr, time::Duration};

use crate::HookError;

/// A coding agent whose hooks are understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agent {
    /// Claude Code.
    ClaudeCode,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Cursor.
    Cursor,
}

impl Agent {
    /// Every agent.
    pub const ALL: &[Self] = &[Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Cursor];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// How long it waits for a hook that sets no time-out. Cursor documents none, so it gets the
    /// shortest.
    pub fn default_timeout(self) -> Duration {
        Duration::from_secs(match self {
            Self::ClaudeCode | Self::Codex => 600,
            Self::Gemini | Self::Cursor => 60,
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Agent {
    type Err = HookError;

    fn from_str(name: &str) -> Result<Self, HookError> {
        let found = Self::ALL
            .iter()
            .find(|agent| agent.name().eq_ignore_ascii_case(name));
        found
            .copied()
            .ok_or_else(|| HookError::Agent(name.to_owned()))
    }
}
