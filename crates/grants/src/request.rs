//! What a person is asked, and how it is shown. Stores keep these shapes for ever, as they do the events'.

use std::path::{Path, PathBuf};

use gate_core::{GateError, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Call, GrantScope, GrantsEvent, Suggestion, Surroundings, Terms, Tier,
    word_lists::is_sensitive_name,
};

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
    /// Whether it would leave the agent's sandbox.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsandboxed: bool,
    /// Whether it would read the files below its paths.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recursive: bool,
    /// How long it waits for an answer, and then an approval for its use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lapse_seconds: Option<u64>,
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

impl Request {
    /// The call's arguments or the artifacts, as labels and texts. The texts are the agent's own, and may hold anything.
    pub fn describe_subject(&self) -> Vec<(String, String)> {
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| format!("{value:#}"), str::to_owned)
        };
        self.describe_artifacts().unwrap_or_else(|| {
            let mut lines = Vec::from_iter(
                self.input
                    .iter()
                    .map(|(key, value)| (key.clone(), text(value))),
            );
            lines.sort_by_key(|(key, _)| {
                !["question", "command", "path", "paths", "url"].contains(&key.as_str())
            });
            lines
        })
    }

    /// A tool may be named `approval` too, so any other shape is shown as it is.
    fn describe_artifacts(&self) -> Option<Vec<(String, String)>> {
        let describe = |artifact: &Value| {
            let fields = artifact.as_object().filter(|fields| fields.len() == 3)?;
            let (name, digest) = (
                fields.get("name")?.as_str()?,
                fields.get("sha256")?.as_str()?,
            );
            Some((
                "Artifact".to_owned(),
                format!("{name} · {} bytes · sha256 {digest}", fields.get("bytes")?),
            ))
        };
        let listed = self
            .input
            .get("artifacts")
            .filter(|_| self.tool_name == "approval" && self.input.len() == 1)?;
        listed.as_array()?.iter().map(describe).collect()
    }

    /// All that a person needs to decide: the subject, then where and why it is asked.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut lines = self.describe_subject();
        let folder = self.cwd.as_ref().or(self.project_id.as_ref());
        lines.extend(folder.map(|folder| ("In".to_owned(), folder.display().to_string())));
        if self.unsandboxed {
            lines.push((
                "Sandbox".to_owned(),
                "it would run outside the agent's sandbox".to_owned(),
            ));
        }
        lines.extend(
            self.stage_id
                .clone()
                .map(|stage| ("Stage".to_owned(), stage)),
        );
        lines.extend(self.atom.clone().map(|atom| ("Atom".to_owned(), atom)));
        lines.extend(self.item.clone().map(|item| ("Item".to_owned(), item)));
        lines.extend(
            self.uncovered
                .iter()
                .map(|why| ("Why".to_owned(), why.clone())),
        );
        let cure = |cure: &Suggestion| {
            cure.command_line(&self.tool_name, self.tier, self.project_id.as_deref())
        };
        lines.extend(
            self.suggestions
                .iter()
                .map(|suggestion| ("To grant".to_owned(), cure(suggestion))),
        );
        lines
    }

    /// The grants that an approval for this scope makes: the suggestions, but a file tool for the whole project.
    pub fn grants(&self, scope: GrantScope) -> Result<Vec<Terms>, GateError> {
        let whole = Terms::new(scope, &self.scope(), &self.tool_name, self.tier)?;
        let is_in_project =
            |glob: &String| !Path::new(glob).has_root() && !glob.split('/').any(is_sensitive_name);
        let mut grants = Vec::new();
        for suggestion in &self.suggestions {
            let mut terms = suggestion.narrow(&whole);
            if self.tool_name != Call::SHELL && terms.path.as_ref().is_some_and(is_in_project) {
                // Only a project holds a grant without a path to itself.
                let has_project = scope != GrantScope::Global && self.project_id.is_some();
                terms.path = (!has_project).then(|| "**".to_owned());
            }
            let is_whole_shell = terms.tool_name == Call::SHELL && terms.command.is_empty();
            if !is_whole_shell && !grants.contains(&terms) {
                grants.push(terms);
            }
        }
        Ok(grants)
    }

    /// Those grants in words, for any scope.
    pub fn describe_grants(&self) -> Vec<String> {
        let names_files = self
            .suggestions
            .iter()
            .any(|suggestion| suggestion.path.is_some());
        let describe = |terms: &Terms| match (terms.tool_name.as_str(), terms.subject().as_str()) {
            (Call::SHELL, command) => command.to_owned(),
            (tool, "" | "**") if names_files => format!("{tool} anywhere in the project"),
            (tool, "") => format!("every call of {tool}"),
            (tool, subject) => format!("{tool} of {subject}"),
        };
        self.grants(GrantScope::Session)
            .unwrap_or_default()
            .iter()
            .map(describe)
            .collect()
    }

    pub(crate) fn call(&self) -> Call {
        Call {
            cwd: self.cwd.clone(),
            unsandboxed: self.unsandboxed,
            recursive: self.recursive,
            ..Call::new(&self.tool_name, self.tier, self.input.clone())
        }
    }

    pub(crate) fn scope(&self) -> Scope {
        let mut scope = Scope::session(&self.session_id);
        (scope.stage, scope.project) = (self.stage_id.clone(), self.project_id.clone());
        scope
    }

    /// The events that open it.
    pub(crate) fn open(self, id: &str) -> Vec<GrantsEvent> {
        self.open_in(id, None)
    }

    /// The same for a call, with what a later rule needs to decide it.
    pub(crate) fn open_in(self, id: &str, surroundings: Option<Surroundings>) -> Vec<GrantsEvent> {
        let paused = GrantsEvent::OrchestrationPausedEvent {
            reason: "APPROVAL_PENDING".to_owned(),
            request_id: id.to_owned(),
        };
        vec![
            GrantsEvent::ApprovalRequestedEvent {
                request_id: id.to_owned(),
                request: self,
                surroundings: surroundings.map(Box::new),
            },
            paused,
        ]
    }
}
