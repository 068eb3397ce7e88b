use std::sync::Arc;

use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, Location, NoEvent, Outcome, async_trait,
};
use gate_events::summaries::{Extracted, ExtractedField, SummaryPart};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use crate::{
    Source,
    anchor::{Anchor, Found},
    card,
    claims::{Claim, Claims},
    feed,
    judge::{self, Judgement},
    ocr::{self, Reach},
    rules, source,
    value::Kind,
};

/// Finds each extracted value in its source.
#[derive(Debug, Clone, Copy, Default)]
pub struct ProvenanceGate;

/// The inputs of [`ProvenanceGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProvenanceInput {
    /// The extracted fields: {"fields": [{"name", "kind", "value"}]}, or any JSON with a map.
    pub claims: Artifact,
    /// An invoice, a mail or a bank statement. None is needed with a `feed`.
    #[serde(default)]
    pub source: Vec<Artifact>,
    /// For an extractor's own JSON: from pointer to kind, as in {"/lines/*/price": "amount"}.
    pub map: Option<Artifact>,
}

impl ProvenanceInput {
    /// Claims in the gate's own form, and their sources.
    pub fn new(claims: Artifact, sources: impl IntoIterator<Item = Artifact>) -> Self {
        Self {
            claims,
            source: sources.into_iter().collect(),
            map: None,
        }
    }
}

/// The settings of [`ProvenanceGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ProvenanceConfig {
    /// A program and its arguments, which prints a bank statement. It runs for each check, and what it prints is recorded.
    pub feed: Vec<String>,
    /// Whether a value that anchors in a saved statement fails.
    pub require_fresh: bool,
    /// Tesseract's languages, such as `fra+eng`. By default, those installed of eng, fra, deu, nld, spa and ita.
    pub ocr_languages: Option<String>,
}

#[async_trait]
impl Gate for ProvenanceGate {
    type Config = ProvenanceConfig;
    type Input = ProvenanceInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "provenance",
        2,
        "Is each extracted value really in its source?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .harmless_settings(&["require_fresh", "ocr_languages"])
    .request_settings(&["require_fresh"]);

    async fn check(
        &self,
        input: ProvenanceInput,
        config: &ProvenanceConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let Claims { fields, absent } = Claims::read(&input.claims, input.map.as_ref())?;
        let (claims, mut sources) = (
            Arc::<[Claim]>::from(fields),
            feed::pull(&config.feed, cx).await?,
        );
        for file in input.source {
            sources.extend(source::open(file, config, cx).await?);
        }
        if sources.is_empty() {
            return Err(GateError::Input(
                "there is nothing to look in: give a `--source`, or set `feed`".to_owned(),
            ));
        }
        let (mut judgement, mut sources) = weigh(&claims, sources, cx).await?;
        if let Some(reach) = worth_reading(&claims, &judgement)
            && ocr::read(&mut sources, reach, config, cx).await?
        {
            (judgement, sources) = weigh(&claims, sources, cx).await?;
        }

        let mut findings = cx.findings();
        judgement
            .findings(&claims, &sources, config.require_fresh)
            .into_iter()
            .for_each(|finding| findings.push(finding));
        for pointer in absent {
            findings.push(
                Finding::new(
                    &rules::UNREAD,
                    format!("the map names {pointer}, which the claims lack"),
                )
                .at(Location::new(input.claims.name())),
            );
        }
        let anchored = judgement.found.iter().flatten().count();
        let fields = claims.iter().zip(&judgement.found).map(field).collect();
        let mut outcome = Extracted { fields }
            .add_to(Outcome::from(findings))
            .highlight("Anchored", format!("{anchored} of {}", claims.len()))
            .table(card::table(&claims, &judgement.found, sources.len() > 1));
        outcome.retryable = anchored < claims.len();
        if cx.wants_pictures() {
            outcome.pictures = cx
                .blocking(move |_| Ok(card::pictures(&claims, &judgement.found, &sources)))
                .await?;
        }
        Ok(outcome)
    }
}

async fn weigh(
    claims: &Arc<[Claim]>,
    sources: Vec<Source>,
    cx: &Context,
) -> Result<(Judgement, Vec<Source>), GateError> {
    let claims = Arc::clone(claims);
    cx.blocking(move |cx| Ok((judge::judge(&claims, &sources, cx)?, sources)))
        .await
}

/// How far to look in pictures for what the text lacks.
fn worth_reading(claims: &[Claim], judgement: &Judgement) -> Option<Reach> {
    let lacking = claims
        .iter()
        .zip(&judgement.found)
        .filter(|(claim, found)| {
            claim.value.is_some() && found.as_ref().is_err_and(|miss| miss.seen.is_none())
        });
    let kinds = Vec::from_iter(lacking.map(|(claim, _)| claim.kind));
    let may_be_in_footer = kinds
        .iter()
        .any(|kind| matches!(kind, Kind::Iban | Kind::VatId | Kind::Text));
    (!kinds.is_empty()).then_some(if may_be_in_footer {
        Reach::All
    } else {
        Reach::Large
    })
}

fn field((claim, found): (&Claim, &Found)) -> ExtractedField {
    let mut details = Map::from_iter([("kind".to_owned(), json!(claim.kind))]);
    if let Err(miss) = found {
        let candidates = Vec::from_iter(miss.candidates.iter().map(Anchor::summary));
        details.insert("rule".to_owned(), miss.rule.id.into());
        details.insert("candidates".to_owned(), json!(candidates));
    }
    ExtractedField {
        name: claim.name.clone(),
        value: json!(claim.written),
        anchored: found.is_ok(),
        anchor: found.as_ref().ok().map(Anchor::summary),
        details,
    }
}
