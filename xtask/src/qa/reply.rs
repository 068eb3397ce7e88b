use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::json::{items, text};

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

    /// How many items the array at a JSON pointer has.
    pub fn count(&self, pointer: &str) -> usize {
        items(&self.json, pointer).count()
    }

    /// `exit 1, fail`.
    pub fn verdict(&self) -> String {
        format!("exit {}, {}", self.code, self.at("/verdict"))
    }

    /// The verdict, then the value at a JSON pointer: `exit 0, pass; same, same`.
    pub fn verdict_and(&self, pointer: &str) -> String {
        format!("{}; {}", self.verdict(), self.at(pointer))
    }

    /// The verdict, then each error and warning: `exit 1, fail; fec/number-gap at line 20`.
    pub fn findings(&self) -> String {
        let mut said = self.verdict();
        for finding in items(&self.json, "/findings") {
            if text(finding, "/severity") == "info" {
                continue;
            }
            said += &format!("; {}", text(finding, "/rule"));
            if let Some(line) = finding.pointer("/location/line") {
                said += &format!(" at line {line}");
            }
        }
        said
    }
}
