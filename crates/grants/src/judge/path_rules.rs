//! Whether a deny or ask rule on a path applies: to its own tool, to a command, or to any other tool that names it.

use std::path::Path;

use serde_json::Map;

use super::{Case, Hit, touches::Touch};
use crate::{
    Call, Terms,
    access::{Action, Filter},
    places::{
        globs::{self, Ruled},
        search::{Found, Search},
        slashed,
    },
};

impl Case<'_> {
    /// The hit, and the file that a recursive program would come upon, if that is the cause.
    pub(super) fn path_hit(&self, rule: &Terms) -> (Hit, Option<String>) {
        let ruled = self.ruled(rule);
        let is_own_tool = rule.is_about(&self.subject.call.tool);
        let is_blind =
            self.subject.is_partly_unread() || is_own_tool && self.subject.call.paths().is_empty();
        let mut strongest = (if is_blind { Hit::Maybe } else { Hit::No }, None);
        for touch in self.touches {
            let most = self.bearing(rule, touch);
            let (hit, file) = match self
                .search(&ruled, touch)
                .and_then(|search| self.found.get(&search.key()))
            {
                _ if touch.place.is_none() => (Hit::Maybe, None),
                _ if touch.names().any(|name| ruled.covers(name)) => (Hit::Yes, None),
                // What an archive holds is not known.
                Some(Found::File(_)) if touch.action == Action::Write && touch.text.is_empty() => {
                    (Hit::Maybe, None)
                }
                Some(Found::File(file)) => (Hit::Yes, Some(file.clone())),
                Some(Found::Unknown) => (Hit::Maybe, None),
                // A copy or an archive may bring a file that is not there yet.
                _ if touch.action == Action::Write && touch.below == Some(Filter::default()) => {
                    let may_bring = touch.names().any(|folder| ruled.starts_below(folder));
                    (if may_bring { Hit::Maybe } else { Hit::No }, None)
                }
                _ => (Hit::No, None),
            };
            if hit.min(most) > strongest.0 {
                strongest =
                    (hit.min(most).min(self.condition_on(rule, touch)), file).max(strongest);
            }
        }
        strongest
    }

    /// The folders that must be searched before this rule can be judged.
    pub(super) fn searches_for(&self, rule: &Terms) -> Vec<Search> {
        let ruled = self.ruled(rule);
        let touches = self
            .touches
            .iter()
            .filter(|touch| self.bearing(rule, touch) != Hit::No);
        touches
            .filter_map(|touch| self.search(&ruled, touch))
            .collect()
    }

    fn search(&self, ruled: &Ruled, touch: &Touch) -> Option<Search> {
        // Names alone give nothing away.
        let filter = touch
            .below
            .clone()
            .filter(|_| touch.action != Action::List)?;
        let mut folder = touch.real()?;
        if filter.only_tracked && touch.text.is_empty() {
            // With no path, git shows the whole repository.
            let tops = self
                .places
                .repositories()
                .filter(|top| folder.starts_with(top));
            folder = tops
                .max_by_key(|top| top.as_os_str().len())
                .unwrap_or(folder);
        }
        let search = Search {
            folder: folder.to_owned(),
            filter,
            ruled: ruled.clone(),
        };
        (search.may_find() && !ruled.covers(&search.folder)).then_some(search)
    }

    /// The most that this kind of access can mean to this kind of rule.
    fn bearing(&self, rule: &Terms, touch: &Touch) -> Hit {
        match (rule.tool_name.as_str(), touch.action) {
            _ if rule.is_about(&self.subject.call.tool) => Hit::Yes,
            (Call::FILE_READ, Action::List | Action::Read) | (Call::FILE_WRITE, Action::Write) => {
                Hit::Yes
            }
            // Another tool's argument that is no text is no path.
            (_, Action::Any) if touch.step.is_none() && touch.place.is_none() => Hit::No,
            (_, Action::Any | Action::Mention) if rule.path.is_some() => Hit::Maybe,
            _ => Hit::No,
        }
    }

    /// To a rule of a file tool, a command's access is a call with that `path`.
    fn condition_on(&self, rule: &Terms, touch: &Touch) -> Hit {
        if rule.is_about(&self.subject.call.tool) {
            return Hit::Yes;
        }
        let input = Map::from_iter(
            touch
                .real()
                .map(|path| ("path".to_owned(), slashed(path).into())),
        );
        Hit::of_condition(rule, &input)
    }

    /// A project's rule holds in each of its checkouts, and any other relative glob in each repository above a path.
    fn ruled(&self, rule: &Terms) -> Ruled {
        let places = self.places;
        let is_at_home = rule
            .project_id
            .as_ref()
            .is_none_or(|project| places.projects.contains(project));
        let glob = rule
            .path
            .as_deref()
            .unwrap_or(if is_at_home { "/**" } else { "**" });
        let mut tops: Vec<&Path> = Vec::new();
        match &rule.project_id {
            Some(project) => {
                tops.push(project);
                let checkouts = places
                    .holders
                    .iter()
                    .filter(|holder| holder.project == *project);
                tops.extend(checkouts.map(|holder| holder.folder.as_path()));
                if places.projects.first() == Some(project) {
                    tops.push(&places.base);
                }
            }
            None => tops.extend(places.repositories()),
        }
        let mut globs = Vec::new();
        let mut relative = Some(glob);
        if Path::new(glob).has_root() {
            globs.push(glob.to_owned());
            let project = rule
                .project_id
                .as_deref()
                .map(|project| format!("{}/", globs::escape(project)));
            relative = project.and_then(|project| glob.strip_prefix(&project));
        }
        if let Some(relative) = relative {
            globs.extend(
                tops.iter()
                    .map(|top| format!("{}/{relative}", globs::escape(top).trim_end_matches('/'))),
            );
        }
        Ruled::new(globs, places.ignores_case)
    }
}
