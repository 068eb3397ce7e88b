//! A check that is held until a person answers.

use std::{sync::Arc, time::Duration};

use gate_core::{GateError, Report, Scope, Verdict};
use gate_engine::{Check, Engine};
use gate_events::summaries::Requested;
use gate_grants::desk;
use tempfile::TempPath;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::access::Caller;

pub(super) struct HeldCheck {
    pub caller: Arc<Caller>,
    pub engine: Engine,
    pub check: Check,
    pub scope: Scope,
    /// The check reads these files again when it is answered.
    pub _spooled: Vec<TempPath>,
}

impl HeldCheck {
    /// If the connection closes, this future is dropped, and its task outlives it to close the
    /// request: nobody should be asked on behalf of a caller that has gone.
    pub async fn wait(self, wait: Duration) -> Result<Report, GateError> {
        let caller_gone = CancellationToken::new();
        let _connected = caller_gone.clone().drop_guard();
        let task = tokio::spawn(self.run(wait, caller_gone).in_current_span());
        task.await
            .map_err(|error| GateError::Unavailable(error.to_string()))
    }

    async fn run(self, wait: Duration, caller_gone: CancellationToken) -> Report {
        let stop = async {
            caller_gone
                .run_until_cancelled(self.caller.pause(wait))
                .await;
        };
        let report = self.engine.check_until(self.check, &self.scope, stop).await;
        if caller_gone.is_cancelled()
            && report.verdict() == Verdict::Pending
            && let Some(request) = Requested::id_in(&report.outcome)
        {
            // It fails only if a person has just answered.
            let engine = self.caller.engine();
            engine.commit(|cx| desk::withdraw(cx, &request)).await.ok();
        }
        report
    }
}
