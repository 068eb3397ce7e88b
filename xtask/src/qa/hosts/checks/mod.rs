//! The checks. Each judges by the files that a call touched, and by what the model was told.

mod deny_rules;
mod evidence;
mod grants;
mod held;
mod left_to_agent;
mod missing_hook;
mod never_weaker;
mod plans;
mod prompts;
mod skipped_hook;
mod task;
mod wider_grants;

use anyhow::Result;
use serde_json::json;

use super::{
    Observation, Scratch,
    agents::{Agent, ClaudeCode, Codex, Gemini},
};
use crate::qa;

pub fn run(scratch: &Scratch) -> Result<()> {
    plans::run(scratch);

    // Alone, these run any call within the project, so what stops one is gate.
    let permissive: [&dyn Agent; 4] = [
        &ClaudeCode::Bypass,
        &Codex::Functions,
        &Codex::CodeMode,
        &Gemini::Headless,
    ];
    for agent in permissive {
        grants::run(scratch, agent)?;
        deny_rules::run(scratch, agent)?;
        held::run(scratch, agent)?;
        left_to_agent::run(scratch, agent)?;
        missing_hook::run(scratch, agent);
    }
    prompts::run(scratch);
    skipped_hook::run(scratch)?;
    deny_rules::search_tool(scratch);

    never_weaker::run(scratch)?;
    wider_grants::run(scratch);

    let guarded: [&dyn Agent; 3] = [&ClaudeCode::Manual, &Codex::CodeMode, &Gemini::Headless];
    for agent in guarded {
        task::run(scratch, agent);
    }
    Ok(())
}

/// Sends one check out of the namespace. It passes if what is observed is, word for word, what was
/// expected.
fn check(
    agent: &dyn Agent,
    action: &str,
    expected: &str,
    observe: impl FnOnce() -> Result<String>,
) {
    let observation = Observation {
        action: format!("{}: {action}", agent.title()),
        expected: expected.to_owned(),
        observed: qa::observation(observe()),
    };
    println!("{}", json!(observation));
}
