//! The life of a check: prepare it, run its gate, record it, and apply its mode.

use futures_util::future::join_all;
use gate_core::{
    Context, Event, GateError, Mode, Outcome, Report, Scope, Timestamp, Trace, Verdict,
};
use tracing::Instrument;

use crate::{
    Check, Engine, Session,
    commit::{Attempts, expect_unchanged},
    folders, mode,
    record::{PinnedInputs, PreparedCheck},
};

/// A report, with the outside facts that it rests on.
pub(crate) struct Decided {
    pub(crate) report: Report,
    pub(crate) trace: Trace,
}

impl Decided {
    fn error(check: &Check, error: &str) -> Self {
        Self {
            report: Report::error(&check.gate, error),
            trace: Trace::default(),
        }
    }

    /// Adds to the report what its check and scope say of it.
    fn labelled(mut self, check: &Check, scope: &Scope) -> Self {
        let artifacts = check.inputs.iter();
        self.report.artifacts = artifacts
            .map(|(_, artifact)| artifact.name().to_owned())
            .collect();
        self.report.lang = scope.lang;
        self.report.stage = scope.stage.clone();
        self
    }

    /// The report as the caller gets it, where the log keeps the gate's own.
    fn for_caller(self, check: &Check, scope: &Scope) -> Self {
        let Self { report, trace } = self.labelled(check, scope);
        let report = mode::apply(check.mode, report);
        Self { report, trace }
    }
}

impl Engine {
    /// Runs a gate, and records the check if the scope has a session. Every failure comes back as
    /// a report.
    pub async fn check(&self, check: Check, scope: &Scope) -> Report {
        self.check_traced(&check, scope).await.report
    }

    /// Runs gates side by side, and commits their records in one transaction, in the order given.
    ///
    /// If one check is malformed, none runs, and each report has that error whatever its mode.
    pub async fn check_all(&self, checks: Vec<Check>, scope: &Scope) -> Vec<Report> {
        let all = self.check_all_traced(&checks, scope).await;
        all.into_iter().map(|decided| decided.report).collect()
    }

    pub(crate) async fn check_traced(&self, check: &Check, scope: &Scope) -> Decided {
        let mut all = self
            .check_all_traced(std::slice::from_ref(check), scope)
            .await;
        all.pop()
            .unwrap_or_else(|| Decided::error(check, "no report was made"))
    }

    async fn check_all_traced(&self, checks: &[Check], scope: &Scope) -> Vec<Decided> {
        let mut scope = scope.clone();
        if scope.session.is_none() && checks.iter().any(|check| self.is_always_recorded(check)) {
            scope.session = Some(Session::UNNAMED.to_owned());
        }

        let mut prepared = match self.prepare(checks, &scope) {
            Ok(prepared) => prepared,
            Err(error) => {
                let error = error.to_string();
                let refuse = |check| Decided::error(check, &error).labelled(check, &scope);
                return checks.iter().map(refuse).collect();
            }
        };

        let span = tracing::info_span!("check", session = scope.session.as_deref());
        match self
            .decide_and_record(&mut prepared, &scope)
            .instrument(span)
            .await
        {
            Ok(decided) => decided,
            Err(error) => {
                let error = format!("the check could not be recorded: {error}");
                let failed = prepared
                    .iter()
                    .map(|one| Decided::error(&one.check, &error));
                for_caller(&prepared, failed.collect(), &scope)
            }
        }
    }

    fn is_always_recorded(&self, check: &Check) -> bool {
        let gate = self.registry().get(&check.gate);
        gate.is_ok_and(|gate| gate.about().is_always_recorded())
    }

    fn prepare(&self, checks: &[Check], scope: &Scope) -> Result<Vec<PreparedCheck>, GateError> {
        if let Some(id) = &scope.session {
            Session::validate_id(id)?;
            self.log()?;
        }
        if checks.len() > 1 && checks.iter().any(|check| check.once.is_some()) {
            return Err(GateError::Setting(
                "a check with an idempotency key must be made alone".to_owned(),
            ));
        }
        checks
            .iter()
            .map(|check| PreparedCheck::new(check, self.registry()))
            .collect()
    }

    /// Decides again for as long as the append meets a conflict.
    async fn decide_and_record(
        &self,
        checks: &mut [PreparedCheck],
        scope: &Scope,
    ) -> Result<Vec<Decided>, GateError> {
        let Some(session) = &scope.session else {
            let decided = self.decide_all(checks, scope, self.now()).await;
            return Ok(for_caller(checks, decided, scope));
        };
        let _lock = if checks.iter().all(PreparedCheck::is_quick_and_stateful) {
            Some(self.session_locks.lock(session).await)
        } else {
            None
        };

        let mut attempts = Attempts::new();
        loop {
            let now = self.now();
            let decided = self.decide_all(checks, scope, now).await;
            let mut batch = attempts.batch(now, self.actor());
            for (prepared, Decided { report, trace }) in checks.iter().zip(&decided) {
                expect_unchanged(&mut batch, trace);
                batch = prepared.record(batch, session, scope, report, trace)?;
            }
            let batch = self.admit(batch).await?;

            let mut decided = for_caller(checks, decided, scope);
            for one in &mut decided {
                one.report.session = Some(session.clone());
            }
            let once = checks.first().and_then(|first| first.check.once.as_ref());
            let appended = match (once, decided.first_mut()) {
                (Some(once), Some(only)) => self.append_once(once, batch, &mut only.report).await?,
                _ => self.log()?.append(batch).await,
            };
            if attempts.has_succeeded(appended).await? {
                return Ok(decided);
            }
        }
    }

    async fn decide_all(
        &self,
        checks: &mut [PreparedCheck],
        scope: &Scope,
        now: Timestamp,
    ) -> Vec<Decided> {
        let deciding = checks.iter_mut().map(|one| self.decide(one, scope, now));
        join_all(deciding).await
    }

    async fn decide(&self, prepared: &mut PreparedCheck, scope: &Scope, now: Timestamp) -> Decided {
        let cx = self.context(now).with_scope(scope.clone());
        let mut report = match self.outcome_of(prepared, &cx).await {
            Ok(outcome) => Report::new(&prepared.check.gate, outcome),
            Err(error) => Report::error(&prepared.check.gate, error),
        };

        report.notes = prepared.pinned.notes();
        for note in &report.notes {
            tracing::warn!("{note}");
        }
        tracing::debug!(gate = report.gate, verdict = %report.verdict(), "checked");
        let trace = cx.trace();
        Decided { report, trace }
    }

    async fn outcome_of(
        &self,
        prepared: &mut PreparedCheck,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let gate = &prepared.gate;
        if prepared.check.mode == Mode::Off {
            return Ok(Outcome::bare(Verdict::Pass));
        }
        let mut check = prepared.check.clone();
        check.inputs = folders::expand(check.inputs, gate, cx).await?;
        if cx.scope().session.is_none() {
            return self.run(gate, check, cx).await;
        }

        // The gate of a recorded check reads the very bytes that the log will keep.
        prepared.pinned = PinnedInputs::new(gate, &check.inputs, cx).await?;
        let cx = cx.clone().with_unredacted(check.inputs);
        check.inputs = prepared.pinned.inputs();
        let outcome = self.run(gate, check, &cx).await?;
        prepared.pinned.store_large(self, &cx).await?;
        Ok(outcome)
    }
}

fn for_caller(checks: &[PreparedCheck], decided: Vec<Decided>, scope: &Scope) -> Vec<Decided> {
    checks
        .iter()
        .zip(decided)
        .map(|(prepared, decided)| decided.for_caller(&prepared.check, scope))
        .collect()
}
