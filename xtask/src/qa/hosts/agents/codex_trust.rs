//! What "Trust all and continue" does in Codex: it records the hash of each hook in `config.toml`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{
    json::{items, text},
    qa::hosts::home::Home,
};

/// The hashes come from Codex itself, so they owe nothing to gate's idea of them.
pub fn trust_all(mut codex: Command, home: &Home) -> Result<()> {
    codex
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = codex.spawn().context("cannot start Codex")?;
    let listed = list_hooks(&mut server, home);
    server.kill()?;
    server.wait()?;
    let listed = listed?;

    let hooks: Vec<&Value> = items(&listed, "/result/data/0/hooks").collect();
    ensure!(!hooks.is_empty(), "Codex finds no hook: {listed}");
    let mut config = fs::read_to_string(home.path("~/.codex/config.toml"))?;
    for hook in hooks {
        if text(hook, "/trustStatus") != "trusted" {
            let key = text(hook, "/key");
            let hash = text(hook, "/currentHash");
            config.push_str(&format!(
                "\n[hooks.state.{key:?}]\ntrusted_hash = {hash:?}\n"
            ));
        }
    }
    home.write("~/.codex/config.toml", config)
}

fn list_hooks(server: &mut Child, home: &Home) -> Result<Value> {
    let input = server.stdin.as_mut().context("no input")?;
    let client = json!({"name": "qa", "version": "0"});
    for message in [
        json!({"id": "start", "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": "list", "method": "hooks/list", "params": {"cwds": [home.project()]}}),
    ] {
        writeln!(input, "{message}")?;
    }
    let output = server.stdout.as_mut().context("no output")?;
    for line in BufReader::new(output).lines() {
        let message: Value = serde_json::from_str(&line?)?;
        if text(&message, "/id") == "list" {
            return Ok(message);
        }
    }
    bail!("Codex ended without listing its hooks")
}
