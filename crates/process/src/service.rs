use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use gate_core::GateError;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::{
    group::Group,
    spawn::{cannot_run, spawn},
};

const POLL: Duration = Duration::from_millis(20);

/// A program that answers on its standard output for as long as it runs. Dropping this kills its
/// process group.
#[derive(Debug)]
pub struct Service {
    child: Child,
    group: Group,
}

impl Service {
    /// Starts the program, and gives its input and output. Its standard error is ours.
    pub fn start(
        command: std::process::Command,
    ) -> Result<(Self, ChildStdin, ChildStdout), GateError> {
        let mut command = Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, group) = spawn(&mut command)?;
        match (child.stdin.take(), child.stdout.take()) {
            (Some(input), Some(output)) => Ok((Self { child, group }, input, output)),
            _ => Err(cannot_run(&command, io::ErrorKind::BrokenPipe.into())),
        }
    }

    /// Ready when the program itself has ended. Its children may still run.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Sends SIGTERM to what is left of the process group, and SIGKILL to what has not ended within
    /// `grace`.
    pub async fn end(mut self, grace: Duration) {
        self.group.terminate();
        let all_ended = async {
            self.child.wait().await.ok();
            while !self.group.is_empty() {
                tokio::time::sleep(POLL).await;
            }
        };
        tokio::time::timeout(grace, all_ended).await.ok();

        // Dropping the group kills it.
        drop(self.group);
        self.child.kill().await.ok();
    }
}
