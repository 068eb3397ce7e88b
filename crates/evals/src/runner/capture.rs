//! Runs a command on a fixture. Unlike `gate_process::run`, it keeps what was printed before a time-out or a flood.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    process::Stdio,
    time::Duration,
};

use tokio::{io::AsyncReadExt, process::Command};

const MOST_OUTPUT: u64 = 8 << 20;
const KEPT_ERRORS: u64 = 2 << 10;

/// What the command printed, and why it did not finish, if it did not.
pub(super) async fn capture(
    command: std::process::Command,
    fed: &[u8],
    timeout: Duration,
) -> io::Result<(Vec<u8>, Option<String>)> {
    let (mut input, mut errors, mut command) = (tempfile::tempfile()?, tempfile::tempfile()?, Command::from(command));
    input.write_all(fed).and_then(|()| input.rewind())?;
    #[cfg(unix)]
    command.process_group(0);
    let mut child =
        command.stdin(input).stdout(Stdio::piped()).stderr(errors.try_clone()?).kill_on_drop(true).spawn()?;
    let (group, mut output) = (Group(child.id()), Vec::new());
    let mut stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?.take(MOST_OUTPUT);
    let read = async {
        while stdout.read_buf(&mut output).await? > 0 {}
        match stdout.limit() {
            0 => Err(io::Error::other(format!("it printed {} MiB or more", MOST_OUTPUT >> 20))),
            _ => Ok(()),
        }
    };
    let wait = async {
        let status = child.wait().await;
        // A child left running would hold the pipe open.
        drop(group);
        status
    };
    let failure = match tokio::time::timeout(timeout, async { tokio::try_join!(read, wait) }).await {
        Ok(Ok(((), status))) if status.success() => None,
        Ok(Ok(((), status))) => Some(format!("it ended with {status}{}", last_words(&mut errors)?)),
        Ok(Err(error)) => Some(error.to_string()),
        Err(_) => Some(format!("no answer within {timeout:?}")),
    };
    Ok((output, failure))
}

fn last_words(errors: &mut std::fs::File) -> io::Result<String> {
    let mut kept = Vec::new();
    errors.seek(SeekFrom::Start(errors.metadata()?.len().saturating_sub(KEPT_ERRORS)))?;
    errors.take(KEPT_ERRORS).read_to_end(&mut kept)?;
    let said = String::from_utf8_lossy(&kept);
    Ok(if said.trim().is_empty() { String::new() } else { format!("; it said: {}", said.trim()) })
}

/// Kills a process group when dropped. Elsewhere than on Unix, only the program itself is killed.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            rustix::process::kill_process_group(leader, rustix::process::Signal::KILL).ok();
        }
    }
}
