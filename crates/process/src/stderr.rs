//! A program's standard error, which ends up in messages and in the log.

use std::{ffi::OsStr, io, process::Command};

use gate_secrets::Secrets;
use tokio::io::{AsyncRead, AsyncReadExt};

const SHOWN_BYTES: usize = 2 << 10;
/// More is read than is shown, since a cut could part a secret from the name that gives it away.
const KEPT_BYTES: usize = 16 << 10;

pub(crate) async fn read_end(mut stream: impl AsyncRead + Unpin) -> io::Result<String> {
    let mut kept = Vec::with_capacity(2 * KEPT_BYTES);
    while stream.read_buf(&mut kept).await? > 0 {
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    Ok(String::from_utf8_lossy(&kept).into_owned())
}

/// The end of what a program said. It may repeat a secret of its environment or of its arguments.
pub(crate) fn masked(stderr: &str, command: &Command) -> String {
    if stderr.is_empty() {
        return String::new();
    }

    let mut secrets = Secrets::from_variables(environment(command));
    secrets.learn(&command_line(command));
    secrets.learn(stderr);

    let masked = secrets.mask(stderr);
    let start = masked.ceil_char_boundary(masked.len().saturating_sub(SHOWN_BYTES));
    masked.get(start..).unwrap_or_default().trim().to_owned()
}

/// Our own variables, then those that the command sets.
fn environment(command: &Command) -> Vec<(String, String)> {
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let mut variables = Vec::new();
    for (name, value) in std::env::vars_os() {
        variables.push((text(&name), text(&value)));
    }
    for (name, value) in command.get_envs() {
        if let Some(value) = value {
            variables.push((text(name), text(value)));
        }
    }
    variables
}

fn command_line(command: &Command) -> String {
    let mut words = vec![command.get_program().to_string_lossy()];
    words.extend(command.get_args().map(OsStr::to_string_lossy));
    words.join(" ")
}
