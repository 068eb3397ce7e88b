//! Runs another program to its end, then kills its process group. A [`Service`] is one that runs beside us.
//!
//! A child that leaves the group, as `setsid` and daemons do, is not killed. While it holds the program's output open,
//! the call goes on waiting.

mod errors;
mod group;
mod lock;
mod service;

use std::{
    io::{self, Write},
    path::Path,
    process::{ExitStatus, Stdio},
};

use gate_core::GateError;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
};

use group::Group;
pub use lock::Lock;
pub use service::Service;

/// What stands between a message and a program's standard error. It must not change: logs hold it, and the audit pack
/// leaves out what follows it.
pub const LAST_WORDS: &str = "; it said: ";

const MOST_OUTPUT: u64 = 8 << 20;
const BUFFER_BYTES: usize = 64 << 10;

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
    /// The end of its standard error with its secrets masked, worded to follow a message; empty if it said nothing.
    pub fn last_words(&self) -> String {
        if self.errors.is_empty() {
            String::new()
        } else {
            format!("{LAST_WORDS}{}", self.errors)
        }
    }

    /// Unless it succeeded, how it ended and its last words, worded to follow its name.
    pub fn failure(&self) -> Option<String> {
        (!self.status.success()).then(|| format!("ended with {}{}", self.status, self.last_words()))
    }
}

/// Feeds `input` to the program. If the future is dropped, the program and its process group are killed.
pub async fn run(command: std::process::Command, input: &[u8]) -> Result<Finished, GateError> {
    let mut output = Vec::new();
    run_into(command, input, &mut output)
        .await
        .map(|finished| Finished { output, ..finished })
}

/// Like [`run`], but standard output goes to `output`, which so keeps what was printed before an error or a time-out.
pub async fn run_into(
    command: std::process::Command,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<Finished, GateError> {
    run_to_end(command, input, output, MOST_OUTPUT, None).await
}

/// Like [`run`], but standard output is written to `output` as it comes, up to `limit` bytes, and the program shares
/// the `lock`.
pub async fn run_streaming(
    command: std::process::Command,
    input: &[u8],
    output: &mut (dyn Write + Send),
    limit: u64,
    lock: &Lock,
) -> Result<Finished, GateError> {
    run_to_end(command, input, output, limit, Some(lock)).await
}

async fn run_to_end(
    command: std::process::Command,
    input: &[u8],
    output: &mut (dyn Write + Send),
    limit: u64,
    lock: Option<&Lock>,
) -> Result<Finished, GateError> {
    let mut command = Command::from(command);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let inherited = lock
        .map(Lock::inheritable)
        .transpose()
        .map_err(|error| cannot_run(&command, error))?;
    let (mut child, group) = spawn(&mut command)?;
    drop(inherited);
    let failed = |error: io::Error| cannot_run(&command, error);
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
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
    let ((), (), errors, status) = tokio::try_join!(
        feed,
        copy(stdout, output, limit),
        errors::read_end(stderr),
        wait
    )
    .map_err(failed)?;
    Ok(Finished {
        status,
        output: Vec::new(),
        errors: errors::masked(&errors, command.as_std()),
    })
}

/// Starts the program as the leader of a new process group.
fn spawn(command: &mut Command) -> Result<(Child, Group), GateError> {
    #[cfg(unix)]
    command.process_group(0);
    let child = command.kill_on_drop(true).spawn().map_err(|error| {
        let remedy = remedy(command.as_std(), &error)
            .map(|remedy| format!("; {remedy}"))
            .unwrap_or_default();
        cannot_run(command, io::Error::other(format!("{error}{remedy}")))
    })?;
    let group = Group::led_by(&child);
    Ok((child, group))
}

fn cannot_run(command: &Command, error: io::Error) -> GateError {
    let program = command.as_std().get_program().display();
    GateError::Unavailable(format!("cannot run `{program}`: {error}"))
}

/// The system says "not found" of a missing folder and of a missing interpreter too.
fn remedy(command: &std::process::Command, error: &io::Error) -> Option<String> {
    let (program, folder) = (
        Path::new(command.get_program()),
        command.get_current_dir().unwrap_or(Path::new(".")),
    );
    let remedy = match error.kind() {
        _ if !folder.is_dir() => {
            return Some(format!(
                "it is to run in {}, which is not a folder",
                folder.display()
            ));
        }
        io::ErrorKind::NotFound if program.components().count() == 1 && cfg!(windows) => {
            "is it on the PATH? A script needs its ending, as in `npx.cmd`"
        }
        io::ErrorKind::NotFound if program.components().count() == 1 => "is it on the PATH?",
        io::ErrorKind::NotFound if folder.join(program).is_file() => {
            "the file is there, so check the interpreter on its first line, which must not end in CR LF"
        }
        io::ErrorKind::PermissionDenied if cfg!(unix) => {
            "make it executable, or name its interpreter before it"
        }
        _ => return None,
    };
    Some(remedy.to_owned())
}

async fn copy(
    stream: impl AsyncRead + Unpin,
    output: &mut (dyn Write + Send),
    limit: u64,
) -> io::Result<()> {
    let mut stream = stream.take(limit.saturating_add(1));
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    while stream.read_buf(&mut buffer).await? > 0 {
        output.write_all(&buffer)?;
        buffer.clear();
    }
    if stream.limit() == 0 {
        return Err(io::Error::other(format!(
            "it printed more than {} MiB",
            limit >> 20
        )));
    }
    Ok(())
}
