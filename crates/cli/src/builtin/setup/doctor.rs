//! `gate doctor`: what works on this machine, and how to mend what does not. It changes nothing.

use std::process::ExitCode;

use anyhow::Result;
use futures_util::future::join_all;
use gate_core::{Verdict, log};
use serde_json::json;

use crate::{App, Diagnosis, Invocation, args::NoArgs, output::Output};

pub fn main(_: NoArgs, mut invocation: Invocation) -> ExitCode {
    invocation.keep_quiet_on_trust();
    invocation.run_or(run, unloadable_settings)
}

async fn run(app: &App) -> Result<Verdict> {
    // A probe may wait for a server, so they all run at once.
    let probes = join_all(app.plugins().map(|plugin| plugin.probes(app)));
    let (store, of_plugins) = tokio::join!(store(app), probes);

    let mut found = vec![settings(app), store];
    found.extend(of_plugins.into_iter().flatten());
    show(&found, app.output)
}

/// All else depends on the settings, so it is not looked at.
fn unloadable_settings(error: anyhow::Error, output: Output) -> Result<Verdict> {
    let mend = "mend that, and run `gate doctor` again";
    let broken = Diagnosis::broken("settings", format!("{error:#}"), mend);
    show(&[broken], output)
}

fn settings(app: &App) -> Diagnosis {
    const CHECK: &str = "settings";
    if let Some(withheld) = &app.withheld {
        return Diagnosis::broken(CHECK, withheld, "read that file, then run `gate trust`");
    }
    if let Some(now) = app.settings.now {
        let found = format!("the clock is held at {now}");
        return Diagnosis::broken(CHECK, found, "unset `now` or GATE_NOW");
    }
    match &app.project_file {
        Some(file) => Diagnosis::ok(CHECK, format!("{} applies", file.display())),
        None => Diagnosis::ok(CHECK, "valid; this project has no gate.toml"),
    }
}

async fn store(app: &App) -> Diagnosis {
    verify_store(app).await.unwrap_or_else(|error| {
        let mend = "mend that, or name another store with `--store` or GATE_STORE";
        Diagnosis::broken("store", format!("{error:#}"), mend)
    })
}

async fn verify_store(app: &App) -> Result<Diagnosis> {
    let location = app.settings.store()?;
    let Some(store) = location.open_existing().await? else {
        location.check_creatable()?;
        let found = format!("{location} will be created on first use");
        return Ok(Diagnosis::ok("store", found));
    };
    let verification = log::verify(store.into_log().as_ref(), None).await?;
    if let Some(problem) = verification.problems.first() {
        let found = format!("{location} is damaged: {problem}");
        let mend = "keep it as evidence, and `gate log import` a backup into a new store";
        return Ok(Diagnosis::broken("store", found, mend));
    }
    let found = format!("{location} is sound (events: {})", verification.events);
    Ok(Diagnosis::ok("store", found))
}

fn show(checks: &[Diagnosis], output: Output) -> Result<Verdict> {
    let verdict = if checks.iter().any(Diagnosis::is_broken) {
        Verdict::Fail
    } else {
        Verdict::Pass
    };
    output.show(&json!({"verdict": verdict, "checks": checks}), || {
        checks.iter().flat_map(Diagnosis::lines).collect()
    })?;
    Ok(verdict)
}
