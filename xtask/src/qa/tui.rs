//! `gate tui` on a pseudo-terminal, ended in each way.

use anyhow::Result;

use super::{Qa, script};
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
            let said = workspace::output(script(qa, "python3", "tui.py").arg(ending))?;
            Ok(said.trim().to_owned())
        });
    }
    Ok(())
}
