use std::sync::Arc;

use gate_core::{
    About, Artifact, Context, Finding, Findings, Gate, GateError, Location, NoEvent, Outcome,
    async_trait, phrase, say,
};
use gate_events::summaries::{Extracted, ExtractedField, SummaryPart};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use crate::{
    Source,
    anchor::{Anchor, Found},
    claims::{Claim, Claims},
    drafts::{self, Draft},
    feed, findings,
    ocr::{self, Pictures},
    page::{DateOrder, DecimalSeparator, Notation},
    presentation, rules,
    search::{self, Results},
    source,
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
    /// A program and its arguments, which prints a bank statement. It runs for each check, and what
    /// it prints is recorded.
    pub feed: Vec<String>,
    /// Whether a value that anchors in a saved statement fails.
    pub require_fresh: bool,
    /// Tesseract's languages, such as `fra+eng`. By default, those installed of eng, fra, deu, nld,
    /// spa and ita.
    pub ocr_languages: Option<String>,
    /// How to read `04/03/2026` in a source whose other dates do not show it.
    pub dates: Option<DateOrder>,
    /// How to read `1.275` and `1,275` in a document whose other amounts do not show it.
    pub decimal_mark: Option<DecimalSeparator>,
}

#[async_trait]
impl Gate for ProvenanceGate {
    type Config = ProvenanceConfig;
    type Input = ProvenanceInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "provenance",
        7,
        "Is each extracted value really in its source?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .harmless_settings(&["require_fresh", "ocr_languages", "dates", "decimal_mark"])
    .request_settings(&["require_fresh", "dates", "decimal_mark"]);

    async fn check(
        &self,
        input: ProvenanceInput,
        config: &ProvenanceConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let claims = Claims::read(&input.claims, input.map.as_ref())?;
        let mut findings = cx.findings();
        for pointer in &claims.absent {
            let message = phrase!(
                "the map names {pointer}, which the claims lack",
                "la table de correspondance cite {pointer}, absent des valeurs annoncées"
            );
            let location = Location::new(input.claims.name());
            findings.push(Finding::new(&rules::UNREAD, message).at(location));
        }
        anchor(claims, input.source, findings, config, cx).await
    }
}

impl ProvenanceGate {
    /// Checks what is about to be booked, in place of a file of claims.
    pub async fn check_drafts(
        &self,
        drafts: Vec<Draft>,
        sources: Vec<Artifact>,
        config: &ProvenanceConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let claims = Claims::of_drafts(drafts)?;
        anchor(claims, sources, cx.findings(), config, cx).await
    }
}

async fn anchor(
    mut claims: Claims,
    files: Vec<Artifact>,
    mut all: Findings,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let sources = open_sources(files, config, cx).await?;
    sources.iter().try_for_each(Source::refuse_conflict)?;
    claims.complete_citations(&sources);
    let claims = Arc::new(claims);

    // OCR is slow, so pictures are read only for what the text lacks.
    let (mut results, mut sources) = search_in(sources, &claims, config, cx).await?;
    if let Some(pictures) = pictures_worth_reading(&claims.fields, &results)
        && ocr::read(&mut sources, pictures, config, cx).await?
    {
        (results, sources) = search_in(sources, &claims, config, cx).await?;
    }
    findings::add(&mut all, &results, &claims, &sources, config.require_fresh);

    let lang = cx.scope().lang;
    let found = results.found;
    let claimed = &claims.fields;
    let anchored = found.iter().flatten().count();
    let fields = claimed.iter().zip(&found).map(summary_field).collect();
    let mut outcome = Extracted { fields }
        .add_to(Outcome::from(all))
        .highlight(
            say!(lang, "Anchored", "Valeurs retrouvées"),
            say!(lang, "{anchored} of {}", "{anchored} sur {}", claimed.len()),
        )
        .table(presentation::table(
            claimed,
            &found,
            sources.len() > 1,
            lang,
        ));
    outcome.retryable = anchored < claimed.len();
    if cx.wants_pictures() {
        outcome.pictures = cx
            .blocking(move |_| {
                Ok(presentation::pictures(
                    &claims.fields,
                    &found,
                    &sources,
                    lang,
                ))
            })
            .await?;
    }
    Ok(outcome)
}

/// The feed's statement, then each file with its attachments.
async fn open_sources(
    files: Vec<Artifact>,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let mut sources = feed::pull(&config.feed, config.dates, cx).await?;
    for file in files {
        sources.extend(source::open(file, config, cx).await?);
    }

    if sources.is_empty() {
        return Err(GateError::Input(
            "there is nothing to look in: give a `--source`, or set `feed`".to_owned(),
        ));
    }
    Ok(sources)
}

/// The search runs on another thread, so the sources go there and come back.
async fn search_in(
    sources: Vec<Source>,
    claims: &Arc<Claims>,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<(Results, Vec<Source>), GateError> {
    let claims = Arc::clone(claims);
    let notation = Notation {
        dates: config.dates,
        decimal_mark: config.decimal_mark,
    };
    cx.blocking(move |cx| {
        let results = if claims.drafts.is_empty() {
            search::run(&claims, &sources, notation, cx)?
        } else {
            drafts::search::run(&claims, &sources, notation, cx)?
        };
        Ok((results, sources))
    })
    .await
}

/// A missing IBAN or name may be in a small footer. A missing total is only in a large picture.
fn pictures_worth_reading(claims: &[Claim], results: &Results) -> Option<Pictures> {
    let mut pictures = None;
    for (claim, found) in claims.iter().zip(&results.found) {
        let is_unseen = found.as_ref().is_err_and(|miss| miss.seen.is_none());
        if claim.value.is_some() && claim.formula.is_none() && is_unseen {
            match claim.kind {
                Kind::Iban | Kind::VatId | Kind::Text => return Some(Pictures::All),
                _ => pictures = Some(Pictures::Large),
            }
        }
    }
    pictures
}

fn summary_field((claim, found): (&Claim, &Found)) -> ExtractedField {
    let mut details = Map::from_iter([("kind".to_owned(), json!(claim.kind.name()))]);
    if let Some(title) = &claim.draft {
        details.insert("draft".to_owned(), json!(title));
    }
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
