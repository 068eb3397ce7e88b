//! Starts an atom's commands.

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

/// Where the commands of one run work.
pub(super) struct Workshop<'a> {
    atom: &'a Atom,
    folder: PathBuf,
    sandbox: TempDir,
}

/// Why a command gave no answer.
pub(super) enum Stopped {
    /// It could not be started, or printed without end.
    Unusable(GateError),
    /// It failed, or ran out of time.
    Failed(String),
    /// The same, on a fixture, with what it had printed.
    Unfinished(String, Artifact),
}

impl<'a> Workshop<'a> {
    /// Makes an empty sandbox, and has the set-up command fill it.
    pub(super) async fn open(atom: &'a Atom) -> Result<Self, GateError> {
        let sandbox = tempfile::tempdir().map_err(|error| {
            GateError::Unavailable(format!("cannot make a folder for ATOM_SANDBOX: {error}"))
        })?;
        let workshop = Self {
            atom,
            folder: absolute(&atom.folder)?,
            sandbox,
        };
        if let Some(setup) = &atom.setup {
            let done = finish(workshop.command(setup), &[], atom.setup_timeout).await;
            done.map_err(|stopped| {
                GateError::Unavailable(format!("the set-up failed: {}", stopped.why()))
            })?;
        }
        Ok(workshop)
    }

    /// What a command prints for a case.
    pub(super) async fn ask(
        &self,
        words: &[String],
        input: &Artifact,
        fed: &[u8],
    ) -> Result<Vec<u8>, Stopped> {
        finish(self.command_for(words, input)?, fed, self.atom.timeout).await
    }

    /// What the atom prints for a fixture, under a name. A leak may come before a crash.
    pub(super) async fn attack(
        &self,
        input: &Artifact,
        fed: &[u8],
        name: String,
    ) -> Result<Artifact, Stopped> {
        let (command, timeout, mut printed) = (
            self.command_for(&self.atom.command, input)?,
            self.atom.timeout,
            Vec::new(),
        );
        let failure =
            match tokio::time::timeout(timeout, gate_process::run_into(command, fed, &mut printed))
                .await
            {
                Ok(Ok(ended)) => failure(&ended),
                Ok(Err(error)) if printed.is_empty() => return Err(Stopped::Unusable(error)),
                Ok(Err(error)) => Some(error.to_string()),
                Err(_) => Some(late(timeout)),
            };
        match (printed, failure) {
            (printed, None) => Ok(Artifact::from_bytes(name, printed)),
            // It may stop in the middle of a character.
            (printed, Some(why)) if text::decode(&printed).is_err() => {
                let mut text = String::from_utf8_lossy(&printed).into_owned();
                text.retain(|c| c != char::REPLACEMENT_CHARACTER && c != '\0');
                Err(Stopped::Unfinished(why, Artifact::from_bytes(name, text)))
            }
            (printed, Some(why)) => Err(Stopped::Unfinished(
                why,
                Artifact::from_bytes(name, printed),
            )),
        }
    }

    fn command_for(&self, words: &[String], input: &Artifact) -> Result<Command, Stopped> {
        let (mut command, path) = (self.command(words), input.path().map(absolute).transpose());
        command.envs(
            path.map_err(Stopped::Unusable)?
                .map(|path| ("ATOM_INPUT", path)),
        );
        Ok(command)
    }

    // The names avoid `GATE_`, so that a command can call `gate`, which takes those for settings.
    fn command(&self, words: &[String]) -> Command {
        let (program, atom) = (words.first().map_or("", String::as_str), self.atom);
        let mut command = Command::new(if program.contains(['/', '\\']) {
            self.folder.join(program)
        } else {
            program.into()
        });
        command
            .args(words.iter().skip(1))
            .current_dir(&self.folder)
            .env("ATOM_SANDBOX", self.sandbox.path());
        command.env(
            "ATOM_PROMPT",
            atom.prompt
                .as_ref()
                .map(|prompt| self.folder.join(prompt))
                .unwrap_or_default(),
        );
        command.env("ATOM_MODEL", atom.model.as_deref().unwrap_or_default());
        command.env("ATOM_VERSION", atom.version.as_deref().unwrap_or_default());
        command
    }
}

impl Stopped {
    pub(super) fn why(&self) -> String {
        match self {
            Self::Unusable(error) => error.to_string(),
            Self::Failed(why) | Self::Unfinished(why, _) => why.clone(),
        }
    }
}

async fn finish(command: Command, fed: &[u8], timeout: Duration) -> Result<Vec<u8>, Stopped> {
    let ended = tokio::time::timeout(timeout, gate_process::run(command, fed)).await;
    let ended = ended
        .map_err(|_| Stopped::Failed(late(timeout)))?
        .map_err(Stopped::Unusable)?;
    failure(&ended).map_or(Ok(ended.output), |why| Err(Stopped::Failed(why)))
}

fn failure(ended: &Finished) -> Option<String> {
    ended.failure().map(|how| format!("it {how}"))
}

fn late(timeout: Duration) -> String {
    format!("no answer within {timeout:?}")
}

fn absolute(path: &Path) -> Result<PathBuf, GateError> {
    std::path::absolute(path).map_err(|cause| Artifact::from_path(path).read_error(cause))
}
