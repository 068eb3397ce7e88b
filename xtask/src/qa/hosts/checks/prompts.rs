//! Where a person is there to answer, an ungranted call goes to the agent's own prompt, and opens
//! no request.

use std::{fs, thread, time::Instant};

use anyhow::Result;

use super::check;
use crate::qa::hosts::{
    Scratch,
    agents::{Agent, Call, ClaudeCode, Gemini},
    home::Home,
    session::{POLL, Session, TIMEOUT},
};

pub fn run(scratch: &Scratch) {
    asks(scratch, &ClaudeCode::Auto, "proceed?");
    asks(scratch, &Gemini::Terminal, "Allow once");
}

/// `prompt` is a piece of what the agent prints when it asks.
fn asks(scratch: &Scratch, agent: &dyn Agent, prompt: &str) {
    check(
        agent,
        "an ungranted command",
        "its user is asked: true; the command ran: false; 0 requests",
        || {
            let home = &Home::new(scratch, agent)?;
            home.install_hook("")?;
            let mut session = Session::new(home);
            session.send(&Call::Shell("touch touched"))?;

            let is_asked = await_prompt(home, prompt)?;
            let ran = home.path("touched").exists();
            Ok(format!(
                "its user is asked: {is_asked}; the command ran: {ran}; {} requests",
                home.requests()?.len()
            ))
        },
    );
}

/// Gives up early if the call runs, or opens a request.
fn await_prompt(home: &Home, prompt: &str) -> Result<bool> {
    let deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline && !home.path("touched").exists() && home.requests()?.is_empty()
    {
        if String::from_utf8_lossy(&fs::read(home.agent_log())?).contains(prompt) {
            return Ok(true);
        }
        thread::sleep(POLL);
    }
    Ok(false)
}
