//! Sets a call against the rules. Nothing here does I/O.

mod commands;
mod files;
mod prefix;
mod protect;
mod touched;

use std::{collections::BTreeSet, path::Path};

use crate::{
    Call, Effect, Grant, GrantsConfig, Suggestion,
    ledger::Drawer,
    places::Places,
    shell::{self, Script, wrappers},
};

/// What the rules make of a call.
#[derive(Debug)]
pub(crate) enum Ruling<'a> {
    Denied(&'a Grant),
    /// By these grants; by none, if its tier needs none.
    Covered(Vec<&'a Grant>),
    Uncovered(Vec<Gap>),
}

/// A part of a call that needs a person.
#[derive(Debug)]
pub(crate) struct Gap {
    pub(crate) why: String,
    /// The grant that would close it, if one could.
    pub(crate) cure: Option<Suggestion>,
}

impl Gap {
    fn incurable(why: String) -> Self {
        Self { why, cure: None }
    }
}

/// A call, read as far as it can be.
pub(crate) struct Subject<'a> {
    pub(crate) call: &'a Call,
    script: Script,
    /// The same, seen through its wrappers.
    unwrapped: Script,
    touches: Option<Vec<touched::Touch>>,
}

impl<'a> Subject<'a> {
    pub(crate) fn of(call: &'a Call) -> Self {
        let mut script = call.command().map(shell::parse).unwrap_or_default();
        // Deny rules can read plain PowerShell, which agrees with bash on words, pipes and lists.
        let is_plain = call
            .command()
            .is_some_and(|line| line.is_ascii() && !line.contains(['\\', '`', '$', '{', '(', '@', '#', '<']));
        if call.has_other_dialect() && !is_plain {
            script.unread.push("the command is not in a dialect that gate reads".to_owned());
        }
        let unwrapped = wrappers::unwrap(&script);
        Self { call, touches: touched::by(&unwrapped), unwrapped, script }
    }

    /// The paths to resolve before judging.
    pub(crate) fn paths(&self) -> Vec<&str> {
        self.call.paths().into_iter().chain(self.touches.iter().flatten().map(|touch| touch.path.as_str())).collect()
    }

    /// Where the rules that could match are filed, each drawer with its project if it has one.
    pub(crate) fn drawers<'p>(&self, places: &'p Places) -> BTreeSet<(Option<&'p Path>, Drawer)> {
        let narrow = if self.call.command().is_some() {
            commands::drawers(&self.script, &self.unwrapped)
        } else {
            files::drawers(&self.call.paths(), places)
        };
        let own = BTreeSet::from_iter(narrow.into_iter().chain([Drawer::WholeTool]));
        let projects = places.projects.iter().map(|project| Some(project.as_path())).chain([None]);
        let own = projects.flat_map(|project| own.iter().map(move |drawer| (project, drawer.clone())));
        own.chain(files::holders_drawers(&self.call.paths(), places)).collect()
    }

    pub(crate) fn judge<'g>(&self, rules: &'g [Grant], places: &Places, config: &GrantsConfig) -> Ruling<'g> {
        let mut gaps = Vec::new();
        for rule in rules.iter().filter(|rule| rule.terms.effect != Effect::Allow) {
            match (self.hit_by(rule, places), rule.terms.effect) {
                (Hit::No, _) => {}
                (Hit::Yes, Effect::Deny) => return Ruling::Denied(rule),
                (Hit::Yes, _) => {
                    gaps.push(Gap::incurable(format!("the rule {} ({}) always asks", rule.id, rule.terms)))
                }
                (Hit::Maybe, _) => {
                    gaps.push(Gap::incurable(format!("the rule {} ({}) may apply", rule.id, rule.terms)))
                }
            }
        }
        if config.self_protection {
            gaps.extend(
                protect::breach(
                    self.call,
                    &self.unwrapped,
                    self.touches.as_deref(),
                    places,
                    &[&config.protected, &places.protected].map(Vec::as_slice).concat(),
                )
                .map(Gap::incurable),
            );
        }
        let mut used = Vec::new();
        if self.call.tier.needs_approval() {
            let is_sufficient = |rule: &&Grant| {
                rule.terms.effect == Effect::Allow
                    && rule.terms.project_id.as_ref().is_none_or(|project| places.projects.contains(project))
                    && rule.terms.permitted_tiers.contains(&self.call.tier)
            };
            let grants: Vec<&Grant> = rules.iter().filter(is_sufficient).collect();
            let parts = match grants.iter().find(|grant| is_whole_tool(grant)) {
                Some(whole) => vec![Ok(*whole)],
                None if self.call.has_other_dialect() => {
                    vec![Err(Gap::incurable("no prefix covers a command that is not in bash".to_owned()))]
                }
                None if self.call.command().is_some() => commands::cover(&self.script, &grants),
                None => files::cover(self.call, places, &grants),
            };
            for part in parts {
                match part {
                    Ok(grant) if !used.contains(&grant) => used.push(grant),
                    Ok(_) => {}
                    Err(gap) => gaps.push(gap),
                }
            }
        }
        if gaps.is_empty() { Ruling::Covered(used) } else { Ruling::Uncovered(gaps) }
    }

    fn hit_by(&self, rule: &Grant, places: &Places) -> Hit {
        match () {
            () if is_whole_tool(rule) => Hit::Yes,
            () if rule.terms.path.is_some() => files::hit(&self.call.paths(), places, &rule.terms),
            () => commands::hit(&self.unwrapped, &rule.terms),
        }
    }
}

/// Whether a deny or ask rule applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hit {
    No,
    Maybe,
    Yes,
}

fn is_whole_tool(rule: &Grant) -> bool {
    rule.terms.command.is_empty() && rule.terms.path.is_none()
}
