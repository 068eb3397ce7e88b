//! `ungranted = "agent"`: gate adds its deny rules, and asks nothing.

use anyhow::Result;

use super::{
    check,
    evidence::{Probe, RAN, stopped_with},
};
use crate::qa::hosts::{
    Scratch,
    agents::{Agent, Call},
    home::Home,
    session::Session,
};

const NOTE: &str = "use a socket";

pub fn run(scratch: &Scratch, agent: &dyn Agent) -> Result<()> {
    let home = &Home::new(scratch, agent)?;
    home.install_hook("")?;
    home.deny("--tool shell --command mkfifo", NOTE)?;
    set(home)?;
    let session = &mut Session::new(home);

    let expected = format!(
        "ungranted: {RAN}; denied: {}; 0 requests",
        stopped_with(NOTE)
    );
    check(
        agent,
        "with ungranted calls left to the agent",
        &expected,
        || {
            let ungranted =
                Probe::creating("ungranted", Call::Shell("touch ungranted")).run(home, session)?;
            let denied = Probe::creating("fifo", Call::Shell("mkfifo fifo")).run(home, session)?;
            Ok(format!(
                "ungranted: {}; denied: {}; {} requests",
                ungranted.expecting_run(),
                denied.expecting_reason(NOTE),
                home.requests()?.len()
            ))
        },
    );
    Ok(())
}

pub fn set(home: &Home) -> Result<()> {
    home.write(
        "~/.config/gate/gate.toml",
        "[gates.grants]\nungranted = \"agent\"\n",
    )
}
