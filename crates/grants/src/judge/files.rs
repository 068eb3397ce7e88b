//! Which grants cover a file, and which one to suggest.

use std::path::Path;

use serde_json::Map;

use super::{Case, Cover, Gap, sensitive, touches::Touch};
use crate::{
    Call, Grant, GrantScope, Suggestion, Terms,
    access::Action,
    places::{Places, globs, slashed},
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

impl<'a> Case<'a> {
    /// For a tool other than the shell that names files.
    pub(super) fn cover_files(&self) -> Vec<Cover<'a>> {
        let call = self.subject.call;
        let grants = self.grants_of_call();
        let cover = |touch: &Touch| {
            let covering = grants
                .iter()
                .copied()
                .find(|grant| self.covers(&grant.terms, touch));
            covering.ok_or_else(|| self.file_gap(touch, &call.tool))
        };
        self.touches.iter().map(cover).collect()
    }

    /// The grant of `file_read` or `file_write` that lets a command, or a redirection, make this access.
    pub(super) fn file_grant(&self, touch: &Touch) -> Option<&'a Grant> {
        let input = Map::from_iter([("path".to_owned(), slashed(touch.real()?).into())]);
        let grants = self.grants_of(tool_for(touch.action), &input);
        // A whole tool reaches outside the project only for its own calls.
        let is_enough = |terms: &Terms| terms.path.is_some() || !self.is_outside(touch, terms);
        grants
            .into_iter()
            .find(|grant| is_enough(&grant.terms) && self.covers(&grant.terms, touch))
    }

    fn covers(&self, terms: &Terms, touch: &Touch) -> bool {
        let Some(path) = touch.real() else {
            // To another tool, a blank `path` or a `source` that is no text may be anything but a file.
            return terms.path.is_none() && touch.action == Action::Any && touch.text.is_empty();
        };
        match &terms.path {
            Some(glob) => self.glob_covers(glob, terms, touch),
            None => {
                let has_project =
                    terms.scope != GrantScope::Global && !self.places.projects.is_empty();
                let is_guarded =
                    may_write(touch) && !sensitive::steps(path, self.places).is_empty();
                touch.is_rootless || !(is_guarded || has_project && self.is_outside(touch, terms))
            }
        }
    }

    /// A relative glob starts from the checkout, or from the folder above it that the rule was made for.
    pub(super) fn glob_covers(&self, glob: &str, terms: &Terms, touch: &Touch) -> bool {
        let Some(path) = touch.real() else {
            return false;
        };
        let own = terms
            .project_id
            .as_ref()
            .filter(|project| self.places.projects.first() != Some(project));
        let subject = match own {
            _ if Path::new(glob).has_root() => Some(path),
            Some(folder) => self.places.below(folder, path),
            None => self.places.inside(path),
        };
        let goes_below = touch.is_folder && touch.below.is_some();
        subject.is_some_and(|subject| globs::matches(glob, &slashed(subject)))
            && (!goes_below || glob.ends_with("**"))
            && (!may_write(touch) || sensitive::are_named_by(glob, path, self.places))
    }

    /// Outside git, a grant's project may be a folder above the call's.
    pub(super) fn is_outside(&self, touch: &Touch, terms: &Terms) -> bool {
        let above = terms
            .project_id
            .as_ref()
            .filter(|project| self.places.projects.first() != Some(project));
        let is_inside = |path: &Path| {
            self.places.inside(path).is_some()
                || above.is_some_and(|top| self.places.below(top, path).is_some())
        };
        !touch.real().is_some_and(is_inside)
    }

    pub(super) fn file_gap(&self, touch: &Touch, tool: &str) -> Gap {
        let Some(path) = touch.real() else {
            return unknown_path(touch);
        };
        let shown = self.places.inside(path).unwrap_or(path).display();
        let other_tool = (tool != self.subject.call.tool).then(|| tool.to_owned());
        let cure = suggested_glob(touch, self.places).map(|glob| Suggestion {
            tool: other_tool,
            path: Some(glob),
            ..Suggestion::default()
        });
        Gap::ungranted(format!("no grant of `{tool}` covers {shown}"), cure)
    }
}

pub(super) fn tool_for(action: Action) -> &'static str {
    match action {
        Action::List | Action::Read => Call::FILE_READ,
        Action::Write | Action::Any | Action::Mention => Call::FILE_WRITE,
    }
}

pub(super) fn may_write(touch: &Touch) -> bool {
    matches!(touch.action, Action::Write | Action::Any)
}

pub(super) fn unknown_path(touch: &Touch) -> Gap {
    let why = match touch.text.as_str() {
        "" => "the folder that it works in is not known before it runs".to_owned(),
        text => format!("where `{text}` leads is not known before it runs"),
    };
    Gap::ungranted(why, None)
}

/// `src/**` for `src/a/b.rs`, and `*.log` for `out.log`. Outside the project, a folder that holds more than work, such
/// as the home folder or `/etc`, is never suggested for one of its files.
pub(super) fn suggested_glob(touch: &Touch, places: &Places) -> Option<String> {
    let real = touch.real()?;
    let inside = places.inside(real);
    let path = inside.unwrap_or(real);
    let is_above_home = |folder: &Path| {
        folder.parent().is_none()
            || places
                .home
                .as_ref()
                .is_some_and(|home| home.starts_with(folder))
    };
    if inside.is_none() && is_above_home(real) {
        return (touch.action == Action::List).then(|| globs::all_of(real));
    }
    if touch.is_folder || touch.text.is_empty() {
        return Some(globs::all_of(path));
    }
    let is_guarded = may_write(touch) && !sensitive::steps(real, places).is_empty();
    let folder = path.parent()?;
    if is_guarded {
        return Some(globs::escape(path));
    }
    let is_whole_folder = match inside {
        Some(_) => !folder.as_os_str().is_empty(),
        None => {
            !is_above_home(folder)
                && !places.base.starts_with(folder)
                && holds_only_work(folder, touch, places)
        }
    };
    if is_whole_folder {
        return Some(globs::all_of(if inside.is_some() {
            folder.iter().next()?.as_ref()
        } else {
            folder
        }));
    }
    let name = slashed(path);
    Some(match plain_ending(&name) {
        Some(ending) if inside.is_some() => format!("*.{ending}"),
        Some(ending) if is_temporary(folder) && folder.ends_with("tmp") => {
            format!("{}/*.{ending}", globs::escape(folder))
        }
        _ => globs::escape(path),
    })
}

fn is_temporary(folder: &Path) -> bool {
    TEMPORARY_FOLDERS
        .iter()
        .any(|temporary| folder.starts_with(temporary))
}

fn holds_only_work(folder: &Path, touch: &Touch, places: &Places) -> bool {
    let holds_programs =
        may_write(touch) && folder.iter().any(|step| step == "bin" || step == "sbin");
    let is_work = match places
        .home
        .as_ref()
        .and_then(|home| folder.strip_prefix(home).ok())
    {
        Some(rest) if slashed(rest).starts_with('.') => {
            !may_write(touch) && rest.iter().count() >= DEEP_IN_HOME
        }
        Some(_) => true,
        None if is_temporary(folder) => true,
        None if SYSTEM_SETTINGS
            .iter()
            .any(|system| folder.starts_with(system)) =>
        {
            false
        }
        None => {
            !may_write(touch)
                || !SYSTEM_PROGRAMS
                    .iter()
                    .any(|system| folder.starts_with(system))
        }
    };
    is_work && !holds_programs && folder.iter().count() > 2
}
