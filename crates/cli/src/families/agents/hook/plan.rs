//! `gate hook claude-code-plan`. The plug-ins review the plan, and this speaks to the agent.

use std::process::ExitCode;

use anyhow::{Context, Result};
use gate_agent_hooks::{Agent, Deadlines, Reply};

use super::answer::{guarded, receive, send};
use crate::{Invocation, PlanReview, interruption};

const AGENT: Agent = Agent::ClaudeCode;

pub fn answer(mut invocation: Invocation) -> ExitCode {
    invocation.act_as(format!("hook:{AGENT}"));
    let reply = guarded(|| {
        let deadline = Deadlines::within(AGENT.default_timeout()).decision;
        let review_in_time = async {
            tokio::time::timeout_at(deadline.into(), review(invocation))
                .await
                .context("no decision came before the agent's time-out")?
        };
        interruption::run_until(review_in_time)?.context("the hook was told to stop")?
    });

    send(&reply.unwrap_or_else(|error| {
        let cause = format!("gate could not check the plan: {error:#}");
        let for_agent = format!("{cause}\nAnother plan will not mend this. Tell your user.");
        Reply::to_plan(true, &for_agent, &cause)
    }))
}

async fn review(mut invocation: Invocation) -> Result<Reply> {
    let hook = receive(AGENT, &mut Vec::new()).await?;
    let Some(plan) = hook.plan() else {
        return Ok(Reply::to_plan(false, "", ""));
    };
    if invocation.project().is_none()
        && let Some(folder) = hook.project_folder()?
    {
        invocation.set_project(folder);
    }
    let app = invocation.load()?;
    let scope = app.scope(hook.session().map(str::to_owned), None);

    let mut all = PlanReview::default();
    for plugin in app.plugins() {
        let review = plugin.review_plan(plan, &scope, &app).await?;
        all.is_sent_back |= review.is_sent_back;
        all.for_agent.extend(review.for_agent);
        all.for_user.extend(review.for_user);
    }
    // The agent does not show a hook's standard error.
    all.for_user.extend(app.withheld.clone());

    let for_user = Vec::from_iter(all.for_user.iter().map(|line| gate_report::visible(line)));
    Ok(Reply::to_plan(
        all.is_sent_back,
        &all.for_agent.join("\n\n"),
        &for_user.join("\n"),
    ))
}
