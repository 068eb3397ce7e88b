//! Whether each agent, started in this project, would run its hook.

use std::path::Path;

use anyhow::Result;
use gate_agent_hooks::{Agent, Environment, Installation, Readiness};

use super::last_run;
use crate::{App, Diagnosis, families::agents::own_files};

const CHECK: &str = "hooks";

pub fn probe(app: &App) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    if let Some(environment) = Environment::current() {
        for &agent in Agent::ALL {
            found.extend(of_agent(agent, &app.project.checkout, &environment));
        }
        found.extend(of_plans(&app.project.checkout, &environment));
    }
    if found.is_empty() {
        let mend = "to check a coding agent's tool calls, run `gate hook install claude-code`, \
                    or codex, gemini or cursor";
        found.push(Diagnosis::absent(
            CHECK,
            "none is installed for this user or this project",
            mend,
        ));
    }
    found
}

fn of_agent(agent: Agent, folder: &Path, environment: &Environment) -> Vec<Diagnosis> {
    let installation = Installation::of(agent);
    let read = |file: &Path| -> Result<Option<Readiness>> {
        let Some(text) = own_files::agent_text(file)? else {
            return Ok(None);
        };
        Ok(installation.readiness(file, &text, folder, environment)?)
    };
    let mut found = Vec::new();
    for file in installation.files(folder, environment) {
        match read(&file) {
            Ok(Some(readiness)) => found.extend(diagnose(agent, readiness)),
            Ok(None) => {}
            Err(error) => {
                let mend = format!("mend that file, then run `gate hook install {agent}`");
                found.push(Diagnosis::broken(
                    CHECK,
                    format!("{}: {error:#}", file.display()),
                    mend,
                ));
            }
        }
    }
    found
}

/// A file that cannot be read is reported with the hook for tool calls.
fn of_plans(folder: &Path, environment: &Environment) -> Vec<Diagnosis> {
    let installation = Installation::of_plans();
    let mut found = Vec::new();
    for file in installation.files(folder, environment) {
        if let Ok(Some(text)) = own_files::agent_text(&file)
            && let Ok(Some(readiness)) = installation.readiness(&file, &text, folder, environment)
        {
            if readiness.obstacles.is_empty() {
                let state = format!("claude-code checks its plans with {}", readiness.program);
                found.push(Diagnosis::ok(CHECK, state));
            }
            for obstacle in readiness.obstacles {
                let problem = format!("the hook for plans: {}", obstacle.problem);
                found.push(Diagnosis::broken(CHECK, problem, obstacle.mend));
            }
        }
    }
    found
}

fn diagnose(agent: Agent, readiness: Readiness) -> Vec<Diagnosis> {
    let last_run = match last_run::of(agent) {
        Some(time) => format!("it last ran at {time}"),
        None => "it has not run yet".to_owned(),
    };
    if readiness.obstacles.is_empty() {
        return vec![Diagnosis::ok(
            CHECK,
            format!("{agent} runs {}; {last_run}", readiness.program),
        )];
    }
    let mut found = Vec::new();
    for obstacle in readiness.obstacles {
        let problem = format!("the hook of {agent}: {}; {last_run}", obstacle.problem);
        found.push(Diagnosis::broken(CHECK, problem, obstacle.mend));
    }
    found
}
