use std::fmt;

use gate_values::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::setting::date;

/// The settings of [`FecGate`](super::FecGate).
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FecConfig {
    /// The tax regime, which sets the required fields: BIC, COM, BAT or BNCT. An XML file's schema
    /// overrides it.
    pub regime: Regime,
    /// The first day of the financial year, such as 2025-01-01. The file's name gives only the
    /// last.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub opening: Option<Date>,
    /// The last day of the year, for a file whose name does not give it. Of the two, the earlier
    /// counts.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub closing: Option<Date>,
    /// For a mid-year export: blank validation dates give one warning, and no error.
    pub provisional: bool,
    /// List the faults of a habit one by one, up to `max_findings`, in place of one finding.
    pub every_fault: bool,
}

/// A tax regime, by Test Compta Demat's code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Regime {
    /// BIC or IS: 18 fields.
    #[default]
    Bic,
    /// BNC or BA kept on commercial rules: 18 fields.
    Com,
    /// BA on a cash basis: 21 fields.
    Bat,
    /// BNC on a cash basis: 22 fields.
    Bnct,
}

impl Regime {
    pub(super) const ALL: [Self; 4] = [Self::Bic, Self::Com, Self::Bat, Self::Bnct];
}

impl fmt::Display for Regime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl<'de> Deserialize<'de> for Regime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let code = String::deserialize(deserializer)?;
        let known = Self::ALL
            .into_iter()
            .find(|regime| regime.to_string().eq_ignore_ascii_case(code.trim()));
        known.ok_or_else(|| D::Error::unknown_variant(&code, &["BIC", "COM", "BAT", "BNCT"]))
    }
}
