use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Lang;

/// For whom and where a check is made.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scope {
    /// The session, whose stream records the check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The stage of the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// The project's canonical root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// The top of the git worktree that holds the work, if that is not the project's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkout: Option<PathBuf>,
    /// The folder that the work is done in, if the caller named one. It is the project's root, a
    /// folder under it, or a worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<PathBuf>,
    /// Where the programs named in settings run, if not in the current folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// Whether the work is done on another machine. Its paths are then only names, and a gate must
    /// not open them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub remote: bool,
    /// The reader's language.
    pub lang: Lang,
}

impl Scope {
    /// A session, with no stage or project, in English.
    pub fn session(id: impl Into<String>) -> Self {
        Self {
            session: Some(id.into()),
            ..Self::default()
        }
    }

    /// Work on another machine, in the project with this root.
    pub fn remote(project: Option<&str>) -> Self {
        let project = project
            .filter(|root| !root.trim().is_empty())
            .map(|root| Path::new(root).components().collect());
        Self {
            project,
            remote: true,
            ..Self::default()
        }
    }
}
