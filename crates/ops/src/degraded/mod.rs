//! The `degraded-mode` gate.

mod table;

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, Lang, NoEvent, Outcome, Rule, Table, Text,
    async_trait, did_you_mean, say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::display;
use table::{Case, comparable};

const DIFFERS: Rule = Rule::error(
    "degraded-mode/differs",
    "A function did not behave as expected",
    "Mend the fallback, or correct the table if the behaviour is the one you want.",
)
.french(
    "Une fonction ne s'est pas comportée comme prévu",
    "Réparez le repli, ou corrigez le tableau.",
)
.details(
    "The texts are compared without regard to letter case, spacing or a final full stop. \
    Every observation of a row must match.",
);
const NOT_EXERCISED: Rule = Rule::error(
    "degraded-mode/not-exercised",
    "A row was not exercised",
    "Take the tier down, try the function, and write what it did.",
)
.french(
    "Une ligne n'a pas été éprouvée",
    "Coupez le niveau, essayez la fonction, et notez ce qu'elle a fait.",
)
.details("No observation has its tier and function, or the observed behaviour is blank.");
const UNLISTED: Rule = Rule::warning(
    "degraded-mode/unlisted",
    "An observation is not in the table",
    "Add its row, or mend its spelling.",
)
.french(
    "Une observation manque au tableau",
    "Ajoutez sa ligne, ou corrigez son orthographe.",
);

/// Compares what a game-day observed with the degraded-mode table.
#[derive(Debug, Clone, Copy, Default)]
pub struct DegradedModeGate;

/// The input of [`DegradedModeGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DegradedModeInput {
    /// The degraded-mode table: CSV or xlsx, with the columns tier, function and expected.
    pub expected: Artifact,
    /// What was seen, with the columns tier, function and observed.
    pub observed: Artifact,
}

impl DegradedModeInput {
    /// The two tables.
    pub fn new(expected: Artifact, observed: Artifact) -> Self {
        Self { expected, observed }
    }
}

/// The settings of [`DegradedModeGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct DegradedModeConfig {
    /// The tiers that this game-day took down. If none is named, every row must be exercised.
    pub tiers: Vec<String>,
}

#[async_trait]
impl Gate for DegradedModeGate {
    type Config = DegradedModeConfig;
    type Input = DegradedModeInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "degraded-mode",
        2,
        "With a tier down, did each function behave as the table says?",
        &[DIFFERS, NOT_EXERCISED, UNLISTED],
    )
    .details(
        "The columns may also be named in French: `niveau`, `fonction`, `attendu`, `observé`. A \
         blank tier repeats the one above. One file with all four columns can serve as both \
         inputs. Each file holds at most 8 MiB, and a CSV file is in UTF-8.",
    )
    .request_settings(&["tiers"]);

    async fn check(
        &self,
        input: DegradedModeInput,
        config: &Self::Config,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| judge(&input, &config, cx)).await
    }
}

fn judge(
    input: &DegradedModeInput,
    config: &DegradedModeConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let expected = table::read(&input.expected, &table::EXPECTED)?;
    if expected.is_empty() {
        return Err(GateError::Input(format!(
            "{} has no row to check",
            input.expected.name()
        )));
    }
    let observed = table::read(&input.observed, &table::OBSERVED)?;
    let required = required_tiers(&expected, config)?;
    validate(&expected)?;
    Ok(compare(&expected, &observed, &required, cx))
}

fn validate(expected: &[Case]) -> Result<(), GateError> {
    let mut listed = BTreeSet::new();
    for case in expected {
        let Case {
            tier,
            function,
            place,
            ..
        } = case;
        if case.behaviour.is_empty() {
            return Err(GateError::Input(format!(
                "{place}: no behaviour is expected of `{function}`"
            )));
        }
        if !listed.insert(case.key()) {
            return Err(GateError::Input(format!(
                "{place}: `{function}` is listed twice for `{tier}`"
            )));
        }
    }
    Ok(())
}

/// The tiers whose rows must all be exercised.
fn required_tiers(
    expected: &[Case],
    config: &DegradedModeConfig,
) -> Result<BTreeSet<String>, GateError> {
    let known = BTreeSet::from_iter(expected.iter().map(|case| comparable(&case.tier)));
    let named = BTreeSet::from_iter(config.tiers.iter().map(|tier| comparable(tier)));
    if let Some(tier) = named.difference(&known).next() {
        let hint = did_you_mean(tier, known.iter().map(String::as_str));
        return Err(GateError::Setting(format!(
            "the table has no tier `{tier}`; {hint}"
        )));
    }
    Ok(if named.is_empty() { known } else { named })
}

fn compare(
    expected: &[Case],
    observed: &[Case],
    required: &BTreeSet<String>,
    cx: &Context,
) -> Outcome {
    let mut observations = BTreeMap::<_, Vec<&Case>>::new();
    for case in observed {
        if !case.behaviour.is_empty() {
            observations.entry(case.key()).or_default().push(case);
        }
    }

    let lang = cx.scope().lang;
    let mut findings = cx.findings();
    let mut table = empty_table(lang);
    let mut exercised = 0_usize;
    let mut held = 0_usize;
    for case in expected {
        let (right, wrong): (Vec<&Case>, Vec<&Case>) = observations
            .remove(&case.key())
            .unwrap_or_default()
            .into_iter()
            .partition(|tried| comparable(&tried.behaviour) == comparable(&case.behaviour));
        for tried in &wrong {
            findings.push(differs(case, tried, lang));
        }

        let shown = wrong.first().or(right.first());
        if shown.is_some() {
            exercised += 1;
            held += usize::from(wrong.is_empty());
        } else if required.contains(&comparable(&case.tier)) {
            findings.push(not_exercised(case, lang));
        }
        table.rows.push(vec![
            case.tier.clone(),
            case.function.clone(),
            case.behaviour.clone(),
            shown
                .map(|tried| tried.behaviour.clone())
                .unwrap_or_default(),
        ]);
    }
    for tried in observations.into_values().flatten() {
        findings.push(unlisted(tried, lang));
    }

    Outcome::from(findings)
        .summary("rows", expected.len())
        .summary("exercised", exercised)
        .summary("held", held)
        .highlight(
            say!(lang, "Rows that held", "Lignes vérifiées"),
            format!("{held} / {}", expected.len()),
        )
        .table(table)
}

fn empty_table(lang: Lang) -> Table {
    let columns = [
        Text::new("Tier", "Niveau"),
        Text::new("Function", "Fonction"),
        Text::new("Expected", "Attendu"),
        Text::new("Observed", "Observé"),
    ];
    display::table(Text::new("Degraded modes", "Modes dégradés"), columns, lang)
}

fn differs(expected: &Case, tried: &Case, lang: Lang) -> Finding {
    let Case {
        tier,
        function,
        behaviour,
        ..
    } = expected;
    let did = &tried.behaviour;
    let message = say!(
        lang,
        "with `{tier}` down, `{function}` gave \"{did}\", and the table says \"{behaviour}\"",
        "sans `{tier}`, `{function}` a donné « {did} », et le tableau prévoit « {behaviour} »"
    );
    finding(&DIFFERS, message, tried, lang)
}

fn not_exercised(expected: &Case, lang: Lang) -> Finding {
    let Case { tier, function, .. } = expected;
    let message = say!(
        lang,
        "`{function}` was not tried with `{tier}` down",
        "`{function}` n'a pas été essayée sans `{tier}`"
    );
    finding(&NOT_EXERCISED, message, expected, lang)
}

fn unlisted(tried: &Case, lang: Lang) -> Finding {
    let Case { tier, function, .. } = tried;
    let message = say!(
        lang,
        "the table has no row for `{function}` with `{tier}` down",
        "le tableau ne prévoit rien pour `{function}` sans `{tier}`"
    );
    finding(&UNLISTED, message, tried, lang)
}

fn finding(rule: &Rule, message: String, case: &Case, lang: Lang) -> Finding {
    Finding::worded(rule, message, lang)
        .at(case.place.clone())
        .identified_by(case.identity())
}
