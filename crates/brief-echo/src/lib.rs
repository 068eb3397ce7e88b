#![doc = include_str!("../README.md")]

mod brief;
mod cite;
mod coverage;
mod echo;
mod event;
pub mod feature;
mod file;
mod markup;
mod paths;
mod quote;
mod restated;
mod rules;
mod schema;
mod trace;
mod verdict;
#[cfg(feature = "workspace")]
mod workspace;

use std::fmt::Display;

use gate_core::{
    About, Arming, Artifact, Context, Gate, GateError, NoConfig, Outcome, async_trait,
};
use gate_values::text::{self, NotText};
use schemars::JsonSchema;
use serde::Deserialize;

pub use brief::{Criterion, Format, Group};
pub use event::{Alteration, BriefEchoEvent};
use file::File;
use verdict::Comparison;

const MOST_BRIEF_BYTES: u64 = 1 << 20;
const MOST_PLAN_BYTES: u64 = 16 << 20;
/// Below this, starting a thread would cost more than the check.
const QUICK_BYTES: u64 = 16 << 10;

/// Checks that a plan quotes or cites each criterion of its brief.
#[derive(Debug, Clone, Copy, Default)]
pub struct BriefEchoGate;

/// The inputs of [`BriefEchoGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BriefEchoInput {
    /// What was asked: Markdown, plain text, or an analysis in JSON.
    pub brief: Artifact,
    /// The planner's whole answer: a `brief_echo` block, or Markdown whose steps cite criteria.
    pub plan: Artifact,
}

impl BriefEchoInput {
    /// A brief, and the plan made from it.
    pub fn new(brief: Artifact, plan: Artifact) -> Self {
        Self { brief, plan }
    }
}

#[async_trait]
impl Gate for BriefEchoGate {
    type Config = NoConfig;
    type Input = BriefEchoInput;
    type Event = BriefEchoEvent;

    const ABOUT: About = About::new(
        "brief-echo",
        5,
        "Does the plan cover each criterion of its brief?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .armed_by(
        Arming::new("briefEcho", "plan", "briefEchoSource", "brief")
            .narrowing_schema(schema::narrow),
    )
    .quick_up_to(QUICK_BYTES);

    async fn check(
        &self,
        input: BriefEchoInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome<BriefEchoEvent>, GateError> {
        let is_quick = input.brief.size()? + input.plan.size()? <= QUICK_BYTES;
        let comparison = if is_quick {
            compare(&input, cx)?
        } else {
            cx.blocking(move |cx| compare(&input, cx)).await?
        };

        #[cfg(feature = "workspace")]
        let comparison = workspace::confirm(comparison, cx).await;
        Ok(comparison.into_outcome(cx))
    }
}

/// A brief that cannot be read is an error. A plan that cannot is the planner's fault, and fails.
fn compare(input: &BriefEchoInput, cx: &Context) -> Result<Comparison, GateError> {
    let brief = input.brief.read(MOST_BRIEF_BYTES)?;
    let plan = input.plan.read(MOST_PLAN_BYTES)?;

    let brief = text::decode(&brief).map_err(|error| unusable(&input.brief, error))?;
    if brief.trim().is_empty() {
        return Err(unusable(&input.brief, "it is empty"));
    }
    let (plan, undecodable) = match text::decode(&plan) {
        Ok(text) => (text, None),
        // A file of another kind simply has no block.
        Err(NotText::OtherKind(_)) => ("".into(), None),
        Err(invalid) => ("".into(), Some(invalid)),
    };

    let brief = File::new(input.brief.name(), &brief);
    let plan = File::new(input.plan.name(), &plan);
    verdict::compare(&brief, plan, undecodable, cx)
}

/// The criteria that a check reads in a brief, and the tool whose layout it has.
pub fn criteria(brief: &Artifact) -> Result<(Format, Vec<Criterion>), GateError> {
    let bytes = brief.read(MOST_BRIEF_BYTES)?;
    let text = text::decode(&bytes).map_err(|error| unusable(brief, error))?;
    let read = brief::read(&text).map_err(|error| unusable(brief, error))?;
    Ok((read.format, read.criteria))
}

fn unusable(brief: &Artifact, why: impl Display) -> GateError {
    GateError::Input(format!("the brief {} cannot be used: {why}", brief.name()))
}
