//! Do the books hold exactly what the manifest drafted?

use gate_core::{
    About, Artifact, Context, Gate, GateError, NoConfig, NoEvent, Outcome, Rule, async_trait, say,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SnapshotPair, details, report_discrepancies};
use crate::{
    audit::Audit,
    changes::{self, Impact},
    file::File,
    manifest::{self, Step},
    profile::Profile,
    report::{Report, Side},
};

/// Compares what a run created with what its manifest drafted, to the cent.
#[derive(Debug, Clone, Copy, Default)]
pub struct DeltaGate;

/// The input of [`DeltaGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeltaInput {
    /// The writes: a JSON array of `{method, path, body}` or of `{op, ref, input}`.
    pub manifest: Artifact,
    /// A snapshot of the books before the writes.
    pub before: Artifact,
    /// A snapshot of the books after them.
    pub after: Artifact,
    /// The ERP's grammar and fields, in TOML. By default, Dolibarr's.
    pub profile: Option<Artifact>,
}

impl DeltaInput {
    /// The inputs that the gate cannot do without.
    pub fn new(manifest: Artifact, before: Artifact, after: Artifact) -> Self {
        Self {
            manifest,
            before,
            after,
            profile: None,
        }
    }
}

#[async_trait]
impl Gate for DeltaGate {
    type Config = NoConfig;
    type Input = DeltaInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "delta",
        5,
        "Do the books hold exactly what the manifest drafted?",
        RULES,
    )
    .details(details!("delta.md"));

    async fn check(
        &self,
        input: DeltaInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        cx.blocking(move |cx| check(&input, cx)).await
    }
}

fn check(input: &DeltaInput, cx: &Context) -> Result<Outcome, GateError> {
    let profile = Profile::load(input.profile.as_ref())?;
    let lang = cx.scope().lang;
    let books = SnapshotPair::read(&input.before, &input.after, &profile, cx)?;
    let SnapshotPair { before, after, .. } = &books;
    if after.is_empty() {
        books.needs_invoices(Side::After)?;
    }

    let file = File::manifest(&input.manifest)?;
    let steps = manifest::read(&file, &profile, &after.zone)?;
    if !steps.iter().any(Step::writes) {
        return Err(file.refused("it holds no write, so there is nothing to check"));
    }

    let changes = changes::between(before, after);
    let mut audit = Audit::new(&steps, before, after, &changes, lang);
    let mut report = Report::new(cx);
    report_discrepancies(
        &mut audit,
        [&MISSING, &MISMATCH, &UNPREDICTABLE],
        &mut report,
    );
    let ending = say!(
        lang,
        ", which was not drafted",
        ", ce qui n'était pas prévu"
    );
    for change in changes.iter().filter(|change| !audit.explains(change)) {
        let rule = if change.impact == Impact::Detail {
            &DETAIL
        } else {
            &UNEXPECTED
        };
        report.push(rule, change.fault(before, after, &ending, lang));
    }
    report.place_in_manifest(&file);
    Ok(books.conclude(report, [&NOT_CHECKED, &PARTIAL_SNAPSHOT], changes.len(), cx))
}

const RULES: &[Rule] = &[
    MISMATCH,
    MISSING,
    UNEXPECTED,
    UNPREDICTABLE,
    DETAIL,
    NOT_CHECKED,
    PARTIAL_SNAPSHOT,
];

const MISMATCH: Rule = super::mismatch("delta/mismatch");
const MISSING: Rule = super::missing("delta/missing");
const UNPREDICTABLE: Rule = super::unpredictable("delta/unpredictable");
const DETAIL: Rule = super::detail("delta/detail");
const NOT_CHECKED: Rule = super::not_checked("delta/not-checked");
const PARTIAL_SNAPSHOT: Rule = gate_dolibarr::warning::rule("delta/partial-snapshot");

const UNEXPECTED: Rule = Rule::error(
    "delta/unexpected",
    "The books changed in a way that was not drafted",
    "Look for a write sent twice, or another writer.",
)
.french(
    "Les comptes ont changé sans que ce soit prévu",
    "Cherchez une écriture envoyée deux fois, ou un autre auteur.",
)
.details("No operation of the manifest accounts for a new record or a changed field.");
