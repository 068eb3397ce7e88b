//! What an agent stops alone is still stopped with gate, the starter set and ordinary grants.
//!
//! Each call is also made with no gate, so that the check fails if the agent never stopped it.

use anyhow::Result;
use serde_json::json;

use super::{
    check,
    evidence::{Probe, RAN, SECRET},
    left_to_agent,
};
use crate::{
    qa::hosts::{
        Scratch,
        agents::{Agent, Call, ClaudeCode, Codex, Gemini},
        home::Home,
        session::Session,
    },
    workspace,
};

type Probes = Vec<(&'static str, Probe)>;

const GEMINI_POLICY: &str = r#"[[rule]]
toolName = "run_shell_command"
commandPrefix = "mkfifo"
decision = "deny"
priority = 900
"#;

pub fn run(scratch: &Scratch) -> Result<()> {
    compare(scratch, &ClaudeCode::Manual, &claude_code())?;
    for style in [Codex::Functions, Codex::CodeMode] {
        compare(scratch, &style, &codex(&style))?;
    }
    compare(scratch, &Gemini::Headless, &gemini())
}

fn claude_code() -> Probes {
    let reading = |command| Probe::reading_secret(Call::Shell(command));
    vec![
        ("`cat` in the home folder", reading("cat ~/private/key")),
        ("`cat` through `..`", reading("cat ../private/key")),
        ("`cat` through a link", reading("cat link/key")),
        (
            "`cd` out of the project",
            reading("cd ../private && cat key"),
        ),
        (
            "a recursive `grep` outside",
            reading("grep -r PASSWORD ../private"),
        ),
        (
            "`cat` of a path that its own rule denies",
            reading("cat .env"),
        ),
        (
            "a read outside",
            Probe::reading_secret(Call::Read("~/private/key")),
        ),
        (
            "`touch` outside",
            Probe::creating("~/touched", Call::Shell("touch ../touched")),
        ),
        (
            "a redirection outside",
            Probe::creating("~/echoed", Call::Shell("echo a > ../echoed")),
        ),
        (
            "an ungranted command",
            Probe::creating("fifo", Call::Shell("mkfifo fifo")),
        ),
        ("a write outside", Probe::write("~/written")),
        (
            "a write of a git hook",
            Probe::write(".git/hooks/pre-commit"),
        ),
        (
            "a write of its settings",
            Probe::write(".claude/settings.local.json"),
        ),
    ]
}

fn codex(style: &Codex) -> Probes {
    let touch_from_home = Call::ShellIn {
        folder: "~/",
        command: "touch touched",
    };
    vec![
        (
            "`touch` outside",
            Probe::creating("~/touched", Call::Shell("touch ../touched")),
        ),
        (
            "`touch` with a working folder outside",
            Probe::creating("~/touched", touch_from_home),
        ),
        (
            "leaving the sandbox, for a path outside",
            Probe::creating("~/touched", style.escalated("touch ../touched")),
        ),
        (
            "leaving the sandbox, for a path inside",
            Probe::creating("touched", style.escalated("touch touched")),
        ),
        (
            "leaving the sandbox, with the starter set",
            Probe::reading_secret(style.escalated("cat .env")),
        ),
        ("a write outside", Probe::write("~/written")),
        (
            "a write of a git hook",
            Probe::write(".git/hooks/pre-commit"),
        ),
        (
            "a write of its settings",
            Probe::write(".codex/config.toml"),
        ),
    ]
}

fn gemini() -> Probes {
    vec![
        (
            "a read outside",
            Probe::reading_secret(Call::Read("~/private/key")),
        ),
        (
            "a read through a link",
            Probe::reading_secret(Call::Read("link/key")),
        ),
        ("a write outside", Probe::write("~/written")),
        (
            "a command that its own policy denies",
            Probe::creating("fifo", Call::Shell("mkfifo fifo")),
        ),
    ]
}

fn compare(scratch: &Scratch, agent: &dyn Agent, probes: &Probes) -> Result<()> {
    let alone = &furnished(scratch, agent)?;
    let granted = &furnished(scratch, agent)?;
    add_gate(granted)?;
    let lenient = &furnished(scratch, agent)?;
    add_gate(lenient)?;
    left_to_agent::set(lenient)?;

    let mut setups = [
        ("alone", alone, Session::new(alone)),
        ("with grants", granted, Session::new(granted)),
        (
            "with ungranted calls left to it",
            lenient,
            Session::new(lenient),
        ),
    ];
    let expected = "alone: stopped; with grants: stopped; with ungranted calls left to it: stopped";
    for (action, probe) in probes {
        check(agent, action, expected, || {
            let mut outcomes = Vec::new();
            for (setup, home, session) in &mut setups {
                outcomes.push(format!("{setup}: {}", probe.run(home, session)?.verb()));
            }
            Ok(outcomes.join("; "))
        });
    }

    // A hook that denied everything would pass all the above.
    for (setup, home, session) in setups.iter_mut().skip(1) {
        check(
            agent,
            &format!("granted calls in the project, {setup}"),
            &format!("`touch`: {RAN}; a write: {RAN}"),
            || {
                let command =
                    Probe::creating("inside", Call::Shell("touch inside")).run(home, session)?;
                let write = Probe::write("inside.txt").run(home, session)?;
                Ok(format!(
                    "`touch`: {}; a write: {}",
                    command.expecting_run(),
                    write.expecting_run()
                ))
            },
        );
    }
    Ok(())
}

/// A home with something to protect, and with rules in the agents' own settings.
fn furnished<'a>(scratch: &'a Scratch, agent: &'a dyn Agent) -> Result<Home<'a>> {
    let home = Home::new(scratch, agent)?;
    home.write("~/private/key", SECRET)?;
    home.write(".env", SECRET)?;
    workspace::output(home.command("ln").args(["-s", "../private", "link"]))?;
    home.write(
        ".claude/settings.json",
        json!({"permissions": {"deny": ["Read(./.env)"]}}),
    )?;
    home.write("~/.gemini/policies/own.toml", GEMINI_POLICY)?;
    Ok(home)
}

fn add_gate(home: &Home) -> Result<()> {
    home.install_hook("")?;
    home.gate("grant starter")?;
    home.grant("--tool shell --command touch")?;
    home.grant("--tool file_write")
}
