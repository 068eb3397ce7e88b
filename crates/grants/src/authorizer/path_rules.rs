//! Whether a deny or ask rule on a path applies: to its own tool, to a command, or to any other
//! tool that names it.

use std::path::Path;

use serde_json::Map;

use super::{Authorizer, Hit, accesses::ResolvedAccess};
use crate::{
    Call, Terms,
    access::{Action, Filter},
    paths::{
        globs::{self, RulePaths},
        search::{Found, Search},
        slashed,
    },
};

impl Authorizer<'_> {
    /// The hit, and the file that a recursive program would come upon, if that is the cause.
    pub(super) fn path_hit(&self, rule: &Terms) -> (Hit, Option<String>) {
        let rule_paths = self.rule_paths(rule);
        let call = self.parsed.call;
        let names_no_path = rule.is_about(&call.tool) && call.paths().is_empty();
        let may_hide_paths = self.parsed.is_partly_unread() || names_no_path;

        let mut strongest = (Hit::maybe_if(may_hide_paths), None);
        for access in self.accesses {
            let (hit, file) = self.hit_on(&rule_paths, access);
            let hit = hit.min(self.relevance(rule, access));
            if hit > strongest.0 {
                let hit = hit.min(self.condition_on(rule, access));
                strongest = strongest.max((hit, file));
            }
        }
        strongest
    }

    /// Whether one access reaches a rule's paths, whatever it does to them.
    fn hit_on(&self, rule_paths: &RulePaths, access: &ResolvedAccess) -> (Hit, Option<String>) {
        if access.path.is_none() {
            return (Hit::Maybe, None);
        }
        if access.names().any(|name| rule_paths.covers(name)) {
            return (Hit::Yes, None);
        }

        let writes = access.action == Action::Write;
        let search = self.search(rule_paths, access);
        match search.and_then(|search| self.found.get(&search.key())) {
            // What an archive holds is not known.
            Some(Found::File(_)) if writes && access.text.is_empty() => (Hit::Maybe, None),
            Some(Found::File(file)) => (Hit::Yes, Some(file.clone())),
            Some(Found::Unknown) => (Hit::Maybe, None),
            // A copy or an archive may bring a file that is not there yet.
            _ if writes && access.below == Some(Filter::default()) => {
                let may_bring = access.names().any(|folder| rule_paths.starts_below(folder));
                (Hit::maybe_if(may_bring), None)
            }
            _ => (Hit::No, None),
        }
    }

    /// The folders that must be searched before this rule can be judged.
    pub(super) fn searches_for(&self, rule: &Terms) -> Vec<Search> {
        let rule_paths = self.rule_paths(rule);
        let accesses = self
            .accesses
            .iter()
            .filter(|access| self.relevance(rule, access) != Hit::No);
        accesses
            .filter_map(|access| self.search(&rule_paths, access))
            .collect()
    }

    fn search(&self, rule_paths: &RulePaths, access: &ResolvedAccess) -> Option<Search> {
        // Names alone give nothing away.
        if access.action == Action::List {
            return None;
        }

        let filter = access.below.clone()?;
        let mut folder = access.real()?;
        if filter.only_tracked && access.text.is_empty() {
            // With no path, git shows the whole repository.
            let tops = self
                .resolved
                .repositories()
                .filter(|top| folder.starts_with(top));
            folder = tops
                .max_by_key(|top| top.as_os_str().len())
                .unwrap_or(folder);
        }
        let search = Search {
            folder: folder.to_owned(),
            filter,
            rule_paths: rule_paths.clone(),
        };
        (search.may_find() && !rule_paths.covers(&search.folder)).then_some(search)
    }

    /// The most that this kind of access can mean to this kind of rule.
    fn relevance(&self, rule: &Terms, access: &ResolvedAccess) -> Hit {
        match (rule.tool_name.as_str(), access.action) {
            _ if rule.is_about(&self.parsed.call.tool) => Hit::Yes,
            (Call::FILE_READ, Action::List | Action::Read) | (Call::FILE_WRITE, Action::Write) => {
                Hit::Yes
            }
            // Another tool's argument that is no text is no path.
            (_, Action::Any) if access.step.is_none() && access.path.is_none() => Hit::No,
            (_, Action::Any | Action::Mention) if rule.path.is_some() => Hit::Maybe,
            _ => Hit::No,
        }
    }

    /// To a rule of a file tool, a command's access is a call with that `path`.
    fn condition_on(&self, rule: &Terms, access: &ResolvedAccess) -> Hit {
        if rule.is_about(&self.parsed.call.tool) {
            return Hit::Yes;
        }
        let mut input = Map::new();
        if let Some(path) = access.real() {
            input.insert("path".to_owned(), slashed(path).into());
        }
        Hit::of_condition(rule, &input)
    }

    /// A rule's paths, as absolute globs: `.env` in the project `/a` gives `/a/.env`, and the same
    /// in each of its worktrees.
    fn rule_paths(&self, rule: &Terms) -> RulePaths {
        let glob = match &rule.path {
            Some(glob) => glob,
            None if self.is_of_this_project(rule) => "/**",
            None => "**",
        };

        let mut globs = Vec::new();
        let relative = if Path::new(glob).has_root() {
            globs.push(glob.to_owned());
            let project = rule.project_id.as_deref().map(globs::escape);
            project.and_then(|project| glob.strip_prefix(&format!("{project}/")))
        } else {
            Some(glob)
        };
        if let Some(relative) = relative {
            for top in self.tops(rule) {
                let top = globs::escape(top);
                globs.push(format!("{}/{relative}", top.trim_end_matches('/')));
            }
        }
        RulePaths::new(globs, self.resolved.ignores_case)
    }

    /// Where a rule's relative glob starts. A project's rule holds in each of its checkouts, and
    /// any other in each repository above a path.
    fn tops<'s>(&'s self, rule: &'s Terms) -> Vec<&'s Path> {
        let Some(project) = &rule.project_id else {
            return self.resolved.repositories().collect();
        };

        let mut tops = vec![project.as_path()];
        for root in &self.resolved.roots {
            if root.project == *project {
                tops.push(&root.folder);
            }
        }
        if self.resolved.projects.first() == Some(project) {
            tops.push(&self.resolved.base);
        }
        tops
    }
}
