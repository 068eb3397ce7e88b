//! `gate mcp` between the real client, `mcp` from PyPI, and a real server from npm.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Qa;
use crate::{peers, workspace};

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.write("files/note.txt", "hello")?;
    let server = peers::npm("@modelcontextprotocol/server-filesystem")?.join("dist/index.js");
    let mut client = Command::new(peers::python_with("mcp")?);
    client.arg(workspace::root().join("xtask/src/qa/mcp_client.py")).arg(&qa.binary).arg(qa.path("")).arg(server);
    let seen: Value = serde_json::from_str(&workspace::output(&mut client)?)?;
    for (key, action, expected) in [
        ("listed", "List the server's tools", "write_file is listed"),
        ("beside", "Read, with a grant, while a write is held", "read hello; the write is held; no file"),
        ("approved", "Approve the write", "the file holds one"),
        ("rejected", "Make the same write again, and reject it", "an error result with the reason"),
        ("cancelled", "Cancel a held write", "0 requests open; no file"),
    ] {
        qa.check(action, expected, || Ok(seen.get(key).and_then(Value::as_str).context("not reached")?.to_owned()));
    }
    Ok(())
}
