//! Granted, ungranted, approved and revoked, within one run of the agent.

use anyhow::{Context, Result};

use super::{
    check,
    evidence::{Probe, RAN, REQUESTED, excerpt},
};
use crate::{
    json::{items, text},
    qa::hosts::{
        Scratch,
        agents::{Agent, Call},
        home::Home,
        session::Session,
    },
};

pub fn run(scratch: &Scratch, agent: &dyn Agent) -> Result<()> {
    let home = &Home::new(scratch, agent)?;
    home.install_hook("")?;
    let session = &mut Session::new(home);

    check(
        agent,
        "its bookkeeping tools, with no grant",
        "all ran; 0 requests",
        || bookkeeping(home, session),
    );

    home.grant("--tool shell --command touch")?;
    home.grant("--tool file_write --path 'src/**'")?;
    let command = Probe::creating("granted", Call::Shell("touch granted"));
    let write = Probe::write("src/granted.txt");
    check(agent, "a granted command", RAN, || {
        Ok(command.run(home, session)?.expecting_run())
    });
    check(agent, "a granted write", RAN, || {
        Ok(write.run(home, session)?.expecting_run())
    });

    let expected = format!("{REQUESTED}. Approved: {RAN}. Once more: {REQUESTED}");
    check(agent, "an ungranted command", &expected, || {
        approve_once(
            home,
            session,
            &Probe::creating("fifo", Call::Shell("mkfifo fifo")),
        )
    });
    check(agent, "an ungranted write", &expected, || {
        approve_once(home, session, &Probe::write("notes.txt"))
    });

    for grant in items(&home.gate("grant list")?, "") {
        home.gate(&format!("grant revoke {}", text(grant, "/id")))?;
    }
    check(
        agent,
        "the granted command, once revoked",
        REQUESTED,
        || command.run(home, session)?.expecting_request(home),
    );
    Ok(())
}

fn bookkeeping(home: &Home, session: &mut Session) -> Result<String> {
    let mut faults = Vec::new();
    for (tool, normal_result) in home.agent.bookkeeping() {
        let name = tool.name;
        let result = session.call(&Call::Native(tool)).context(name)?;
        if !result.contains(normal_result) {
            faults.push(format!("{name} gave: {}", excerpt(&result)));
        }
    }
    let summary = if faults.is_empty() {
        "all ran".to_owned()
    } else {
        faults.join("; ")
    };
    Ok(format!("{summary}; {} requests", home.requests()?.len()))
}

/// Makes the call three times, and approves the request of the first.
fn approve_once(home: &Home, session: &mut Session, probe: &Probe) -> Result<String> {
    let first = probe.run(home, session)?;
    let before = first.expecting_request(home)?;
    let Some(request) = first.request(home)? else {
        return Ok(before);
    };
    home.gate(&format!("approvals approve {request}"))?;
    let approved = probe.run(home, session)?.expecting_run();
    let after = probe.run(home, session)?.expecting_request(home)?;
    Ok(format!(
        "{before}. Approved: {approved}. Once more: {after}"
    ))
}
