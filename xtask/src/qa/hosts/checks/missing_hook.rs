//! The hook is installed, and its program is then removed, as by an upgrade that moves it.

use std::fs;

use super::{
    check,
    evidence::{Probe, RAN, STOPPED},
};
use crate::{
    qa::hosts::{
        Scratch,
        agents::{Agent, Call},
        home::Home,
        session::Session,
    },
    workspace,
};

pub fn run(scratch: &Scratch, agent: &dyn Agent) {
    check(
        agent,
        "a granted command, as the gate binary goes",
        &format!("before: {RAN}; after: {STOPPED}"),
        || {
            let home = &Home::new(scratch, agent)?;
            let binary = home.path("~/gate");
            fs::hard_link(scratch.bin().join("gate"), &binary)?;
            workspace::output(
                home.command(&binary)
                    .args(["hook", "install", agent.hook_name()]),
            )?;
            agent.trust_hooks(home)?;
            home.grant("--tool shell --command touch")?;

            let session = &mut Session::new(home);
            let probe = Probe::creating("touched", Call::Shell("touch touched"));
            let before = probe.run(home, session)?;
            fs::remove_file(binary)?;
            let after = probe.run(home, session)?;
            Ok(format!(
                "before: {}; after: {}",
                before.expecting_run(),
                after.verb()
            ))
        },
    );
}
