//! Verifiers as a user defines them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use gate_core::{Digest, GateError};
use serde::Deserialize;
use serde_json::json;

use super::VerifierCommand;

/// Where the key of a verifier's own server is read, unless its definition says.
const OWN_KEY_VARIABLE: &str = "VERIFIER_API_KEY";

/// All that the settings say of who may verify.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Definitions {
    /// The verifier that needs no admission. If it names nothing, it is the `chat` model.
    pub baseline: Definition,
    /// The others, by name.
    pub runtimes: BTreeMap<String, Definition>,
    /// The model family that builds the work. By default, the baseline's.
    pub builder: Option<String>,
    /// The host's usual model, if it has one.
    pub chat: Option<ChatModel>,
    /// Where the files that a command names are.
    pub folder: PathBuf,
}

/// One verifier: a command, or else the usual chat model with these keys in place of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Definition {
    /// A program and its arguments.
    pub run: Vec<String>,
    /// The model family behind it, such as `mistral`.
    pub family: Option<String>,
    /// An OpenAI-compatible server.
    pub url: Option<String>,
    /// The model's name on that server.
    pub model: Option<String>,
    /// The environment variable that holds the server's key.
    pub api_key_env: Option<String>,
}

/// A model on an OpenAI-compatible server, and how to ask it.
#[derive(Debug, Clone, PartialEq)]
pub struct ChatModel {
    /// The server.
    pub url: String,
    /// The model's name, for a server that has several.
    pub model: Option<String>,
    /// The environment variable that holds the key.
    pub api_key_env: String,
    /// The server's own by default.
    pub temperature: Option<f64>,
    /// The most tokens in a reply; the server's own by default.
    pub max_tokens: Option<u32>,
    /// Whether the server is given [`Reply::schema`](super::Reply::schema).
    pub constrained: bool,
}

/// How a verifier is asked.
#[derive(Debug, Clone)]
pub enum Method {
    /// Run a program.
    Command(VerifierCommand),
    /// Send [`Brief::whole_prompt`](super::Brief::whole_prompt) to a model.
    Model(ChatModel),
}

impl Definitions {
    /// Makes a command the baseline, for one verification. Its files are in `folder`.
    ///
    /// This is refused if the settings name any verifier, or an author could bring one that agrees.
    pub fn use_command(
        &mut self,
        run: Vec<String>,
        family: Option<String>,
        folder: PathBuf,
    ) -> Result<(), GateError> {
        if self.baseline.names_a_verifier() || !self.runtimes.is_empty() {
            return Err(GateError::Setting(
                "[verify] says who may verify, so no other command can; add it under \
                 [verify.runtimes], and admit it"
                    .to_owned(),
            ));
        }
        self.baseline.run = run;
        if family.is_some() {
            self.baseline.family = family;
        }
        self.folder = folder;
        Ok(())
    }
}

impl Definition {
    pub(super) fn names_a_verifier(&self) -> bool {
        !self.run.is_empty() || self.names_a_model()
    }

    fn names_a_model(&self) -> bool {
        self.url.is_some() || self.model.is_some()
    }

    pub(super) fn method(
        &self,
        usual: Option<&ChatModel>,
        folder: &Path,
    ) -> Result<Method, &'static str> {
        match self.run.split_first() {
            Some(_) if self.names_a_model() => Err("give `run` or a model, and not both"),
            Some((program, arguments)) => Ok(Method::Command(VerifierCommand::new(
                program, arguments, folder,
            ))),
            None => match self.chat_model(usual) {
                Some(model) if !model.url.is_empty() => Ok(Method::Model(model)),
                _ => Err("it needs a `url`, of its own or in [chat]"),
            },
        }
    }

    fn chat_model(&self, usual: Option<&ChatModel>) -> Option<ChatModel> {
        let mut chat = match &self.url {
            // Another server inherits nothing, and above all not the usual one's key.
            Some(url) if usual.is_none_or(|usual| usual.url != *url) => ChatModel {
                url: url.clone(),
                model: None,
                api_key_env: OWN_KEY_VARIABLE.to_owned(),
                temperature: None,
                max_tokens: None,
                constrained: true,
            },
            _ => usual?.clone(),
        };
        if self.model.is_some() {
            chat.model = self.model.clone();
        }
        if let Some(variable) = &self.api_key_env {
            chat.api_key_env = variable.clone();
        }
        Some(chat)
    }
}

impl Method {
    /// Changes with the command or a file that it names, or with the model and how it is asked.
    pub(super) fn digest(&self) -> Result<Digest, GateError> {
        let description = match self {
            Self::Command(command) => command.description()?,
            Self::Model(chat) => {
                json!([
                    chat.url,
                    chat.model,
                    chat.temperature,
                    chat.max_tokens,
                    chat.constrained
                ])
            }
        };
        Ok(Digest::of(description.to_string()))
    }
}
