use std::path::Path;

use super::{Gap, Hit};
use crate::{
    Call, Grant, Suggestion, Terms,
    ledger::Drawer,
    places::{Places, escape, slashed},
};

pub(super) fn drawers(paths: &[&str], places: &Places) -> Vec<Drawer> {
    let resolved =
        paths.iter().filter_map(|path| places.paths.get(*path)).flat_map(|place| [&place.real, &place.written]);
    let bases = || places.projects.iter().chain([&places.base]);
    let spellings =
        resolved.flat_map(|path| bases().filter_map(|base| path.strip_prefix(base).ok()).chain([path.as_path()]));
    let folders = spellings
        .flat_map(Path::ancestors)
        .map(|folder| Drawer::Folder(slashed(folder).trim_end_matches('/').to_owned()));
    folders.chain((!are_known(paths, places)).then_some(Drawer::AgainstAny)).collect()
}

fn are_known(paths: &[&str], places: &Places) -> bool {
    !paths.is_empty() && paths.iter().all(|path| places.paths.contains_key(*path))
}

/// A relative glob starts from the call's checkout, or from the folder above it that the rule was made for.
fn matches(terms: &Terms, path: &Path, places: &Places) -> bool {
    let Some(glob) = &terms.path else { return false };
    let own = terms.project_id.as_ref().filter(|project| places.projects.first() != Some(project));
    let subject =
        if Path::new(glob).has_root() { Some(path) } else { path.strip_prefix(own.unwrap_or(&places.base)).ok() };
    subject.map(slashed).is_some_and(|subject| {
        fast_glob::glob_match(glob, &subject)
            || fast_glob::glob_match(glob, format!("{subject}/")) && glob.ends_with("/**")
    })
}

pub(super) fn cover<'g>(call: &Call, places: &Places, grants: &[&'g Grant]) -> Vec<Result<&'g Grant, Gap>> {
    let file = |text: &str| {
        let place =
            places.paths.get(text).ok_or_else(|| Gap::incurable(format!("the path `{text}` cannot be resolved")))?;
        grants.iter().copied().find(|grant| matches(&grant.terms, &place.real, places)).ok_or_else(|| {
            let shown = place.real.strip_prefix(&places.base).unwrap_or(&place.real);
            let folder = shown.parent().filter(|folder| shown.is_relative() && !folder.as_os_str().is_empty());
            let glob =
                folder.map_or_else(|| escape(&slashed(shown)), |folder| format!("{}/**", escape(&slashed(folder))));
            Gap {
                why: format!("no grant of `{}` covers {}", call.tool, shown.display()),
                cure: Some(Suggestion { command: Vec::new(), path: Some(glob).filter(|glob| !glob.is_empty()) }),
            }
        })
    };
    match call.paths() {
        paths if paths.is_empty() => vec![Err(Gap {
            why: format!("no grant covers `{}` at {}", call.tool, call.tier),
            cure: Some(Suggestion::default()),
        })],
        paths => paths.into_iter().map(file).collect(),
    }
}

/// A denied path is denied by either of its names, and with all that is under it.
pub(super) fn hit(paths: &[&str], places: &Places, rule: &Terms) -> Hit {
    let names = paths.iter().filter_map(|path| places.paths.get(*path)).flat_map(|place| [&place.real, &place.written]);
    match () {
        () if names.flat_map(|name| name.ancestors()).any(|name| matches(rule, name, places)) => Hit::Yes,
        () if are_known(paths, places) => Hit::No,
        () => Hit::Maybe,
    }
}
