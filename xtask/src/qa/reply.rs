use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

/// What `gate` answered in JSON, and ways to word it as evidence.
pub struct Reply {
    pub code: i32,
    pub json: Value,
    pub stderr: String,
}

impl Reply {
    pub fn of(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let json = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("no JSON; it said: {stderr}"))?;
        Ok(Self {
            code: output.status.code().context("killed by a signal")?,
            json,
            stderr,
        })
    }

    /// The value at a JSON pointer, as text. `*` stands for every item of an array.
    pub fn at(&self, pointer: &str) -> String {
        text(&self.json, pointer)
    }

    /// `exit 1, fail`.
    pub fn verdict(&self) -> String {
        format!("exit {}, {}", self.code, self.at("/verdict"))
    }

    /// The verdict, then each error and warning with its line.
    pub fn findings(&self) -> String {
        let findings = self
            .json
            .get("findings")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let listed = findings
            .filter(|finding| text(finding, "/severity") != "info")
            .map(|finding| match finding.pointer("/location/line") {
                Some(line) => format!("; {} at line {line}", text(finding, "/rule")),
                None => format!("; {}", text(finding, "/rule")),
            });
        self.verdict() + &listed.collect::<String>()
    }
}

pub fn text(value: &Value, pointer: &str) -> String {
    let (first, rest) = pointer
        .split_once("/*")
        .map_or((pointer, None), |(first, rest)| (first, Some(rest)));
    match (value.pointer(first), rest) {
        (Some(Value::Array(items)), Some(rest)) => items
            .iter()
            .map(|item| text(item, rest))
            .collect::<Vec<_>>()
            .join(", "),
        (Some(Value::String(text)), _) => text.clone(),
        (Some(value), _) => value.to_string(),
        (None, _) => "absent".to_owned(),
    }
}
