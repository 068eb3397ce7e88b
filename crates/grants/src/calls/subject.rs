//! What a call is about.

use gate_events::approvals::{APPROVAL_GATE, ShownArtifacts};
use serde::Deserialize;

use crate::Call;

/// The command, the paths or the URLs. For any other tool, all its arguments.
pub(super) fn text(call: &Call) -> String {
    let parts = match call.tool.as_str() {
        Call::SHELL => call.command().into_iter().map(str::to_owned).collect(),
        Call::WEB_FETCH => call.urls().into_iter().map(str::to_owned).collect(),
        Call::FILE_READ | Call::FILE_WRITE | APPROVAL_GATE => paths(call),
        _ => Vec::new(),
    };
    if parts.is_empty() && !call.input.is_empty() {
        return serde_json::to_string(&call.input).unwrap_or_default();
    }
    parts.join(", ")
}

/// The paths that it names. Any word of a command may be one: `cat "a.txt">b` gives `cat`, `a.txt`
/// and `b`.
pub(super) fn paths(call: &Call) -> Vec<String> {
    if let Some(command) = call.command() {
        let words = command.split(|c: char| c.is_whitespace() || "\"'=<>|&;()".contains(c));
        return words
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
    }
    if call.tool == APPROVAL_GATE
        && let Ok(shown) = ShownArtifacts::deserialize(&call.input)
    {
        return shown.artifacts.into_iter().map(|one| one.name).collect();
    }
    call.paths().into_iter().map(str::to_owned).collect()
}
