//! Runs another program to its end, then kills its process group.
//!
//! A child that leaves the group, as `setsid` and daemons do, is not killed. While it holds the program's output open,
//! the call goes on waiting.

use std::{
    io,
    path::Path,
    process::{ExitStatus, Stdio},
};

use gate_core::GateError;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
};

/// What stands between a message and a program's standard error. It must not change: logs hold it, and the audit pack
/// leaves out what follows it.
pub const LAST_WORDS: &str = "; it said: ";

const MOST_OUTPUT: u64 = 8 << 20;
const KEPT_ERRORS: usize = 2 << 10;

/// What a program left.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output, of at most 8 MiB.
    pub output: Vec<u8>,
    errors: String,
}

impl Finished {
    /// The end of its standard error, worded to follow a message; empty if it said nothing.
    pub fn last_words(&self) -> String {
        if self.errors.is_empty() { String::new() } else { format!("{LAST_WORDS}{}", self.errors) }
    }

    /// Unless it succeeded, how it ended and its last words, worded to follow its name.
    pub fn failure(&self) -> Option<String> {
        (!self.status.success()).then(|| format!("ended with {}{}", self.status, self.last_words()))
    }
}

/// Feeds `input` to the program. If the future is dropped, the program and its process group are killed.
pub async fn run(command: std::process::Command, input: &[u8]) -> Result<Finished, GateError> {
    let mut output = Vec::new();
    run_into(command, input, &mut output).await.map(|finished| Finished { output, ..finished })
}

/// Like [`run`], but standard output goes to `output`, which so keeps what was printed before an error or a time-out.
pub async fn run_into(
    command: std::process::Command,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<Finished, GateError> {
    let program = command.get_program().display().to_string();
    let mut command = Command::from(command);
    let failed = |error: io::Error| GateError::Unavailable(format!("cannot run `{program}`: {error}"));
    #[cfg(unix)]
    command.process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| {
        let remedy = remedy(command.as_std(), &error).map(|remedy| format!("; {remedy}")).unwrap_or_default();
        failed(io::Error::other(format!("{error}{remedy}")))
    })?;
    let group = Group(child.id());
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(failed(io::ErrorKind::BrokenPipe.into()));
    };
    let feed = async move {
        // A program need not read its input.
        stdin.write_all(input).await.ok();
        Ok(())
    };
    let wait = async {
        let status = child.wait().await;
        // A child left running would hold the pipes open.
        drop(group);
        status
    };
    let ((), (), errors, status) = tokio::try_join!(feed, all(stdout, output), end(stderr), wait).map_err(failed)?;
    Ok(Finished { status, output: Vec::new(), errors })
}

/// The system says "not found" of a missing folder and of a missing interpreter too.
fn remedy(command: &std::process::Command, error: &io::Error) -> Option<String> {
    let (program, folder) = (Path::new(command.get_program()), command.get_current_dir().unwrap_or(Path::new(".")));
    let remedy = match error.kind() {
        _ if !folder.is_dir() => return Some(format!("it is to run in {}, which is not a folder", folder.display())),
        io::ErrorKind::NotFound if program.components().count() == 1 && cfg!(windows) => {
            "is it on the PATH? A script needs its ending, as in `npx.cmd`"
        }
        io::ErrorKind::NotFound if program.components().count() == 1 => "is it on the PATH?",
        io::ErrorKind::NotFound if folder.join(program).is_file() => {
            "the file is there, so check the interpreter on its first line, which must not end in CR LF"
        }
        io::ErrorKind::PermissionDenied if cfg!(unix) => "make it executable, or name its interpreter before it",
        _ => return None,
    };
    Some(remedy.to_owned())
}

async fn all(stream: impl AsyncRead + Unpin, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut stream = stream.take(MOST_OUTPUT + 1);
    while stream.read_buf(bytes).await? > 0 {}
    if stream.limit() == 0 {
        return Err(io::Error::other(format!("it printed more than {} MiB", MOST_OUTPUT >> 20)));
    }
    Ok(())
}

async fn end(mut stream: impl AsyncRead + Unpin) -> io::Result<String> {
    let mut kept = Vec::with_capacity(4 * KEPT_ERRORS);
    while stream.read_buf(&mut kept).await? > 0 {
        kept.drain(..kept.len().saturating_sub(KEPT_ERRORS));
    }
    Ok(String::from_utf8_lossy(&kept).trim().to_owned())
}

/// Kills a process group when dropped. Elsewhere than on Unix, only the program itself is killed.
struct Group(#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has process groups"))] Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            rustix::process::kill_process_group(leader, rustix::process::Signal::KILL).ok();
        }
    }
}
