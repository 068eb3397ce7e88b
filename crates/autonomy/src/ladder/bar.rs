use std::{fmt, str::FromStr};

use gate_core::GateError;
use serde::{Deserialize, Serialize};

/// The share of critical fields that the ladder asks of an atom's golden set. It is 98 % until an
/// operator sets it.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Bar(f64);

impl Bar {
    /// Above 0, and up to 1.
    pub fn share(self) -> f64 {
        self.0
    }
}

impl Default for Bar {
    fn default() -> Self {
        Self(0.98)
    }
}

/// Reads `0.95` or `95%`.
impl FromStr for Bar {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let text = text.trim().replace(',', ".");
        let share = match text.strip_suffix('%') {
            // Dividing by 100 could miss the nearest float, and so fail a score that is exactly at
            // the bar.
            Some(percent) => format!("{}e-2", percent.trim_end()).parse(),
            None => text.parse(),
        };
        match share {
            Ok(share) if share > 0.0 && share <= 1.0 => Ok(Self(share)),
            _ => Err(GateError::Input(
                "a bar is above 0 and up to 1, such as 0.95 or 95%".to_owned(),
            )),
        }
    }
}

impl fmt::Display for Bar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&percent(self.0))
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{} %", gate_values::stats::percentage(share))
}
