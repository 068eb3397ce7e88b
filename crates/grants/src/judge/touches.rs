//! A call's accesses, once the file system has said where they lead.

use std::path::Path;

use super::Subject;
use crate::{
    access::{Access, Action, Filter},
    patterns,
    places::{Place, Places},
    shell::Word,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Touch {
    /// The command that makes it, if one does.
    pub(super) step: Option<usize>,
    pub(super) action: Action,
    /// As the call wrote it. It is empty for the folder that a command runs in.
    pub(super) text: String,
    /// `None` if it is not known.
    pub(super) place: Option<Place>,
    pub(super) is_folder: bool,
    /// Whether it is a guess such as `/api/users`, which is no path of this machine.
    pub(super) is_rootless: bool,
    pub(super) below: Option<Filter>,
}

impl Touch {
    pub(super) fn real(&self) -> Option<&Path> {
        self.place.as_ref().map(|place| place.real.as_path())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.place.iter().flat_map(Place::names)
    }
}

pub(crate) fn touches(subject: &Subject, places: &Places) -> Vec<Touch> {
    let mut touches = Vec::new();
    for (step, access) in subject.all_accesses() {
        let touch = |path: Option<&str>, below: Option<Filter>| Touch {
            step,
            action: access.action,
            text: access.text.clone(),
            place: path.and_then(|path| places.place(subject.call, path)),
            is_folder: path.is_some_and(|path| places.is_folder(path) == Some(true)),
            is_rootless: path
                .is_some_and(|path| access.action == Action::Any && places.is_rootless(path)),
            below,
        };
        if access.paths.has_unknown {
            touches.push(touch(None, None));
        }
        for pattern in access
            .paths
            .known
            .iter()
            .flat_map(|pattern| landed(pattern, access, places))
        {
            let paths = places.expand(&pattern).unwrap_or_else(|| {
                let folder = patterns::as_path(&patterns::fixed_folder(&pattern));
                touches.push(touch(Some(&folder), Some(glob_filter(&pattern, access))));
                vec![patterns::as_path(&pattern)]
            });
            touches.extend(
                paths
                    .iter()
                    .map(|path| touch(Some(path), access.below.clone())),
            );
            if access.action == Action::List
                || !access
                    .below
                    .as_ref()
                    .is_some_and(Filter::reads_through_links)
            {
                continue;
            }
            for folder in paths
                .iter()
                .filter(|path| places.is_folder(path) != Some(false))
            {
                match places.links.get(folder) {
                    Some(links) => touches.extend(
                        links
                            .iter()
                            .map(|link| touch(Some(link), access.below.clone())),
                    ),
                    None => touches.push(touch(None, None)),
                }
            }
        }
    }
    // Every command runs somewhere, and the top of the project says nothing.
    touches.retain(|touch| {
        let is_at_top = touch
            .real()
            .is_some_and(|folder| places.checkouts().contains(&folder));
        !(is_at_top && touch.text.is_empty() && touch.below.is_none())
    });
    touches
}

fn landed(pattern: &str, access: &Access, places: &Places) -> Vec<String> {
    let inside = access
        .landing
        .iter()
        .map(|name| format!("{pattern}/{name}"));
    match places.is_folder(&patterns::as_path(pattern)) {
        Some(true) if !access.landing.is_empty() => inside.collect(),
        // The line may make the folder first.
        Some(false)
            if access.below.is_none() && access.landing.len() <= 1 && pattern.contains('.') =>
        {
            vec![pattern.to_owned()]
        }
        _ => inside.chain([pattern.to_owned()]).collect(),
    }
}

/// A glob whose matches are not known may be any file of that name below its fixed folder.
fn glob_filter(pattern: &str, access: &Access) -> Filter {
    let mut filter = Filter::default();
    if access.below.is_none() {
        filter.include(&Word::literal(
            pattern.rsplit('/').next().unwrap_or_default(),
        ));
        filter.skips_hidden = !pattern.starts_with('.') && !pattern.contains("/.");
    }
    filter
}
