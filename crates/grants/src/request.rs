//! What a person is asked, and how it is shown. Stores keep these shapes for ever, as they do the
//! events'.

use std::path::{Path, PathBuf};

use gate_core::{GateError, Lang, Scope, say};
use gate_events::approvals::{APPROVAL_GATE, ShownArtifact, ShownArtifacts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Call, GrantScope, GrantsEvent, Suggestion, Surroundings, Terms, Tier, lapse,
    word_lists::is_sensitive_name,
};

/// The arguments that say most about a call, and are shown first.
const LEADING_KEYS: [&str; 5] = ["question", "command", "path", "paths", "url"];

/// What a person is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Request {
    /// The digest of the exact call or artifacts.
    pub key: String,
    /// The session that asks.
    pub session_id: String,
    /// The stage of that session.
    pub stage_id: Option<String>,
    /// The root of its project.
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
    /// A request that is about no tool call, so that no grant can answer it.
    pub(crate) fn for_person(
        gate: &str,
        key: String,
        session: &str,
        scope: &Scope,
        input: Map<String, Value>,
    ) -> Self {
        Self {
            key,
            session_id: session.to_owned(),
            stage_id: scope.stage.clone(),
            project_id: scope.project.clone(),
            tool_name: gate.to_owned(),
            tier: Tier::T3,
            input,
            cwd: None,
            unsandboxed: false,
            recursive: false,
            lapse_seconds: lapse::seconds(lapse::FOR_ARTIFACTS).ok(),
            uncovered: Vec::new(),
            suggestions: Vec::new(),
            grantable: false,
            atom: None,
            item: None,
        }
    }
    /// The call's arguments or the artifacts, as labels and texts. The texts are the agent's own,
    /// and may hold anything.
    pub fn describe_subject(&self) -> Vec<(String, String)> {
        self.subject(Lang::En)
    }

    pub(crate) fn subject(&self, lang: Lang) -> Vec<(String, String)> {
        if let Some(artifacts) = self.describe_artifacts(lang) {
            return artifacts;
        }

        let mut lines = Vec::new();
        for (key, value) in &self.input {
            let text = match value {
                Value::String(text) => text.clone(),
                other => format!("{other:#}"),
            };
            lines.push((key.clone(), text));
        }
        lines.sort_by_key(|(key, _)| !LEADING_KEYS.contains(&key.as_str()));
        lines
    }

    /// A tool may be named `approval` too, so any other shape is shown as it is.
    fn describe_artifacts(&self, lang: Lang) -> Option<Vec<(String, String)>> {
        if self.tool_name != APPROVAL_GATE || self.input.len() != 1 {
            return None;
        }
        let artifacts = self.input.get("artifacts")?.as_array()?;
        artifacts
            .iter()
            .map(|artifact| describe_artifact(artifact, lang))
            .collect()
    }

    /// All that a person needs to decide: the subject, then where and why it is asked.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut lines = self.describe_subject();
        lines.extend(self.circumstances(Lang::En));
        lines
    }

    /// Where and why it is asked, and the commands that would grant it.
    pub fn circumstances(&self, lang: Lang) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        let mut add = |label: String, text: &str| lines.push((label, text.to_owned()));

        if let Some(folder) = self.cwd.as_ref().or(self.project_id.as_ref()) {
            add(say!(lang, "In", "Dans"), &folder.to_string_lossy());
        }
        if self.unsandboxed {
            let text = say!(
                lang,
                "it would run outside the agent's sandbox",
                "il s'exécuterait hors du bac à sable de l'agent"
            );
            add(say!(lang, "Sandbox", "Isolation"), &text);
        }
        for (label, name) in [
            (say!(lang, "Stage", "Étape"), &self.stage_id),
            (say!(lang, "Atom", "Atome"), &self.atom),
            (say!(lang, "Item", "Élément"), &self.item),
        ] {
            if let Some(name) = name {
                add(label, name);
            }
        }
        // Of files, it would say only that each needs an approval.
        let is_of_files = !self.grantable && !self.files().is_empty();
        if !is_of_files {
            for why in &self.uncovered {
                add(say!(lang, "Why", "Pourquoi"), why);
            }
        }
        for suggestion in &self.suggestions {
            let project = self.project_id.as_deref();
            add(
                say!(lang, "To grant", "Autoriser"),
                &suggestion.command_line(&self.tool_name, self.tier, project),
            );
        }
        lines
    }

    /// The files that it asks to approve. A tool call has none.
    pub fn files(&self) -> Vec<ShownArtifact> {
        match ShownArtifacts::deserialize(&self.input) {
            Ok(shown) if self.tool_name == APPROVAL_GATE && shown.to_input() == self.input => {
                shown.artifacts
            }
            _ => Vec::new(),
        }
    }

    /// The grants that an approval for this scope makes: the suggestions, but a file tool for the
    /// whole project.
    pub fn grants(&self, scope: GrantScope) -> Result<Vec<Terms>, GateError> {
        let is_in_project =
            |glob: &String| !Path::new(glob).has_root() && !glob.split('/').any(is_sensitive_name);
        let mut grants = Vec::new();
        for mut terms in self.narrow_grants(scope)? {
            if self.tool_name != Call::SHELL && terms.path.as_ref().is_some_and(is_in_project) {
                // Only a project holds a grant without a path to itself.
                let has_project = scope != GrantScope::Global && self.project_id.is_some();
                terms.path = (!has_project).then(|| "**".to_owned());
            }
            if !grants.contains(&terms) {
                grants.push(terms);
            }
        }
        Ok(grants)
    }

    /// Just the grants that the request prints, for this scope.
    pub fn narrow_grants(&self, scope: GrantScope) -> Result<Vec<Terms>, GateError> {
        let whole = Terms::new(scope, &self.scope(), &self.tool_name, self.tier)?;
        let is_whole_shell =
            |terms: &Terms| terms.tool_name == Call::SHELL && terms.command.is_empty();
        let grants = self.suggestions.iter().map(|one| one.narrow(&whole));
        Ok(grants.filter(|terms| !is_whole_shell(terms)).collect())
    }

    /// The [grants](Self::grants) in words, for any scope.
    pub fn describe_grants(&self, lang: Lang) -> Vec<String> {
        self.in_words(&self.grants(GrantScope::Session).unwrap_or_default(), lang)
    }

    /// The [narrow grants](Self::narrow_grants) in words, for any scope.
    pub fn describe_narrow_grants(&self, lang: Lang) -> Vec<String> {
        self.in_words(
            &self.narrow_grants(GrantScope::Session).unwrap_or_default(),
            lang,
        )
    }

    fn in_words(&self, grants: &[Terms], lang: Lang) -> Vec<String> {
        let names_files = self
            .suggestions
            .iter()
            .any(|suggestion| suggestion.path.is_some());
        let describe = |terms: &Terms| match (terms.tool_name.as_str(), terms.subject().as_str()) {
            (Call::SHELL, command) => command.to_owned(),
            (tool, "" | "**") if names_files => {
                say!(
                    lang,
                    "{tool} anywhere in the project",
                    "{tool} dans tout le projet"
                )
            }
            (tool, "") => say!(lang, "every call of {tool}", "tout appel de {tool}"),
            (tool, subject) => say!(lang, "{tool} of {subject}", "{tool} sur {subject}"),
        };
        grants.iter().map(describe).collect()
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
        scope.stage = self.stage_id.clone();
        scope.project = self.project_id.clone();
        scope
    }

    /// The events that open it. A call has `surroundings`, which a later rule needs to decide it.
    pub(crate) fn open(self, id: &str, surroundings: Option<Surroundings>) -> Vec<GrantsEvent> {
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

/// `None` if it has any other field than the three that are shown.
fn describe_artifact(artifact: &Value, lang: Lang) -> Option<(String, String)> {
    let fields = artifact.as_object().filter(|fields| fields.len() == 3)?;
    let name = fields.get("name")?.as_str()?;
    let bytes = fields.get("bytes")?;
    let digest = fields.get("sha256")?.as_str()?;
    let text = say!(
        lang,
        "{name} · {bytes} bytes · sha256 {digest}",
        "{name} · {bytes} octets · sha256 {digest}"
    );
    Some((say!(lang, "Artifact", "Fichier"), text))
}
