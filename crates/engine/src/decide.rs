//! The life of a check: prepare, decide, record, tell.

use std::sync::Arc;

use futures_util::future::join_all;
use gate_core::{GateError, Mode, Outcome, Report, Scope, Timestamp, Trace, Verdict};
use tracing::Instrument;

use crate::{
    Check, Engine,
    commit::{Attempts, guard},
    contain, folders, mode,
    record::{Evidence, Ready},
    session,
};

impl Engine {
    /// Runs a gate, and records the check if the scope has a session. Every failure comes back as a report.
    pub async fn check(&self, check: Check, scope: &Scope) -> Report {
        self.check_traced(check, scope).await.0
    }

    pub(crate) async fn check_traced(&self, check: Check, scope: &Scope) -> (Report, Trace) {
        let told = self
            .check_all_traced(std::slice::from_ref(&check), scope)
            .await
            .pop();
        told.unwrap_or_else(|| {
            (
                Report::error(&check.gate, "no report was made"),
                Trace::default(),
            )
        })
    }

    /// Runs gates side by side, and commits their records in one transaction, in the order given.
    ///
    /// If one check is malformed, none runs, and each report has that error whatever its mode.
    pub async fn check_all(&self, checks: Vec<Check>, scope: &Scope) -> Vec<Report> {
        self.check_all_traced(&checks, scope)
            .await
            .into_iter()
            .map(|(report, _)| report)
            .collect()
    }

    async fn check_all_traced(&self, checks: &[Check], scope: &Scope) -> Vec<(Report, Trace)> {
        let mut scope = scope.clone();
        if checks.iter().any(|check| {
            self.registry()
                .get(&check.gate)
                .is_ok_and(|gate| gate.about().is_always_recorded())
        }) {
            scope
                .session
                .get_or_insert_with(|| session::UNNAMED.to_owned());
        }
        let failure =
            |check: &Check, error: &str| framed(Report::error(&check.gate, error), check, &scope);
        let mut ready = match self.prepare(checks, &scope) {
            Ok(ready) => ready,
            Err(error) => {
                return checks
                    .iter()
                    .map(|check| (failure(check, &error.to_string()), Trace::default()))
                    .collect();
            }
        };
        let span = tracing::info_span!("check", session = scope.session.as_deref());
        self.decide_and_record(&mut ready, &scope)
            .instrument(span)
            .await
            .unwrap_or_else(|error| {
                let error = format!("the check could not be recorded: {error}");
                let told = |Ready { check, .. }: &Ready| {
                    (
                        mode::apply(check.mode, failure(check, &error)),
                        Trace::default(),
                    )
                };
                ready.iter().map(told).collect()
            })
    }

    fn prepare(&self, checks: &[Check], scope: &Scope) -> Result<Vec<Ready>, GateError> {
        if let Some(id) = &scope.session {
            session::validate(id)?;
            self.log()?;
        }
        if checks.len() > 1 && checks.iter().any(|check| check.once.is_some()) {
            return Err(GateError::Setting(
                "a check with an idempotency key must be made alone".to_owned(),
            ));
        }
        let ready = |check: &Check| {
            let gate = Arc::clone(self.registry().get(&check.gate)?);
            Ok(Ready {
                gate,
                check: check.resolve(self.registry())?,
                evidence: Evidence::default(),
            })
        };
        checks.iter().map(ready).collect()
    }

    async fn decide_and_record(
        &self,
        checks: &mut [Ready],
        scope: &Scope,
    ) -> Result<Vec<(Report, Trace)>, GateError> {
        let Some(session) = &scope.session else {
            let decided = self.decide_all(checks, scope, self.now()).await;
            return Ok(told(checks, decided, scope));
        };
        let is_brief = |Ready { gate, check, .. }: &Ready| {
            gate.about().is_stateful() && contain::is_quick(&**gate, &check.inputs)
        };
        let _turn = if checks.iter().all(is_brief) {
            Some(self.turns.take(session).await)
        } else {
            None
        };
        let mut attempts = Attempts::new();
        loop {
            let now = self.now();
            let decided = self.decide_all(checks, scope, now).await;
            let mut batch = attempts.batch(now, self.actor());
            for (ready, (report, trace)) in checks.iter().zip(&decided) {
                batch = ready.record(guard(batch, trace), session, scope, report, trace)?;
            }
            let batch = self.admit(batch).await?;
            let mut told = told(checks, decided, scope);
            told.iter_mut()
                .for_each(|(report, _)| report.session = Some(session.clone()));
            let appended = match checks
                .first()
                .and_then(|ready| ready.check.once.as_ref())
                .zip(told.first_mut())
            {
                Some((once, (report, _))) => self.append_once(once, batch, report).await?,
                None => self.log()?.append(batch).await,
            };
            if attempts.settled(appended).await? {
                return Ok(told);
            }
        }
    }

    async fn decide_all(
        &self,
        checks: &mut [Ready],
        scope: &Scope,
        now: Timestamp,
    ) -> Vec<(Report, Trace)> {
        join_all(
            checks
                .iter_mut()
                .map(|ready| self.decide(ready, scope, now)),
        )
        .await
    }

    async fn decide(&self, ready: &mut Ready, scope: &Scope, now: Timestamp) -> (Report, Trace) {
        let cx = self.context(now).with_scope(scope.clone());
        let outcome = async {
            if ready.check.mode == Mode::Off {
                return Ok(Outcome::bare(Verdict::Pass));
            }
            let inputs =
                folders::opened(&ready.check.inputs, ready.gate.about().folders, &cx).await?;
            if scope.session.is_none() {
                return self
                    .run(
                        &ready.gate,
                        Check {
                            inputs,
                            ..ready.check.clone()
                        },
                        &cx,
                    )
                    .await;
            }
            ready.evidence = Evidence::gather(&ready.gate, &inputs, &cx).await?;
            let cx = cx.clone().with_unredacted(inputs);
            let outcome = self
                .run(
                    &ready.gate,
                    Check {
                        inputs: ready.evidence.inputs(),
                        ..ready.check.clone()
                    },
                    &cx,
                )
                .await?;
            ready.evidence.seal(self, &cx).await.map(|()| outcome)
        };
        let mut report = match outcome.await {
            Ok(outcome) => Report::new(&ready.check.gate, outcome),
            Err(error) => Report::error(&ready.check.gate, error),
        };
        report.notes = ready.evidence.notes();
        for note in &report.notes {
            tracing::warn!("{note}");
        }
        tracing::debug!(gate = report.gate, verdict = %report.verdict(), "checked");
        (report, cx.trace())
    }
}

/// The reports as the caller gets them.
fn told(checks: &[Ready], decided: Vec<(Report, Trace)>, scope: &Scope) -> Vec<(Report, Trace)> {
    let tell = |(Ready { check, .. }, (report, trace)): (&Ready, _)| {
        (mode::apply(check.mode, framed(report, check, scope)), trace)
    };
    checks.iter().zip(decided).map(tell).collect()
}

fn framed(mut report: Report, check: &Check, scope: &Scope) -> Report {
    report.artifacts = check
        .inputs
        .iter()
        .map(|(_, artifact)| artifact.name().to_owned())
        .collect();
    (report.lang, report.stage) = (scope.lang, scope.stage.clone());
    report
}
