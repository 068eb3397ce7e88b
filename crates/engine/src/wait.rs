use std::{pin::pin, time::Duration};

use gate_core::{GateError, Report, Scope, Trace, Verdict};

use crate::{Check, Engine};

const POLL: Duration = Duration::from_millis(100);

impl Engine {
    /// Like [`check`](Self::check), but while the verdict is pending, it checks again whenever the log gains an event
    /// that the gate looked for. Once `stop` is ready, it returns the last report; a check under way is never cut off.
    pub async fn check_until(
        &self,
        check: Check,
        scope: &Scope,
        stop: impl Future<Output = ()>,
    ) -> Report {
        let mut stop = pin!(stop);
        loop {
            let (report, trace) = self.check_traced(check.clone(), scope).await;
            if report.verdict() != Verdict::Pending {
                return report;
            }
            tokio::select! {
                biased;
                () = &mut stop => return report,
                changed = self.news(&trace, &report) => if let Err(error) = changed {
                    return Report::error(report.gate, error);
                },
            }
        }
    }

    async fn news(&self, trace: &Trace, report: &Report) -> Result<(), GateError> {
        loop {
            tokio::time::sleep(POLL).await;
            for query in &trace.queries {
                let since = query
                    .clone()
                    .after(trace.positions.get(&query.stream).copied().unwrap_or(0));
                let is_own = |kind: &str, fields| {
                    report
                        .outcome
                        .events
                        .iter()
                        .any(|own| own.kind == kind && own.fields == fields)
                };
                if self
                    .log()?
                    .events(&since)
                    .await?
                    .into_iter()
                    .any(|stored| !is_own(&stored.event.kind, stored.event.fields))
                {
                    return Ok(());
                }
            }
        }
    }
}
