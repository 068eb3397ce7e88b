//! The keys under which the rules that could match a call are indexed.

use std::{collections::BTreeSet, path::Path};

use super::{Authorizer, ResolvedAccess, files};
use crate::{
    Call,
    access::Action,
    ledger::{IndexKey, Lookup},
    paths::slashed,
    shell::{base_name, literal_start},
};

/// How many names among a line's arguments are looked up as programs.
const MOST_MENTIONS: usize = 200;

impl<'a> Authorizer<'a> {
    pub(crate) fn lookups(&self) -> BTreeSet<Lookup<'a>> {
        let mut own_projects = vec![None];
        own_projects.extend(
            self.resolved
                .projects
                .iter()
                .map(|project| Some(project.as_path())),
        );

        let mut lookups = BTreeSet::new();
        for (tool, key) in self.own_keys() {
            for &project in &own_projects {
                lookups.insert(Lookup {
                    tool,
                    project,
                    key: key.clone(),
                });
            }
        }

        let mut projects = self.possible_projects();
        projects.extend(own_projects);
        for tool in self.tools_with_path_rules() {
            for &project in &projects {
                lookups.insert(Lookup {
                    tool,
                    project,
                    key: IndexKey::AgainstAny,
                });
            }
        }
        lookups
    }

    /// The tools and keys to look up in the call's own project, and globally.
    fn own_keys(&self) -> Vec<(&'a str, IndexKey)> {
        let call = self.parsed.call;
        let is_shell = call.command().is_some();
        let mut keys = vec![(call.tool.as_str(), IndexKey::WholeTool)];
        if is_shell {
            for key in self.command_keys() {
                keys.push((Call::SHELL, key));
            }
        }

        for access in self.named_files() {
            let Some(path) = access.real() else { continue };
            let inside = self.resolved.inside(path);
            // A granted command needs no file grant to read in its project.
            if is_shell && access.action != Action::Write && inside.is_some() {
                continue;
            }

            let tool = if is_shell {
                files::tool_for(access.action)
            } else {
                &call.tool
            };
            let projects = self.resolved.projects.iter();
            let relative = projects.filter_map(|project| path.strip_prefix(project).ok());
            for folder in relative
                .chain(inside)
                .chain([path])
                .flat_map(Path::ancestors)
            {
                keys.push((tool, folder_key(folder)));
            }
            keys.push((tool, IndexKey::WholeTool));
        }
        keys
    }

    /// Any folder above a path may be a project with deny rules.
    fn possible_projects(&self) -> BTreeSet<Option<&'a Path>> {
        let above = self
            .named_files()
            .flat_map(ResolvedAccess::names)
            .flat_map(Path::ancestors);
        let claimed = self
            .resolved
            .roots
            .iter()
            .map(|root| root.project.as_path());
        above.chain(claimed).map(Some).collect()
    }

    fn named_files(&self) -> impl Iterator<Item = &'a ResolvedAccess> + use<'a> {
        self.accesses
            .iter()
            .filter(|access| access.action != Action::Mention)
    }

    fn tools_with_path_rules(&self) -> Vec<&'a str> {
        let names_files = !self.accesses.is_empty() || self.parsed.is_partly_unread();
        match self.parsed.call.tool.as_str() {
            Call::SHELL if names_files => vec![Call::FILE_READ, Call::FILE_WRITE],
            Call::SHELL => Vec::new(),
            tool @ (Call::FILE_READ | Call::FILE_WRITE) => vec![tool],
            tool if names_files => vec![tool, Call::FILE_READ, Call::FILE_WRITE],
            tool => vec![tool],
        }
    }

    /// `git push` is looked up as the prefixes `git` and `git push`, and among the deny and ask
    /// rules on `git` and on `push`.
    fn command_keys(&self) -> Vec<IndexKey> {
        let parsed = self.parsed;
        let mut keys = Vec::new();
        for step in &parsed.steps {
            let spellings = [
                literal_start(&step.words()),
                literal_start(&step.command.in_full()),
                step.name().unwrap_or_default(),
            ];
            for words in spellings {
                keys.extend(IndexKey::prefixes(&words));
            }
        }

        let mentioned: BTreeSet<&String> =
            parsed.runs.iter().flat_map(|run| &run.mentions).collect();
        if parsed.is_partly_unread() || mentioned.len() > MOST_MENTIONS {
            keys.push(IndexKey::AgainstAny);
            return keys;
        }

        let programs = parsed.runs.iter().filter_map(|run| run.words.first());
        let words = programs.map(|program| &program.text).chain(mentioned);
        for word in words.filter(|word| !word.starts_with('-')) {
            let name = base_name(word);
            keys.push(IndexKey::Against(name.to_owned()));
            keys.push(IndexKey::Against(name.to_lowercase()));
        }
        keys
    }
}

fn folder_key(folder: &Path) -> IndexKey {
    IndexKey::Folder(slashed(folder).trim_end_matches('/').to_owned())
}
