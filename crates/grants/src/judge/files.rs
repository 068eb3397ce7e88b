use std::{collections::BTreeSet, path::Path};

use super::{Gap, Hit};
use crate::{
    Call, Grant, Suggestion, Terms,
    holders::Holder,
    ledger::Drawer,
    places::{Places, escape, slashed},
};

fn names<'a>(paths: &[&str], places: &'a Places) -> BTreeSet<&'a Path> {
    let resolved = paths.iter().filter_map(|path| places.paths.get(*path));
    resolved.flat_map(|place| [place.real.as_path(), &place.written]).collect()
}

fn folders(path: &Path) -> impl Iterator<Item = Drawer> {
    path.ancestors().map(|folder| Drawer::Folder(slashed(folder).trim_end_matches('/').to_owned()))
}

/// The folders that hold a path, each with the path from there.
fn holders<'p, 'n>(name: &'n Path, places: &'p Places) -> impl Iterator<Item = (&'p Holder, &'n Path)> {
    places.holders.iter().filter_map(|holder| Some((holder, name.strip_prefix(&holder.folder).ok()?)))
}

pub(super) fn drawers(paths: &[&str], places: &Places) -> Vec<Drawer> {
    let bases = || places.projects.iter().chain([&places.base]);
    let spellings = names(paths, places)
        .into_iter()
        .flat_map(|path| bases().filter_map(|base| path.strip_prefix(base).ok()).chain([path]));
    spellings.flat_map(folders).chain((!are_known(paths, places)).then_some(Drawer::AgainstAny)).collect()
}

/// Where the rules of the paths' own projects are filed.
pub(super) fn holders_drawers<'p>(paths: &[&str], places: &'p Places) -> BTreeSet<(Option<&'p Path>, Drawer)> {
    let mut drawers = BTreeSet::new();
    for name in names(paths, places) {
        for (holder, inside) in holders(name, places) {
            let in_project = holder.project.join(inside);
            let filed = [inside, name, &in_project].into_iter().flat_map(folders).chain([Drawer::WholeTool]);
            drawers.extend(filed.map(|drawer| (Some(holder.project.as_path()), drawer)));
            drawers.extend(folders(inside).filter(|_| holder.is_repository).map(|drawer| (None, drawer)));
        }
    }
    drawers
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
    subject.is_some_and(|subject| glob_matches(glob, subject))
}

fn glob_matches(glob: &str, path: &Path) -> bool {
    let path = slashed(path);
    fast_glob::glob_match(glob, &path) || glob.ends_with("/**") && fast_glob::glob_match(glob, format!("{path}/"))
}

/// A project's rule holds in each of its checkouts, and any other relative glob in each repository above the path.
fn matches_where_it_lies(rule: &Terms, path: &Path, places: &Places) -> bool {
    let Some(glob) = &rule.path else { return false };
    holders(path, places).any(|(holder, inside)| match (&rule.project_id, Path::new(glob).has_root()) {
        (Some(project), _) if *project != holder.project => false,
        (Some(project), true) => glob_matches(glob, &project.join(inside)),
        (Some(_), false) => glob_matches(glob, inside),
        (None, is_absolute) => !is_absolute && holder.is_repository && glob_matches(glob, inside),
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
    let is_ruled = |name: &Path| matches(rule, name, places) || matches_where_it_lies(rule, name, places);
    match () {
        () if names(paths, places).into_iter().flat_map(Path::ancestors).any(is_ruled) => Hit::Yes,
        () if are_known(paths, places) => Hit::No,
        () => Hit::Maybe,
    }
}
