//! The input of the grants gate.

use std::path::PathBuf;

use gate_core::{Artifact, GateError};
use gate_values::{json::Document, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Tier;

const MOST_BYTES: u64 = 16 << 20;
const MOST_PATHS: usize = 1000;
pub(crate) const PATH_KEYS: [&str; 5] = ["path", "paths", "file_path", "source", "destination"];

/// A tool call, under the tool names that all agents share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// `shell`, `file_write`, `file_read`, `web_fetch`, `mcp:SERVER/TOOL`, or any other name.
    pub tool: String,
    /// How much it can do.
    pub tier: Tier,
    /// Its arguments: `command` for a shell, `path` or `paths` for files.
    #[serde(default)]
    pub input: Map<String, Value>,
    /// The folder that a command runs in, if not the project's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// Whether it asks to run outside the agent's sandbox. Only a grant that says so covers it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsandboxed: bool,
    /// Whether it reads the files below its paths, as a search does. `input.glob` narrows it to
    /// some of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recursive: bool,
    /// The present text of the file that it would change, which is empty if there is no such file.
    /// It serves only to show a person the diff: it is never stored, and decides nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub existing: Option<String>,
}

/// The spelling under which tool names are compared. Codex sends `team-wiki` as `team_wiki`, so the
/// name of an MCP server or tool keeps only its letters and digits.
pub fn canonical_tool(name: &str) -> String {
    let Some(rest) = name.strip_prefix("mcp:") else {
        return name.to_owned();
    };
    let fold = |part: &str| part.replace(|c: char| !c.is_alphanumeric() && c != '*', "_");
    match rest.rsplit_once('/') {
        Some((server, tool)) => format!("mcp:{}/{}", fold(server), fold(tool)),
        None => format!("mcp:{}", fold(rest)),
    }
}

impl Call {
    /// The tool that runs `input.command`.
    pub const SHELL: &str = "shell";
    /// The tool for every way to change a file.
    pub const FILE_WRITE: &str = "file_write";
    /// The tool that reads, lists or searches files.
    pub const FILE_READ: &str = "file_read";
    /// The tool that fetches `input.url`.
    pub const WEB_FETCH: &str = "web_fetch";

    /// A call that runs in the project's folder, within the agent's sandbox.
    pub fn new(tool: impl Into<String>, tier: Tier, input: Map<String, Value>) -> Self {
        Self {
            tool: tool.into(),
            tier,
            input,
            cwd: None,
            unsandboxed: false,
            recursive: false,
            existing: None,
        }
    }

    /// The call as the gate's input.
    pub fn to_artifact(&self) -> Artifact {
        Artifact::from_bytes("call", serde_json::to_vec(self).unwrap_or_default())
    }

    pub(crate) fn read(artifact: &Artifact) -> Result<Self, GateError> {
        let unusable = |cause: &dyn std::fmt::Display| {
            GateError::Input(format!("{} is not a tool call: {cause}", artifact.name()))
        };
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes).map_err(|error| unusable(&error))?;
        let document = Document::parse(&text).map_err(|error| unusable(&error))?;
        if let Some(pointer) = document.repeated_keys().first() {
            return Err(unusable(&format_args!("{pointer} is given twice")));
        }
        let call = Self::deserialize(document.value()).map_err(|error| unusable(&error))?;
        if call.tool.trim().is_empty() {
            return Err(unusable(&"its `tool` is blank"));
        }
        if call.tool == Self::SHELL && call.command().is_none() {
            return Err(unusable(&"a shell call needs `input.command`, as text"));
        }
        if call.paths().len() > MOST_PATHS {
            return Err(GateError::Limit(format!(
                "a call may name {MOST_PATHS} paths at most"
            )));
        }
        Ok(call)
    }

    /// The line of a shell call.
    pub(crate) fn command(&self) -> Option<&str> {
        if self.tool != Self::SHELL {
            return None;
        }
        self.input.get("command")?.as_str()
    }

    pub(crate) fn has_other_dialect(&self) -> bool {
        self.command().is_some() && self.input.contains_key("dialect")
    }

    /// The paths that it names. One that is not text reads as blank, which nothing covers.
    pub(crate) fn paths(&self) -> Vec<&str> {
        if self.tool == Self::SHELL || self.tool == Self::WEB_FETCH {
            Vec::new()
        } else {
            self.texts(&PATH_KEYS)
        }
    }

    pub(crate) fn urls(&self) -> Vec<&str> {
        self.texts(&["url", "urls"])
    }

    /// The values of these keys, each of which holds one or a list.
    fn texts(&self, keys: &[&str]) -> Vec<&str> {
        let mut values = Vec::new();
        for key in keys {
            match self.input.get(*key) {
                Some(Value::Array(items)) => values.extend(items),
                Some(value) => values.push(value),
                None => {}
            }
        }
        values
            .into_iter()
            .map(|value| value.as_str().unwrap_or_default())
            .collect()
    }
}
