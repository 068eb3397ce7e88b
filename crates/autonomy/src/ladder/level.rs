use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

/// How much an atom is trusted, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub enum Level {
    /// Nothing is proven.
    #[default]
    A0,
    /// It has passed its golden set.
    A1,
    /// People approve its work as it is, and it resists injection.
    A2,
    /// It may act alone.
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

/// In any letter case.
impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Value::deserialize(deserializer)?;
        let text = given.as_str().unwrap_or_default();
        match text.trim().to_ascii_uppercase().as_str() {
            "A0" => Ok(Self::A0),
            "A1" => Ok(Self::A1),
            "A2" => Ok(Self::A2),
            "A3" => Ok(Self::A3),
            _ => Err(de::Error::custom(format!(
                "{given} is not a level; write A0, A1, A2 or A3"
            ))),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
