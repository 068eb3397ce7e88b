//! One attempt at a stage's work.

use std::{collections::BTreeMap, ops::Range, process::Command};

use gate_core::{Artifact, GateError};
use gate_engine::MAX_ARTIFACT_BYTES;
use gate_llm::Message;
use gate_process::Lock;
use gate_values::text;
use serde_json::{Value, json};

use crate::{
    Runner,
    runner::Artifacts,
    scratch::Scratch,
    workflow::{Placed, Stage, Work},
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
    pub(crate) fn command_of<'s>(&self, stage: &'s Stage) -> Option<&'s Placed<Vec<String>>> {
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
            match (self.command_of(stage), &stage.work) {
                (Some(command), _) => {
                    self.run_command(stage, &command.value, artifacts, attempt, scratch, lock)
                        .await
                }
                (
                    None,
                    Work::Prompt {
                        template, schema, ..
                    },
                ) => {
                    let schema = schema.as_ref().map(|schema| schema.value.clone());
                    self.ask(stage, &template.value, schema, artifacts, attempt)
                        .await
                }
                (None, _) => Ok(Produced::Nothing),
            }
        };
        tokio::time::timeout(stage.timeout, work)
            .await
            .unwrap_or_else(|_| {
                let limit = stage.timeout;
                Ok(Produced::TimedOut(format!(
                    "no answer within {limit:?}; raise the stage's `timeout` if it needs longer"
                )))
            })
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
        let (program, folder) = (
            words.first().map_or("", String::as_str),
            &self.workflow.folder,
        );
        let mut command = Command::new(if program.contains(['/', '\\']) {
            folder.join(program)
        } else {
            program.into()
        });
        command
            .args(words.iter().skip(1))
            .current_dir(folder)
            .envs(self.environment.iter().cloned());
        command
            .env("GATE_SESSION", self.session()?)
            .env("GATE_STAGE", &stage.name);
        command.envs(
            self.scope
                .workspace
                .as_ref()
                .or(self.scope.project.as_ref())
                .map(|project| ("GATE_PROJECT", project)),
        );

        let texts = texts(artifacts);
        let files: BTreeMap<_, _> = artifacts
            .iter()
            .filter(|(name, _)| !texts.contains_key(name.as_str()))
            .map(|(name, file)| (name, file.path()))
            .collect();
        let mut request = vec![
            ("artifacts", json!(texts)),
            ("attempt", json!(attempt.number)),
            ("feedback", json!(attempt.feedback)),
        ];
        request.extend(
            (!files.is_empty())
                .then(|| ("files", serde_json::to_value(&files).unwrap_or_default())),
        );
        let request = Value::from_iter(request).to_string();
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
                self.without_key(&failure)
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

    /// A command inherits the model's key and the store's password with the rest of the environment, and may print them.
    pub(crate) fn without_key(&self, text: &str) -> String {
        let text = self
            .chat
            .as_ref()
            .map_or_else(|| text.to_owned(), |chat| chat.redact(text));
        let passwords = self
            .environment
            .iter()
            .filter(|(name, _)| name.ends_with("PASSWORD"));
        passwords.fold(text, |text, (_, password)| {
            gate_http::Key::new(password).redact_answer(&text)
        })
    }

    async fn ask(
        &self,
        stage: &Stage,
        template: &str,
        schema: Option<Value>,
        artifacts: &Artifacts,
        attempt: &Attempt,
    ) -> Result<Produced, GateError> {
        let chat = self
            .chat
            .clone()
            .ok_or_else(|| GateError::Setting("no model is set".to_owned()))?;
        let mut prompt = fill(template, &texts(artifacts))?;
        let mut later = Vec::new();
        match (&attempt.rejected, &attempt.feedback) {
            (Some(rejected), Some(feedback)) => {
                later.extend([Message::assistant(rejected), Message::user(feedback)])
            }
            (None, Some(feedback)) => {
                prompt += &format!("\n\nAn earlier answer was refused:\n{feedback}")
            }
            (_, None) => {}
        }
        let (messages, timeout) = ([vec![Message::user(prompt)], later].concat(), stage.timeout);
        let reply =
            tokio::task::spawn_blocking(move || chat.complete(&messages, schema.as_ref(), timeout))
                .await;
        let reply = reply
            .map_err(|_| GateError::Cancelled)?
            .map_err(|error| GateError::Unavailable(error.to_string()))?;
        let artifact =
            Artifact::from_bytes(stage.produces.as_deref().unwrap_or(&stage.name), reply.text);
        Ok(if reply.is_cut_short {
            Produced::CutShort(artifact)
        } else {
            Produced::Artifact(artifact)
        })
    }
}

/// The artifacts that are text, and small enough to be handed over as such.
pub(crate) fn texts(artifacts: &Artifacts) -> BTreeMap<&str, String> {
    let text = |artifact: &Artifact| {
        Some(
            text::decode(&artifact.read(MOST_TEXT_BYTES).ok()?)
                .ok()?
                .into_owned(),
        )
    };
    artifacts
        .iter()
        .filter_map(|(name, artifact)| Some((name.as_str(), text(artifact)?)))
        .collect()
}

/// Each `{{name}}`, with its place. A name that ends with `?` is optional.
pub(crate) fn placeholders(template: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    template.match_indices("{{").filter_map(|(at, _)| {
        let (inside, _) = template
            .get(at + 2..template.floor_char_boundary(at + 200))?
            .split_once("}}")?;
        let is_name = !inside.trim().is_empty()
            && inside
                .trim()
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.?".contains(c));
        is_name.then(|| (at..at + inside.len() + 4, inside.trim()))
    })
}

/// One pass, so that an artifact's own braces stay text. A template that asks for no artifact gets them all.
fn fill(template: &str, texts: &BTreeMap<&str, String>) -> Result<String, GateError> {
    let (mut prompt, mut done) = (String::new(), 0);
    for (place, name) in placeholders(template) {
        prompt += template.get(done..place.start).unwrap_or_default();
        let optional = name
            .strip_suffix('?')
            .map(|name| texts.get(name).map_or("", String::as_str));
        prompt += optional
            .or(texts.get(name).map(String::as_str))
            .ok_or_else(|| {
                GateError::Input(format!(
                    "`{name}` is not text of at most 8 MiB, so no prompt can hold it"
                ))
            })?;
        done = place.end;
    }
    prompt += template.get(done..).unwrap_or_default();
    prompt.extend(
        texts
            .iter()
            .filter(|_| done == 0)
            .map(|(name, text)| format!("\n\n<{name}>\n{text}\n</{name}>")),
    );
    Ok(prompt)
}
