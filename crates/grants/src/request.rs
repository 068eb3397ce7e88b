//! What a person is asked, and how it is shown. Stores keep these shapes for ever, as they do the events'.

use std::path::{Path, PathBuf};

use gate_core::Scope;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{GrantsEvent, Tier, shell};

/// What a person is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Request {
    /// The digest of the exact call or artifacts.
    pub key: String,
    /// The session.
    pub session_id: String,
    /// The stage.
    pub stage_id: Option<String>,
    /// The project.
    pub project_id: Option<PathBuf>,
    /// The tool; `approval` for artifacts.
    pub tool_name: String,
    /// The call's tier.
    pub tier: Tier,
    /// The whole call, but for file contents and secrets.
    pub input: Map<String, Value>,
    /// The folder that it would run in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// The parts that nothing covers, in words.
    pub uncovered: Vec<String>,
    /// Grants that would cover some of those parts.
    pub suggestions: Vec<Suggestion>,
    /// Whether they would cover all of them.
    pub grantable: bool,
    /// The atom that made the artifacts. The answer counts for or against its autonomy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub atom: Option<String>,
    /// The item that they are, under which the answer counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
}

/// A grant that would match. With neither field, it is of the whole tool.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// The prefix of a command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// The glob of a path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Suggestion {
    /// The command line that makes this grant, safe to paste in a shell.
    pub fn command_line(&self, tool: &str, tier: Tier, project: Option<&Path>) -> String {
        let place = project.map_or(vec!["global".to_owned()], |root| {
            vec!["project".to_owned(), "--project".to_owned(), root.display().to_string()]
        });
        let command = (!self.command.is_empty()).then(|| ["--command".to_owned(), shell::quote(&self.command)]);
        let path = self.path.clone().map(|glob| ["--path".to_owned(), glob]);
        let tool = ["--tool".to_owned(), tool.to_owned()];
        // Apart from its option, a value that starts with a dash would read as another option.
        let spell = |pair: [String; 2]| if pair[1].starts_with('-') { vec![pair.join("=")] } else { pair.to_vec() };
        let options = [tool, ["--tier".to_owned(), tier.to_string()]].into_iter().chain(command.or(path));
        let words = Vec::from_iter(place.into_iter().chain(options.flat_map(spell)));
        format!("gate grant create --scope {}", shell::quote(&words))
    }
}

impl Request {
    /// The call's arguments or the artifacts, as labels and texts. The texts are the agent's own, and may hold anything.
    pub fn describe_subject(&self) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        self.describe_artifacts().unwrap_or_else(|| {
            let mut lines = Vec::from_iter(self.input.iter().map(|(key, value)| (key.clone(), text(value))));
            lines.sort_by_key(|(key, _)| !["command", "path", "paths", "url"].contains(&key.as_str()));
            lines
        })
    }

    /// A tool may be named `approval` too, so any other shape is shown as it is.
    fn describe_artifacts(&self) -> Option<Vec<(String, String)>> {
        let describe = |artifact: &Value| {
            let fields = artifact.as_object().filter(|fields| fields.len() == 3)?;
            let (name, digest) = (fields.get("name")?.as_str()?, fields.get("sha256")?.as_str()?);
            Some(("Artifact".to_owned(), format!("{name} · {} bytes · sha256 {digest}", fields.get("bytes")?)))
        };
        let listed = self.input.get("artifacts").filter(|_| self.tool_name == "approval" && self.input.len() == 1)?;
        listed.as_array()?.iter().map(describe).collect()
    }

    /// All that a person needs to decide: the subject, then where and why it is asked.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut lines = self.describe_subject();
        let folder = self.cwd.as_ref().or(self.project_id.as_ref());
        lines.extend(folder.map(|folder| ("In".to_owned(), folder.display().to_string())));
        lines.extend(self.stage_id.clone().map(|stage| ("Stage".to_owned(), stage)));
        lines.extend(self.atom.clone().map(|atom| ("Atom".to_owned(), atom)));
        lines.extend(self.item.clone().map(|item| ("Item".to_owned(), item)));
        lines.extend(self.uncovered.iter().map(|why| ("Why".to_owned(), why.clone())));
        let cure = |cure: &Suggestion| cure.command_line(&self.tool_name, self.tier, self.project_id.as_deref());
        lines.extend(self.suggestions.iter().map(|suggestion| ("To grant".to_owned(), cure(suggestion))));
        lines
    }

    pub(crate) fn scope(&self) -> Scope {
        let mut scope = Scope::session(&self.session_id);
        (scope.stage, scope.project) = (self.stage_id.clone(), self.project_id.clone());
        scope
    }

    /// The events that open it.
    pub(crate) fn open(self, id: &str) -> Vec<GrantsEvent> {
        let paused =
            GrantsEvent::OrchestrationPausedEvent { reason: "APPROVAL_PENDING".to_owned(), request_id: id.to_owned() };
        vec![GrantsEvent::ApprovalRequestedEvent { request_id: id.to_owned(), request: self }, paused]
    }
}
