//! Recorded checks as full reports, for a reader of either language.
//!
//! The log keeps a check's words in one language, and neither its tables nor its pictures. A replay
//! gives those, and is believed only if it reaches the recorded decision.

use gate_core::{
    Event, GateError, Lang, Mode, Outcome, Report, Scope, Timestamp, Verdict,
    log::{Query, StoredEvent},
};
use gate_events::checks::{CHECKED, Checked, EngineEvent, SKIPPED};

use super::compare::difference;
use crate::{Check, Engine, mode};

impl Engine {
    /// A recorded check, with the gate's own verdict. If a replay reaches the same decision, the
    /// report is in `lang`, and has its tables and pictures. Otherwise it is as it was recorded,
    /// and names its own language.
    pub async fn illustrated_check(
        &self,
        session: &str,
        seq: u64,
        lang: Lang,
    ) -> Result<Report, GateError> {
        let query = Query::stream(session)
            .key(CHECKED)
            .after(seq.saturating_sub(1))
            .up_to(seq);
        let stored = self.log()?.events(&query).await?.pop();
        let stored = stored.ok_or_else(|| {
            GateError::NotFound(format!("event {seq} of `{session}` is not a check"))
        })?;
        self.full_report(stored, lang, true).await
    }

    /// The reports of the last time that the scope's stage made these checks, up to the event
    /// `seq`. They are as their caller was told them, in the scope's language if they replay.
    pub async fn stage_reports(
        &self,
        scope: &Scope,
        checks: &[Check],
        seq: u64,
    ) -> Result<Vec<Report>, GateError> {
        let session = scope.session.as_deref().unwrap_or_default();
        let mut records = Vec::new();
        for key in [CHECKED, SKIPPED] {
            let query = Query::stream(session).key(key).up_to(seq);
            for stored in self.log()?.events(&query).await? {
                if stage_of(&stored)? == scope.stage {
                    records.push(stored);
                }
            }
        }
        records.sort_by_key(|stored| stored.seq);
        let last = records.split_off(records.len().saturating_sub(checks.len()));

        let mut reports = Vec::new();
        for (stored, check) in last.into_iter().zip(checks) {
            let report = if stored.event.kind == SKIPPED {
                skipped(check, scope)
            } else {
                self.full_report(stored, scope.lang, check.policy.pictures)
                    .await?
            };
            reports.push(mode::apply(report.mode, report));
        }
        Ok(reports)
    }

    async fn full_report(
        &self,
        stored: StoredEvent,
        lang: Lang,
        wants_pictures: bool,
    ) -> Result<Report, GateError> {
        let mut checked = Checked::from_event(stored.event, &stored.stream)?;
        if stored.erased || checked.outcome.verdict == Verdict::Error {
            return Ok(checked.into_report());
        }

        let recorded_in = std::mem::replace(&mut checked.scope.lang, lang);
        let Some(again) = self.same_outcome(&checked, stored.at, wants_pictures).await else {
            checked.scope.lang = recorded_in;
            return Ok(checked.into_report());
        };
        let outcome = &mut checked.outcome;
        outcome.tables = again.tables;
        outcome.pictures = again.pictures;
        // Even in the recorded language: an older gate gave French readers English.
        outcome.findings = again.findings;
        outcome.highlights = again.highlights;
        outcome.feedback = again.feedback;
        Ok(checked.into_report())
    }

    /// What the gate now gives, if that is the recorded decision.
    async fn same_outcome(
        &self,
        checked: &Checked,
        at: Timestamp,
        wants_pictures: bool,
    ) -> Option<Outcome<Event>> {
        let (gate, check, cx) = self.restore(checked, at).await.ok()?;
        let check = check.pictures(wants_pictures);
        let again = self.run(gate, check, &cx).await.ok()?;
        difference(&checked.outcome, &again)
            .is_none()
            .then_some(again)
    }
}

fn stage_of(stored: &StoredEvent) -> Result<Option<String>, GateError> {
    let event = stored.event.clone();
    if event.kind == CHECKED {
        return Ok(Checked::from_event(event, &stored.stream)?.scope.stage);
    }
    match event.into_typed()? {
        EngineEvent::GateSkippedEvent { stage, .. } => Ok(stage),
        _ => Ok(None),
    }
}

fn skipped(check: &Check, scope: &Scope) -> Report {
    let mut report = Report::new(&check.gate, Outcome::bare(Verdict::Pass));
    report.mode = Mode::Off;
    report.lang = scope.lang;
    report.session = scope.session.clone();
    report.stage = scope.stage.clone();
    for (_, artifact) in check.inputs.iter() {
        report.artifacts.push(artifact.name().to_owned());
    }
    report
}
