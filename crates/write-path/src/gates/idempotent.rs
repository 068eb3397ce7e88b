//! Did the second pass change nothing?

use gate_core::{
    About, Artifact, Context, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, async_trait, say,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SnapshotPair, details};
use crate::{
    changes,
    profile::Profile,
    report::{Report, Side},
};

/// Proves that a manifest's second pass was a no-op.
#[derive(Debug, Clone, Copy, Default)]
pub struct IdempotentGate;

/// The input of [`IdempotentGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct IdempotentInput {
    /// A snapshot of the books after the first pass.
    pub before: Artifact,
    /// A snapshot of the books after the second.
    pub after: Artifact,
    /// The ERP's grammar and fields, in TOML. By default, Dolibarr's.
    pub profile: Option<Artifact>,
}

impl IdempotentInput {
    /// The inputs that the gate cannot do without.
    pub fn new(before: Artifact, after: Artifact) -> Self {
        Self {
            before,
            after,
            profile: None,
        }
    }
}

#[async_trait]
impl Gate for IdempotentGate {
    type Config = NoConfig;
    type Input = IdempotentInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "idempotent",
        4,
        "Did the second pass change nothing?",
        RULES,
    )
    .details(details!("idempotent.md"));

    async fn check(
        &self,
        input: IdempotentInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        cx.blocking(move |cx| check(&input, cx)).await
    }
}

fn check(input: &IdempotentInput, cx: &Context) -> Result<Outcome, GateError> {
    let profile = Profile::load(input.profile.as_ref())?;
    let lang = cx.scope().lang;
    let books = SnapshotPair::read(&input.before, &input.after, &profile, cx)?;
    books.needs_invoices(Side::Before)?;
    books.needs_invoices(Side::After)?;

    let changes = changes::between(&books.before, &books.after);
    let mut report = Report::new(cx);
    let ending = say!(lang, ", on the second pass", ", au second passage");
    for change in &changes {
        report.push(
            &CHANGED,
            change.fault(&books.before, &books.after, &ending, lang),
        );
    }
    Ok(books.conclude(report, [&NOT_CHECKED, &PARTIAL_SNAPSHOT], changes.len(), cx))
}

const RULES: &[Rule] = &[CHANGED, NOT_CHECKED, PARTIAL_SNAPSHOT];

const CHANGED: Rule = Rule::error(
    "idempotent/changed",
    "The second pass changed the books",
    "Look for the record before writing it: the ERP accepts duplicates.",
)
.french(
    "Le second passage a modifié les comptes",
    "Cherchez la pièce avant de l'écrire : l'ERP accepte les doublons.",
)
.details("A record was added, removed or changed between the two snapshots.");

const NOT_CHECKED: Rule = super::not_checked("idempotent/not-checked");
const PARTIAL_SNAPSHOT: Rule = gate_dolibarr::warning::rule("idempotent/partial-snapshot");
