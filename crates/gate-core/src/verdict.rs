use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer of a check. Several combine by [`Ord::max`]. There is no default, on purpose.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing was found.
    Pass,
    /// Warnings only: the work goes on.
    Flag,
    /// A person must decide.
    Pending,
    /// The work must not take effect.
    Fail,
    /// The check could not be made.
    Error,
}

impl Verdict {
    /// Whether the work may take effect.
    pub fn proceeds(self) -> bool {
        self <= Self::Flag
    }

    /// The exit status of a process that ends on this verdict.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass | Self::Flag => 0,
            Self::Fail => 1,
            Self::Error => 2,
            Self::Pending => 3,
        }
    }
}

/// How much a finding weighs, from lightest to heaviest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// No effect on the verdict.
    Info,
    /// Flags the check.
    Warning,
    /// Fails the check.
    Error,
}

impl Severity {
    /// The verdict that a finding of this severity calls for.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Info => Verdict::Pass,
            Self::Warning => Verdict::Flag,
            Self::Error => Verdict::Fail,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
