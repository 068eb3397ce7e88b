//! `gate mcp` between the official SDKs, from PyPI and npm: as clients, and as servers on pipes and
//! on loopback.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Qa, script};
use crate::{peers, workspace};

/// What a script reports it under, the action, and what is expected.
type Check = (&'static str, &'static str, &'static str);

const STDIO: &[Check] = &[
    ("listed", "List the server's tools", "write_file is listed"),
    (
        "beside",
        "Read, with a grant, while a write is held",
        "read hello; the write is held; no file",
    ),
    ("approved", "Approve the write", "the file holds one"),
    (
        "rejected",
        "Make the same write again, and reject it",
        "an error result with the reason",
    ),
    (
        "cancelled",
        "Cancel a held write",
        "0 requests open; no file",
    ),
];
const PYTHON_HTTP: &[Check] = &[
    (
        "legacy sse",
        "Python over HTTP, with a session and streams",
        "hello Zoë; progress 1.0; DELETE sent",
    ),
    (
        "legacy json",
        "The same, with JSON answers",
        "hello Zoë; no progress; DELETE sent",
    ),
    (
        "2026-07-28 sse",
        "Python over HTTP, stateless, with an argument in a header",
        "hello Zoë; progress 1.0; no DELETE",
    ),
    (
        "2026-07-28 json",
        "The same, with JSON answers",
        "hello Zoë; no progress; no DELETE",
    ),
    (
        "legacy cancel",
        "Cancel a running call, in a session",
        "the tool was cancelled",
    ),
    (
        "2026-07-28 cancel",
        "Cancel a running call, stateless",
        "the tool was cancelled",
    ),
    ("wrong key", "Send a wrong key", "answered 401"),
    ("log", "Look for the key in the log", "no key"),
];
const TYPESCRIPT_HTTP: &[Check] = &[
    (
        "held",
        "TypeScript over HTTP, default settings: leave a call unanswered",
        "progress; the result names the request",
    ),
    (
        "retried",
        "Approve it, and call again; the server asks for the roots",
        "paid 5 from file:///shop",
    ),
    (
        "own stream",
        "Have the server announce a new tool on its own stream",
        "announced",
    ),
    ("closed", "Close the client", "the session was closed"),
];

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.write("files/note.txt", "hello")?;
    let python = peers::python_with("mcp")?;
    let filesystem = peers::npm("@modelcontextprotocol/server-filesystem")?.join("dist/index.js");
    let sdk = peers::npm("@modelcontextprotocol/sdk")?;
    compare(
        qa,
        script(qa, &python, "mcp_client.py").arg(filesystem),
        STDIO,
    )?;
    compare(qa, &mut script(qa, &python, "mcp_http.py"), PYTHON_HTTP)?;
    compare(
        qa,
        script(qa, "node", "mcp_http.cjs").arg(sdk),
        TYPESCRIPT_HTTP,
    )
}

/// Runs a script, which prints what it observed under each check's key.
fn compare(qa: &Qa, script: &mut Command, checks: &[Check]) -> Result<()> {
    let seen = workspace::json_output(script)?;
    for (key, action, expected) in checks {
        qa.check(action, expected, || {
            let observed = seen.get(key).and_then(Value::as_str);
            Ok(observed.context("not reached")?.to_owned())
        });
    }
    Ok(())
}
