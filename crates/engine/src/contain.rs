//! Runs a gate so that nothing it does can stall or crash its caller.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use gate_core::{Context, DynGate, Event, GateError, Inputs, Outcome};
use serde_json::{Map, Value};
use tokio::{runtime::Handle, sync::oneshot, task, time};

/// How long a stopped gate is given to end the programs that it started.
const GRACE: Duration = Duration::from_millis(200);

/// Whether the gate has promised to be over in moments on these inputs.
pub(crate) fn is_quick(gate: &dyn DynGate, inputs: &Inputs) -> bool {
    let sizes = inputs.iter().map(|(_, artifact)| {
        artifact
            .path()
            .is_none()
            .then(|| artifact.size().ok())
            .flatten()
    });
    sizes
        .sum::<Option<u64>>()
        .is_some_and(|size| size < gate.about().quick_bytes)
}

/// Unless it is quick, the gate gets a thread of its own: a time-out could not fire on a thread that it never yields.
pub(crate) async fn run(
    gate: Arc<dyn DynGate>,
    inputs: Inputs,
    settings: Map<String, Value>,
    cx: &Context,
    timeout: Duration,
) -> Result<Outcome<Event>, GateError> {
    if is_quick(gate.as_ref(), &inputs) {
        let running = AssertUnwindSafe(gate.check_dyn(inputs, &settings, cx)).catch_unwind();
        let ended = time::timeout(timeout, running)
            .await
            .inspect_err(|_| cx.cancel());
        return ended
            .map_err(|_| GateError::TimedOut(timeout))?
            .map_err(|panic| GateError::from_panic(&*panic))?;
    }
    let (alive, stopped) = oneshot::channel();
    let stop = StopOnDrop { cx, _alive: alive };
    let (runtime, inner, span) = (Handle::current(), cx.clone(), tracing::Span::current());
    let mut running = task::spawn_blocking(move || {
        let _entered = span.enter();
        runtime.block_on(async {
            tokio::select! {
                biased;
                _ = stopped => Err(GateError::Cancelled),
                outcome = gate.check_dyn(inputs, &settings, &inner) => outcome,
            }
        })
    });
    match time::timeout(timeout, &mut running).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(ended)) => Err(ended
            .try_into_panic()
            .map_or(GateError::Cancelled, |panic| GateError::from_panic(&*panic))),
        Err(_) => {
            drop(stop);
            time::timeout(GRACE, running).await.ok();
            Err(GateError::TimedOut(timeout))
        }
    }
}

struct StopOnDrop<'a> {
    cx: &'a Context,
    _alive: oneshot::Sender<()>,
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.cx.cancel();
    }
}
