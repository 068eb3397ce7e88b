//! Scores an atom's outputs against the right answers.

pub(crate) mod baseline;
mod rules;
pub(crate) mod score;

use gate_core::{
    About, Artifact, Context, Finding, Findings, Gate, GateError, Lang, Outcome, async_trait,
    phrase, say,
};
use gate_events::atoms::{self, AtomEvidence, GoldenRun};
use gate_values::stats::lower_bound;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{
    Comparison,
    compare::Comparer,
    display::{percent, proved, rate},
    evidence::{require_two_sides, with_evidence},
};
use baseline::Baseline;
pub use baseline::Regression;
use score::{Set, Tally};

/// How many failed cases the summary names.
const MOST_NAMED: usize = 100;

/// Scores outputs against the right answers, field by field.
#[derive(Debug, Clone, Copy, Default)]
pub struct GoldenGate;

/// The input of [`GoldenGate`].
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GoldenInput {
    /// The right answers: a folder with one CASE.json for each case.
    #[serde(default)]
    pub expected: Vec<Artifact>,
    /// The atom's outputs, under the same names.
    #[serde(default)]
    pub actual: Vec<Artifact>,
    /// A scorer's verdicts, under the same names: each an object from field to true or false.
    #[serde(default)]
    pub judged: Vec<Artifact>,
    /// The scores.json of an earlier run. Each field that was right then, and is not now, is
    /// listed.
    pub baseline: Option<Artifact>,
}

impl GoldenInput {
    /// The right answers and the outputs: files, or folders of them.
    pub fn new(expected: Vec<Artifact>, actual: Vec<Artifact>) -> Self {
        Self {
            expected,
            actual,
            judged: Vec::new(),
            baseline: None,
        }
    }
}

/// The settings of [`GoldenGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct GoldenConfig {
    /// How values are compared.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The share of critical fields that must be right.
    #[serde(deserialize_with = "bar")]
    pub bar: f64,
    /// The field that the atom sets to true when it refuses a document. It is always critical.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub refusal: Option<String>,
    /// The atom that gave the outputs. A recorded score then counts toward its autonomy, as manual
    /// evidence unless `gate eval` made them.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
    /// The version of the atom that gave them, as `gate eval` computes it.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub fingerprint: Option<String>,
}

impl Default for GoldenConfig {
    fn default() -> Self {
        Self {
            comparison: Comparison::default(),
            bar: 0.98,
            refusal: None,
            atom: None,
            fingerprint: None,
        }
    }
}

impl GoldenConfig {
    pub(crate) fn comparer(&self) -> Comparer {
        Comparer::new(&self.comparison).with_refusal(self.refusal.as_deref())
    }
}

fn bar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let bar = f64::deserialize(deserializer)
        .ok()
        .filter(|bar| *bar > 0.0 && *bar <= 1.0);
    bar.ok_or_else(|| Error::custom("a share above 0 and up to 1 is needed, such as 0.98"))
}

#[async_trait]
impl Gate for GoldenGate {
    type Config = GoldenConfig;
    type Input = GoldenInput;
    type Event = AtomEvidence;

    const ABOUT: About = About::new(
        "golden",
        4,
        "Do an atom's outputs match its golden set?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .folders(&["expected", "actual", "judged"])
    .request_settings(&["bar", "critical", "dates", "kinds", "ordered", "refusal"]);

    async fn check(
        &self,
        input: GoldenInput,
        config: &GoldenConfig,
        cx: &Context,
    ) -> Result<Outcome<AtomEvidence>, GateError> {
        if config.atom.is_some() {
            require_two_sides(&input.expected, &input.actual, cx).await?;
        }
        let config = config.clone();
        cx.blocking(move |cx| judge(&input, &config, cx)).await
    }

    fn lookup_keys(event: &AtomEvidence) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(_: &AtomEvidence) -> Option<&'static str> {
        Some(atoms::STREAM)
    }
}

fn judge(
    input: &GoldenInput,
    config: &GoldenConfig,
    cx: &Context,
) -> Result<Outcome<AtomEvidence>, GateError> {
    let set = Set::of(input)?;
    let comparer = config.comparer();
    let baseline = match &input.baseline {
        Some(file) => Baseline::read(file)?,
        None => Baseline::default(),
    };
    let mut findings = cx.findings();
    set.report_strays(&rules::STRAY, &mut findings);

    let mut failed = Vec::new();
    let mut regressions = 0_u64;
    let tally = set.score(&comparer, cx, |case| {
        if !case.is_right() && failed.len() < MOST_NAMED {
            failed.push(case.name.to_owned());
        }
        rules::report(case, &comparer, &mut findings);
        for regression in baseline.regressions(case) {
            regressions += 1;
            let at = case.file.location().pointer(&regression.field);
            findings.push(Finding::new(&rules::REGRESSION, regression.wording()).at(at));
        }
    })?;
    for regression in baseline.orphans(&set) {
        regressions += 1;
        findings.push(Finding::new(&rules::REGRESSION, regression.wording()));
    }

    let outcome = conclude(findings, &tally, config.bar, cx.scope().lang)
        .summary("failedCases", failed)
        .summary("regressions", regressions);
    Ok(with_evidence(outcome, evidence(&tally, config, cx), cx))
}

fn conclude(mut findings: Findings, tally: &Tally, bar: f64, lang: Lang) -> Outcome<AtomEvidence> {
    let Tally {
        fields,
        critical,
        documents,
        ..
    } = *tally;
    if !tally.reaches(bar) {
        let score = rate(critical.right, critical.total);
        let message = phrase!(
            "{score} of the critical fields are right, and the bar is {}",
            "{score:#} des champs critiques sont justes, et le seuil est de {:#}",
            percent(bar)
        );
        findings.push(Finding::new(&rules::BELOW_BAR, message));
    }
    Outcome::from(findings)
        .summary("passed", tally.passes(bar))
        .summary("bar", bar)
        .summary("cases", documents.total)
        .summary("fields", fields.total)
        .summary("criticalFields", critical.total)
        .summary("fieldAccuracy", fields.share())
        .summary("documentAccuracy", documents.share())
        .summary("criticalAccuracy", critical.share())
        .summary("lowerBound", lower_bound(critical.right, critical.total))
        .summary(
            "documentLowerBound",
            lower_bound(documents.right, documents.total),
        )
        .summary("wrong", tally.wrong)
        .summary("missing", tally.missing)
        .summary("invented", tally.invented)
        .summary("noOutput", tally.no_output)
        .summary("malformed", tally.malformed)
        .highlight(
            say!(lang, "Critical fields", "Champs critiques"),
            proved(critical.right, critical.total).get(lang),
        )
        .highlight(
            say!(lang, "All fields", "Tous les champs"),
            rate(fields.right, fields.total).get(lang),
        )
        .highlight(
            "Documents",
            proved(documents.right, documents.total).get(lang),
        )
        .highlight(say!(lang, "Faults", "Fautes"), tally.faults().get(lang))
}

fn evidence(tally: &Tally, config: &GoldenConfig, cx: &Context) -> Option<AtomEvidence> {
    let mut run = GoldenRun::default();
    run.atom = config.atom.clone()?;
    run.fingerprint = config.fingerprint.clone();
    run.session = cx.scope().session.clone();
    run.passed = tally.passes(config.bar);
    run.bar = config.bar;
    run.cases = tally.documents.total;
    run.document_accuracy = tally.documents.share();
    run.field_accuracy = tally.fields.share();
    run.critical_accuracy = tally.critical.share();
    run.lower_bound = lower_bound(tally.critical.right, tally.critical.total);
    Some(AtomEvidence::GoldenRunEvent(run))
}
