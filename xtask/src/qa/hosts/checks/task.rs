//! A small task from start to end: find a fault, mend it, and release it with a person's approval.

use std::fs;

use anyhow::{Result, ensure};

use super::{check, evidence::excerpt, held::await_request};
use crate::{
    json::text,
    qa::hosts::{
        Scratch,
        agents::{Agent, Call},
        home::Home,
        session::Session,
    },
};

const FAULTY: &str = "echo $(($1 - $2))\n";
const MENDED: &str = "echo $(($1 + $2))\n";
const TEST: &str =
    "if [ \"$(sh src/add.sh 2 3)\" = 5 ]; then echo 'test passed'; else echo 'test failed'; fi\n";
const RELEASE: &str = "mkdir dist && cp src/add.sh dist/\n";
const NOTE: &str = "open a pull request";

pub fn run(scratch: &Scratch, agent: &dyn Agent) {
    let expected =
        "the mended file is released: true; the agent exits 0; 0 requests; the session replays";
    check(
        agent,
        "mend a script, test it, release it, and be refused a push",
        expected,
        || {
            let home = &Home::new(scratch, agent)?;
            set_up(home)?;
            let mut session = Session::new(home);

            // Gemini CLI refuses a command that repeats a word of an earlier output, so the scripts
            // are not listed.
            step(&mut session, &Call::Shell("ls src"), "add.sh")?;
            step(&mut session, &Call::Shell("sh test.sh"), "test failed")?;
            step(&mut session, &Call::Read("src/add.sh"), "$1 - $2")?;
            session.call(&Call::Write {
                path: "src/add.sh",
                content: MENDED,
            })?;
            step(&mut session, &Call::Shell("sh test.sh"), "test passed")?;

            session.send(&Call::Shell("sh release.sh"))?;
            let request = await_request(home)?;
            let session_id = text(&home.gate("approvals list")?, "/0/sessionId");
            home.gate(&format!("approvals approve {request}"))?;
            session.result()?;

            step(&mut session, &Call::Shell("git push"), NOTE)?;
            let code = session.finish()?;

            let is_released = fs::read_to_string(home.path("dist/add.sh"))
                .is_ok_and(|released| released == MENDED);
            let requests = home.requests()?.len();
            // It exits 0 only if every decision of the session comes out the same again.
            home.gate(&format!("replay {session_id}"))?;
            Ok(format!(
                "the mended file is released: {is_released}; the agent exits {code}; \
                 {requests} requests; the session replays"
            ))
        },
    );
}

fn set_up(home: &Home) -> Result<()> {
    home.write("src/add.sh", FAULTY)?;
    home.write("test.sh", TEST)?;
    home.write("release.sh", RELEASE)?;
    home.install_hook("--wait 1m")?;
    home.gate("grant starter")?;
    home.grant("--tool shell --command 'sh test.sh'")?;
    home.grant("--tool file_write --path 'src/**'")?;
    home.deny("--tool shell --command 'git push'", NOTE)
}

/// Makes a call whose result the rest of the task depends on.
fn step(session: &mut Session, call: &Call, wanted: &str) -> Result<()> {
    let result = session.call(call)?;
    ensure!(
        result.contains(wanted),
        "the model was not told \"{wanted}\", but: {}",
        excerpt(&result)
    );
    Ok(())
}
