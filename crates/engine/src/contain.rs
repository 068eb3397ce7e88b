//! Runs a gate so that nothing it does can stall or crash its caller.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use gate_core::{Artifact, Context, DynGate, Event, GateError, Inputs, Outcome};
use serde_json::{Map, Value};
use tokio::{runtime::Handle, sync::oneshot, task, time};

/// How long a stopped gate is given to end the programs that it started.
const GRACE: Duration = Duration::from_millis(200);

/// Whether the gate has promised to be over in moments on these inputs.
pub(crate) fn is_quick(gate: &dyn DynGate, inputs: &Inputs) -> bool {
    let total: Option<u64> = inputs
        .iter()
        .map(|(_, artifact)| size_in_memory(artifact))
        .sum();
    total.is_some_and(|size| size < gate.about().quick_bytes)
}

/// A file has none, since reading it may block.
fn size_in_memory(artifact: &Artifact) -> Option<u64> {
    match artifact.path() {
        Some(_) => None,
        None => artifact.size().ok(),
    }
}

/// Unless it is quick, the gate gets a thread of its own: a time-out could not fire on a thread
/// that it never yields.
pub(crate) async fn run(
    gate: Arc<dyn DynGate>,
    inputs: Inputs,
    settings: Map<String, Value>,
    cx: &Context,
    timeout: Duration,
) -> Result<Outcome<Event>, GateError> {
    if !is_quick(gate.as_ref(), &inputs) {
        return run_on_own_thread(gate, inputs, settings, cx, timeout).await;
    }
    let running = AssertUnwindSafe(gate.check_dyn(inputs, &settings, cx)).catch_unwind();
    match time::timeout(timeout, running).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(panic)) => Err(GateError::from_panic(&*panic)),
        Err(_) => {
            cx.cancel();
            Err(GateError::TimedOut(timeout))
        }
    }
}

async fn run_on_own_thread(
    gate: Arc<dyn DynGate>,
    inputs: Inputs,
    settings: Map<String, Value>,
    cx: &Context,
    timeout: Duration,
) -> Result<Outcome<Event>, GateError> {
    let (alive, stopped) = oneshot::channel();
    let stop = StopOnDrop { cx, _alive: alive };

    let runtime = Handle::current();
    let span = tracing::Span::current();
    let gate_cx = cx.clone();
    let mut running = task::spawn_blocking(move || {
        let _entered = span.enter();
        runtime.block_on(async {
            tokio::select! {
                biased;
                _ = stopped => Err(GateError::Cancelled),
                outcome = gate.check_dyn(inputs, &settings, &gate_cx) => outcome,
            }
        })
    });

    match time::timeout(timeout, &mut running).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(ended)) => match ended.try_into_panic() {
            Ok(panic) => Err(GateError::from_panic(&*panic)),
            Err(_) => Err(GateError::Cancelled),
        },
        Err(_) => {
            drop(stop);
            time::timeout(GRACE, running).await.ok();
            Err(GateError::TimedOut(timeout))
        }
    }
}

/// Stops the gate's thread at a time-out, and also if the caller drops the check.
struct StopOnDrop<'a> {
    cx: &'a Context,
    /// Dropping it ends a gate that is waiting. Cancelling the context ends one that is computing.
    _alive: oneshot::Sender<()>,
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.cx.cancel();
    }
}
