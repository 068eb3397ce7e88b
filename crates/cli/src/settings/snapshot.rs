use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use gate_core::Artifact;

use super::{FILE_NAME, config_folder, sources::MOST_FILE_BYTES, trust};

/// The files that settings come from, as they were at one moment.
pub(crate) struct Snapshot(Vec<(PathBuf, Content)>);

#[derive(PartialEq)]
enum Content {
    Absent,
    Unreadable,
    Bytes(Vec<u8>),
}

impl Snapshot {
    /// Of the user's file, the project's, and the record of the trust in it.
    pub fn take(project_file: Option<&Path>) -> Self {
        let mut paths = Vec::new();
        if let Ok(folder) = config_folder() {
            paths.push(folder.join(FILE_NAME));
        }
        if let Some(file) = project_file {
            paths.push(file.to_owned());
            paths.extend(trust::record_of(file));
        }

        let mut files = Vec::new();
        for path in paths {
            let content = Content::of(&path);
            files.push((path, content));
        }
        Self(files)
    }

    pub fn is_current(&self) -> bool {
        self.0
            .iter()
            .all(|(path, content)| Content::of(path) == *content)
    }
}

impl Content {
    fn of(path: &Path) -> Self {
        if !path.exists() {
            return Self::Absent;
        }
        let file = Artifact::from_path(path);
        let bytes = file.read(MOST_FILE_BYTES).map(Cow::into_owned);
        bytes.map_or(Self::Unreadable, Self::Bytes)
    }
}
