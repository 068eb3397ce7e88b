//! A grant that would cover a part of a call. Stores keep this shape for ever.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Form, Terms, Tier, shell};

/// A grant that would match. With no field, it is of the whole tool.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(default)]
#[non_exhaustive]
pub struct Suggestion {
    /// Its tool, if that is not the call's: a redirection needs `file_write`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The prefix of a command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// Whether the command may have no further word.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// The most that the command may do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    /// The globs of further paths that the command may reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    /// Whether the command may leave the agent's sandbox.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsandboxed: bool,
    /// The glob of a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The host of a URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
}

impl Suggestion {
    /// The command line that makes this grant, safe to paste in a shell.
    pub fn command_line(&self, tool: &str, tier: Tier, project: Option<&Path>) -> String {
        let mut options = vec![(
            "--scope",
            if project.is_some() {
                "project"
            } else {
                "global"
            }
            .to_owned(),
        )];
        options.extend(project.map(|root| ("--project", root.display().to_string())));
        options.push(("--tool", self.tool.as_deref().unwrap_or(tool).to_owned()));
        options.push(("--tier", tier.to_string()));
        if !self.command.is_empty() {
            options.push(("--command", shell::quote(&self.command)));
        }
        options.extend(self.form.map(|form| ("--form", form.to_string())));
        options.extend(self.folders.iter().map(|glob| ("--folder", glob.clone())));
        options.extend(self.path.clone().map(|glob| ("--path", glob)));
        options.extend(self.domain.clone().map(|domain| ("--domain", domain)));
        let mut words = Vec::new();
        for (option, value) in options {
            // Apart from its option, a value that starts with a dash would read as another option.
            if value.starts_with('-') {
                words.push(format!("{option}={value}"));
            } else {
                words.extend([option.to_owned(), value]);
            }
        }
        words.extend(self.exact.then(|| "--exact".to_owned()));
        words.extend(self.unsandboxed.then(|| "--unsandboxed".to_owned()));
        format!("gate grant create {}", shell::quote(&words))
    }

    /// A grant of a whole tool, narrowed to this.
    pub(crate) fn narrow(&self, whole: &Terms) -> Terms {
        let Self {
            tool,
            command,
            exact,
            form,
            folders,
            unsandboxed,
            path,
            domain,
        } = self.clone();
        let tool_name = tool.unwrap_or_else(|| whole.tool_name.clone());
        Terms {
            tool_name,
            command,
            exact,
            form,
            folders,
            unsandboxed,
            path,
            domain,
            ..whole.clone()
        }
    }

    /// Whether this grant leaves the suggestion nothing to add.
    pub(crate) fn is_within(&self, grant: &Terms) -> bool {
        let is_command_within = match (grant.exact, grant.form) {
            (true, _) => self.exact && self.command == grant.command,
            (_, Some(most)) => {
                self.command.starts_with(&grant.command)
                    && self.form.is_some_and(|form| form <= most)
            }
            (_, None) => self.command.starts_with(&grant.command),
        };
        let is_relative = self
            .path
            .as_ref()
            .is_none_or(|glob| !Path::new(glob).has_root());
        is_command_within
            && (grant.command.is_empty()
                || self.folders.iter().all(|glob| grant.folders.contains(glob)))
            && (grant.unsandboxed || !self.unsandboxed)
            && (grant.path == self.path || grant.path.is_none() && is_relative)
            && (grant.domain == self.domain || grant.domain.is_none())
            && grant.when.is_none()
    }
}
