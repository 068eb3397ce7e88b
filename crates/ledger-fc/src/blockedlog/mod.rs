//! The gate for BlockedLog, Dolibarr's signed log of invoices and payments.

mod chain;
mod faults;
mod rules;
mod wording;

use std::{fmt, sync::Arc};

use gate_core::{About, Artifact, Context, Gate, GateError, NoEvent, Outcome, async_trait, say};
use gate_dolibarr::{Snapshot, blockedlog::Export};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::chain::Secrets;
use crate::snapshot;

const MOST_BYTES: u64 = 1 << 30;

/// Checks an export of the log against its signatures, and against the books.
///
/// By default, the secrets are read from `DOLIBARR_SALT` and `DOLIBARR_HMAC_KEY` at each check.
#[derive(Clone, Default)]
pub struct BlockedLogGate {
    secrets: Option<Secrets>,
}

impl BlockedLogGate {
    /// A gate with secrets from elsewhere: V1's salt and V2's key. Leave empty the one that the log
    /// does not use.
    pub fn with_secrets(salt: impl Into<String>, key: impl Into<String>) -> Self {
        Self {
            secrets: Some(Secrets {
                salt: salt.into(),
                key: key.into(),
            }),
        }
    }
}

impl fmt::Debug for BlockedLogGate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockedLogGate").finish_non_exhaustive()
    }
}

/// The input of [`BlockedLogGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BlockedLogInput {
    /// The CSV from BlockedLog's admin page, as it was downloaded.
    pub export: Artifact,
    /// A snapshot taken after the export, to compare the invoices with their rows.
    pub snapshot: Option<Artifact>,
}

impl BlockedLogInput {
    /// An export, and perhaps a snapshot.
    pub fn new(export: Artifact, snapshot: Option<Artifact>) -> Self {
        Self { export, snapshot }
    }
}

/// The settings of [`BlockedLogGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct BlockedLogConfig {
    /// The server's zone, such as Europe/Paris. A V1 export needs it, unless the snapshot names it.
    pub timezone: Option<String>,
    /// A signature seen earlier, such as last month's `summary.head`. Without it, a cut-off tail
    /// does not show.
    pub head: Option<String>,
    /// For a firm that cannot get its secret: checks all but the signatures, and flags that.
    pub skip_signatures: bool,
}

#[async_trait]
impl Gate for BlockedLogGate {
    type Config = BlockedLogConfig;
    type Input = BlockedLogInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "blockedlog",
        3,
        "Is Dolibarr's signed log intact, and do the books agree with it?",
        rules::ALL,
    )
    .details(include_str!("about.md"))
    .duty()
    .request_settings(&["head", "timezone"]);

    async fn check(
        &self,
        input: BlockedLogInput,
        config: &BlockedLogConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let settings = config.clone();
        let inputs = Arc::new(cx.blocking(move |_| Inputs::read(input, &settings)).await?);
        let broken = if config.skip_signatures {
            None
        } else {
            // The answer is recorded and the secrets are not, so a replay needs none.
            let inputs = Arc::clone(&inputs);
            let secrets = self.secrets.clone();
            let verify = cx.blocking(move |cx| {
                inputs.verify(&secrets.unwrap_or_else(Secrets::from_environment), cx)
            });
            Some(cx.ask("blockedlog", "broken rows", verify).await?)
        };
        cx.blocking(move |cx| Ok(inputs.outcome(broken.as_deref(), cx)))
            .await
    }
}

/// The inputs and settings, read.
struct Inputs {
    input: BlockedLogInput,
    export: Export,
    snapshot: Option<Snapshot>,
    zone: Option<TimeZone>,
    head: Option<String>,
}

impl Inputs {
    fn read(input: BlockedLogInput, config: &BlockedLogConfig) -> Result<Self, GateError> {
        let head = config.head.as_deref().map(read_head).transpose()?;
        let zone = config.timezone.as_deref().map(read_zone).transpose()?;
        let export = read_export(&input.export)?;
        let snapshot = input.snapshot.as_ref().map(read_books).transpose()?;
        let snapshot_zone = snapshot
            .as_ref()
            .and_then(|books| books.timezone.as_deref());
        let zone = zone.or_else(|| TimeZone::get(snapshot_zone?).ok());
        Ok(Self {
            input,
            export,
            snapshot,
            zone,
            head,
        })
    }

    fn verify(&self, secrets: &Secrets, cx: &Context) -> Result<Vec<usize>, GateError> {
        let zone = match &self.zone {
            _ if self.export.is_utc => TimeZone::UTC,
            Some(zone) => zone.clone(),
            None => {
                let hint = self
                    .export
                    .rows
                    .first()
                    .map(chain::zone_hint)
                    .unwrap_or_default();
                let why =
                    format!("set `timezone` to the server's zone, such as Europe/Paris{hint}");
                return Err(chain::unverified(why));
            }
        };
        chain::broken_rows(&self.export, &zone, secrets, cx)
    }

    fn outcome(&self, broken: Option<&[usize]>, cx: &Context) -> Outcome {
        let export = &self.export;
        let lang = cx.scope().lang;
        let mut faults = faults::in_log(export, broken, self.head.as_deref());
        let mut compared = None;
        if let Some(snapshot) = &self.snapshot {
            let (more, count) =
                faults::against_books(export, &snapshot.invoices, self.zone.as_ref());
            faults.extend(more);
            compared = Some(count);
        }

        let export_name = self.input.export.name();
        let snapshot_name = self.input.snapshot.as_ref().map_or("", Artifact::name);
        let mut findings = cx.findings();
        for fault in &faults {
            findings.push(wording::finding(fault, export_name, snapshot_name, lang));
        }
        if let (Some(snapshot), Some(artifact)) = (&self.snapshot, &self.input.snapshot) {
            snapshot::report_warnings(
                snapshot,
                artifact,
                &rules::PARTIAL_SNAPSHOT,
                lang,
                &mut findings,
            );
        }

        let rows = export.rows.len();
        let last = export.rows.last();
        let verified = broken.map_or(0, |broken| rows.saturating_sub(broken.len()));
        let head = last.map(|row| &*row.signature);
        Outcome::from(findings)
            .summary("rows", rows)
            .summary("verified", verified)
            .summary("head", head)
            .summary("headId", last.map(|row| row.id))
            .summary("invoicesCompared", compared)
            .highlight(
                say!(lang, "Rows verified", "Lignes vérifiées"),
                format!("{} / {}", lang.number(verified), lang.number(rows)),
            )
            .highlight(
                say!(lang, "Head to keep", "Signature à conserver"),
                head.unwrap_or_default(),
            )
    }
}

fn read_head(text: &str) -> Result<String, GateError> {
    let head = text.trim().to_ascii_lowercase();
    if ![32, 64].contains(&head.len()) || hex::decode(&head).is_err() {
        return Err(GateError::Setting(
            "`head` must be a whole signature, as in `summary.head`".to_owned(),
        ));
    }
    Ok(head)
}

fn read_zone(name: &str) -> Result<TimeZone, GateError> {
    TimeZone::get(name.trim()).map_err(|_| {
        GateError::Setting(format!(
            "`timezone`: `{name}` is not a zone like Europe/Paris"
        ))
    })
}

fn read_export(artifact: &Artifact) -> Result<Export, GateError> {
    let export = Export::read(&artifact.read(MOST_BYTES)?);
    let export =
        export.map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))?;
    if export.rows.is_empty() {
        Err(holds_no("row", artifact))
    } else {
        Ok(export)
    }
}

fn read_books(artifact: &Artifact) -> Result<Snapshot, GateError> {
    let books = snapshot::read(artifact)?;
    if books.invoices.is_empty() {
        Err(holds_no("customer invoice", artifact))
    } else {
        Ok(books)
    }
}

fn holds_no(item: &str, artifact: &Artifact) -> GateError {
    GateError::Input(format!(
        "{}: it holds no {item}, so there is nothing to check",
        artifact.name()
    ))
}
