//! One attempt at a stage's work.

use std::{collections::BTreeMap, process::Command};

use gate_core::{Artifact, GateError};
use gate_engine::MAX_ARTIFACT_BYTES;
use gate_process::Lock;
use gate_values::text;
use serde_json::{Map, Value, json};

use crate::{
    Runner,
    runner::Artifacts,
    scratch::Scratch,
    workflow::{Located, Stage, Work},
};

/// Up to this size, an artifact is handed over as text.
pub(crate) const MOST_TEXT_BYTES: u64 = 8 << 20;
pub(crate) const CUT_SHORT: &str =
    "The reply was cut short at the model's token limit. Answer more briefly.";

/// Which try this is, and what came of the last.
#[derive(Debug, Clone, Default)]
pub(crate) struct Attempt {
    /// From 1.
    pub(crate) number: u32,
    pub(crate) feedback: Option<String>,
    pub(crate) rejected: Option<String>,
}

#[derive(Debug)]
pub(crate) enum Produced {
    Artifact(Artifact),
    /// The work is done, and the stage `produces` nothing.
    Nothing,
    /// A model's reply, as far as its token limit.
    CutShort(Artifact),
    /// With the reason to give.
    TimedOut(String),
}

impl Runner<'_> {
    pub(crate) fn command_of<'s>(&self, stage: &'s Stage) -> Option<&'s Located<Vec<String>>> {
        match &stage.work {
            Work::Command(command) => Some(command),
            Work::Prompt { scripted, .. } => scripted.as_ref().filter(|_| self.chat.is_none()),
            Work::GatesAlone => None,
        }
    }

    /// Who does the stage's work, so that a scripted answer is never taken for a model's.
    pub(crate) fn producer(&self, stage: &Stage) -> String {
        match (&stage.work, &self.chat) {
            (Work::GatesAlone, _) => "gates".to_owned(),
            (Work::Command(_), _) => "command".to_owned(),
            (Work::Prompt { .. }, None) => "scripted".to_owned(),
            (Work::Prompt { .. }, Some(chat)) => {
                format!("model {}", chat.model.as_deref().unwrap_or(&chat.url))
            }
        }
    }

    pub(crate) async fn produce(
        &self,
        stage: &Stage,
        artifacts: &Artifacts,
        attempt: &Attempt,
        scratch: &Scratch,
        lock: &Lock,
    ) -> Result<Produced, GateError> {
        let work = async {
            if let Some(command) = self.command_of(stage) {
                self.run_command(stage, &command.value, artifacts, attempt, scratch, lock)
                    .await
            } else if let Work::Prompt {
                template, schema, ..
            } = &stage.work
            {
                let schema = schema
                    .as_ref()
                    .map(|schema| self.reply_schema(&schema.value, stage, artifacts));
                self.ask_model(stage, &template.value, schema, artifacts, attempt)
                    .await
            } else {
                Ok(Produced::Nothing)
            }
        };
        let limit = stage.timeout;
        match tokio::time::timeout(limit, work).await {
            Ok(produced) => produced,
            Err(_) => Ok(Produced::TimedOut(format!(
                "no answer within {limit:?}; raise the stage's `timeout` if it needs longer"
            ))),
        }
    }

    async fn run_command(
        &self,
        stage: &Stage,
        words: &[String],
        artifacts: &Artifacts,
        attempt: &Attempt,
        scratch: &Scratch,
        lock: &Lock,
    ) -> Result<Produced, GateError> {
        let program = words.first().map_or("", String::as_str);
        let mut command = self.command(program, stage)?;
        command.args(words.iter().skip(1));
        let request = command_request(artifacts, attempt).to_string();

        let (path, mut file) = scratch.create("printed")?;
        let finished = gate_process::run_streaming(
            command,
            request.as_bytes(),
            &mut file,
            MAX_ARTIFACT_BYTES,
            lock,
        )
        .await?;
        drop(file);
        if let Some(failure) = finished.failure() {
            return Err(GateError::Unavailable(format!(
                "`{program}` {}",
                self.without_secrets(&failure)
            )));
        }

        let printed = Artifact::from_path(&path).named(format!("what `{program}` printed"));
        let produced = match &stage.produces {
            Some(name) => Produced::Artifact(self.artifact_of(name, &printed, scratch)?),
            None => Produced::Nothing,
        };
        std::fs::remove_file(path).ok();
        Ok(produced)
    }

    /// A program that is named by a path is found from the workflow's folder, where it also runs.
    fn command(&self, program: &str, stage: &Stage) -> Result<Command, GateError> {
        let folder = &self.workflow.folder;
        let mut command = if program.contains(['/', '\\']) {
            Command::new(folder.join(program))
        } else {
            Command::new(program)
        };
        command
            .current_dir(folder)
            .envs(self.environment.iter().cloned())
            .env("GATE_SESSION", self.session()?)
            .env("GATE_STAGE", &stage.name);
        if let Some(project) = self
            .scope
            .workspace
            .as_ref()
            .or(self.scope.project.as_ref())
        {
            command.env("GATE_PROJECT", project);
        }
        Ok(command)
    }

    /// A command inherits the model's key and the store's password with the rest of the
    /// environment, and may print them.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        let mut text = match &self.chat {
            Some(chat) => chat.redact(text),
            None => text.to_owned(),
        };
        for (name, value) in &self.environment {
            if name.ends_with("PASSWORD") {
                text = gate_http::Key::new(value).redact_answer(&text);
            }
        }
        text
    }
}

/// What a command reads on its standard input. An artifact is given as text if it can be, and else
/// as the path of a file.
fn command_request(artifacts: &Artifacts, attempt: &Attempt) -> Value {
    let texts = texts(artifacts);
    let files: BTreeMap<_, _> = artifacts
        .iter()
        .filter(|(name, _)| !texts.contains_key(name.as_str()))
        .map(|(name, file)| (name, file.path()))
        .collect();

    let mut request = Map::new();
    request.insert("artifacts".to_owned(), json!(texts));
    request.insert("attempt".to_owned(), json!(attempt.number));
    request.insert("feedback".to_owned(), json!(attempt.feedback));
    if !files.is_empty() {
        // Unlike `json!`, this does not panic on a path that is not UTF-8.
        let files = serde_json::to_value(&files).unwrap_or_default();
        request.insert("files".to_owned(), files);
    }
    request.into()
}

/// The artifacts that are text, and small enough to be handed over as such.
pub(crate) fn texts(artifacts: &Artifacts) -> BTreeMap<&str, String> {
    let mut texts = BTreeMap::new();
    for (name, artifact) in artifacts {
        if let Ok(bytes) = artifact.read(MOST_TEXT_BYTES)
            && let Ok(text) = text::decode(&bytes)
        {
            texts.insert(name.as_str(), text.into_owned());
        }
    }
    texts
}
