//! Who a hook or the proxy asks about a call: the gate in this process, or a server.

use std::pin::Pin;

use gate_core::{GateError, Scope, async_trait};
use gate_engine::{Check, Engine};
use gate_grants::{Authorization, Call, Diffs, desk};

/// What an agent is told of a call that was denied for want of an answer.
pub(crate) const TRY_AGAIN: &str = "Once it is approved, make exactly the same call again.";

/// Ready when the caller will wait for a person no longer.
pub type Stop<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

/// Decides the calls of one session.
#[async_trait]
pub trait Warden: Sync {
    /// Decides a call. One that needs a person is held until they answer or `stop` is ready.
    async fn authorize(&self, question: Question, stop: Stop<'_>) -> Authorization;

    /// Closes a request that nobody waits for any more.
    async fn withdraw(&self, request: &str) -> Result<(), GateError>;
}

/// A call, and how it is being asked about. The fields are settings of the `grants` gate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Question {
    /// What the agent wants to do.
    pub call: Call,
    /// Whether an uncovered call opens no request.
    pub defer: bool,
    /// The hook that asks.
    pub hook: Option<String>,
    /// Whether it may share an approval that another hook has just used.
    pub shares_approval: bool,
}

impl Question {
    /// A question that opens a request if it must.
    pub fn new(call: Call) -> Self {
        Self {
            call,
            defer: false,
            hook: None,
            shares_approval: false,
        }
    }

    /// Adds the question to a check of the `grants` gate that has no input.
    pub fn add_to(self, check: Check) -> Check {
        let check = check
            .input("call", self.call.to_artifact())
            .set("defer", self.defer)
            .set("shares_approval", self.shares_approval);
        match self.hook {
            Some(hook) => check.set("hook", hook),
            None => check,
        }
    }
}

/// Runs the gate in this process.
#[derive(Clone)]
pub struct LocalWarden {
    engine: Engine,
    check: Check,
    scope: Scope,
}

impl LocalWarden {
    /// `check` is a check of the `grants` gate, with its settings and no input.
    pub fn new(engine: Engine, check: Check, scope: Scope) -> Self {
        Self {
            engine,
            check,
            scope,
        }
    }

    async fn erase_closed_diffs(&self) {
        let diffs = Diffs::of(self.check.settings());
        diffs.erase_closed(&self.engine.reader()).await;
    }
}

#[async_trait]
impl Warden for LocalWarden {
    async fn authorize(&self, question: Question, stop: Stop<'_>) -> Authorization {
        let check = question.add_to(self.check.clone());
        let report = self.engine.check_until(check, &self.scope, stop).await;
        self.erase_closed_diffs().await;
        Authorization::from(report)
    }

    async fn withdraw(&self, request: &str) -> Result<(), GateError> {
        self.engine.commit(|cx| desk::withdraw(cx, request)).await?;
        self.erase_closed_diffs().await;
        Ok(())
    }
}
