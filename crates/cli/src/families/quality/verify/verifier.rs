//! Starts a verifier with a brief, and nothing else of the caller's.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gate_autonomy::verification::{Brief, Reply, Runtime};
use gate_core::{Artifact, Digest};
use gate_llm::{Chat, Message};
use gate_values::text;
use serde_json::json;

pub struct Verifier {
    pub runtime: Runtime,
    pub means: Means,
    /// The usual model, whose key a command inherits and may print.
    pub chat: Chat,
    pub timeout: Duration,
}

pub enum Means {
    Command { program: Word, arguments: Vec<Word> },
    Model(Chat),
}

/// A word of a command. The command runs in another folder, so a file that it names is given by its full path.
pub struct Word {
    text: String,
    file: Option<PathBuf>,
}

impl Word {
    fn of(text: &str, folder: &Path) -> Self {
        Self {
            text: text.to_owned(),
            file: Some(folder.join(text)).filter(|path| path.is_file()),
        }
    }

    fn given(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(&self.text))
    }
}

impl Means {
    pub fn command(program: &str, arguments: &[String], folder: &Path) -> Self {
        let mut program = Word::of(program, folder);
        // A bare name is looked for in PATH, as a shell would.
        program
            .file
            .take_if(|_| !program.text.contains(['/', '\\']));
        Self::Command {
            program,
            arguments: arguments
                .iter()
                .map(|word| Word::of(word, folder))
                .collect(),
        }
    }

    /// Changes with the command or a file that it names, or with the model and how it is asked.
    pub fn digest(&self) -> Result<Digest> {
        let described = match self {
            Self::Command { program, arguments } => {
                let word = |word: &Word| match &word.file {
                    Some(file) => Ok(json!({"sha256": Artifact::from_path(file).digest()?})),
                    None => Ok(json!(word.text)),
                };
                std::iter::once(program)
                    .chain(arguments)
                    .map(word)
                    .collect::<Result<_>>()?
            }
            Self::Model(chat) => json!([
                chat.url,
                chat.model,
                chat.temperature,
                chat.max_tokens,
                chat.constrained
            ]),
        };
        Ok(Digest::of(described.to_string()))
    }
}

impl Verifier {
    pub async fn ask(&self, brief: &Brief) -> Result<Reply> {
        let answer = async {
            match &self.means {
                Means::Command { program, arguments } => self.run(program, arguments, brief).await,
                Means::Model(chat) => self.converse(chat.clone(), brief).await,
            }
        };
        let late = |_| {
            anyhow!(
                "no verdict within {:?}; raise `timeout` in [verify] if it needs longer",
                self.timeout
            )
        };
        Ok(Reply::read(
            &tokio::time::timeout(self.timeout, answer)
                .await
                .map_err(late)??,
        )?)
    }

    async fn run(&self, program: &Word, arguments: &[Word], brief: &Brief) -> Result<String> {
        let folder = tempfile::Builder::new()
            .prefix("gate-verify-")
            .tempdir()
            .context("cannot make a scratch folder")?;
        for (place, bytes) in brief.files() {
            let path = folder.path().join(place);
            let written = path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, bytes));
            written.with_context(|| format!("cannot copy {place} for the verifier"))?;
        }
        let mut command = Command::new(program.given());
        command
            .args(arguments.iter().map(Word::given))
            .current_dir(folder.path());
        command.env("PWD", folder.path()).env_remove("OLDPWD");
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GATE_"))
        {
            command.env_remove(name);
        }
        let finished = gate_process::run(command, brief.prompt().as_bytes()).await?;
        let name = &program.text;
        if let Some(failure) = finished.failure() {
            bail!(
                "the verifier gave no verdict: `{name}` {}",
                self.chat.redact(&failure)
            );
        }
        Ok(self.chat.redact(
            &text::decode(&finished.output).with_context(|| format!("what `{name}` printed"))?,
        ))
    }

    async fn converse(&self, chat: Chat, brief: &Brief) -> Result<String> {
        let (messages, timeout) = ([Message::user(brief.whole_prompt()?)], self.timeout);
        let reply = tokio::task::spawn_blocking(move || {
            chat.complete(&messages, Some(&Reply::schema()), timeout)
        });
        let reply = reply.await??;
        ensure!(
            !reply.is_cut_short,
            "the verifier gave no verdict: its reply was cut short at the token limit"
        );
        Ok(reply.text)
    }
}
