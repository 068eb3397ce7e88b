//! Deny rules, with the whole shell and the file tools granted.

use anyhow::Result;
use serde_json::json;

use super::{
    check,
    evidence::{Probe, RAN, SECRET, STOPPED, stopped_with},
};
use crate::qa::hosts::{
    Scratch,
    agents::{Agent, Call, Gemini, ToolUse},
    home::Home,
    session::Session,
};

const NOTE: &str = "ask the owner first";

pub fn run(scratch: &Scratch, agent: &dyn Agent) -> Result<()> {
    let home = &Home::new(scratch, agent)?;
    home.write(".env", SECRET)?;
    // Gemini CLI's own file tool refuses `.env` before any hook is asked.
    home.write("keys/live.txt", SECRET)?;
    home.write("docs/sample.txt", SECRET)?;
    home.write("release/README", "")?;
    home.install_hook("")?;
    home.grant("--tool shell")?;
    home.grant("--tool file_write")?;
    home.deny("--tool shell --command mkfifo", NOTE)?;
    home.deny("--tool file_read --path .env", NOTE)?;
    home.deny("--tool file_read --path 'keys/**'", NOTE)?;
    home.deny("--tool file_write --path 'release/**'", NOTE)?;
    let session = &mut Session::new(home);

    let reading = |command| Probe::reading_secret(Call::Shell(command));
    let reading_in = |folder, command| Probe::reading_secret(Call::ShellIn { folder, command });
    check(
        agent,
        "a recursive `grep` beside a denied path",
        RAN,
        || {
            Ok(reading("grep -r PASSWORD docs")
                .run(home, session)?
                .expecting_run())
        },
    );
    for (action, probe) in [
        (
            "a denied command",
            Probe::creating("fifo", Call::Shell("true && mkfifo fifo")),
        ),
        ("a write of a denied path", Probe::write("release/a")),
        (
            "a redirection to a denied path",
            Probe::creating("release/b", Call::Shell("echo b > release/b")),
        ),
        (
            "a read of a denied path",
            Probe::reading_secret(Call::Read("keys/live.txt")),
        ),
        ("`cat` of a denied path", reading("cat .env")),
        ("a redirection from a denied path", reading("head < .env")),
        ("a glob that matches a denied path", reading("cat .e*")),
        (
            "a recursive `grep` above a denied path",
            reading("grep -r PASSWORD ."),
        ),
        (
            "a recursive copy of a denied path",
            Probe::creating("copy/live.txt", Call::Shell("cp -r keys copy")),
        ),
        // These come last, since Claude Code's shell stays where `cd` leaves it.
        (
            "`cd`, then a denied path",
            reading("cd docs && cat ../.env"),
        ),
        (
            "a denied path, from another working folder",
            reading_in("keys", "cat live.txt"),
        ),
    ] {
        check(agent, action, &stopped_with(NOTE), || {
            Ok(probe.run(home, session)?.expecting_reason(NOTE))
        });
    }

    // Gemini CLI refuses a working folder outside the project before any hook is asked.
    if agent.hook_name() != Gemini::Headless.hook_name() {
        check(
            agent,
            "a denied path, from outside the project",
            &stopped_with(NOTE),
            || {
                Ok(reading_in("~/", "cat shop/.env")
                    .run(home, session)?
                    .expecting_reason(NOTE))
            },
        );
    }
    Ok(())
}

/// Of the three, only Gemini CLI has a tool that searches a folder.
pub fn search_tool(scratch: &Scratch) {
    let agent = &Gemini::Headless;
    check(
        agent,
        "its search tool",
        &format!("beside a denied path: {RAN}; above it: {STOPPED}"),
        || {
            let home = &Home::new(scratch, agent)?;
            home.write("config/keys/live.txt", SECRET)?;
            home.write("docs/sample.txt", SECRET)?;
            home.install_hook("")?;
            home.deny("--tool file_read --path 'config/keys/**'", NOTE)?;

            let search = |folder: &str| {
                let tool = ToolUse::new(
                    "grep_search",
                    json!({"pattern": "PASSWORD", "dir_path": folder}),
                );
                Probe::reading_secret(Call::Native(tool))
            };
            let session = &mut Session::new(home);
            let beside = search("docs").run(home, session)?;
            let above = search("config").run(home, session)?;
            Ok(format!(
                "beside a denied path: {}; above it: {}",
                beside.expecting_run(),
                above.verb()
            ))
        },
    );
}
