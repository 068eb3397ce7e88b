//! Which grants cover a file, and which one to suggest.

use std::path::Path;

use serde_json::Map;

use super::{Authorizer, Cover, Gap, accesses::ResolvedAccess, sensitive};
use crate::{
    Call, Grant, GrantScope, Suggestion, Terms,
    access::Action,
    paths::{ResolvedPaths, globs, slashed},
    word_lists::plain_ending,
};

/// `~/.cargo/registry/src/a` is a library, and `~/.config/gh` holds keys.
const DEEP_IN_HOME: usize = 4;
const TEMPORARY_FOLDERS: [&str; 5] = [
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/private/tmp",
    "/private/var/folders",
];
const SYSTEM_SETTINGS: [&str; 8] = [
    "/etc", "/private", "/var", "/run", "/proc", "/sys", "/dev", "/boot",
];
const SYSTEM_PROGRAMS: [&str; 5] = ["/usr", "/opt", "/lib", "/Library", "/Applications"];

impl<'a> Authorizer<'a> {
    /// For a tool other than the shell that names files.
    pub(super) fn cover_files(&self) -> Vec<Cover<'a>> {
        let call = self.parsed.call;
        let grants = self.grants_of_call();
        let cover = |access: &ResolvedAccess| {
            let covering = grants
                .iter()
                .copied()
                .find(|grant| self.covers(&grant.terms, access));
            covering.ok_or_else(|| self.file_gap(access, &call.tool))
        };
        self.accesses.iter().map(cover).collect()
    }

    /// The grant of `file_read` or `file_write` that lets a command, or a redirection, make this
    /// access.
    pub(super) fn file_grant(&self, access: &ResolvedAccess) -> Option<&'a Grant> {
        let path = slashed(access.real()?);
        let input = Map::from_iter([("path".to_owned(), path.into())]);
        let grants = self.grants_of(tool_for(access.action), &input);
        // A whole tool reaches outside the project only for its own calls.
        let is_enough = |terms: &Terms| terms.path.is_some() || !self.is_outside(access, terms);
        grants
            .into_iter()
            .find(|grant| is_enough(&grant.terms) && self.covers(&grant.terms, access))
    }

    fn covers(&self, terms: &Terms, access: &ResolvedAccess) -> bool {
        let Some(path) = access.real() else {
            // To another tool, a blank `path` or a `source` that is no text may be anything but a
            // file.
            return terms.path.is_none() && access.action == Action::Any && access.text.is_empty();
        };
        match &terms.path {
            Some(glob) => self.glob_covers(glob, terms, access),
            None => {
                let has_project =
                    terms.scope != GrantScope::Global && !self.resolved.projects.is_empty();
                let is_guarded =
                    may_write(access) && !sensitive::steps(path, self.resolved).is_empty();
                let leaves_project = has_project && self.is_outside(access, terms);
                access.is_rootless || (!is_guarded && !leaves_project)
            }
        }
    }

    /// A relative glob starts from the checkout, or from the folder above it that the rule was made
    /// for.
    pub(super) fn glob_covers(&self, glob: &str, terms: &Terms, access: &ResolvedAccess) -> bool {
        let Some(path) = access.real() else {
            return false;
        };
        let compared = match self.folder_above(terms) {
            _ if Path::new(glob).has_root() => Some(path),
            Some(folder) => self.resolved.below(folder, path),
            None => self.resolved.inside(path),
        };
        let goes_below = access.is_folder && access.below.is_some();
        compared.is_some_and(|compared| globs::matches(glob, &slashed(compared)))
            && (!goes_below || glob.ends_with("**"))
            && (!may_write(access) || sensitive::are_named_by(glob, path, self.resolved))
    }

    /// A grant's project, if it is not the call's own. Outside git, it may be a folder above that.
    fn folder_above<'t>(&self, terms: &'t Terms) -> Option<&'t Path> {
        let project = terms.project_id.as_ref()?;
        (self.resolved.projects.first() != Some(project)).then_some(project.as_path())
    }

    /// Whether the path may be outside both the call's project and the grant's.
    pub(super) fn is_outside(&self, access: &ResolvedAccess, terms: &Terms) -> bool {
        let Some(path) = access.real() else {
            return true;
        };
        let is_below = |top| self.resolved.below(top, path).is_some();
        self.resolved.inside(path).is_none() && !self.folder_above(terms).is_some_and(is_below)
    }

    pub(super) fn file_gap(&self, access: &ResolvedAccess, tool: &str) -> Gap {
        let Some(path) = access.real() else {
            return unknown_path(access);
        };
        let shown = self.resolved.inside(path).unwrap_or(path).display();
        let other_tool = (tool != self.parsed.call.tool).then(|| tool.to_owned());
        let suggestion = suggested_glob(access, self.resolved).map(|glob| Suggestion {
            tool: other_tool,
            path: Some(glob),
            ..Suggestion::default()
        });
        Gap::ungranted(format!("no grant of `{tool}` covers {shown}"), suggestion)
    }
}

pub(super) fn tool_for(action: Action) -> &'static str {
    match action {
        Action::List | Action::Read => Call::FILE_READ,
        Action::Write | Action::Any | Action::Mention => Call::FILE_WRITE,
    }
}

pub(super) fn may_write(access: &ResolvedAccess) -> bool {
    matches!(access.action, Action::Write | Action::Any)
}

pub(super) fn unknown_path(access: &ResolvedAccess) -> Gap {
    let why = match access.text.as_str() {
        "" => "the folder that it works in is not known before it runs".to_owned(),
        text => format!("where `{text}` leads is not known before it runs"),
    };
    Gap::ungranted(why, None)
}

/// The glob to suggest for a path: `src/**` for `src/a/b.rs`, and `*.log` for `out.log`.
pub(super) fn suggested_glob(access: &ResolvedAccess, resolved: &ResolvedPaths) -> Option<String> {
    let real = access.real()?;
    let inside = resolved.inside(real);
    if inside.is_none() && holds_home(real, resolved) {
        return (access.action == Action::List).then(|| globs::all_of(real));
    }

    let path = inside.unwrap_or(real);
    if access.is_folder || access.text.is_empty() {
        return Some(globs::all_of(path));
    }
    let folder = path.parent()?;
    if may_write(access) && !sensitive::steps(real, resolved).is_empty() {
        return Some(globs::escape(path));
    }

    Some(match inside {
        Some(_) => glob_inside(path, folder),
        None => glob_outside(path, folder, access, resolved),
    })
}

/// The first folder of a file in the project, or for one at its top, all those of its kind.
fn glob_inside(file: &Path, folder: &Path) -> String {
    if let Some(first) = folder.iter().next() {
        return globs::all_of(first.as_ref());
    }
    match plain_ending(&slashed(file)) {
        Some(ending) => format!("*.{ending}"),
        None => globs::escape(file),
    }
}

/// `/data/in/a.csv` gives `/data/in/**`, and `/tmp/a.log` gives `/tmp/*.log`. A folder that holds
/// more than work, such as the home folder or `/etc`, is never suggested for one of its files.
fn glob_outside(
    file: &Path,
    folder: &Path,
    access: &ResolvedAccess,
    resolved: &ResolvedPaths,
) -> String {
    let holds_project = resolved.base.starts_with(folder);
    if !holds_home(folder, resolved) && !holds_project && holds_only_work(folder, access, resolved)
    {
        return globs::all_of(folder);
    }
    match plain_ending(&slashed(file)) {
        Some(ending) if is_below_any(folder, &TEMPORARY_FOLDERS) && folder.ends_with("tmp") => {
            format!("{}/*.{ending}", globs::escape(folder))
        }
        _ => globs::escape(file),
    }
}

/// Whether it is the home folder, one above it, or the root.
fn holds_home(folder: &Path, resolved: &ResolvedPaths) -> bool {
    let is_root = folder.parent().is_none();
    is_root
        || resolved
            .home
            .as_ref()
            .is_some_and(|home| home.starts_with(folder))
}

fn is_below_any(folder: &Path, tops: &[&str]) -> bool {
    tops.iter().any(|top| folder.starts_with(top))
}

/// `~/notes` and `/tmp/build` do. `~/.ssh`, `/etc/ssl` and `/data` do not, nor does `/usr/lib/a`
/// for a write.
fn holds_only_work(folder: &Path, access: &ResolvedAccess, resolved: &ResolvedPaths) -> bool {
    let writes = may_write(access);
    let holds_programs = folder.iter().any(|step| step == "bin" || step == "sbin");
    let is_at_root = folder.iter().count() <= 2;
    if is_at_root || (writes && holds_programs) {
        return false;
    }

    if let Some(home) = &resolved.home
        && let Ok(in_home) = folder.strip_prefix(home)
    {
        let is_hidden = slashed(in_home).starts_with('.');
        return !is_hidden || (!writes && in_home.iter().count() >= DEEP_IN_HOME);
    }
    if is_below_any(folder, &TEMPORARY_FOLDERS) {
        return true;
    }
    if is_below_any(folder, &SYSTEM_SETTINGS) {
        return false;
    }
    !writes || !is_below_any(folder, &SYSTEM_PROGRAMS)
}
