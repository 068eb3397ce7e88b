//! An agent runs the call when its hook crashes or is late, so nothing leaves this file but a
//! reply.

use std::{
    io::{Write, stdout},
    panic::{AssertUnwindSafe, catch_unwind},
    process::ExitCode,
    sync::atomic::AtomicBool,
};

use anyhow::{Context, Result, anyhow};
use gate_agent_hooks::{Agent, Deadlines, Hook, Question, Reply, Stop, Warden};
use gate_core::{GateError, async_trait};
use gate_grants::Authorization;
use tokio::io::AsyncReadExt;

use super::{Options, last_run};
use crate::{
    Invocation,
    families::agents::{authority, tiers},
    interruption, output,
};

/// Every agent takes this status as a denial.
const BLOCKED: u8 = 2;

/// An agent ends the hook of a call that its user has cancelled, and the call's request goes with
/// it.
struct Interruptible(Box<dyn Warden>);

#[async_trait]
impl Warden for Interruptible {
    async fn authorize(&self, question: Question, stop: Stop<'_>) -> Authorization {
        let is_interrupted = AtomicBool::new(false);
        let stop = Box::pin(interruption::or_notice(stop, &is_interrupted));
        let authorization = self.0.authorize(question, stop).await;
        if is_interrupted.into_inner()
            && let Authorization::Pending {
                request: Some(request),
                ..
            } = &authorization
        {
            // It fails only if a person has just answered.
            self.withdraw(request).await.ok();
        }
        authorization
    }

    async fn withdraw(&self, request: &str) -> Result<(), GateError> {
        self.0.withdraw(request).await
    }
}

pub fn answer(agent: Agent, options: &Options, mut invocation: Invocation) -> ExitCode {
    invocation.act_as(format!("hook:{agent}"));
    let mut sent = Vec::new();
    let reply = guarded(|| {
        let timeout = options.host_timeout.unwrap_or(agent.default_timeout());
        let deadlines = Deadlines::within(timeout);
        let decide_in_time = async {
            let decision = decide(agent, options, deadlines, invocation, &mut sent);
            tokio::time::timeout_at(deadlines.decision.into(), decision)
                .await
                .context("no decision came before the agent's time-out")?
        };
        let finished = interruption::run_until(decide_in_time)?;
        finished.context("the hook was told to stop")?
    });
    let reply = reply.unwrap_or_else(|error| {
        let reason = format!("the call could not be checked: {error:#}");
        Reply::denial(agent, &sent, &reason)
    });
    send(&reply)
}

pub(super) fn send(reply: &Reply) -> ExitCode {
    match write!(stdout(), "{reply}").and_then(|()| stdout().flush()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(&format!("the hook cannot reply: {error}"));
            BLOCKED.into()
        }
    }
}

pub(super) fn guarded(work: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(anyhow!(GateError::from_panic(&*panic))))
}

/// Leaves what was read in `sent`, even if it is no call.
pub(super) async fn receive(agent: Agent, sent: &mut Vec<u8>) -> Result<Hook> {
    tokio::io::stdin()
        .take(Hook::MOST_BYTES + 1)
        .read_to_end(sent)
        .await
        .context("cannot read standard input")?;
    Ok(Hook::read(agent, sent)?)
}

async fn decide(
    agent: Agent,
    options: &Options,
    deadlines: Deadlines,
    mut invocation: Invocation,
    sent: &mut Vec<u8>,
) -> Result<Reply> {
    let hook = receive(agent, sent).await?;
    if hook.agent() == agent {
        last_run::note(agent);
    }
    if invocation.project().is_none()
        && let Some(folder) = hook.project_folder()?
    {
        invocation.set_project(folder);
    }
    let app = invocation.load()?;
    let mut scope = app.scope(hook.session().map(str::to_owned), options.stage.clone());
    if invocation.project().is_none() {
        // The folder that the hook itself runs in is no project of the agent.
        scope.project = None;
        scope.checkout = None;
    }
    // To the grants gate it adds nothing, and each call records it.
    scope
        .workspace
        .take_if(|workspace| Some(&*workspace) == scope.project.as_ref());
    let deadline = Some(deadlines.server);
    let warden = Interruptible(authority::warden(&app, scope, deadline).await?);
    let wait = options.wait.map(|wait| deadlines.limit_wait(wait));
    let reply = hook.answer(&warden, &tiers(&app.settings)?, wait).await;
    authority::warn_of_operator_token(&app, deadline).await;
    Ok(reply)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let error = super::guarded(|| std::panic::resume_unwind(Box::new("out of ink")))
            .err()
            .map(|error| error.to_string());
        assert!(error.is_some_and(|error| error.contains("out of ink")));
    }
}
