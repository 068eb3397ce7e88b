//! A program that is run to its end.

use std::{
    io::{self, Write},
    process::{ExitStatus, Stdio},
};

use gate_core::GateError;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
};

use crate::{
    Lock,
    spawn::{cannot_run, spawn},
    stderr,
};

/// What stands between a message and a program's standard error. It must not change: logs hold it,
/// and the audit pack leaves out what follows it.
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
    /// The end of its standard error, masked.
    stderr: String,
}

impl Finished {
    /// The end of its standard error with its secrets masked, worded to follow a message; empty if
    /// it said nothing.
    pub fn last_words(&self) -> String {
        if self.stderr.is_empty() {
            String::new()
        } else {
            format!("{LAST_WORDS}{}", self.stderr)
        }
    }

    /// Unless it succeeded, how it ended and its last words, worded to follow its name.
    pub fn failure(&self) -> Option<String> {
        if self.status.success() {
            return None;
        }
        Some(format!("ended with {}{}", self.status, self.last_words()))
    }
}

/// Feeds `input` to the program. If the future is dropped, the program and its process group are
/// killed.
pub async fn run(command: std::process::Command, input: &[u8]) -> Result<Finished, GateError> {
    let mut output = Vec::new();
    let finished = run_into(command, input, &mut output).await?;
    Ok(Finished { output, ..finished })
}

/// Like [`run`], but standard output goes to `output`, which so keeps what was printed before an
/// error or a time-out.
pub async fn run_into(
    command: std::process::Command,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<Finished, GateError> {
    run_to_end(command, input, output, MOST_OUTPUT, None).await
}

/// Like [`run`], but standard output is written to `output` as it comes, up to `limit` bytes, and
/// the program shares the `lock`.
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

    // The copy of the lock is open only while the program starts, so that no later child inherits
    // it.
    let inherited = match lock {
        Some(lock) => Some(
            lock.inheritable()
                .map_err(|error| cannot_run(&command, error))?,
        ),
        None => None,
    };
    let (mut child, group) = spawn(&mut command)?;
    drop(inherited);

    let failed = |error: io::Error| cannot_run(&command, error);
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(failed(io::ErrorKind::BrokenPipe.into()));
    };

    // All four go on at once, since a program blocks when a pipe is full.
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
    let copy = copy_up_to(stdout, output, limit);
    let ((), (), stderr, status) =
        tokio::try_join!(feed, copy, stderr::read_end(stderr), wait).map_err(failed)?;

    // `run` puts in the output, which the other callers already have.
    Ok(Finished {
        status,
        output: Vec::new(),
        stderr: stderr::masked(&stderr, command.as_std()),
    })
}

async fn copy_up_to(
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
