//! Files that make other programs run code, such as `.git/hooks` and the agents' settings.

use std::path::Path;

use crate::{paths::ResolvedPaths, word_lists::is_sensitive_name};

/// The sensitive steps of a path. A checkout may itself lie under one, as Claude Code's worktrees
/// do.
pub(super) fn steps<'p>(path: &'p Path, resolved: &ResolvedPaths) -> Vec<&'p str> {
    let path = resolved.inside(path).unwrap_or(path);
    path.iter()
        .filter_map(|step| step.to_str())
        .filter(|step| is_sensitive_name(step))
        .collect()
}

/// Whether a glob spells out every one of them.
pub(super) fn are_named_by(glob: &str, path: &Path, resolved: &ResolvedPaths) -> bool {
    steps(path, resolved).iter().all(|step| {
        glob.split('/')
            .any(|named| named.eq_ignore_ascii_case(step))
    })
}
