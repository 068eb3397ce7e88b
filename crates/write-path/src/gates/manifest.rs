//! May this manifest be sent to these books?

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait, say};
use gate_values::{Amount, read_date};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::details;
use crate::{
    cell::number,
    file::File,
    lint::{Settings, lint, rules},
    manifest,
    profile::Profile,
    projection::{Applied, Projection},
    report::Report,
    snapshot::{Snapshot, unknown_zone},
};

/// Rejects the writes that a production ledger must never receive, before any is sent.
#[derive(Debug, Clone, Copy, Default)]
pub struct ManifestGate;

/// The input of [`ManifestGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ManifestInput {
    /// The writes: a JSON array of `{method, path, body}` or of `{op, ref, input}`.
    pub manifest: Artifact,
    /// The books that it will be sent to, which say what is booked, validated and paid.
    pub snapshot: Option<Artifact>,
    /// The ERP's grammar and fields, in TOML. By default, Dolibarr's.
    pub profile: Option<Artifact>,
    /// For a run that is resumed: by the index of each operation that the snapshot already shows,
    /// the id that it created, as in `{"0": "12", "1": null}`.
    pub applied: Option<Artifact>,
}

impl ManifestInput {
    /// The inputs that the gate cannot do without.
    pub fn new(manifest: Artifact) -> Self {
        Self {
            manifest,
            snapshot: None,
            profile: None,
            applied: None,
        }
    }
}

/// The settings of [`ManifestGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ManifestConfig {
    /// The last day of the closed periods, such as `2030-12-31`.
    pub closed_until: Option<String>,
    /// The usual VAT rates, beside those on validated invoices. By default, mainland France's.
    pub vat_rates: Vec<Number>,
    /// The VAT to pay by the return, which the manifest's VAT payments may not exceed.
    pub vat_due: Option<Number>,
}

impl Default for ManifestConfig {
    fn default() -> Self {
        let rates = ["0", "2.1", "5.5", "10", "20"];
        Self {
            closed_until: None,
            vat_rates: rates.iter().flat_map(|rate| rate.parse()).collect(),
            vat_due: None,
        }
    }
}

impl ManifestConfig {
    fn settings(&self, zone: &TimeZone, cx: &Context) -> Result<Settings, GateError> {
        let amount = |given: &Number| -> Result<Amount, GateError> {
            number(&given.to_string())
                .ok_or_else(|| GateError::Input(format!("{given} is not a number such as 5.5")))
        };
        let day = |text: &str| {
            read_date(text, None).map_err(|_| {
                GateError::Input(format!(
                    "`closed_until` is a day such as 2030-12-31, not {text}"
                ))
            })
        };
        Ok(Settings {
            closed_until: self.closed_until.as_deref().map(day).transpose()?,
            vat_rates: self
                .vat_rates
                .iter()
                .map(amount)
                .collect::<Result<_, _>>()?,
            vat_due: self.vat_due.as_ref().map(amount).transpose()?,
            today: zone.to_datetime(cx.now()).date(),
        })
    }
}

#[async_trait]
impl Gate for ManifestGate {
    type Config = ManifestConfig;
    type Input = ManifestInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "manifest",
        6,
        "May this manifest be sent to these books?",
        rules::ALL,
    )
    .details(details!("manifest.md"))
    .request_settings(&["closed_until", "vat_rates", "vat_due"]);

    async fn check(
        &self,
        input: ManifestInput,
        config: &ManifestConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let config = config.clone();
        cx.blocking(move |cx| check(&input, &config, cx)).await
    }
}

fn check(
    input: &ManifestInput,
    config: &ManifestConfig,
    cx: &Context,
) -> Result<Outcome, GateError> {
    let profile = Profile::load(input.profile.as_ref())?;
    let lang = cx.scope().lang;
    let read = |artifact| Snapshot::read(&File::snapshot(artifact)?, &profile, cx);
    let snapshot = input.snapshot.as_ref().map(read).transpose()?;
    let zone = snapshot
        .as_ref()
        .map_or_else(unknown_zone, |snapshot| snapshot.zone.clone());
    let settings = config.settings(&zone, cx)?;

    let file = File::manifest(&input.manifest)?;
    let steps = manifest::read(&file, &profile, &zone)?;
    if steps.is_empty() {
        return Err(file.refused("it holds no operation, so there is nothing to check"));
    }
    let applied = match &input.applied {
        Some(list) => Applied::read(&File::manifest(list)?, &steps, snapshot.as_ref())?,
        None => Applied::default(),
    };

    let books = Projection::new(&steps, snapshot.as_ref(), &applied, &profile);
    let mut report = Report::new(cx);
    for (rule, fault) in lint(&steps, &books, &settings, lang) {
        report.push(rule, fault);
    }
    report.place_in_manifest(&file);

    let closed_until = match settings.closed_until {
        Some(day) => day.to_string(),
        None => say!(lang, "not set", "non renseigné"),
    };
    let mut outcome = await_confirmation(report.finish().retryable(), cx)
        .summary("operations", steps.len())
        .highlight(
            say!(lang, "Operations", "Opérations"),
            lang.number(steps.len()),
        )
        .highlight(say!(lang, "Closed until", "Clos jusqu'au"), closed_until);
    if applied.count() > 0 {
        let label = say!(lang, "Already applied", "Déjà appliquées");
        outcome = outcome.highlight(label, lang.number(applied.count()));
    }
    Ok(outcome)
}

/// Only an acknowledgement settles new bank details. A lower severity does not, nor an approval of
/// the whole manifest, in which they are easily missed.
fn await_confirmation(outcome: Outcome, cx: &Context) -> Outcome {
    let rule = rules::NEW_IBAN.id;
    if !outcome.verdict.proceeds() || outcome.counts.get(rule) == outcome.acknowledged.get(rule) {
        return outcome;
    }

    let mut lines = vec![say!(
        cx.scope().lang,
        "a person must confirm these bank details with the supplier, by a channel already known:",
        "une personne doit confirmer ces coordonnées auprès du fournisseur, par un canal déjà connu :"
    )];
    for finding in &outcome.findings {
        if finding.rule == rule && finding.acknowledged.is_none() {
            lines.push(format!("- {}", finding.message));
            lines.push(format!("  `gate ack {} --reason TEXT`", finding.id));
        }
    }
    outcome.pending().feedback(lines.join("\n"))
}
