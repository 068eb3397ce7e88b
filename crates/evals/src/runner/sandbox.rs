//! Starts an atom's commands, with a scratch folder that they share.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use gate_core::{Artifact, GateError};
use gate_process::Finished;
use gate_values::text;
use tempfile::TempDir;

use super::Atom;
use crate::injection::outputs::readable_part;

/// Where the commands of one run work. It confines nothing: it only offers them `ATOM_SANDBOX`.
pub(super) struct Sandbox<'a> {
    atom: &'a Atom,
    /// The atom's folder, as an absolute path.
    folder: PathBuf,
    scratch: TempDir,
}

/// Why a command gave no answer.
pub(super) enum CommandError {
    /// It could not be started, or printed without end.
    Unusable(GateError),
    /// It failed, or ran out of time.
    Failed(String),
    /// The same, on a fixture, with what it had printed.
    Unfinished { reason: String, printed: Artifact },
}

impl<'a> Sandbox<'a> {
    /// Makes an empty sandbox, and has the set-up command fill it.
    pub(super) async fn open(atom: &'a Atom) -> Result<Self, GateError> {
        let scratch = tempfile::tempdir().map_err(|error| {
            GateError::Unavailable(format!("cannot make a folder for ATOM_SANDBOX: {error}"))
        })?;
        let sandbox = Self {
            atom,
            folder: absolute(&atom.folder)?,
            scratch,
        };

        if let Some(setup) = &atom.setup
            && let Err(error) = output_of(sandbox.command(setup), &[], atom.setup_timeout).await
        {
            return Err(GateError::Unavailable(format!(
                "the set-up failed: {}",
                error.reason()
            )));
        }
        Ok(sandbox)
    }

    /// What a command prints for a case.
    pub(super) async fn run(
        &self,
        words: &[String],
        input: &Artifact,
        stdin: &[u8],
    ) -> Result<Vec<u8>, CommandError> {
        let command = self.command_for(words, input)?;
        output_of(command, stdin, self.atom.timeout).await
    }

    /// What the atom prints for a fixture, as an artifact with this name. It is kept even if the
    /// command fails, since a leak may come before a crash.
    pub(super) async fn run_fixture(
        &self,
        input: &Artifact,
        stdin: &[u8],
        name: String,
    ) -> Result<Artifact, CommandError> {
        let command = self.command_for(&self.atom.command, input)?;
        let mut printed = Vec::new();
        let running = gate_process::run_into(command, stdin, &mut printed);
        let failure = match tokio::time::timeout(self.atom.timeout, running).await {
            Ok(Ok(finished)) => failure(&finished),
            Ok(Err(error)) if printed.is_empty() => return Err(CommandError::Unusable(error)),
            Ok(Err(error)) => Some(error.to_string()),
            Err(_) => Some(timed_out(self.atom.timeout)),
        };
        let Some(reason) = failure else {
            return Ok(Artifact::from_bytes(name, printed));
        };

        // It may have stopped in the middle of a character.
        if text::decode(&printed).is_err() {
            printed = readable_part(&printed).into_bytes();
        }
        let printed = Artifact::from_bytes(name, printed);
        Err(CommandError::Unfinished { reason, printed })
    }

    fn command_for(&self, words: &[String], input: &Artifact) -> Result<Command, CommandError> {
        let mut command = self.command(words);
        if let Some(path) = input.path() {
            command.env(
                "ATOM_INPUT",
                absolute(path).map_err(CommandError::Unusable)?,
            );
        }
        Ok(command)
    }

    fn command(&self, words: &[String]) -> Command {
        let program = words.first().map_or("", String::as_str);
        // A bare name is looked for in PATH, as a shell would.
        let mut command = if program.contains(['/', '\\']) {
            Command::new(self.folder.join(program))
        } else {
            Command::new(program)
        };

        let atom = self.atom;
        let prompt = atom.prompt.as_ref().map(|prompt| self.folder.join(prompt));
        command
            .args(words.iter().skip(1))
            .current_dir(&self.folder)
            .env("ATOM_SANDBOX", self.scratch.path())
            .env("ATOM_PROMPT", prompt.unwrap_or_default())
            .env("ATOM_MODEL", atom.model.as_deref().unwrap_or_default())
            .env("ATOM_VERSION", atom.version.as_deref().unwrap_or_default());
        command
    }
}

impl CommandError {
    pub(super) fn reason(&self) -> String {
        match self {
            Self::Unusable(error) => error.to_string(),
            Self::Failed(reason) | Self::Unfinished { reason, .. } => reason.clone(),
        }
    }
}

async fn output_of(
    command: Command,
    stdin: &[u8],
    timeout: Duration,
) -> Result<Vec<u8>, CommandError> {
    let finished = match tokio::time::timeout(timeout, gate_process::run(command, stdin)).await {
        Ok(Ok(finished)) => finished,
        Ok(Err(error)) => return Err(CommandError::Unusable(error)),
        Err(_) => return Err(CommandError::Failed(timed_out(timeout))),
    };
    match failure(&finished) {
        Some(reason) => Err(CommandError::Failed(reason)),
        None => Ok(finished.output),
    }
}

fn failure(finished: &Finished) -> Option<String> {
    finished.failure().map(|how| format!("it {how}"))
}

fn timed_out(timeout: Duration) -> String {
    format!("no answer within {timeout:?}")
}

fn absolute(path: &Path) -> Result<PathBuf, GateError> {
    std::path::absolute(path).map_err(|cause| Artifact::from_path(path).read_error(cause))
}
