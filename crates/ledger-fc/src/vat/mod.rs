//! The gate that works out the CA3 from the books, and sets the prepared one against it.
//!
//! `classify` gives each line of an invoice its boxes, `timing` finds how much of it falls in the
//! period, `declaration` adds up the boxes, and `compare` reports those that differ.

mod books;
mod check;
mod classify;
mod compare;
mod config;
mod declaration;
mod doubt;
mod entries;
mod part;
mod period;
mod previous;
mod report;
mod rules;
mod timing;

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::config::{Basis, Rounding, VatConfig};

/// Compares a prepared CA3, box by box, with the one that the books give.
#[derive(Debug, Clone, Copy, Default)]
pub struct VatGate;

/// The input of [`VatGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct VatInput {
    /// The prepared CA3: a JSON object from box to amount, or a CSV or xlsx table.
    pub prepared: Artifact,
    /// A snapshot of the books, taken after the period's end.
    pub snapshot: Artifact,
    /// The CA3 filed for the period before. Its line 27 is the credit carried in.
    pub previous: Option<Artifact>,
}

impl VatInput {
    /// A prepared return, and the books.
    pub fn new(prepared: Artifact, snapshot: Artifact) -> Self {
        Self {
            prepared,
            snapshot,
            previous: None,
        }
    }
}

#[async_trait]
impl Gate for VatGate {
    type Config = VatConfig;
    type Input = VatInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "vat",
        1,
        "Is the prepared VAT return the one that the books give?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .request_settings(&["period", "basis", "rounding"]);

    async fn check(
        &self,
        input: VatInput,
        config: &VatConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| check::check(&input, &config, cx))
            .await
    }
}
