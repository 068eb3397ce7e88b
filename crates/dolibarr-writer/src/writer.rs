//! The order of things: settle, read, lint, plan, and only then write.

use std::{
    thread,
    time::{Duration, Instant},
};

use gate_core::{Artifact, Mode, Scope, Timestamp, Verdict};
use gate_dolibarr::{Client, DolibarrError};
use gate_engine::{Check, Engine};
use gate_write_path::grammar::{Profile, read_manifest};
use serde_json::Value;

use crate::{
    Outcome, WriteError, WriteReport,
    evidence::{Evidence, Found},
    journal::{Journal, Start},
    plan::{Books, Planner},
    run::Run,
    sender,
};

const MOST_BYTES: u64 = 64 << 20;
const POLL: Duration = Duration::from_millis(500);

/// Applies manifests to one Dolibarr. Its requests block the thread.
pub struct Writer {
    pub(crate) client: Client,
    settling_time: Duration,
    is_dry_run: bool,
    pub(crate) on_write: Box<dyn Fn(&WriteReport) + Send + Sync>,
}

impl Writer {
    /// How long the books are watched for a write that got no reply, unless told otherwise.
    pub const SETTLING_TIME: Duration = sender::TIMEOUT.saturating_mul(2);

    /// A writer with this client's server and key.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            settling_time: Self::SETTLING_TIME,
            is_dry_run: false,
            on_write: Box::new(|_| {}),
        }
    }

    /// Sets how long after it was sent the books are watched for a write that got no reply.
    pub fn settling_time(self, settling_time: Duration) -> Self {
        Self {
            settling_time,
            ..self
        }
    }

    /// Sets whether it only says what it would send.
    pub fn dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Listens to each write that is sent, once it is in the books.
    pub fn on_write(self, listener: impl Fn(&WriteReport) + Send + Sync + 'static) -> Self {
        Self {
            on_write: Box::new(listener),
            ..self
        }
    }

    /// Sends what the books lack of a manifest.
    ///
    /// `lint` is a check of the `manifest` gate with its settings and no input. It is enforced,
    /// whatever its mode. The engine's log holds the journal.
    pub async fn apply(
        &self,
        manifest: &Artifact,
        lint: Check,
        engine: &Engine,
        scope: &Scope,
    ) -> Result<Outcome, WriteError> {
        // Read once, so that the bytes that are linted are those that are sent.
        let manifest = Artifact::from_bytes(manifest.name(), manifest.read(MOST_BYTES)?);
        let profile = Profile::load(None)?;
        read_manifest(&manifest, &profile, None)?;

        let mut journal = Journal::open(engine, self.client.api_url()).await?;
        if !self.is_dry_run {
            self.settle_unfinished(&mut journal).await?;
        }

        let capture = self.client.snapshot(|_| {})?;
        let snapshot = Artifact::from_bytes("snapshot", capture.json.to_string());
        let warnings = capture.warnings.clone();
        let steps = read_manifest(&manifest, &profile, capture.snapshot.timezone.as_deref())?;
        let books = Books::new(capture, self.client.api_url(), engine.now());

        let get = |path: &str| self.client.get(path);
        let mut run = Run::new(self, journal, Planner::new(&steps, &profile, &books, &get));
        let applied = run.survey()?;

        let mut lint = lint
            .mode(Mode::Enforce)
            .input("manifest", manifest)
            .input("snapshot", snapshot);
        if !applied.is_empty() {
            let applied = Value::from(applied).to_string();
            lint = lint.input("applied", Artifact::from_bytes("applied", applied));
        }
        let lint = engine.check(lint, scope).await;

        let mut outcome = Outcome {
            verdict: lint.verdict(),
            lint,
            refusals: Vec::new(),
            notes: Vec::new(),
            warnings,
            writes: Vec::new(),
        };
        if !outcome.verdict.proceeds() {
            return Ok(outcome);
        }

        let rest = run.plan_rest()?;
        if !rest.refusals.is_empty() {
            outcome.verdict = Verdict::Fail;
            outcome.refusals = rest.refusals;
            return Ok(outcome);
        }

        outcome.notes = rest.notes;
        if self.is_dry_run {
            run.reports.extend(rest.writes);
        } else {
            run.send_rest().await?;
        }
        outcome.writes = run.reports;
        Ok(outcome)
    }

    /// Takes a person's word that a write with no reply will never take effect, so that it can be
    /// sent again. `number` is the one in [`WriteError::Unsettled`]. Gives `false` if the books
    /// hold the write after all.
    pub async fn declare_lost(&self, number: u64, engine: &Engine) -> Result<bool, WriteError> {
        let mut journal = Journal::open(engine, self.client.api_url()).await?;
        let mut unfinished = journal.unfinished().into_iter();
        let Some((_, start)) = unfinished.find(|(open, _)| *open == number) else {
            return Err(WriteError::NotOpen { number });
        };

        let found = self.find(&start.evidence)?;
        journal.end(&start, None, found.as_ref()).await?;
        Ok(found.is_none())
    }

    /// Finds out what became of the writes that an earlier run left open, whichever its manifest.
    /// No length of time proves a write lost: a server can be blocked on a lock for hours.
    async fn settle_unfinished(&self, journal: &mut Journal<'_>) -> Result<(), WriteError> {
        for (number, start) in journal.unfinished() {
            let Some(found) = self.await_effect(&start)? else {
                let request = start.request;
                return Err(WriteError::Unsettled { number, request });
            };
            journal.end(&start, None, Some(&found)).await?;
        }
        Ok(())
    }

    /// Reads until the write shows, or until the settling time has passed.
    pub(crate) fn await_effect(&self, start: &Start) -> Result<Option<Found>, DolibarrError> {
        // Another machine's clock may be ahead of ours.
        let age = Timestamp::now().duration_since(start.sent_at);
        let left = self
            .settling_time
            .saturating_sub(age.try_into().unwrap_or_default());

        let waiting = Instant::now();
        loop {
            let is_last_look = waiting.elapsed() >= left;
            let found = self.find(&start.evidence)?;
            if found.is_some() || is_last_look {
                return Ok(found);
            }
            thread::sleep(POLL.min(left));
        }
    }

    pub(crate) fn find(&self, evidence: &Evidence) -> Result<Option<Found>, DolibarrError> {
        Ok(evidence.find_in(self.client.get(&evidence.path)?.as_ref()))
    }
}
