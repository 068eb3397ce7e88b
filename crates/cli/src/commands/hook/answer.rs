//! An agent runs the call when its hook crashes or is late, so nothing leaves this file but a reply.

use std::{
    io::{Write, stdout},
    panic::{AssertUnwindSafe, catch_unwind},
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context, Result, anyhow, ensure};
use gate_agent_hooks::{Agent, Hook, Reply};
use gate_core::GateError;
use gate_engine::Registry;
use tokio::io::AsyncReadExt;

use super::Options;
use crate::{
    app::App,
    args::{Cli, Format},
    interruption,
    output::{self, Output},
};

/// Every agent takes this status as a denial.
const BLOCKED: u8 = 2;

/// When the hook stops waiting for each.
struct Limits {
    person: Instant,
    server: Instant,
}

pub fn answer(agent: Agent, options: &Options, cli: Cli, registry: Registry) -> ExitCode {
    let mut sent = Vec::new();
    let reply = guarded(|| {
        let timeout = options.host_timeout.unwrap_or(agent.default_timeout());
        let work = async {
            // The last tenth is for the reply to arrive, and the one before for a check under way to end.
            let started = Instant::now();
            let limits = Limits { person: started + timeout / 10 * 8, server: started + timeout / 100 * 88 };
            let decided =
                tokio::time::timeout(timeout / 10 * 9, decide(agent, options, limits, cli, registry, &mut sent));
            decided.await.context("no decision came before the agent's time-out")?
        };
        interruption::run_until(work)?.context("the hook was told to stop")?
    });
    let reply =
        reply.unwrap_or_else(|error| Reply::denial(agent, &sent, &format!("the call could not be checked: {error:#}")));
    match write!(stdout(), "{reply}").and_then(|()| stdout().flush()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(&format!("the hook cannot reply: {error}"));
            BLOCKED.into()
        }
    }
}

fn guarded(work: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(anyhow!(GateError::from_panic(&*panic))))
}

async fn decide(
    agent: Agent,
    options: &Options,
    limits: Limits,
    mut cli: Cli,
    registry: Registry,
    sent: &mut Vec<u8>,
) -> Result<Reply> {
    tokio::io::stdin().take(Hook::MOST_BYTES + 1).read_to_end(sent).await.context("cannot read standard input")?;
    let hook = Hook::read(agent, sent)?;
    if cli.global.project.is_none() {
        let folder = hook.folder().context("the agent named no folder; give `--project`")?;
        // A folder above it may be another project, or all of them.
        ensure!(folder.is_dir(), "the agent's folder {} does not exist, so its project is not known", folder.display());
        cli.global.project = Some(folder.to_owned());
    }
    let app = App::new(&cli, registry, Output::new(Format::Human))?;
    let (scope, deadline) = (app.scope(hook.session().map(str::to_owned), options.stage.clone()), Some(limits.server));
    let warden = app.warden(scope, deadline).await?;
    let wait = options.wait.map(|wait| wait.min(limits.person.duration_since(Instant::now())));
    let reply = hook.answer(&*warden, &app.settings.tiers, wait).await;
    app.warn_of_operator_token(deadline).await;
    Ok(reply)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let error =
            super::guarded(|| std::panic::resume_unwind(Box::new("out of ink"))).err().map(|error| error.to_string());
        assert!(error.is_some_and(|error| error.contains("out of ink")));
    }
}
