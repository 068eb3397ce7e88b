//! The `exec` gate, which asks a program of the user's.

mod answer;

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
    process::Command,
};

use gate_core::{
    About, Artifact, Context, Event, Gate, GateError, Outcome, Rule, Scope, async_trait,
};
use gate_secrets::Secrets;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use answer::Answer;

const FAILED: Rule = Rule::error(
    "exec/failed",
    "The program failed the work",
    "See the program's feedback.",
)
.french(
    "Le programme a refusé le travail",
    "Voyez la réponse du programme.",
)
.details("The program answered `fail` and gave no finding of severity `error`.");
const FLAGGED: Rule = Rule::warning(
    "exec/flagged",
    "The program flagged the work",
    "See the program's feedback.",
)
.french(
    "Le programme a émis une réserve",
    "Voyez la réponse du programme.",
)
.details("The program answered `flag` and gave no finding of severity `warning`.");

/// Runs a program that speaks the report's JSON, so that a gate can be written in any language.
#[derive(Debug, Clone, Copy, Default)]
pub struct ExecGate;

/// The inputs of [`ExecGate`].
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExecInput {
    /// A file for the program to check.
    #[serde(default)]
    pub artifact: Vec<Artifact>,
}

/// The settings of [`ExecGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ExecConfig {
    /// The program and its arguments, as a list. No shell reads them.
    pub command: Vec<String>,
    /// The folder to run it in, if not the workflow's or the current one.
    pub folder: Option<PathBuf>,
    /// Passed to the program as they are.
    pub settings: Map<String, Value>,
}

#[async_trait]
impl Gate for ExecGate {
    type Config = ExecConfig;
    type Input = ExecInput;
    type Event = Event;

    const ABOUT: About = About::new(
        "exec",
        2,
        "What does your own program say of these artifacts?",
        &[FAILED, FLAGGED],
    )
    .details(include_str!("exec.md"))
    .open_rules();

    async fn check(
        &self,
        input: ExecInput,
        config: &ExecConfig,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let answer = cx
            .ask("exec", "report", run_program(input.artifact, config, cx))
            .await?;
        Ok(answer.into_outcome(cx.findings()))
    }
}

async fn run_program(
    artifacts: Vec<Artifact>,
    config: &ExecConfig,
    cx: &Context,
) -> Result<Answer, GateError> {
    let [program, arguments @ ..] = config.command.as_slice() else {
        return Err(GateError::Setting(
            r#"`exec` needs the setting `command`, such as ["python3", "check.py"]"#.to_owned(),
        ));
    };

    let files = cx.blocking(move |_| Files::of(&artifacts)).await?;
    let request = request(&files, config, cx.scope());
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(folder) = working_folder(config, cx.scope()) {
        command.current_dir(folder);
    }
    let finished = gate_process::run(command, request.to_string().as_bytes()).await?;

    let mut secrets = Secrets::from_environment();
    secrets.learn(&config.command.join(" "));
    secrets.learn_fields(&config.settings);
    match Answer::read(&finished) {
        Ok(answer) => Ok(answer.masked(secrets)),
        Err(fault) => Err(GateError::Unavailable(format!(
            "`{program}` {}{}",
            secrets.mask(&fault),
            finished.last_words()
        ))),
    }
}

/// What the program reads on its standard input.
fn request(files: &Files, config: &ExecConfig, scope: &Scope) -> Value {
    let mut request = Map::new();
    request.insert("artifacts".to_owned(), json!(files.listed));
    request.insert("settings".to_owned(), json!(config.settings));
    if let Ok(Value::Object(scope)) = serde_json::to_value(scope) {
        request.extend(scope);
    }
    request.into()
}

/// The setting `folder` is relative to the scope's, which is a workflow's own.
fn working_folder(config: &ExecConfig, scope: &Scope) -> Option<PathBuf> {
    match (&scope.folder, &config.folder) {
        (Some(base), Some(own)) => Some(base.join(own)),
        (Some(folder), None) | (None, Some(folder)) => Some(folder.clone()),
        (None, None) => None,
    }
}

/// The artifacts as files that another program can open.
#[derive(Default)]
struct Files {
    /// The name and path of each.
    listed: Vec<Value>,
    /// The private folders of those that were in memory. They last as long as this.
    copies: Vec<TempDir>,
}

impl Files {
    fn of(artifacts: &[Artifact]) -> Result<Self, GateError> {
        let mut files = Self::default();
        for artifact in artifacts {
            // A file that cannot be opened is refused here, before the program runs.
            let content = artifact.open(0)?;
            let path = match artifact.path() {
                Some(path) => std::path::absolute(path),
                None => files.copy(artifact, content),
            };
            let path = path.map_err(|cause| artifact.read_error(cause))?;
            files
                .listed
                .push(json!({"name": artifact.name(), "path": path.to_string_lossy()}));
        }
        Ok(files)
    }

    /// The copy keeps the artifact's file name if that is safe, since programs go by its ending.
    fn copy(&mut self, artifact: &Artifact, mut content: impl Read) -> io::Result<PathBuf> {
        let is_safe = |name: &&str| !matches!(*name, "" | "." | "..") && !name.contains(':');
        let name = artifact.file_name().filter(is_safe).unwrap_or("artifact");
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(name);
        io::copy(&mut content, &mut File::create(&path)?)?;
        self.copies.push(folder);
        Ok(path)
    }
}
