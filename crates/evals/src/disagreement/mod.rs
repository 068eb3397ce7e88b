//! Compares two extractions of the same documents, and watches the rate at which they differ.

mod drift;
mod tally;

use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, Outcome, Rule, async_trait, log::Query,
    phrase, say,
};
use gate_events::atoms::{self, AtomEvidence, DisagreementRun};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Comparison,
    display::{rate, share},
    evidence::{require_two_sides, with_evidence},
};
use tally::Tally;

const DRIFT: Rule = Rule::warning(
    "disagreement/drift",
    "A rate has risen by more than chance",
    "Look for what changed: a model, a prompt, a supplier's layout. Then run the golden set.",
)
.french(
    "Un taux a augmenté plus que le hasard ne l'explique",
    "Cherchez ce qui a changé : un modèle, une consigne, la mise en page d'un fournisseur. \
     Puis lancez le jeu de référence.",
);
const ESCALATED: Rule = Rule::warning(
    "disagreement/escalated",
    "A document needs a person",
    "Check these values against the document.",
)
.french(
    "Une pièce demande l'avis d'une personne",
    "Vérifiez ces valeurs sur la pièce.",
)
.details("A critical field differs, or one side has no readable output.");
const DIFFERS: Rule = Rule::info(
    "disagreement/differs",
    "A field that is not critical differs",
    "It counts in the disagreement rate.",
)
.french(
    "Un champ non critique diffère",
    "Il compte dans le taux de désaccord.",
);
const UNKNOWN_FIELD: Rule = Rule::warning(
    "disagreement/unknown-field",
    "No document has a critical field",
    "Check its spelling in `critical`.",
)
.french(
    "Un champ critique n'est dans aucune pièce",
    "Vérifiez son orthographe dans `critical`.",
);
const STRAY: Rule = Rule::warning(
    "disagreement/stray-file",
    "A file is not a case",
    "Name it CASE.json, or move it.",
)
.french(
    "Un fichier n'est pas un cas",
    "Nommez-le CAS.json, ou déplacez-le.",
);

/// Compares two extractions field by field, and flags a rise in how often they differ.
#[derive(Debug, Clone, Copy, Default)]
pub struct DisagreementGate;

/// The input of [`DisagreementGate`].
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DisagreementInput {
    /// One extraction: a folder with one CASE.json for each document.
    #[serde(default)]
    pub first: Vec<Artifact>,
    /// The other, under the same names.
    #[serde(default)]
    pub second: Vec<Artifact>,
}

impl DisagreementInput {
    /// The two extractions: files, or folders of them.
    pub fn new(first: Vec<Artifact>, second: Vec<Artifact>) -> Self {
        Self { first, second }
    }
}

/// The settings of [`DisagreementGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct DisagreementConfig {
    /// How values are compared.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The atom that extracts. Its recorded runs are then tested for drift, which needs the log.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
}

#[async_trait]
impl Gate for DisagreementGate {
    type Config = DisagreementConfig;
    type Input = DisagreementInput;
    type Event = AtomEvidence;

    const ABOUT: About = About::new(
        "disagreement",
        4,
        "Do two extractions of the same documents agree, as often as they used to?",
        &[DRIFT, ESCALATED, DIFFERS, UNKNOWN_FIELD, STRAY],
    )
    .details(include_str!("about.md"))
    .folders(&["first", "second"])
    .request_settings(&["critical", "dates", "kinds", "ordered"]);

    async fn check(
        &self,
        input: DisagreementInput,
        config: &DisagreementConfig,
        cx: &Context,
    ) -> Result<Outcome<AtomEvidence>, GateError> {
        if config.atom.is_some() {
            require_two_sides(&input.first, &input.second, cx).await?;
        }
        let comparison = config.comparison.clone();
        let Tally {
            mut run,
            squares,
            escalated,
            mut findings,
        } = cx
            .blocking(move |cx| Tally::of(&input, &comparison, cx))
            .await?;

        let earlier = match &config.atom {
            Some(atom) => earlier_runs(atom, cx).await?,
            None => Vec::new(),
        };
        let reference = drift::reference(&earlier);
        let trends = drift::trends(&run, squares, reference);
        for trend in trends.iter().filter(|trend| trend.has_risen()) {
            findings.push(drift_finding(trend));
        }

        let lang = cx.scope().lang;
        let has_risen = trends.iter().any(drift::Trend::has_risen);
        let drift = match (reference.len(), has_risen) {
            (0, _) if config.atom.is_none() => say!(
                lang,
                "not tested, for want of an `atom`",
                "non testée, faute d'`atom`"
            ),
            (0, _) => say!(
                lang,
                "not tested: this is the atom's first run",
                "non testée : c'est le premier essai de l'atome"
            ),
            (runs, true) => say!(
                lang,
                "upward (earlier runs: {runs})",
                "à la hausse (essais antérieurs : {runs})"
            ),
            (runs, false) => say!(
                lang,
                "none beyond chance (earlier runs: {runs})",
                "rien au-delà du hasard (essais antérieurs : {runs})"
            ),
        };

        let outcome = Outcome::from(findings)
            .summary("documents", run.documents)
            .summary("escalations", run.escalations)
            .summary("fields", run.fields)
            .summary("disagreements", run.disagreements)
            .summary("disagreementRate", share(run.disagreements, run.fields))
            .summary("escalationRate", share(run.escalations, run.documents))
            .summary("escalated", escalated)
            .summary("earlierRuns", reference.len())
            .summary("drift", has_risen)
            .highlight(
                say!(lang, "Fields that differ", "Champs qui diffèrent"),
                rate(run.disagreements, run.fields).get(lang),
            )
            .highlight(
                say!(lang, "Documents escalated", "Pièces à revoir"),
                rate(run.escalations, run.documents).get(lang),
            )
            .highlight(say!(lang, "Drift", "Dérive"), drift);

        let evidence = config.atom.clone().map(|atom| {
            run.atom = atom;
            AtomEvidence::DisagreementRunEvent(run)
        });
        Ok(with_evidence(outcome, evidence, cx))
    }

    fn lookup_keys(event: &AtomEvidence) -> Vec<String> {
        [event.keys(), vec![runs_key(event.atom())]].concat()
    }

    fn shared_stream(_: &AtomEvidence) -> Option<&'static str> {
        Some(atoms::STREAM)
    }
}

fn drift_finding(trend: &drift::Trend) -> Finding {
    let [now, before] = [trend.now, trend.before].map(|(part, whole)| rate(part, whole));
    let message = phrase!(
        "the {} rate is {now}, up from {before} (p = {:.1e})",
        "le taux {:#} est de {now:#}, contre {before:#} auparavant (p = {:.1e})",
        trend.name,
        trend.p_value
    );
    Finding::new(&DRIFT, message)
}

/// A lookup key that finds an atom's runs without reading its items.
fn runs_key(atom: &str) -> String {
    format!("disagreement:{atom}")
}

async fn earlier_runs(atom: &str, cx: &Context) -> Result<Vec<DisagreementRun>, GateError> {
    let stored = cx
        .read(Query::stream(atoms::STREAM).key(runs_key(atom)))
        .await
        .map_err(|error| match error {
            GateError::Unavailable(_) => GateError::Unavailable(
                "with `atom`, earlier runs are read from the log; give a session".to_owned(),
            ),
            error => error,
        })?;
    stored
        .into_iter()
        .map(|stored| Ok(stored.event.into_typed()?))
        .collect()
}
