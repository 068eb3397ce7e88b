//! How far the proxy is on its way to ending.

use std::time::Duration;

use tokio::{sync::watch, time::sleep};

/// How long a server has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(2);
/// The same, if it has requests to answer.
const BUSY_GRACE: Duration = Duration::from_secs(5);
/// The same after a signal. A client that has sent SIGTERM sends SIGKILL two seconds later, and by
/// then the server's processes must be gone: that signal does not reach them.
const HURRIED_GRACE: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Copy, Default)]
struct State {
    /// Set once the server will be sent nothing more.
    grace: Option<Duration>,
    is_stopped: bool,
    is_server_gone: bool,
}

#[derive(Debug, Default)]
pub(super) struct Shutdown(watch::Sender<State>);

impl Shutdown {
    pub(super) fn close_input(&self, is_server_busy: bool) {
        self.0.send_modify(|state| {
            state.grace = Some(if is_server_busy { BUSY_GRACE } else { GRACE })
        });
    }

    /// A signal has come, or the client reads no more.
    pub(super) fn stop(&self) {
        self.0.send_modify(|state| state.is_stopped = true);
    }

    pub(super) fn lose_server(&self) {
        self.0.send_modify(|state| state.is_server_gone = true);
    }

    pub(super) async fn stopped(&self) {
        self.reached(|state| state.is_stopped).await;
    }

    pub(super) async fn server_gone(&self) {
        self.reached(|state| state.is_server_gone).await;
    }

    /// Ready when the server has had its time, and must be ended.
    pub(super) async fn grace_over(&self) {
        let after_input = async {
            self.reached(|state| state.grace.is_some()).await;
            let grace = self.0.borrow().grace.unwrap_or_default();
            sleep(grace).await;
        };
        let after_stop = async {
            self.stopped().await;
            sleep(HURRIED_GRACE).await;
        };
        tokio::select! {
            () = after_input => {}
            () = after_stop => {}
        }
    }

    async fn reached(&self, condition: impl FnMut(&State) -> bool) {
        // It fails only without a sender, and we hold that.
        self.0.subscribe().wait_for(condition).await.ok();
    }
}
