//! A bank statement against the books, for one account over one period.

mod balances;
mod bank;
mod books;
mod check;
mod config;
mod differences;
mod explain;
mod files;
mod groups;
mod hints;
mod keys;
mod line;
pub mod manual;
mod matching;
mod pairs;
mod rules;
mod tables;
mod wording;

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait};
use schemars::JsonSchema;
use serde::Deserialize;

use config::ReconcileConfig;

/// Matches a bank statement with the books, proves the balances, and fails on whatever is left
/// unexplained.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReconcileGate;

/// The input of [`ReconcileGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReconcileInput {
    /// The statement: CAMT, OFX, MT940, CFONB 120, Qonto or Wise JSON, CSV or xlsx, zipped or not.
    /// Give every page, if it has several.
    pub bank: Vec<Artifact>,
    /// The books, as `gate dolibarr snapshot` writes them.
    pub snapshot: Artifact,
}

impl ReconcileInput {
    /// A statement and a snapshot.
    pub fn new(bank: Artifact, snapshot: Artifact) -> Self {
        Self {
            bank: vec![bank],
            snapshot,
        }
    }
}

#[async_trait]
impl Gate for ReconcileGate {
    type Config = ReconcileConfig;
    type Input = ReconcileInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "reconcile",
        4,
        "Do the bank and the books agree, line by line?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .duty()
    .stateful()
    .request_settings(&[
        "account",
        "bank_account",
        "closing",
        "days",
        "fees",
        "from",
        "opening",
        "own_accounts",
        "to",
    ]);

    async fn check(
        &self,
        input: ReconcileInput,
        config: &ReconcileConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        let manual = manual::matches(cx).await?;
        cx.blocking(move |cx| check::check(&input, &config, &manual, cx))
            .await
    }
}
