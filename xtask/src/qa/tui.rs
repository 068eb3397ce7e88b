//! `gate tui` on a pseudo-terminal, ended in each way.

use std::process::Command;

use anyhow::Result;

use super::Qa;
use crate::workspace;

const RESTORED: &str = "ended with 130; the terminal is restored";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    for (ending, action, expected) in [
        ("q", "Press q", "ended with 0; the terminal is restored"),
        ("SIGTERM", "Send SIGTERM", RESTORED),
        ("SIGHUP", "Send SIGHUP", RESTORED),
        ("close", "Close the terminal", "ended"),
        (
            "close-unsignalled",
            "Close a terminal that sends it no SIGHUP",
            "ended",
        ),
    ] {
        qa.check(action, expected, || {
            let mut script = Command::new("python3");
            script
                .arg(workspace::root().join("xtask/src/qa/tui.py"))
                .arg(&qa.binary)
                .arg(qa.path(""))
                .arg(ending);
            Ok(workspace::output(&mut script)?.trim().to_owned())
        });
    }
    Ok(())
}
