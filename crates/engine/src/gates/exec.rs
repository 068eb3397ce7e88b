use std::{io, path::PathBuf, process::Command};

use gate_core::{
    About, Artifact, Context, Event, Finding, Findings, Gate, GateError, Outcome, Rule, Verdict,
    async_trait,
};
use gate_process::Finished;
use gate_secrets::{MASK, Secrets, fingerprint};
use gate_values::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

const FAILED: Rule = Rule::error(
    "exec/failed",
    "The program failed the work",
    "See the program's feedback.",
)
.details("The program answered `fail` and gave no finding of severity `error`.");
const FLAGGED: Rule = Rule::warning(
    "exec/flagged",
    "The program flagged the work",
    "See the program's feedback.",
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

#[derive(Serialize, Deserialize)]
struct Answer {
    verdict: Verdict,
    #[serde(default)]
    retryable: bool,
    feedback: Option<String>,
    error: Option<String>,
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    summary: Map<String, Value>,
    #[serde(default)]
    events: Vec<Event>,
}

#[async_trait]
impl Gate for ExecGate {
    type Config = ExecConfig;
    type Input = ExecInput;
    type Event = Event;

    const ABOUT: About = About::new(
        "exec",
        1,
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
            .ask("exec", "report", consult(input.artifact, config, cx))
            .await?;
        Ok(judge(answer, cx.findings()))
    }
}

async fn consult(
    artifacts: Vec<Artifact>,
    config: &ExecConfig,
    cx: &Context,
) -> Result<Answer, GateError> {
    let [program, arguments @ ..] = config.command.as_slice() else {
        return Err(GateError::Setting(
            r#"`exec` needs the setting `command`, such as ["python3", "check.py"]"#.to_owned(),
        ));
    };
    let (_copies, artifacts) = cx.blocking(move |_| as_files(&artifacts)).await?;
    let mut request = json!({"artifacts": artifacts, "settings": config.settings});
    if let (Some(request), Ok(Value::Object(scope))) =
        (request.as_object_mut(), serde_json::to_value(cx.scope()))
    {
        request.extend(scope);
    }
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(folder) = cx
        .scope()
        .folder
        .iter()
        .chain(&config.folder)
        .cloned()
        .reduce(|base, own| base.join(own))
    {
        command.current_dir(folder);
    }
    let finished = gate_process::run(command, request.to_string().as_bytes()).await?;
    let mut secrets = Secrets::from_environment();
    secrets.learn(&config.command.join(" "));
    secrets.learn_fields(&config.settings);
    match read_answer(&finished) {
        Ok(answer) => Ok(masked(answer, secrets)),
        Err(fault) => Err(GateError::Unavailable(format!(
            "`{program}` {}{}",
            secrets.mask(&fault),
            finished.last_words()
        ))),
    }
}

/// The answer is recorded, and a program may quote a secret that it was given or has found.
fn masked(mut answer: Answer, mut secrets: Secrets) -> Answer {
    secrets.learn_value(&json!(answer));
    let mask = |text: &mut String| *text = secrets.mask(text).into_owned();
    for text in answer.feedback.iter_mut().chain(&mut answer.error) {
        mask(text);
    }
    for finding in &mut answer.findings {
        finding.id.clear();
        // Acknowledging one leaked key must not acknowledge the next.
        if !secrets.find(&finding.message).is_empty() {
            let file = finding
                .location
                .artifact
                .as_deref()
                .and_then(|name| name.rsplit(['/', '\\']).next());
            finding.id =
                fingerprint(&json!([file, finding.location.pointer, finding.message]).to_string());
        }
        mask(&mut finding.message);
        mask(&mut finding.help);
        if let Some(excerpt) = finding
            .excerpt
            .as_mut()
            .filter(|excerpt| !secrets.find(&excerpt.text).is_empty())
        {
            mask(&mut excerpt.text);
            excerpt.mark = None;
        }
    }
    secrets.mask_fields(&mut answer.summary);
    for event in &mut answer.events {
        secrets.mask_fields(&mut event.fields);
    }
    answer
}

/// The name and path of each artifact. One that is in memory is copied to a private folder, under its own file name.
fn as_files(artifacts: &[Artifact]) -> Result<(Vec<TempDir>, Vec<Value>), GateError> {
    let (mut copies, mut listed) = (Vec::new(), Vec::new());
    for artifact in artifacts {
        let mut content = artifact.open(0)?;
        let mut copy = || {
            let folder = tempfile::tempdir()?;
            let name = artifact
                .file_name()
                .filter(|name| !matches!(*name, "" | "." | "..") && !name.contains(':'));
            let path = folder.path().join(name.unwrap_or("artifact"));
            io::copy(&mut content, &mut std::fs::File::create(&path)?)?;
            copies.push(folder);
            Ok(path)
        };
        let path = artifact
            .path()
            .map_or_else(&mut copy, std::path::absolute)
            .map_err(|cause| artifact.read_error(cause))?;
        listed.push(json!({"name": artifact.name(), "path": path.to_string_lossy()}));
    }
    Ok((copies, listed))
}

fn read_answer(finished: &Finished) -> Result<Answer, String> {
    let status = finished.status;
    let output =
        text::decode(&finished.output).map_err(|error| format!("printed no report: {error}"))?;
    let answer: Answer = serde_json::from_str(&output)
        .map_err(|error| format!("printed no report ({status}): {error}"))?;
    if answer.verdict == Verdict::Error {
        return Err(format!(
            "could not check: {}",
            answer.error.as_deref().unwrap_or("it gave no reason")
        ));
    }
    if !status.success() && status.code() != Some(answer.verdict.exit_code().into()) {
        return Err(format!(
            "answered `{}`, then ended with {status}",
            answer.verdict
        ));
    }
    Ok(answer)
}

fn judge(answer: Answer, mut findings: Findings) -> Outcome<Event> {
    let shown = answer
        .findings
        .iter()
        .map(|finding| finding.severity.verdict())
        .fold(Verdict::Pass, Ord::max);
    let unexplained = match answer.verdict {
        Verdict::Fail if shown < Verdict::Fail => Some(&FAILED),
        Verdict::Flag if shown < Verdict::Flag => Some(&FLAGGED),
        _ => None,
    };
    if let Some(rule) = unexplained {
        findings.push(Finding::new(
            rule,
            answer
                .feedback
                .as_deref()
                .unwrap_or("the program gave no reason"),
        ));
    }
    for mut finding in answer.findings {
        finding.rule = format!(
            "exec/{}",
            finding.rule.strip_prefix("exec/").unwrap_or(&finding.rule)
        );
        finding.occurrences = finding.occurrences.max(1);
        let id = std::mem::take(&mut finding.id);
        findings.push(if finding.message.contains(MASK) && !id.is_empty() {
            finding.identified_by(id)
        } else {
            finding
        });
    }
    let outcome = match answer.verdict {
        Verdict::Pending => Outcome::from(findings).pending(),
        _ if answer.retryable => Outcome::from(findings).retryable(),
        _ => Outcome::from(findings),
    };
    let mut outcome = answer.feedback.into_iter().fold(outcome, Outcome::feedback);
    outcome.summary = answer.summary;
    for mut event in answer.events {
        event.kind.insert_str(0, "Exec");
        event.keys.clear();
        outcome.events.push(event);
    }
    outcome
}
