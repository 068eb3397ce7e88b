//! What the binary says of its commands, its gates and its routes.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Surface, listing};
use crate::{
    json::{items, text},
    served::Served,
    workspace::{self, json_output, output},
};

pub fn surface() -> Result<Surface> {
    let binary = workspace::binary()?;
    let home = tempfile::tempdir()?;
    let gate = || workspace::gate(&binary, home.path());

    let descriptors = json_output(gate().args(["list", "--format", "json"]))?;
    let gates = items(&descriptors, "").flat_map(gate_lines).collect();
    let served = Served::start(gate(), "served.db")?;
    let openapi = served.api.get("/openapi.json")?;
    Ok(Surface::from([
        ("commands.txt".to_owned(), commands("gate", &gate)?),
        ("gates.txt".to_owned(), gates),
        ("routes.txt".to_owned(), routes(&openapi)?),
    ]))
}

/// A command's usage and flags, then those of the commands under it.
fn commands(command: &str, gate: &impl Fn() -> Command) -> Result<Vec<String>> {
    let help = output(gate().args(command.split(' ').skip(1)).arg("-h"))?;
    let usage = help.lines().find_map(|line| line.strip_prefix("Usage: "));
    let (_file_name, usage) = usage
        .and_then(|usage| usage.split_once(' '))
        .context("a help has no usage")?;

    let mut lines = vec![format!("gate {usage}")];
    let mut below = Vec::new();
    for entry in entries(&help) {
        let name = entry.name();
        let is_repeated = entry.heading == "Global options:" && command != "gate";
        if is_repeated || ["help", "-h, --help"].contains(&name) {
            continue;
        }

        let line = format!("{command} {name}");
        if entry.is_command() {
            below.extend(commands(&line, gate)?);
        } else if name.starts_with(['-', '<', '[']) {
            lines.push(match entry.possible_values() {
                Some(values) => listing(&line, values.split(", ")),
                None => line,
            });
        }
    }
    lines.append(&mut below);
    Ok(lines)
}

/// A command, flag or argument in a help text, with its wrapped lines joined.
struct Entry<'a> {
    heading: &'a str,
    text: String,
}

impl Entry<'_> {
    /// `--lang <LANG>  The language` gives `--lang <LANG>`.
    fn name(&self) -> &str {
        self.text.split("  ").next().unwrap_or_default()
    }

    /// Commands are grouped under any heading, so they are known by their shape: `check  Run a
    /// gate` is one, and the example `gate check fec` is not. Nor is a setting such as `timeout`.
    fn is_command(&self) -> bool {
        let name = self.name();
        let is_one_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        is_one_word && name.starts_with(char::is_lowercase) && self.heading != "Settings:"
    }

    /// `The language [possible values: en, fr]` gives `en, fr`.
    fn possible_values(&self) -> Option<String> {
        let words: Vec<&str> = self.text.split_whitespace().collect();
        let text = words.join(" ");
        let (_, rest) = text.split_once("[possible values: ")?;
        rest.split(']').next().map(str::to_owned)
    }
}

fn entries(help: &str) -> Vec<Entry<'_>> {
    let mut heading = "";
    let mut entries: Vec<Entry<'_>> = Vec::new();
    for line in help.lines().filter(|line| !line.is_empty()) {
        let text = line.trim_start().to_owned();
        let indent = line.len() - text.len();
        if indent == 0 {
            heading = line;
        } else if indent == 2 || (indent == 6 && text.starts_with("--")) {
            entries.push(Entry { heading, text });
        } else if let Some(wrapped) = entries.last_mut() {
            wrapped.text += &format!("  {text}");
        }
    }
    entries
}

fn gate_lines(descriptor: &Value) -> Vec<String> {
    let gate = text(descriptor, "/name");
    let modes = items(descriptor, "/modes").map(|mode| text(mode, ""));
    let mut lines = vec![listing(&format!("{gate} mode"), modes)];

    for input in items(descriptor, "/inputs") {
        let mut counts = vec!["one"];
        if text(input, "/many") == "true" {
            counts.push("many");
        }
        if text(input, "/required") != "true" {
            counts.push("none");
        }
        let name = text(input, "/name");
        lines.push(listing(&format!("{gate} input {name}"), counts));
    }
    for setting in items(descriptor, "/settings") {
        let name = text(setting, "/name");
        let default = setting.get("default").unwrap_or(&Value::Null);
        lines.push(format!("{gate} setting {name} (default {default})"));
    }
    for name in items(descriptor, "/requestSettings") {
        lines.push(format!("{gate} requestSetting {}", text(name, "")));
    }
    for rule in items(descriptor, "/rules") {
        let id = text(rule, "/id");
        let severity = text(rule, "/severity");
        lines.push(format!("{gate} rule {id} ({severity})"));
    }
    lines
}

fn routes(openapi: &Value) -> Result<Vec<String>> {
    let paths = openapi.get("paths").and_then(Value::as_object);
    let mut lines = Vec::new();
    for (path, methods) in paths.context("OpenAPI lists no paths")? {
        for (method, operation) in methods.as_object().context("a path has no methods")? {
            let route = format!("{} {path}", method.to_uppercase());
            lines.push(format!("{route} ({})", text(operation, "/operationId")));
            for parameter in items(operation, "/parameters") {
                let place = text(parameter, "/in");
                if place != "path" {
                    lines.push(format!("{route} {place} {}", text(parameter, "/name")));
                }
            }
        }
    }
    Ok(lines)
}
