use std::pin::Pin;

use gate_core::{GateError, Report, Scope, Verdict, async_trait};
use gate_engine::{Check, Engine};
use gate_grants::{Call, desk};

/// What an agent is told of a call that was denied for want of an answer.
pub(crate) const TRY_AGAIN: &str = "Once it is approved, make exactly the same call again.";

/// Ready when the caller will wait for a person no longer.
pub type Stop<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

/// Decides the calls of one session.
#[async_trait]
pub trait Warden: Sync {
    /// Decides a call. One that needs a person is held until they answer or `stop` is ready.
    async fn rule(&self, question: Question, stop: Stop<'_>) -> Ruling;

    /// Closes a request that nobody waits for any more.
    async fn withdraw(&self, request: &str) -> Result<(), GateError>;
}

/// A call, and how it is being asked about. The fields are settings of the `grants` gate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Question {
    /// The call.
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
    pub fn put_to(self, check: Check) -> Check {
        let check = check.input("call", self.call.to_artifact());
        let check = check
            .set("defer", self.defer)
            .set("shares_approval", self.shares_approval);
        self.hook
            .into_iter()
            .fold(check, |check, hook| check.set("hook", hook))
    }
}

/// What becomes of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ruling {
    /// It may run, thanks to this: `grant:ID`, `approver:NAME` or `tier:T1`.
    Allow(String),
    /// It may not, for this reason.
    Deny(String),
    /// No rule speaks of it, and the user leaves such calls to the agent's own rules.
    LeftToAgent,
    /// It needs a person.
    Pending {
        /// The request that they can answer, if one was opened.
        request: Option<String>,
        /// What is uncovered, and what they can do.
        reason: String,
    },
}

impl From<Report> for Ruling {
    fn from(report: Report) -> Self {
        let noted = |key: &str| {
            report
                .outcome
                .summary
                .get(key)
                .and_then(|value| value.as_str())
                .map(str::to_owned)
        };
        let reason = report
            .error
            .clone()
            .or_else(|| report.outcome.feedback.clone())
            .unwrap_or_default();
        match report.verdict() {
            Verdict::Pass => Self::Allow(noted("reason").unwrap_or_default()),
            Verdict::Pending if report.outcome.summary.contains_key("leftToAgent") => {
                Self::LeftToAgent
            }
            Verdict::Pending => Self::Pending {
                request: noted("requestId"),
                reason,
            },
            Verdict::Fail | Verdict::Flag => Self::Deny(reason),
            _ => Self::Deny(format!("the call could not be checked: {reason}")),
        }
    }
}

/// A warden that runs the gate in this process.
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
}

#[async_trait]
impl Warden for LocalWarden {
    async fn rule(&self, question: Question, stop: Stop<'_>) -> Ruling {
        self.engine
            .check_until(question.put_to(self.check.clone()), &self.scope, stop)
            .await
            .into()
    }

    async fn withdraw(&self, request: &str) -> Result<(), GateError> {
        self.engine
            .commit(|cx| desk::withdraw(cx, request))
            .await
            .map(drop)
    }
}
