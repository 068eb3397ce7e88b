//! A call's accesses, once the file system has said where they lead.

use std::path::Path;

use super::ParsedCall;
use crate::{
    Call,
    access::{Access, Action, Filter},
    paths::{ResolvedPath, ResolvedPaths},
    patterns,
    shell::Word,
};

/// One action on one path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ResolvedAccess {
    /// The command that makes it, if one does.
    pub(super) step: Option<usize>,
    pub(super) action: Action,
    /// As the call wrote it. It is empty for the folder that a command runs in.
    pub(super) text: String,
    /// `None` if it is not known.
    pub(super) path: Option<ResolvedPath>,
    pub(super) is_folder: bool,
    /// Whether it is a guess such as `/api/users`, which is no path of this machine.
    pub(super) is_rootless: bool,
    pub(super) below: Option<Filter>,
}

impl ResolvedAccess {
    /// Where its path leads, if that is known.
    pub(super) fn real(&self) -> Option<&Path> {
        self.path.as_ref().map(|place| place.real.as_path())
    }

    /// Its path, with and without its links followed.
    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.path.iter().flat_map(ResolvedPath::names)
    }
}

/// Expands each access of a call into one for every path that it reaches.
pub(crate) fn resolve_accesses(
    parsed: &ParsedCall,
    resolved: &ResolvedPaths,
) -> Vec<ResolvedAccess> {
    let mut all = Vec::new();
    for (step, access) in parsed.all_accesses() {
        let resolver = Resolver {
            call: parsed.call,
            resolved,
            step,
            access,
        };
        if access.paths.has_unknown {
            all.push(resolver.unknown());
        }
        for pattern in &access.paths.known {
            for target in targets(pattern, access, resolved) {
                resolver.add_matches(&target, &mut all);
            }
        }
    }

    // Every command runs somewhere, and the top of the project says nothing.
    all.retain(|access| {
        let is_working_folder = access.text.is_empty() && access.below.is_none();
        let is_top = |folder| resolved.checkouts().contains(&folder);
        !(is_working_folder && access.real().is_some_and(is_top))
    });
    all
}

/// Resolves the paths of one access.
struct Resolver<'a> {
    call: &'a Call,
    resolved: &'a ResolvedPaths,
    step: Option<usize>,
    access: &'a Access,
}

impl Resolver<'_> {
    fn unknown(&self) -> ResolvedAccess {
        ResolvedAccess {
            step: self.step,
            action: self.access.action,
            text: self.access.text.clone(),
            path: None,
            is_folder: false,
            is_rootless: false,
            below: None,
        }
    }

    fn known(&self, path: &str, below: Option<Filter>) -> ResolvedAccess {
        ResolvedAccess {
            path: self.resolved.resolve(self.call, path),
            is_folder: self.resolved.is_folder(path) == Some(true),
            is_rootless: self.access.action == Action::Any && self.resolved.is_rootless(path),
            below,
            ..self.unknown()
        }
    }

    fn add_matches(&self, pattern: &str, all: &mut Vec<ResolvedAccess>) {
        let paths = match self.resolved.expand(pattern) {
            Some(paths) => paths,
            None => {
                let folder = patterns::as_path(&patterns::fixed_folder(pattern));
                all.push(self.known(&folder, Some(glob_filter(pattern, self.access))));
                vec![patterns::as_path(pattern)]
            }
        };
        for path in &paths {
            all.push(self.known(path, self.access.below.clone()));
        }

        if self.access.filter_through_links().is_some() {
            for path in &paths {
                self.add_links_below(path, all);
            }
        }
    }

    fn add_links_below(&self, path: &str, all: &mut Vec<ResolvedAccess>) {
        if self.resolved.is_folder(path) == Some(false) {
            return;
        }
        let Some(links) = self.resolved.links.get(path) else {
            all.push(self.unknown());
            return;
        };
        for link in links {
            all.push(self.known(link, self.access.below.clone()));
        }
    }
}

/// What is written at the target of a copy. For `cp a b`, that is `b/a` if `b` is a folder, and
/// else both `b/a` and `b`. Any other access has the pattern alone.
fn targets(pattern: &str, access: &Access, resolved: &ResolvedPaths) -> Vec<String> {
    let inside = access
        .copied_names
        .iter()
        .map(|name| format!("{pattern}/{name}"));
    match resolved.is_folder(&patterns::as_path(pattern)) {
        Some(true) if !access.copied_names.is_empty() => inside.collect(),
        // The line may make the folder first.
        Some(false)
            if access.below.is_none()
                && access.copied_names.len() <= 1
                && pattern.contains('.') =>
        {
            vec![pattern.to_owned()]
        }
        _ => inside.chain([pattern.to_owned()]).collect(),
    }
}

/// A glob whose matches are not known may be any file of that name below its fixed folder:
/// `a/*/*.rs` may be any `*.rs` below `a`.
fn glob_filter(pattern: &str, access: &Access) -> Filter {
    let mut filter = Filter::default();
    if access.below.is_none() {
        let name = pattern.rsplit('/').next().unwrap_or_default();
        filter.include(&Word::literal(name));
        filter.skips_hidden = !pattern.starts_with('.') && !pattern.contains("/.");
    }
    filter
}
