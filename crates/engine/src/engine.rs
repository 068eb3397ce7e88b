use std::sync::Arc;

use futures_util::future::join_all;
use gate_core::{
    Context, DynGate, Event, GateError, Mode, Outcome, Report, Scope, Timestamp, Trace, Verdict, log::Log,
};
use tracing::Instrument;

use crate::{
    Check, Registry, acknowledge,
    commit::{Attempts, guard},
    contain, folders, mode,
    record::{EngineEvent, Evidence, Ready},
    session,
};

/// Runs the gates of a registry, and keeps their record. Clones are cheap and share the log.
#[derive(Clone)]
pub struct Engine {
    registry: Arc<Registry>,
    log: Option<Arc<dyn Log>>,
    clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
}

impl Engine {
    /// An engine with no log, on the system's clock.
    pub fn new(registry: Registry) -> Self {
        Self { registry: Arc::new(registry), log: None, clock: Arc::new(Timestamp::now) }
    }

    /// Sets the log that sessions, acknowledgements and stateful gates need.
    pub fn with_log(self, log: Arc<dyn Log>) -> Self {
        Self { log: Some(log), ..self }
    }

    /// Replaces the clock.
    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Arc::new(clock), ..self }
    }

    /// The gates.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The log, if one was set.
    pub fn log(&self) -> Result<&Arc<dyn Log>, GateError> {
        self.log.as_ref().ok_or_else(|| GateError::Unavailable("this needs a log, and the engine has none".to_owned()))
    }

    /// The time on the engine's clock.
    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// Runs a gate, and records the check if the scope has a session. Every failure comes back as a report.
    pub async fn check(&self, check: Check, scope: &Scope) -> Report {
        self.check_traced(check, scope).await.0
    }

    pub(crate) async fn check_traced(&self, check: Check, scope: &Scope) -> (Report, Trace) {
        let unmade = (Report::error(&check.gate, "no report was made"), Trace::default());
        self.check_all_traced(vec![check], scope).await.pop().unwrap_or(unmade)
    }

    /// Runs gates side by side, and commits their records in one transaction, in the order given.
    ///
    /// If one check is malformed, none runs, and each report has that error whatever its mode.
    pub async fn check_all(&self, checks: Vec<Check>, scope: &Scope) -> Vec<Report> {
        self.check_all_traced(checks, scope).await.into_iter().map(|(report, _)| report).collect()
    }

    async fn check_all_traced(&self, checks: Vec<Check>, scope: &Scope) -> Vec<(Report, Trace)> {
        let mut scope = scope.clone();
        if checks.iter().any(|check| self.registry.get(&check.gate).is_ok_and(|gate| gate.about().asks_people)) {
            scope.session.get_or_insert_with(|| session::UNNAMED.to_owned());
        }
        let frame = |check: &Check, mut report: Report| {
            report.artifacts = check.inputs.iter().map(|(_, artifact)| artifact.name().to_owned()).collect();
            (report.lang, report.stage) = (scope.lang, scope.stage.clone());
            report
        };
        let failures = |error: String| {
            checks.iter().map(move |check| (frame(check, Report::error(&check.gate, &error)), Trace::default()))
        };
        let mut ready = match self.prepare(&checks, &scope) {
            Ok(ready) => ready,
            Err(error) => return failures(error.to_string()).collect(),
        };
        let span = tracing::info_span!("check", session = scope.session.as_deref());
        let decided = self.decide_and_record(&mut ready, &scope).instrument(span).await;
        let decided =
            decided.unwrap_or_else(|error| failures(format!("the check could not be recorded: {error}")).collect());
        let told = |(ready, (report, trace)): (&Ready, (Report, Trace))| {
            (mode::apply(ready.check.mode, frame(&ready.check, report)), trace)
        };
        ready.iter().zip(decided).map(told).collect()
    }

    /// A context for reading the log as it stands now.
    pub fn reader(&self) -> Context {
        self.context(self.now())
    }

    pub(crate) fn context(&self, now: Timestamp) -> Context {
        self.log.iter().cloned().fold(Context::new().at(now), Context::with_log)
    }

    fn prepare(&self, checks: &[Check], scope: &Scope) -> Result<Vec<Ready>, GateError> {
        if let Some(id) = &scope.session {
            session::validate(id)?;
            self.log()?;
        }
        let ready = |check: &Check| {
            let gate = Arc::clone(self.registry.get(&check.gate)?);
            Ok(Ready { gate, check: check.resolve(&self.registry)?, evidence: Evidence::default() })
        };
        checks.iter().map(ready).collect()
    }

    async fn decide_and_record(&self, checks: &mut [Ready], scope: &Scope) -> Result<Vec<(Report, Trace)>, GateError> {
        let mut attempts = Attempts::new();
        loop {
            let now = self.now();
            let decided = join_all(checks.iter_mut().map(|ready| self.decide(ready, scope, now))).await;
            let Some(session) = &scope.session else {
                return Ok(decided);
            };
            let mut batch = attempts.batch(now);
            for (ready, (report, trace)) in checks.iter().zip(&decided) {
                batch = ready.record(guard(batch, trace), session, scope, report, trace)?;
            }
            if attempts.settled(self.log()?.append(batch).await).await? {
                let recorded = |(mut report, trace): (Report, Trace)| {
                    report.session = Some(session.clone());
                    (report, trace)
                };
                return Ok(decided.into_iter().map(recorded).collect());
            }
        }
    }

    async fn decide(&self, ready: &mut Ready, scope: &Scope, now: Timestamp) -> (Report, Trace) {
        let cx = self.context(now).with_scope(scope.clone());
        let outcome = async {
            if ready.check.mode == Mode::Off {
                return Ok(Outcome::bare(Verdict::Pass));
            }
            let inputs = folders::opened(&ready.check.inputs, ready.gate.about().folders, &cx).await?;
            if scope.session.is_none() {
                return self.run(&ready.gate, Check { inputs, ..ready.check.clone() }, &cx).await;
            }
            ready.evidence = Evidence::gather(&ready.gate, &inputs, &cx).await?;
            let outcome =
                self.run(&ready.gate, Check { inputs: ready.evidence.inputs(), ..ready.check.clone() }, &cx).await?;
            ready.evidence.still_current().map(|()| outcome)
        };
        let report = match outcome.await {
            Ok(outcome) => Report::new(&ready.check.gate, outcome),
            Err(error) => Report::error(&ready.check.gate, error),
        };
        tracing::debug!(gate = report.gate, verdict = %report.verdict(), "checked");
        (report, cx.trace())
    }

    /// One run of a gate under its policy, live or replayed.
    pub(crate) async fn run(
        &self,
        gate: &Arc<dyn DynGate>,
        check: Check,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let Check { inputs, settings, timeout, mut policy, progress, .. } = check;
        if self.log.is_some() && !gate.about().strict {
            let standing = acknowledge::standing(cx, Some(&check.gate)).await?;
            policy.acknowledged = standing.into_iter().map(|ack| (ack.finding, ack.reason)).collect();
        }
        let cx = progress.into_iter().fold(cx.clone().with_policy(policy), Context::with_progress);
        let outcome = contain::run(Arc::clone(gate), inputs, settings, &cx, timeout).await?;
        match outcome.events.iter().find(|event| EngineEvent::TYPES.contains(&event.kind.as_str())) {
            Some(event) => Err(GateError::Input(format!("only the engine may write a {}", event.kind))),
            None => Ok(outcome),
        }
    }
}
