use gate_agent_hooks::{Question, Stop, Warden};
use gate_core::{GateError, Scope, async_trait};
use gate_engine::Check;
use gate_grants::{Authorization, desk::Answered};

use crate::{
    Client,
    exchange::{Request, encoded},
};

/// Has a server decide the calls of one session.
#[derive(Clone)]
pub struct RemoteWarden {
    client: Client,
    check: Check,
    scope: Scope,
}

impl RemoteWarden {
    /// `check` is a check of the `grants` gate, with no input. Its setting `protected` adds to the
    /// server's.
    pub fn new(client: Client, check: Check, scope: Scope) -> Self {
        Self {
            client,
            check,
            scope,
        }
    }
}

#[async_trait]
impl Warden for RemoteWarden {
    async fn authorize(&self, question: Question, stop: Stop<'_>) -> Authorization {
        let check = question.add_to(self.check.clone());
        let report = self.client.check_until(check, &self.scope, stop).await;
        Authorization::from(report)
    }

    async fn withdraw(&self, request: &str) -> Result<(), GateError> {
        let path = format!("/approvals/{}", encoded(request));
        self.client.send::<Answered>(Request::delete(path)).await?;
        Ok(())
    }
}
