//! An agent may skip a hook in silence. What `hook install` and `doctor` say must be what the agent
//! does.

use anyhow::Result;
use serde_json::json;

use super::{check, evidence::Probe};
use crate::{
    json::text,
    qa::hosts::{
        Scratch,
        agents::{Agent, Call, ClaudeCode, Codex},
        home::Home,
        session::Session,
    },
};

const SKIPPED: &str = "an ungranted command: ran; install says it will run: false, \
    and has run: false; doctor passes: false";
const RUN: &str = "an ungranted command: stopped; install says it will run: true, \
    and has run: true; doctor passes: true";

pub fn run(scratch: &Scratch) -> Result<()> {
    let codex = &Codex::CodeMode;
    let home = &Home::new(scratch, codex)?;
    home.gate("hook install codex")?;
    check(codex, "a hook that is not trusted yet", SKIPPED, || {
        observe(home)
    });
    codex.trust_hooks(home)?;
    check(codex, "that hook, once trusted", RUN, || observe(home));

    let claude = &ClaudeCode::Bypass;
    let home = &Home::new(scratch, claude)?;
    home.install_hook("")?;
    home.write(".claude/settings.json", json!({"disableAllHooks": true}))?;
    check(claude, "a project that switches hooks off", SKIPPED, || {
        observe(home)
    });
    home.write(".claude/settings.json", json!({}))?;
    check(claude, "that project, with hooks on again", RUN, || {
        observe(home)
    });
    Ok(())
}

fn observe(home: &Home) -> Result<String> {
    let outcome = Probe::creating("touched", Call::Shell("touch touched"))
        .run(home, &mut Session::new(home))?;
    // Installing again changes nothing, and reports the present state.
    let report = home.gate(&format!("hook install {}", home.agent.hook_name()))?;
    let will_run = text(&report, "/willRun");
    let has_run = report.get("lastRun").is_some_and(|time| time.is_string());
    let doctor = home.command("gate").arg("doctor").output()?;
    Ok(format!(
        "an ungranted command: {}; install says it will run: {will_run}, \
         and has run: {has_run}; doctor passes: {}",
        outcome.verb(),
        doctor.status.success()
    ))
}
