#![doc = include_str!("../README.md")]

mod brief;
mod compare;
mod echo;
mod event;
mod paths;
mod rules;
mod verdict;
#[cfg(feature = "workspace")]
mod workspace;

use gate_core::{
    About, Arming, Artifact, Context, Gate, GateError, NoConfig, Outcome, async_trait,
};
use gate_values::text;
use schemars::JsonSchema;
use serde::Deserialize;

pub use event::{Alteration, BriefEchoEvent};
use verdict::Judged;

const MOST_BRIEF_BYTES: u64 = 1 << 20;
const MOST_PLAN_BYTES: u64 = 16 << 20;
/// Below this, starting a thread would cost more than the check.
const QUICK_BYTES: u64 = 16 << 10;

/// Checks that a plan's `brief_echo` block restates its brief.
#[derive(Debug, Clone, Copy, Default)]
pub struct BriefEchoGate;

/// The inputs of [`BriefEchoGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BriefEchoInput {
    /// What was asked: Markdown, plain text, or an analysis in JSON.
    pub brief: Artifact,
    /// The planner's whole answer.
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
        3,
        "Did the planner understand its brief?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .armed_by(Arming::new("briefEcho", "plan", "briefEchoSource", "brief"))
    .quick_up_to(QUICK_BYTES);

    async fn check(
        &self,
        input: BriefEchoInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome<BriefEchoEvent>, GateError> {
        let is_quick = input.brief.size()? + input.plan.size()? <= QUICK_BYTES;
        let judged = if is_quick {
            judge(&input, cx)?
        } else {
            cx.blocking(move |cx| judge(&input, cx)).await?
        };
        #[cfg(feature = "workspace")]
        let judged = workspace::ground(judged, cx).await;
        Ok(judged.into_outcome())
    }
}

fn judge(input: &BriefEchoInput, cx: &Context) -> Result<Judged, GateError> {
    let (brief, plan) = (
        input.brief.read(MOST_BRIEF_BYTES)?,
        input.plan.read(MOST_PLAN_BYTES)?,
    );
    let unusable = |cause: &dyn std::fmt::Display| {
        GateError::Input(format!(
            "the brief {} cannot be used: {cause}",
            input.brief.name()
        ))
    };
    let brief = text::decode(&brief).map_err(|error| unusable(&error))?;
    if brief.trim().is_empty() {
        return Err(unusable(&"it is empty"));
    }
    verdict::judge(
        (input.brief.name(), &brief),
        (input.plan.name(), &text::decode(&plan).unwrap_or_default()),
        cx,
    )
}
