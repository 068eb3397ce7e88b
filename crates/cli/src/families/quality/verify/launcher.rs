//! Starts a verifier's command, or calls its model.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gate_autonomy::verification::{
    Brief, ChatModel, Method, Reply, Verifier, VerifierCommand, Verifiers,
};
use gate_llm::{Chat, Message};
use gate_values::text;

use super::{Settings, TABLE};
use crate::{App, families::workflows};

/// The verifiers of the settings, and the means to ask them.
pub struct Launcher {
    pub verifiers: Verifiers,
    /// The usual model, whose key a command inherits and may print.
    chat: Chat,
    timeout: Duration,
}

impl Launcher {
    /// `command` and `family` come from the command line, and stand for a table that names no
    /// verifier.
    pub fn new(app: &App, command: Vec<String>, family: Option<String>) -> Result<Self> {
        let settings: Settings = app.settings.table(TABLE)?;
        let chat = workflows::chat(app)?;
        let timeout = settings.timeout();

        let mut definitions = settings.into_definitions(&chat, app);
        if !command.is_empty() {
            let folder = std::env::current_dir().context("cannot find the current folder")?;
            definitions.use_command(command, family, folder)?;
        }
        let verifiers = Verifiers::new(&definitions)?;
        for verifier in verifiers.iter() {
            if let Method::Model(model) = &verifier.method {
                let name = &verifier.runtime.name;
                client(model)
                    .validate()
                    .with_context(|| format!("the verifier `{name}`"))?;
            }
        }
        Ok(Self {
            verifiers,
            chat,
            timeout,
        })
    }

    pub async fn ask(&self, verifier: &Verifier, brief: &Brief) -> Result<Reply> {
        let asking = async {
            match &verifier.method {
                Method::Command(command) => self.run_command(command, brief).await,
                Method::Model(model) => self.call_model(model, brief).await,
            }
        };
        let Ok(answer) = tokio::time::timeout(self.timeout, asking).await else {
            bail!(
                "no verdict within {:?}; raise `timeout` in [verify] if it needs longer",
                self.timeout
            );
        };
        let answer = answer?;
        Ok(Reply::read(&answer)?)
    }

    async fn run_command(&self, command: &VerifierCommand, brief: &Brief) -> Result<String> {
        let folder = tempfile::Builder::new()
            .prefix("gate-verify-")
            .tempdir()
            .context("cannot make a scratch folder")?;
        let prepared = command.prepare(brief, folder.path())?;
        let finished = gate_process::run(prepared, brief.prompt().as_bytes()).await?;

        let name = command.name();
        if let Some(failure) = finished.failure() {
            let failure = self.chat.redact(&failure);
            bail!("the verifier gave no verdict: `{name}` {failure}");
        }
        let printed =
            text::decode(&finished.output).with_context(|| format!("what `{name}` printed"))?;
        Ok(self.chat.redact(&printed))
    }

    async fn call_model(&self, model: &ChatModel, brief: &Brief) -> Result<String> {
        let chat = client(model);
        let messages = [Message::user(brief.whole_prompt()?)];
        let timeout = self.timeout;
        let call = move || chat.complete(&messages, Some(&Reply::schema()), timeout);

        let reply = tokio::task::spawn_blocking(call).await??;
        ensure!(
            !reply.is_cut_short,
            "the verifier gave no verdict: its reply was cut short at the token limit"
        );
        Ok(reply.text)
    }
}

fn client(model: &ChatModel) -> Chat {
    let mut chat = Chat::new(&model.url);
    chat.model = model.model.clone();
    chat.api_key_env = model.api_key_env.clone();
    chat.temperature = model.temperature;
    chat.max_tokens = model.max_tokens;
    chat.constrained = model.constrained;
    chat
}
