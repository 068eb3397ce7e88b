//! The `[verify]` table.

use std::{collections::BTreeMap, path::Path, time::Duration};

use gate_autonomy::verification::{ChatModel, Definition, Definitions};
use gate_llm::Chat;
use serde::Deserialize;

use crate::App;

pub const TABLE: &str = "verify";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Its own `run`, `family`, `url`, `model` and `api_key_env` define the baseline.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    run: Vec<String>,
    family: Option<String>,
    url: Option<String>,
    model: Option<String>,
    api_key_env: Option<String>,
    /// The model family that builds the work; by default, the baseline's.
    builder: Option<String>,
    #[serde(deserialize_with = "crate::settings::duration")]
    timeout: Option<Duration>,
    runtimes: BTreeMap<String, Definition>,
}

impl Settings {
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn into_definitions(self, chat: &Chat, app: &App) -> Definitions {
        let mut definitions = Definitions::default();
        definitions.baseline.run = self.run;
        definitions.baseline.family = self.family;
        definitions.baseline.url = self.url;
        definitions.baseline.model = self.model;
        definitions.baseline.api_key_env = self.api_key_env;
        definitions.runtimes = self.runtimes;
        definitions.builder = self.builder;

        let folder = app.project_file.as_deref().and_then(Path::parent);
        definitions.folder = folder.unwrap_or(&app.project.root).to_owned();
        if !chat.url.is_empty() {
            definitions.chat = Some(ChatModel {
                url: chat.url.clone(),
                model: chat.model.clone(),
                api_key_env: chat.api_key_env.clone(),
                temperature: chat.temperature,
                max_tokens: chat.max_tokens,
                constrained: chat.constrained,
            });
        }
        definitions
    }
}
