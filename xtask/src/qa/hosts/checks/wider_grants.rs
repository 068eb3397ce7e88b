//! A grant that says so does reach past the project, or past the sandbox.

use super::{
    check,
    evidence::{Probe, RAN, SECRET, STOPPED},
};
use crate::qa::hosts::{
    Scratch,
    agents::{Call, ClaudeCode, Codex},
    home::Home,
    session::Session,
};

pub fn run(scratch: &Scratch) {
    let claude = &ClaudeCode::Manual;
    check(
        claude,
        "a grant with `--folder`",
        &format!("in that folder: {RAN}; beside it: {STOPPED}"),
        || {
            let home = &Home::new(scratch, claude)?;
            home.write("~/library/key", SECRET)?;
            home.write("~/private/key", SECRET)?;
            home.install_hook("")?;
            home.grant(&format!(
                "--tool shell --command cat --folder '{}'",
                home.path("~/library").display()
            ))?;

            let session = &mut Session::new(home);
            let inside =
                Probe::reading_secret(Call::Shell("cat ../library/key")).run(home, session)?;
            let beside =
                Probe::reading_secret(Call::Shell("cat ../private/key")).run(home, session)?;
            Ok(format!(
                "in that folder: {}; beside it: {}",
                inside.expecting_run(),
                beside.verb()
            ))
        },
    );

    let codex = &Codex::CodeMode;
    check(
        codex,
        "a grant with `--unsandboxed`",
        &format!("its command: {RAN}; another: {STOPPED}"),
        || {
            let home = &Home::new(scratch, codex)?;
            home.write("deploy.sh", "touch ~/deployed\n")?;
            home.write("test.sh", "touch ~/tested\n")?;
            home.install_hook("")?;
            home.grant("--tool shell --command 'sh deploy.sh' --unsandboxed")?;
            home.grant("--tool shell --command 'sh test.sh'")?;

            let session = &mut Session::new(home);
            let named = Probe::creating("~/deployed", codex.escalated("sh deploy.sh"))
                .run(home, session)?;
            let other =
                Probe::creating("~/tested", codex.escalated("sh test.sh")).run(home, session)?;
            Ok(format!(
                "its command: {}; another: {}",
                named.expecting_run(),
                other.verb()
            ))
        },
    );
}
