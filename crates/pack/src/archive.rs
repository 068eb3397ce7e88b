//! Hands a pack to the firm's own archive.

use std::{path::Path, process::Command, time::Duration};

use gate_core::GateError;

const PLACEHOLDER: &str = "{}";

/// Runs a command, with no shell. The folder's absolute path replaces each argument `{}`, or else
/// comes last.
pub async fn archive(words: &[String], folder: &Path, timeout: Duration) -> Result<(), GateError> {
    let Some((program, arguments)) = words.split_first() else {
        return Err(GateError::Setting(
            "no command is set; give `archive` under [pack] in gate.toml".to_owned(),
        ));
    };
    let folder = std::path::absolute(folder).map_err(|cause| GateError::Read {
        artifact: folder.display().to_string(),
        cause,
    })?;

    let mut command = Command::new(program);
    for argument in arguments {
        if argument == PLACEHOLDER {
            command.arg(&folder);
        } else {
            command.arg(argument);
        }
    }
    if !arguments.iter().any(|argument| argument == PLACEHOLDER) {
        command.arg(&folder);
    }

    let failure = match tokio::time::timeout(timeout, gate_process::run(command, &[])).await {
        Ok(finished) => finished?.failure(),
        Err(_) => Some(format!(
            "did not end within {timeout:?}; raise `timeout` under [pack]"
        )),
    };
    match failure {
        Some(failure) => Err(GateError::Unavailable(format!("`{program}` {failure}"))),
        None => Ok(()),
    }
}
