use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much an atom is trusted, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Level {
    /// Nothing is proven.
    #[default]
    #[serde(alias = "a0")]
    A0,
    /// It has passed its golden set.
    #[serde(alias = "a1")]
    A1,
    /// People approve its work as it is, and it resists injection.
    #[serde(alias = "a2")]
    A2,
    /// It may act alone.
    #[serde(alias = "a3")]
    A3,
}

impl Level {
    pub(crate) fn above(self) -> Option<Self> {
        match self {
            Self::A0 => Some(Self::A1),
            Self::A1 => Some(Self::A2),
            Self::A2 => Some(Self::A3),
            Self::A3 => None,
        }
    }

    pub(crate) fn below(self) -> Self {
        match self {
            Self::A0 | Self::A1 => Self::A0,
            Self::A2 => Self::A1,
            Self::A3 => Self::A2,
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
