//! What the binary says of its commands, its gates and its routes.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Surface, listing};
use crate::{
    served::Served,
    workspace::{self, items, output},
};

pub fn surface() -> Result<Surface> {
    let (binary, home) = (workspace::binary()?, tempfile::tempdir()?);
    let gate = || workspace::gate(&binary, home.path());
    let descriptors: Vec<Value> =
        serde_json::from_str(&output(gate().args(["list", "--format", "json"]))?)?;
    let openapi = Served::start(gate(), "served.db")?
        .api
        .get("/openapi.json")?;
    Ok(Surface::from([
        ("commands.txt".to_owned(), commands("gate", &gate)?),
        (
            "gates.txt".to_owned(),
            descriptors.iter().flat_map(gate_lines).collect(),
        ),
        ("routes.txt".to_owned(), routes(&openapi)?),
    ]))
}

/// A command's usage and flags, then those of the commands under it.
fn commands(command: &str, gate: &impl Fn() -> Command) -> Result<Vec<String>> {
    let help = output(gate().args(command.split(' ').skip(1)).arg("-h"))?;
    let usage = help
        .lines()
        .find_map(|line| line.strip_prefix("Usage: ")?.split_once(' '));
    let (_file_name, usage) = usage.context("a help has no usage")?;
    let (mut lines, mut below) = (vec![format!("gate {usage}")], Vec::new());
    for (heading, entry) in entries(&help) {
        let name = entry.split("  ").next().unwrap_or_default();
        let words = Vec::from_iter(entry.split_whitespace()).join(" ");
        let values = words
            .split_once("[possible values: ")
            .and_then(|(_, rest)| rest.split(']').next());
        match heading {
            _ if ["help", "-h, --help"].contains(&name) => {}
            "Global options:" if command != "gate" => {}
            "Commands:" | "Gates:" => below.extend(commands(&format!("{command} {name}"), gate)?),
            _ if name.starts_with(['-', '<', '[']) => {
                let line = format!("{command} {name}");
                lines
                    .push(values.map_or(line.clone(), |values| listing(&line, values.split(", "))));
            }
            _ => {}
        }
    }
    Ok([lines, below].concat())
}

/// Each entry of a help text under its heading, with its wrapped lines joined.
fn entries(help: &str) -> Vec<(&str, String)> {
    let (mut heading, mut entries) = ("", Vec::<(&str, String)>::new());
    for line in help.lines().filter(|line| !line.is_empty()) {
        let text = line.trim_start();
        match (line.len() - text.len(), entries.last_mut()) {
            (0, _) => heading = line,
            (2, _) => entries.push((heading, text.to_owned())),
            (6, _) if text.starts_with("--") => entries.push((heading, text.to_owned())),
            (_, Some((_, entry))) => *entry += &format!("  {text}"),
            (_, None) => {}
        }
    }
    entries
}

fn gate_lines(descriptor: &Value) -> Vec<String> {
    let (gate, each) = (text(descriptor, "/name"), |pointer| {
        items(descriptor, pointer)
    });
    let inputs = each("/inputs").map(|input| {
        let is = |key| input.get(key) == Some(&Value::Bool(true));
        let forms = [
            ("one", true),
            ("many", is("many")),
            ("none", !is("required")),
        ];
        listing(
            &format!("input {}", text(input, "/name")),
            forms.iter().filter(|form| form.1).map(|form| form.0),
        )
    });
    let settings = each("/settings").map(|setting| {
        format!(
            "setting {} (default {})",
            text(setting, "/name"),
            setting.get("default").unwrap_or(&Value::Null)
        )
    });
    let requested =
        each("/requestSettings").map(|name| format!("requestSetting {}", text(name, "")));
    let rules = each("/rules")
        .map(|rule| format!("rule {} ({})", text(rule, "/id"), text(rule, "/severity")));
    let modes = listing("mode", each("/modes").map(|mode| text(mode, "")));
    let lines = [modes]
        .into_iter()
        .chain(inputs)
        .chain(settings)
        .chain(requested)
        .chain(rules);
    lines.map(|line| format!("{gate} {line}")).collect()
}

fn routes(openapi: &Value) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (path, methods) in openapi
        .get("paths")
        .and_then(Value::as_object)
        .context("OpenAPI lists no paths")?
    {
        for (method, operation) in methods.as_object().into_iter().flatten() {
            let route = format!("{} {path}", method.to_uppercase());
            lines.push(format!("{route} ({})", text(operation, "/operationId")));
            let parameters =
                items(operation, "/parameters").filter(|one| text(one, "/in") != "path");
            lines.extend(
                parameters
                    .map(|one| format!("{route} {} {}", text(one, "/in"), text(one, "/name"))),
            );
        }
    }
    Ok(lines)
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}
