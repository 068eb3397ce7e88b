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
        let mut words = Vec::new();
        let mut add = |option: &str, value: &str| {
            // Apart from its option, a value that starts with a dash would read as another option.
            if value.starts_with('-') {
                words.push(format!("{option}={value}"));
            } else {
                words.extend([option.to_owned(), value.to_owned()]);
            }
        };

        match project {
            Some(root) => {
                add("--scope", "project");
                add("--project", &root.to_string_lossy());
            }
            None => add("--scope", "global"),
        }
        add("--tool", self.tool.as_deref().unwrap_or(tool));
        add("--tier", &tier.to_string());
        if !self.command.is_empty() {
            add("--command", &shell::quote(&self.command));
        }
        if let Some(form) = self.form {
            add("--form", &form.to_string());
        }
        for glob in &self.folders {
            add("--folder", glob);
        }
        if let Some(glob) = &self.path {
            add("--path", glob);
        }
        if let Some(domain) = &self.domain {
            add("--domain", domain);
        }

        if self.exact {
            words.push("--exact".to_owned());
        }
        if self.unsandboxed {
            words.push("--unsandboxed".to_owned());
        }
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
        let is_path_within = grant.path == self.path || (grant.path.is_none() && is_relative);
        let are_folders_within = grant.command.is_empty()
            || self.folders.iter().all(|glob| grant.folders.contains(glob));

        is_command_within
            && is_path_within
            && are_folders_within
            && (grant.unsandboxed || !self.unsandboxed)
            && (grant.domain == self.domain || grant.domain.is_none())
            && grant.when.is_none()
    }
}
