//! The links that a recursive program would follow. Each is then judged like a path that it was
//! given.

use std::path::Path;

use ignore::WalkBuilder;

use super::{search::MOST_ENTRIES, slashed};
use crate::access::Filter;

const MOST_LINKS: usize = 500;

/// Their paths from that folder, which is given by its real place. `None` if there are too many
/// files or links.
pub(super) fn below(folder: &Path, filter: &Filter) -> Option<Vec<String>> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .follow_links(filter.follows_links);
    let top = folder.to_owned();
    let rules = filter.clone();
    // What lies beyond a link is judged with the link.
    walk.filter_entry(move |entry| {
        let parent = entry.path().parent().unwrap_or(&top);
        let is_beyond_link = parent != top && parent.is_symlink() && leads_out(parent, &top);
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_beyond_link && (!is_folder || rules.enters(&entry.file_name().to_string_lossy()))
    });
    let mut links = Vec::new();
    for (count, entry) in walk.build().flatten().enumerate() {
        if count > MOST_ENTRIES || links.len() > MOST_LINKS {
            return None;
        }
        let is_entered = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_taken = || is_entered || filter.takes_file(&entry.file_name().to_string_lossy());
        if entry.path_is_symlink() && is_taken() {
            links.push(slashed(entry.path().strip_prefix(folder).ok()?));
        }
    }
    links.sort();
    Some(links)
}

fn leads_out(link: &Path, folder: &Path) -> bool {
    dunce::canonicalize(link).is_ok_and(|target| !target.starts_with(folder))
}
