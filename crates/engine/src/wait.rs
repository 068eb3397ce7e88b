//! Waiting for a person, by checking again when the log has something new.

use std::{pin::pin, time::Duration};

use gate_core::{Event, GateError, Report, Scope, Verdict};

use crate::{Check, Engine, decide::Decided};

const POLL: Duration = Duration::from_millis(100);

impl Engine {
    /// Like [`check`](Self::check), but while the verdict is pending, it checks again whenever the
    /// log gains an event that the gate looked for. Once `stop` is ready, it returns the last
    /// report; a check under way is never cut off.
    pub async fn check_until(
        &self,
        check: Check,
        scope: &Scope,
        stop: impl Future<Output = ()>,
    ) -> Report {
        let mut stop = pin!(stop);
        loop {
            let decided = self.check_traced(&check, scope).await;
            if decided.report.verdict() != Verdict::Pending {
                return decided.report;
            }
            let waited = tokio::select! {
                biased;
                () = &mut stop => return decided.report,
                waited = self.wait_for_new_event(&decided) => waited,
            };
            if let Err(error) = waited {
                return Report::error(decided.report.gate, error);
            }
        }
    }

    /// Polls the queries that the gate made. The events that the check itself wrote do not count.
    async fn wait_for_new_event(&self, decided: &Decided) -> Result<(), GateError> {
        let Decided { report, trace } = decided;
        let is_own = |event: &Event| {
            let mut own = report.outcome.events.iter();
            own.any(|own| own.kind == event.kind && own.fields == event.fields)
        };
        loop {
            tokio::time::sleep(POLL).await;
            for query in &trace.queries {
                let seen = trace.positions.get(&query.stream).copied().unwrap_or(0);
                let newer = self.log()?.events(&query.clone().after(seen)).await?;
                if newer.iter().any(|stored| !is_own(&stored.event)) {
                    return Ok(());
                }
            }
        }
    }
}
