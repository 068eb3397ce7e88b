//! The gate that ties a FEC to the invoices, payments and bank accounts that it was made from.

mod accounts;
mod balances;
mod bank;
mod check;
mod invoices;
mod ledger;
mod movements;
mod pairing;
mod parties;
mod period;
mod report;
mod rules;

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait};
use gate_values::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::setting::date;

/// Checks that a FEC and the books hold the same invoices and bank lines, and that no money is left
/// in suspense.
#[derive(Debug, Clone, Copy, Default)]
pub struct CoherenceGate;

/// The input of [`CoherenceGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CoherenceInput {
    /// The FEC, flat or XML. Give all the parts of a split year.
    pub fec: Vec<Artifact>,
    /// A snapshot of the books, taken when the FEC was exported.
    pub snapshot: Artifact,
}

impl CoherenceInput {
    /// A FEC or the parts of one, and a snapshot.
    pub fn new(fec: impl IntoIterator<Item = Artifact>, snapshot: Artifact) -> Self {
        Self {
            fec: fec.into_iter().collect(),
            snapshot,
        }
    }
}

/// The settings of [`CoherenceGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct CoherenceConfig {
    /// The first day that the FEC covers. By default, it covers twelve months.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub opening: Option<Date>,
    /// The last day that the FEC covers. By default, the closing date in its name.
    #[serde(deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub closing: Option<Date>,
}

#[async_trait]
impl Gate for CoherenceGate {
    type Config = CoherenceConfig;
    type Input = CoherenceInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "coherence",
        1,
        "Does the FEC hold the books' invoices and payments, and no others?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .request_settings(&["opening", "closing"]);

    async fn check(
        &self,
        input: CoherenceInput,
        config: &CoherenceConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| check::check(input, &config, cx))
            .await
    }
}
