use std::{env, ffi::OsString, path::PathBuf, time::Duration};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};

/// The options of one check. Each stands for the flag of `gate check` that has its name.
#[derive(Clone)]
#[non_exhaustive]
pub struct Request {
    /// The gate's settings, as `--set` gives them.
    pub settings: Map<String, Value>,
    /// The session in which the check is recorded.
    pub session: Option<String>,
    /// The stage of that session.
    pub stage: Option<String>,
    /// How much the verdict counts.
    pub mode: Option<String>,
    /// The folder whose `gate.toml` applies.
    pub project: Option<PathBuf>,
    /// A SQLite file or a `postgres://` URL.
    pub store: Option<String>,
    /// The server that holds the grants and approvals.
    pub server: Option<String>,
    /// The language of messages.
    pub lang: Option<String>,
    /// How long to wait for a person.
    pub wait: Option<Duration>,
    pub(super) environment: Environment,
}

/// The current folder and the variables.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Environment {
    folder: Option<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

impl Request {
    /// No option but those of `GATE_SESSION`, `GATE_STAGE` and `GATE_PROJECT`.
    ///
    /// It notes the variables now, so call it where no other thread can be changing them.
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            settings: Map::new(),
            session: text_variable("GATE_SESSION")?,
            stage: text_variable("GATE_STAGE")?,
            mode: None,
            project: variable("GATE_PROJECT").map(PathBuf::from),
            store: None,
            server: None,
            lang: None,
            wait: None,
            environment: Environment {
                folder: env::current_dir().ok(),
                variables: env::vars_os().collect(),
            },
        })
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn text_variable(name: &str) -> Result<Option<String>> {
    let text = variable(name).map(OsString::into_string).transpose();
    text.map_err(|_| anyhow!("{name} is not UTF-8"))
}
