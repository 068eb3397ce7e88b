mod table;

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{
    About, Artifact, ColumnKind::Text, Context, Finding, Gate, GateError, NoEvent, Outcome, Rule,
    Table, async_trait, did_you_mean, say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use table::{Case, gist};

const DIFFERS: Rule = Rule::error(
    "degraded-mode/differs",
    "A function did not behave as expected",
    "Mend the fallback, or correct the table if the behaviour is the one you want.",
)
.french("Une fonction ne s'est pas comportée comme prévu", "Réparez le repli, ou corrigez le tableau.")
.details("The texts are compared without regard to letter case, spacing or a final full stop. Every observation of a row must match.");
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
        1,
        "With a tier down, did each function behave as the table says?",
        &[DIFFERS, NOT_EXERCISED, UNLISTED],
    )
    .details(
        "The columns may also be named in French: `niveau`, `fonction`, `attendu`, `observé`. A blank tier repeats the \
         one above. One file with all four columns can serve as both inputs. Each file holds at most 8 MiB.",
    )
    .request_settings(&["tiers"]);

    async fn check(
        &self,
        input: DegradedModeInput,
        config: &Self::Config,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| {
            let expected = table::read(&input.expected, table::EXPECTED)?;
            if expected.is_empty() {
                return Err(GateError::Input(format!(
                    "{} has no row to check",
                    input.expected.name()
                )));
            }
            compare(
                &expected,
                &table::read(&input.observed, table::OBSERVED)?,
                &required(&expected, &config)?,
                cx,
            )
        })
        .await
    }
}

/// The tiers whose rows must all be exercised.
fn required(expected: &[Case], config: &DegradedModeConfig) -> Result<BTreeSet<String>, GateError> {
    let known = BTreeSet::from_iter(expected.iter().map(|case| gist(&case.tier)));
    let named = BTreeSet::from_iter(config.tiers.iter().map(|tier| gist(tier)));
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
) -> Result<Outcome, GateError> {
    let (lang, mut findings) = (cx.scope().lang, cx.findings());
    let mut seen = BTreeMap::<_, Vec<&Case>>::new();
    observed
        .iter()
        .filter(|case| !case.behaviour.is_empty())
        .for_each(|case| seen.entry(case.key()).or_default().push(case));
    let columns = lang.pick(
        ["Tier", "Function", "Expected", "Observed"],
        ["Niveau", "Fonction", "Attendu", "Observé"],
    );
    let mut table = Table::new(
        lang.pick("Degraded modes", "Modes dégradés"),
        columns.map(|name| (name, Text)),
    );
    let (mut listed, mut exercised, mut held) = (BTreeSet::new(), 0, 0);
    for case @ Case {
        tier,
        function,
        behaviour,
        place,
    } in expected
    {
        if behaviour.is_empty() {
            return Err(GateError::Input(format!(
                "{place}: no behaviour is expected of `{function}`"
            )));
        }
        if !listed.insert(case.key()) {
            return Err(GateError::Input(format!(
                "{place}: `{function}` is listed twice for `{tier}`"
            )));
        }
        let tries = seen.remove(&case.key()).unwrap_or_default();
        if tries.is_empty() && required.contains(&gist(tier)) {
            let message = say!(
                lang,
                "`{function}` was not tried with `{tier}` down",
                "`{function}` n'a pas été essayée sans `{tier}`"
            );
            findings.push(
                Finding::worded(&NOT_EXERCISED, message, lang)
                    .at(place.clone())
                    .identified_by(case.identity()),
            );
        }
        let wrong = Vec::from_iter(
            tries
                .iter()
                .filter(|tried| gist(&tried.behaviour) != gist(behaviour)),
        );
        for tried @ Case {
            behaviour: did,
            place,
            ..
        } in &wrong
        {
            let message = say!(
                lang,
                "with `{tier}` down, `{function}` gave \"{did}\", and the table says \"{behaviour}\"",
                "sans `{tier}`, `{function}` a donné « {did} », et le tableau prévoit « {behaviour} »"
            );
            findings.push(
                Finding::worded(&DIFFERS, message, lang)
                    .at(place.clone())
                    .identified_by(tried.identity()),
            );
        }
        exercised += usize::from(!tries.is_empty());
        held += usize::from(!tries.is_empty() && wrong.is_empty());
        let shown = wrong
            .first()
            .copied()
            .or(tries.first())
            .map(|tried| tried.behaviour.clone());
        table.rows.push(vec![
            tier.clone(),
            function.clone(),
            behaviour.clone(),
            shown.unwrap_or_default(),
        ]);
    }
    for tried @ Case {
        tier,
        function,
        place,
        ..
    } in seen.into_values().flatten()
    {
        let message = say!(
            lang,
            "the table has no row for `{function}` with `{tier}` down",
            "le tableau ne prévoit rien pour `{function}` sans `{tier}`"
        );
        findings.push(
            Finding::worded(&UNLISTED, message, lang)
                .at(place.clone())
                .identified_by(tried.identity()),
        );
    }
    Ok(Outcome::from(findings)
        .summary("rows", expected.len())
        .summary("exercised", exercised)
        .summary("held", held)
        .highlight(
            lang.pick("Rows that held", "Lignes vérifiées"),
            format!("{held} / {}", expected.len()),
        )
        .table(table))
}
