//! The file that an edit would change, so that a person can be shown the difference.

use std::{fs, io::ErrorKind, path::Path};

use gate_grants::Call;

use super::workspace::Workspace;

const MOST_BYTES: u64 = 256 << 10;

/// Empty if there is no such file. `None` for anything but a small text file of the workspace.
pub(super) fn text(call: &Call, workspace: &Workspace) -> Option<String> {
    let path = Path::new(call.input.get("path")?.as_str()?);
    let file = match fs::metadata(path) {
        Ok(file) => file,
        Err(error) => return (error.kind() == ErrorKind::NotFound).then(String::new),
    };
    if !file.is_file() || file.len() > MOST_BYTES {
        return None;
    }

    let real = dunce::canonicalize(path).ok()?;
    let holds_it = |folder| dunce::canonicalize(folder).is_ok_and(|root| real.starts_with(root));
    if !workspace.searched_folders().into_iter().any(holds_it) {
        return None;
    }
    fs::read_to_string(real).ok()
}
