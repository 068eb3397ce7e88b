//! The gate for a FEC, the export of one year of French books that the tax office may demand.

mod books;
mod cell;
mod check;
mod config;
mod excerpts;
mod faults;
mod field;
mod flat;
#[cfg(feature = "coherence")]
pub(crate) mod lines;
mod name;
mod overlooked;
mod posting;
mod rules;
mod stream;
mod summary;
mod tcd;
mod unbalanced;
mod wording;
mod xml;

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait};
use schemars::JsonSchema;
use serde::Deserialize;

pub use config::{FecConfig, Regime};

/// Checks a FEC against the law, against double entry, and as the tax office's own checker would.
#[derive(Debug, Clone, Copy, Default)]
pub struct FecGate;

/// The input of [`FecGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FecInput {
    /// The FEC, flat or XML. Give all the parts of a split year, and they are checked as one.
    pub file: Vec<Artifact>,
}

impl FecInput {
    /// A FEC, or the parts of one.
    pub fn new(files: impl IntoIterator<Item = Artifact>) -> Self {
        Self {
            file: files.into_iter().collect(),
        }
    }
}

#[async_trait]
impl Gate for FecGate {
    type Config = FecConfig;
    type Input = FecInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "fec",
        4,
        "Is this FEC lawful, and are its books sound?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .duty()
    .positional("file")
    .harmless_settings(&["regime", "opening", "closing", "every_fault"])
    .request_settings(&["regime", "opening", "closing", "provisional", "every_fault"]);

    async fn check(
        &self,
        input: FecInput,
        config: &FecConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| check::check(input.file, &config, cx))
            .await
    }
}
