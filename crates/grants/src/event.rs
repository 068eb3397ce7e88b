//! Stores keep these shapes and their lookup keys for ever: a field may only be added, with a default.

use std::path::PathBuf;

use gate_core::{Change, EventError, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Terms, Tier, shell};

/// Project and global rules.
pub(crate) const LEDGER: &str = "__grant_ledger__";
/// A copy of every session's requests, answers and rules, so that listing them reads one stream.
pub(crate) const DESK: &str = "__approvals__";
/// Finds every rule and revocation.
pub(crate) const RULES: &str = "rules";
/// Finds every request and its answer.
pub(crate) const REQUESTS: &str = "requests";
/// Finds every time that a person was needed.
pub(crate) const ASKED: &str = "asked";

/// What the grants and approval gates record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum GrantsEvent {
    /// A rule was made.
    #[non_exhaustive]
    ApprovalGrantCreatedEvent {
        /// Its id.
        grant_id: String,
        /// What it says.
        #[serde(flatten)]
        terms: Terms,
    },
    /// A rule was revoked.
    #[non_exhaustive]
    ApprovalGrantExpiredEvent {
        /// Its id.
        grant_id: String,
        /// By whom.
        revoked_by: String,
    },
    /// A person is needed.
    #[non_exhaustive]
    ApprovalRequestedEvent {
        /// The request's id.
        request_id: String,
        /// What is asked.
        #[serde(flatten)]
        request: Request,
    },
    /// The work waits for that person.
    #[non_exhaustive]
    OrchestrationPausedEvent {
        /// `APPROVAL_PENDING`.
        reason: String,
        /// The request.
        request_id: String,
    },
    /// The question was left to the agent's own prompt, so no request is open.
    ApprovalDeferredEvent(Request),
    /// A call or a request was decided.
    #[non_exhaustive]
    ApprovalDecisionResolvedEvent {
        /// How.
        outcome: Decision,
        /// `grant:ID`, `tier:T1`, `approver:NAME`, or the reason for a rejection.
        reason: String,
        /// The tool.
        tool_name: String,
        /// The request that this closes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        request_id: Option<String>,
        /// That request's key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
        /// The person who decided.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        approver: Option<String>,
    },
    /// A call received a person's answer, which is now spent.
    #[non_exhaustive]
    ApprovalUsedEvent {
        /// The request.
        request_id: String,
        /// Its key.
        key: String,
        /// The hook that asked.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hook: Option<String>,
    },
}

/// How a call or a request was decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Decision {
    /// By a grant, or by its low tier.
    AutoApproved,
    /// By a person, once.
    Approved,
    /// By a person.
    Rejected,
    /// By a deny rule.
    Denied,
    /// The caller no longer wants it.
    Withdrawn,
}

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
    pub fn command_line(&self, tool: &str, tier: Tier, project: Option<&std::path::Path>) -> String {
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

impl GrantsEvent {
    /// Empty for the events that no later decision looks for.
    pub(crate) fn keys(&self) -> Vec<String> {
        match self {
            Self::ApprovalRequestedEvent { request_id, request } => {
                vec![request_id.clone(), request.key.clone(), REQUESTS.to_owned(), ASKED.to_owned()]
            }
            Self::ApprovalDecisionResolvedEvent { request_id: Some(id), key: Some(key), .. } => {
                vec![id.clone(), key.clone(), REQUESTS.to_owned()]
            }
            Self::ApprovalDeferredEvent(_) => vec![ASKED.to_owned()],
            Self::ApprovalUsedEvent { key, .. } => vec![key.clone()],
            _ => Vec::new(),
        }
    }

    pub(crate) fn shared_stream(&self) -> Option<&'static str> {
        self.keys().iter().any(|key| key == REQUESTS || key == ASKED).then_some(DESK)
    }

    /// Adds the event to its session, and its copy to the desk.
    pub(crate) fn write<T>(&self, change: Change<T>, session: &str) -> Result<Change<T>, EventError> {
        [session]
            .into_iter()
            .chain(self.shared_stream())
            .try_fold(change, |change, stream| change.event(stream, self, self.keys()))
    }
}
