//! An agent must not widen its own grants. This catches the plain ways; it is no sandbox.

use std::path::Path;

use fast_glob::glob_match;

use super::{Authorizer, ResolvedAccess, files, parsed_call::MOST_PATHS};
use crate::{
    GrantsConfig, access::Action, own_commands::GateUse, paths::slashed,
    word_lists::PROTECTED_SETTINGS,
};

/// Whether self-protection covers this path with no setting, as it does `.claude/settings.json`.
/// The path starts from the home folder or from a project.
pub fn is_protected_setting(path: &Path) -> bool {
    PROTECTED_SETTINGS
        .iter()
        .any(|setting| path == Path::new(setting))
}

/// What may change, if a path is a folder.
#[derive(Clone, Copy)]
enum Reach<'a> {
    Itself,
    AllBelow,
    /// What has a name that matches this glob.
    Named(&'a str),
}

impl Authorizer<'_> {
    /// Why the call may change gate's own state, or other state through gate, if it may.
    pub(super) fn threat_to_gate(&self, config: &GrantsConfig) -> Option<String> {
        if self.changes_gate {
            return Some("it runs a command of gate that is not known to be read-only".to_owned());
        }
        if self.parsed.has_too_many_paths {
            return Some(format!(
                "its files and folders make over {MOST_PATHS} paths, too many to tell whether \
                 one is gate's own"
            ));
        }

        let mut writes = self
            .accesses
            .iter()
            .filter(|access| self.may_change(access))
            .peekable();
        writes.peek()?;
        let protected = self.protected_paths(config);
        let may_run_gate = !GateUse::all_in(self.parsed).is_empty();
        let access =
            writes.find(|access| self.reaches_protected(access, &protected, may_run_gate))?;
        Some(format!(
            "it may change {}, which is or holds gate's store or settings",
            access.real()?.display()
        ))
    }

    /// The store, and the settings of this user, in the form that is [compared].
    fn protected_paths(&self, config: &GrantsConfig) -> Vec<String> {
        let given = config.protected.iter().chain(&self.resolved.protected);
        let mut paths: Vec<String> = given.map(|path| compared(path)).collect();
        if let Some(home) = &self.resolved.home {
            paths.extend(
                PROTECTED_SETTINGS
                    .iter()
                    .map(|setting| compared(&home.join(setting))),
            );
        }
        paths
    }

    fn is_shell(&self) -> bool {
        self.parsed.call.command().is_some()
    }

    /// Of a tool that is not known, only its tier says whether it writes.
    fn may_change(&self, access: &ResolvedAccess) -> bool {
        match access.action {
            Action::Any if !self.is_shell() => self.parsed.call.tier.needs_approval(),
            _ => files::may_write(access),
        }
    }

    fn reaches_protected(
        &self,
        access: &ResolvedAccess,
        protected: &[String],
        may_run_gate: bool,
    ) -> bool {
        // A plug-in's option may name a folder to fill, and nobody need have listed it.
        let may_be_filled = may_run_gate && access.action == Action::Any && !access.text.is_empty();
        let reaches = match &access.below {
            None if may_be_filled => vec![Reach::AllBelow],
            None if self.is_shell() => vec![Reach::Itself],
            Some(filter) if !filter.include.is_empty() => filter
                .include
                .iter()
                .map(|name| Reach::Named(name))
                .collect(),
            _ => vec![Reach::AllBelow],
        };

        for path in access.names().map(compared) {
            for &reach in &reaches {
                if PROTECTED_SETTINGS
                    .iter()
                    .any(|setting| reaches_setting(&path, reach, setting))
                    || protected.iter().any(|own| reaches_path(&path, reach, own))
                {
                    return true;
                }
            }
        }
        false
    }
}

/// Paths are compared in lower case, since the disk may ignore case.
fn compared(path: &Path) -> String {
    slashed(path).to_lowercase()
}

/// Whether a path, which may be a glob, reaches a settings file in any folder. `a/gate.*` reaches
/// `gate.toml`, and `a/.claude` with all below it reaches `.claude/settings.json`.
fn reaches_setting(path: &str, reach: Reach, setting: &str) -> bool {
    let mut steps = path.rsplit('/');
    let name = steps.next().unwrap_or_default();
    let parent = steps.next();

    let Some((folder, file)) = setting.split_once('/') else {
        // `*.toml` is not aimed at it.
        let names_it = |glob: &str| glob.starts_with("gate") && glob_match(glob, setting);
        return names_it(name) || matches!(reach, Reach::Named(glob) if names_it(glob));
    };
    if parent == Some(folder) && glob_match(name, file) {
        return true;
    }
    match reach {
        Reach::Itself => false,
        Reach::AllBelow => name == folder,
        Reach::Named(glob) => {
            glob == file || glob == folder || (name == folder && glob_match(glob, file))
        }
    }
}

/// Whether a path, which may be a glob, reaches the file or folder `own`. `/a/gate.db` is reached
/// by `/a/gate.db-wal`, by `/a/*.db`, and by `/a` with all below it.
fn reaches_path(path: &str, reach: Reach, own: &str) -> bool {
    let is_within = path
        .strip_prefix(own)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '-']));
    if is_within {
        return true;
    }

    let name = last_step(path);
    let below = own.strip_prefix(&format!("{}/", path.trim_end_matches('/')));
    match (reach, below) {
        (Reach::Itself, _) => name.contains(['*', '?', '[']) && glob_match(path, own),
        (Reach::AllBelow, _) => below.is_some() || glob_match(path, own),
        (Reach::Named(_), None) => false,
        (Reach::Named(glob), Some(below)) => {
            let journal = format!("{}-wal", last_step(own));
            below
                .split('/')
                .chain([name, &journal])
                .any(|step| glob_match(glob, step))
        }
    }
}

fn last_step(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
