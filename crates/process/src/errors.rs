//! A program's standard error, which ends up in messages and in the log.

use std::{io, process::Command};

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
pub(crate) fn masked(errors: &str, command: &Command) -> String {
    if errors.is_empty() {
        return String::new();
    }
    let given = command
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
    let variables = std::env::vars_os().chain(given);
    let mut secrets = Secrets::from_variables(
        variables.map(|(name, value)| (name.display().to_string(), value.display().to_string())),
    );
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    secrets.learn(&Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" "));
    secrets.learn(errors);
    let masked = secrets.mask(errors);
    let start = masked.ceil_char_boundary(masked.len().saturating_sub(SHOWN_BYTES));
    masked.get(start..).unwrap_or_default().trim().to_owned()
}
