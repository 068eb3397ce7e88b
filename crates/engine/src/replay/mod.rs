//! Runs recorded checks again, with the artifacts and outside facts that they had.

mod compare;
mod reports;

use std::{collections::BTreeSet, sync::Arc};

use gate_core::{
    Context, DynGate, GateError, Timestamp, Verdict,
    log::{LogError, Query, StoredEvent, verify_stream},
};
use gate_events::checks::{CHECKED, Checked};
use serde::Serialize;

use crate::{Check, Engine, artifacts};
use compare::Comparison;

const PAGE: usize = 64;

/// What came of running a session's checks again.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The session.
    pub session: String,
    /// Its checks, oldest first.
    pub checks: Vec<Replayed>,
}

/// One check, run again.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// Its place in the session's stream.
    pub seq: u64,
    /// The gate.
    pub gate: String,
    /// The verdict in the record, before the mode.
    pub recorded: Verdict,
    /// Whether the decision was reached again.
    pub status: ReplayStatus,
    /// What differs, or why the check could not be run; and the gate's version, if it is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Whether a recorded decision was reached again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ReplayStatus {
    /// It was.
    Same,
    /// The recorded check ended in an error, so it holds no decision.
    NoDecision,
    /// The gate now decides otherwise.
    Differs,
    /// It was erased, an artifact is gone, or the gate now needs something that was not recorded.
    NotReplayable,
}

impl Replay {
    /// `Pass` if every decision was reached again, `Error` if one could not be tried, else `Fail`.
    pub fn verdict(&self) -> Verdict {
        let verdict = |check: &Replayed| match check.status {
            ReplayStatus::Same | ReplayStatus::NoDecision => Verdict::Pass,
            ReplayStatus::Differs => Verdict::Fail,
            ReplayStatus::NotReplayable => Verdict::Error,
        };
        self.checks
            .iter()
            .map(verdict)
            .max()
            .unwrap_or(Verdict::Pass)
    }
}

impl Engine {
    /// Runs a session's checks again, offline: same artifacts, settings, time and outside answers,
    /// and the log as it stood. Nothing is written. A broken chain in any stream involved is an
    /// error.
    pub async fn replay(&self, session: &str) -> Result<Replay, GateError> {
        let mut verified = BTreeSet::new();
        self.verify_once(session, &mut verified).await?;
        self.session(session).await?;

        let mut checks: Vec<Replayed> = Vec::new();
        loop {
            let after = checks.last().map_or(0, |check| check.seq);
            let query = Query::stream(session).key(CHECKED).after(after).limit(PAGE);
            let page = self.log()?.events(&query).await?;
            if page.is_empty() {
                let session = session.to_owned();
                return Ok(Replay { session, checks });
            }
            for stored in page {
                checks.push(self.replay_check(stored, &mut verified).await?);
            }
        }
    }

    async fn replay_check(
        &self,
        stored: StoredEvent,
        verified: &mut BTreeSet<String>,
    ) -> Result<Replayed, GateError> {
        let checked = Checked::from_event(stored.event, &stored.stream)?;
        for stream in checked.trace.positions.keys() {
            self.verify_once(stream, verified).await?;
        }
        let comparison = if stored.erased {
            Comparison::not_replayable("it was erased")
        } else {
            self.run_again(&checked, stored.at).await
        };
        Ok(Replayed {
            seq: stored.seq,
            gate: checked.gate,
            recorded: checked.outcome.verdict,
            status: comparison.status,
            detail: comparison.detail,
        })
    }

    /// Refuses a stream whose chain is broken, unless it is among those that were verified.
    async fn verify_once(
        &self,
        stream: &str,
        verified: &mut BTreeSet<String>,
    ) -> Result<(), GateError> {
        if !verified.insert(stream.to_owned()) {
            return Ok(());
        }
        let problems = verify_stream(self.log()?.as_ref(), stream).await?;
        match problems.into_iter().next() {
            Some(problem) => Err(LogError::Damaged(problem).into()),
            None => Ok(()),
        }
    }

    /// The gate, the check and the context as they were when a check was recorded.
    async fn restore(
        &self,
        checked: &Checked,
        at: Timestamp,
    ) -> Result<(&Arc<dyn DynGate>, Check, Context), GateError> {
        let cx = self
            .context(at)
            .with_scope(checked.scope.clone())
            .replaying(checked.trace.clone());
        let gate = self.registry().get(&checked.gate)?;
        let mut check = Check {
            settings: checked.settings.clone(),
            policy: checked.policy.clone(),
            ..Check::new(&checked.gate)
        };
        for file in &checked.artifacts {
            let artifact = artifacts::reopen(file, self.log()?.as_ref(), &cx).await?;
            check = check.input(&file.input, artifact);
        }
        Ok((gate, check, cx))
    }

    async fn run_again(&self, checked: &Checked, at: Timestamp) -> Comparison {
        let recorded = &checked.outcome;
        if recorded.verdict == Verdict::Error {
            return Comparison {
                status: ReplayStatus::NoDecision,
                detail: checked.error.clone(),
            };
        }
        let (gate, check, cx) = match self.restore(checked, at).await {
            Ok(restored) => restored,
            Err(error) => return Comparison::not_replayable(error),
        };

        let again = self.run(gate, check, &cx).await;
        let is_same_verdict = again
            .as_ref()
            .is_ok_and(|outcome| outcome.verdict == recorded.verdict);
        let mut comparison = Comparison::of(recorded, again, cx.trace().gap);

        let then = checked.gate_version;
        let now = gate.about().version;
        if then != now {
            // A new version is free to give other findings and figures. The decision is its
            // verdict.
            if comparison.status == ReplayStatus::Differs && is_same_verdict {
                comparison.status = ReplayStatus::Same;
            }
            let versions = format!("made by version {then} of the gate, replayed by version {now}");
            comparison.detail = Some(match comparison.detail {
                Some(detail) => format!("{detail} ({versions})"),
                None => versions,
            });
        }
        comparison
    }
}
