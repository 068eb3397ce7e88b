//! A verifier that is a program. It gets the brief, and nothing else of the caller's.

use std::{
    fs, io, iter,
    path::{Path, PathBuf},
    process::Command,
};

use gate_core::{Artifact, GateError};
use serde_json::{Value, json};

use super::Brief;

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct VerifierCommand {
    program: Word,
    arguments: Vec<Word>,
}

/// A word of a command. The command runs in another folder, so a file that it names is passed by
/// its full path.
#[derive(Debug, Clone)]
struct Word {
    text: String,
    file: Option<PathBuf>,
}

impl VerifierCommand {
    /// The files that the words name are looked for in `folder`.
    pub(super) fn new(program: &str, arguments: &[String], folder: &Path) -> Self {
        let mut program = Word::new(program, folder);
        // A bare name is looked for in PATH, as a shell would.
        if !program.text.contains(['/', '\\']) {
            program.file = None;
        }
        let arguments = arguments
            .iter()
            .map(|word| Word::new(word, folder))
            .collect();
        Self { program, arguments }
    }

    /// The program as it was written, for a message.
    pub fn name(&self) -> &str {
        &self.program.text
    }

    /// Copies a brief's files into an empty folder, and returns the command to run there, without
    /// the caller's `GATE_*` and `DOLIBARR_*` variables: a verifier reads work that nobody trusts
    /// yet, so it gets no key to the log or the books. Give it [`Brief::prompt`] on its standard input.
    pub fn prepare(&self, brief: &Brief, folder: &Path) -> Result<Command, GateError> {
        for (path, bytes) in brief.files() {
            write_file(&folder.join(path), bytes).map_err(|error| {
                GateError::Unavailable(format!("cannot copy {path} for the verifier: {error}"))
            })?;
        }

        let mut command = Command::new(self.program.resolved());
        command
            .args(self.arguments.iter().map(Word::resolved))
            .current_dir(folder)
            .env("PWD", folder)
            .env_remove("OLDPWD");
        for (name, _) in std::env::vars_os() {
            let bytes = name.as_encoded_bytes();
            if bytes.starts_with(b"GATE_") || bytes.starts_with(b"DOLIBARR_") {
                command.env_remove(name);
            }
        }
        Ok(command)
    }

    /// Its words, with each file's digest in place of its name, so that editing a script shows.
    pub(super) fn description(&self) -> Result<Value, GateError> {
        let mut words = Vec::new();
        for word in iter::once(&self.program).chain(&self.arguments) {
            words.push(match &word.file {
                Some(file) => json!({"sha256": Artifact::from_path(file).digest()?}),
                None => json!(word.text),
            });
        }
        Ok(Value::Array(words))
    }
}

impl Word {
    fn new(text: &str, folder: &Path) -> Self {
        let path = folder.join(text);
        Self {
            text: text.to_owned(),
            file: path.is_file().then_some(path),
        }
    }

    fn resolved(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(&self.text))
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, bytes)
}
