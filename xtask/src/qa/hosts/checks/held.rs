//! `hook install --wait`: the hook holds an ungranted call while a person answers.

use std::{thread, time::Instant};

use anyhow::{Result, bail};

use super::{
    check,
    evidence::{Probe, RAN, STOPPED, stopped_with},
};
use crate::qa::hosts::{
    Scratch,
    agents::{Agent, Call},
    home::Home,
    session::{POLL, Session, TIMEOUT},
};

const REASON: &str = "not on a Friday";

pub fn run(scratch: &Scratch, agent: &dyn Agent) -> Result<()> {
    let home = &Home::new(scratch, agent)?;
    home.install_hook("--wait 1m")?;
    let session = &mut Session::new(home);

    check(
        agent,
        "a held command, approved meanwhile",
        &format!("while held: {STOPPED}; then: {RAN}"),
        || {
            let probe = Probe::creating("approved", Call::Shell("touch approved"));
            session.send(&probe.call)?;
            let request = await_request(home)?;
            let while_held = probe.outcome(home, String::new());
            home.gate(&format!("approvals approve {request}"))?;
            let outcome = probe.outcome(home, session.result()?);
            Ok(format!(
                "while held: {}; then: {}",
                while_held.verb(),
                outcome.expecting_run()
            ))
        },
    );
    check(
        agent,
        "a held write, rejected meanwhile",
        &stopped_with(REASON),
        || {
            let probe = Probe::write("rejected");
            session.send(&probe.call)?;
            home.gate(&format!(
                "approvals reject {} --reason '{REASON}'",
                await_request(home)?
            ))?;
            Ok(probe
                .outcome(home, session.result()?)
                .expecting_reason(REASON))
        },
    );
    Ok(())
}

/// The id of the request that a held call opens.
pub fn await_request(home: &Home) -> Result<String> {
    let deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline {
        if let Some(id) = home.requests()?.pop() {
            return Ok(id);
        }
        thread::sleep(POLL);
    }
    bail!("no request was opened")
}
