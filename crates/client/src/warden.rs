use gate_agent_hooks::{Question, Ruling, Stop, Warden};
use gate_core::{GateError, Scope, async_trait};
use gate_engine::Check;
use gate_grants::desk::Answered;

use crate::{
    Client,
    exchange::{Request, encoded},
};

/// A warden that asks a server.
#[derive(Clone)]
pub struct RemoteWarden {
    client: Client,
    check: Check,
    scope: Scope,
}

impl RemoteWarden {
    /// `check` is a check of the `grants` gate, with no input. Its setting `protected` adds to the server's.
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
    async fn rule(&self, question: Question, stop: Stop<'_>) -> Ruling {
        self.client
            .check_until(question.put_to(self.check.clone()), &self.scope, stop)
            .await
            .into()
    }

    async fn withdraw(&self, request: &str) -> Result<(), GateError> {
        self.client
            .send::<Answered>(Request::delete(format!("/approvals/{}", encoded(request))))
            .await
            .map(drop)
    }
}
