use std::{fmt, str::FromStr};

use gate_core::GateError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a tool call can do. From T2 up, it needs approval.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
#[schemars(!try_from)]
pub enum Tier {
    /// An agent's own bookkeeping.
    T0,
    /// Reading.
    T1,
    /// Reaching outside.
    T2,
    /// Writing, or running a command.
    T3,
    /// What cannot be undone.
    T4,
}

impl Tier {
    const ALL: [Self; 5] = [Self::T0, Self::T1, Self::T2, Self::T3, Self::T4];

    pub(crate) fn needs_approval(self) -> bool {
        self >= Self::T2
    }

    pub(crate) fn and_below(self) -> Vec<Self> {
        Self::ALL.into_iter().filter(|tier| *tier <= self).collect()
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Tier {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let known = Self::ALL
            .into_iter()
            .find(|tier| tier.to_string().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| GateError::Input(format!("`{text}` is not a tier; they are T0 to T4")))
    }
}

impl TryFrom<String> for Tier {
    type Error = GateError;

    fn try_from(text: String) -> Result<Self, GateError> {
        text.parse()
    }
}
