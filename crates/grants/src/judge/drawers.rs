//! Where the rules that could match a call are filed.

use std::{collections::BTreeSet, path::Path};

use super::{Case, files};
use crate::{
    Call,
    access::Action,
    ledger::{Drawer, Lookup},
    places::slashed,
    shell::{base_name, literal_start},
};

/// How many names among a line's arguments are looked up as programs.
const MOST_MENTIONS: usize = 200;

impl<'a> Case<'a> {
    pub(crate) fn lookups(&self) -> BTreeSet<Lookup<'a>> {
        let call = self.subject.call;
        let is_shell = call.command().is_some();
        let mut filed = vec![(call.tool.as_str(), Drawer::WholeTool)];
        if is_shell {
            filed.extend(
                self.command_drawers()
                    .into_iter()
                    .map(|drawer| (Call::SHELL, drawer)),
            );
        }
        for touch in self
            .touches
            .iter()
            .filter(|touch| touch.action != Action::Mention)
        {
            let Some(path) = touch.real() else { continue };
            if is_shell && touch.action != Action::Write && self.places.inside(path).is_some() {
                continue;
            }
            let tool = if is_shell {
                files::tool_for(touch.action)
            } else {
                &call.tool
            };
            let tops = self
                .places
                .projects
                .iter()
                .filter_map(|project| path.strip_prefix(project).ok());
            let spellings = tops.chain(self.places.inside(path)).chain([path]);
            filed.extend(
                spellings
                    .flat_map(Path::ancestors)
                    .map(|folder| (tool, folder_drawer(folder))),
            );
            filed.push((tool, Drawer::WholeTool));
        }
        let own_projects = || {
            self.places
                .projects
                .iter()
                .map(|project| Some(project.as_path()))
                .chain([None])
        };
        let mut lookups = BTreeSet::new();
        for project in own_projects() {
            lookups.extend(filed.iter().map(|(tool, drawer)| Lookup {
                tool,
                project,
                drawer: drawer.clone(),
            }));
        }
        // Any folder above a path may be a project with deny rules.
        let named = self
            .touches
            .iter()
            .filter(|touch| touch.action != Action::Mention);
        let above = named
            .flat_map(|touch| touch.names())
            .flat_map(Path::ancestors);
        let claimed = self
            .places
            .holders
            .iter()
            .map(|holder| holder.project.as_path());
        let projects = BTreeSet::from_iter(above.chain(claimed).map(Some).chain(own_projects()));
        for tool in self.tools_with_path_rules() {
            lookups.extend(projects.iter().map(|&project| Lookup {
                tool,
                project,
                drawer: Drawer::AgainstAny,
            }));
        }
        lookups
    }

    fn tools_with_path_rules(&self) -> Vec<&'a str> {
        let names_files = !self.touches.is_empty() || self.subject.is_partly_unread();
        match self.subject.call.tool.as_str() {
            Call::SHELL if names_files => vec![Call::FILE_READ, Call::FILE_WRITE],
            Call::SHELL => Vec::new(),
            tool @ (Call::FILE_READ | Call::FILE_WRITE) => vec![tool],
            tool if names_files => vec![tool, Call::FILE_READ, Call::FILE_WRITE],
            tool => vec![tool],
        }
    }

    fn command_drawers(&self) -> Vec<Drawer> {
        let subject = self.subject;
        let mut drawers = Vec::new();
        for step in &subject.steps {
            let in_full = [step.command.assignments.as_slice(), &step.command.words].concat();
            for words in [
                literal_start(&step.words()),
                literal_start(&in_full),
                step.name().unwrap_or_default(),
            ] {
                drawers.extend(Drawer::prefixes(&words));
            }
        }
        let programs = subject
            .runs
            .iter()
            .filter_map(|run| Some(&run.words.first()?.text));
        let mentioned = BTreeSet::from_iter(subject.runs.iter().flat_map(|run| &run.mentions));
        if subject.is_partly_unread() || mentioned.len() > MOST_MENTIONS {
            drawers.push(Drawer::AgainstAny);
            return drawers;
        }
        for name in programs
            .chain(mentioned)
            .filter(|name| !name.starts_with('-'))
            .map(|name| base_name(name))
        {
            drawers.extend([
                Drawer::Against(name.to_owned()),
                Drawer::Against(name.to_lowercase()),
            ]);
        }
        drawers
    }
}

fn folder_drawer(folder: &Path) -> Drawer {
    Drawer::Folder(slashed(folder).trim_end_matches('/').to_owned())
}
