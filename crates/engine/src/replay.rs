use std::{collections::BTreeSet, sync::Arc};

use gate_core::{
    Context, DynGate, Event, GateError, Outcome, Report, Timestamp, Verdict,
    log::{LogError, Query, StoredEvent, verify_stream},
};
use gate_events::checks::{self, Checked};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Check, Engine};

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
            .fold(Verdict::Pass, Ord::max)
    }
}

impl Engine {
    /// Runs a session's checks again, offline: same artifacts, settings, time and outside answers, and the log as it
    /// stood. Nothing is written. A broken chain in any stream involved is an error.
    pub async fn replay(&self, session: &str) -> Result<Replay, GateError> {
        let mut verified = BTreeSet::new();
        self.require_sound(session, &mut verified).await?;
        self.session(session).await?;
        let mut checks: Vec<Replayed> = Vec::new();
        loop {
            let after = checks.last().map_or(0, |check| check.seq);
            let page = self
                .log()?
                .events(
                    &Query::stream(session)
                        .key(checks::CHECKED)
                        .after(after)
                        .limit(PAGE),
                )
                .await?;
            if page.is_empty() {
                return Ok(Replay {
                    session: session.to_owned(),
                    checks,
                });
            }
            for StoredEvent {
                event,
                seq,
                at,
                erased,
                ..
            } in page
            {
                let checked = Checked::from_event(event, session)?;
                for stream in checked.trace.positions.keys() {
                    self.require_sound(stream, &mut verified).await?;
                }
                let (status, detail) = if erased {
                    (
                        ReplayStatus::NotReplayable,
                        Some("it was erased".to_owned()),
                    )
                } else {
                    self.try_again(&checked, at).await
                };
                checks.push(Replayed {
                    seq,
                    gate: checked.gate,
                    recorded: checked.outcome.verdict,
                    status,
                    detail,
                });
            }
        }
    }

    async fn require_sound(
        &self,
        stream: &str,
        verified: &mut BTreeSet<String>,
    ) -> Result<(), GateError> {
        if verified.insert(stream.to_owned())
            && let Some(problem) = verify_stream(self.log()?.as_ref(), stream)
                .await?
                .into_iter()
                .next()
        {
            return Err(LogError::Damaged(problem).into());
        }
        Ok(())
    }

    /// A recorded check, with the gate's own verdict. If a replay reaches the same decision, the report also has the
    /// tables and pictures, which the log does not keep.
    pub async fn illustrated_check(&self, session: &str, seq: u64) -> Result<Report, GateError> {
        let query = Query::stream(session)
            .key(checks::CHECKED)
            .after(seq.saturating_sub(1))
            .up_to(seq);
        let stored = self.log()?.events(&query).await?.pop();
        let stored = stored.ok_or_else(|| {
            GateError::NotFound(format!("event {seq} of `{session}` is not a check"))
        })?;
        let mut checked = Checked::from_event(stored.event, session)?;
        if !stored.erased
            && let Ok((gate, check, cx)) = self.restore(&checked, stored.at).await
            && let Ok(again) = self.run(gate, check.pictures(true), &cx).await
            && difference(&checked.outcome, &again).is_none()
        {
            (checked.outcome.tables, checked.outcome.pictures) = (again.tables, again.pictures);
        }
        Ok(checked.into_report())
    }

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
        for reference in &checked.artifacts {
            check = check.input(
                &reference.input,
                crate::record::reopen(reference, self.log()?.as_ref(), &cx).await?,
            );
        }
        Ok((gate, check, cx))
    }

    async fn try_again(&self, checked: &Checked, at: Timestamp) -> (ReplayStatus, Option<String>) {
        if checked.outcome.verdict == Verdict::Error {
            return (ReplayStatus::NoDecision, checked.error.clone());
        }
        let (gate, check, cx) = match self.restore(checked, at).await {
            Ok(restored) => restored,
            Err(error) => return (ReplayStatus::NotReplayable, Some(error.to_string())),
        };
        let version = gate.about().version;
        let again = self.run(gate, check, &cx).await;
        let is_same_verdict = again
            .as_ref()
            .is_ok_and(|outcome| outcome.verdict == checked.outcome.verdict);
        let (status, detail) = judge(&checked.outcome, again, cx.trace().gap);
        if version == checked.gate_version {
            return (status, detail);
        }
        // A new version is free to give other findings and figures. The decision is its verdict.
        let status = if status == ReplayStatus::Differs && is_same_verdict {
            ReplayStatus::Same
        } else {
            status
        };
        let versions = format!(
            "made by version {} of the gate, replayed by version {version}",
            checked.gate_version
        );
        (
            status,
            Some(detail.map_or_else(
                || versions.clone(),
                |detail| format!("{detail} ({versions})"),
            )),
        )
    }
}

/// `gap` is what the replay could not serve as it was. Another decision then says nothing of the gate.
fn judge(
    recorded: &Outcome<Event>,
    again: Result<Outcome<Event>, GateError>,
    gap: Option<String>,
) -> (ReplayStatus, Option<String>) {
    match again.map(|outcome| difference(recorded, &outcome)) {
        Ok(None) => (ReplayStatus::Same, None),
        _ if gap.is_some() => (ReplayStatus::NotReplayable, gap),
        Ok(difference) => (ReplayStatus::Differs, difference),
        Err(
            error @ (GateError::TimedOut(_)
            | GateError::Read { .. }
            | GateError::Log(_)
            | GateError::Setting(_)),
        ) => (ReplayStatus::NotReplayable, Some(error.to_string())),
        Err(error) => (
            ReplayStatus::Differs,
            Some(format!("it now ends in an error: {error}")),
        ),
    }
}

/// Wording is left out, so that a clearer message does not void old records.
fn difference(then: &Outcome<Event>, now: &Outcome<Event>) -> Option<String> {
    if then.verdict != now.verdict {
        return Some(format!(
            "the verdict was {}, and is now {}",
            then.verdict, now.verdict
        ));
    }
    let decision = |outcome: &Outcome<Event>| {
        let findings: Value = outcome
            .findings
            .iter()
            .map(|found| json!([found.rule, found.severity, found.location]))
            .collect();
        [
            ("findings", findings),
            ("counts", json!(outcome.counts)),
            ("summary", json!(outcome.summary)),
            ("events", json!(outcome.events)),
        ]
    };
    let mut parts = decision(then).into_iter().zip(decision(now));
    parts
        .find(|((_, then), (_, now))| !covers(now, then))
        .map(|((part, _), _)| format!("the verdict is the same, but not the {part}"))
}

/// Equality, except that an object may have gained keys.
fn covers(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(key, then)| now.get(key).is_some_and(|now| covers(now, then))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| covers(now, then))
        }
        _ => now == then,
    }
}
