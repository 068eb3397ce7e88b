//! Sets a call against the rules. Nothing here does I/O.

mod command_rules;
mod commands;
mod drawers;
mod files;
mod outline;
mod path_rules;
mod protect;
mod sensitive;
mod subject;
mod touches;
pub(crate) mod web;

use std::collections::BTreeMap;

pub use protect::PROTECTED_SETTINGS;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub(crate) use subject::Subject;
pub(crate) use touches::{Touch, touches};

use crate::{
    Call, Effect, Grant, GrantsConfig, Suggestion, Terms, Tier, condition,
    places::{
        Places,
        search::{Found, Search},
    },
};

/// What the rules make of a call.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Judgement {
    /// By this rule; for a recursive program, because of this file.
    Denied(Box<Grant>, Option<String>),
    /// By these grants; by none, if its tier needs none.
    Covered(Vec<Grant>),
    Uncovered(Vec<Gap>),
}

/// A part of a call that needs a person.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Gap {
    pub(crate) why: String,
    /// The grant that would close it, if one could.
    pub(crate) cure: Option<Box<Suggestion>>,
    /// Whether a rule or self-protection asks, and not merely the want of a grant.
    pub(crate) is_objection: bool,
}

impl Gap {
    fn ungranted(why: String, cure: Option<Suggestion>) -> Self {
        Self {
            why,
            cure: cure.map(Box::new),
            is_objection: false,
        }
    }

    fn objection(why: String) -> Self {
        Self {
            why,
            cure: None,
            is_objection: true,
        }
    }
}

/// A part of a call, with its grant or its gap.
type Cover<'a> = Result<&'a Grant, Gap>;

/// A call, and all that has been found out about it.
pub(crate) struct Case<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) places: &'a Places,
    pub(crate) touches: &'a [Touch],
    pub(crate) rules: &'a [Grant],
    /// The result of each search, by its key.
    pub(crate) found: BTreeMap<String, Found>,
}

/// Whether a deny or ask rule applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hit {
    No,
    Maybe,
    Yes,
}

impl Hit {
    fn of_condition(rule: &Terms, input: &Map<String, Value>) -> Self {
        match rule
            .when
            .as_ref()
            .map(|when| condition::evaluate(when, input))
        {
            None | Some(Some(true)) => Self::Yes,
            Some(Some(false)) => Self::No,
            Some(None) => Self::Maybe,
        }
    }
}

impl<'a> Case<'a> {
    fn objecting_rules(&self) -> impl Iterator<Item = &'a Grant> + use<'a> {
        self.rules
            .iter()
            .filter(|rule| rule.terms.effect != Effect::Allow)
    }

    /// What must be in `found` before the call is judged.
    pub(crate) fn searches(&self) -> Vec<Search> {
        let rules = self
            .objecting_rules()
            .filter(|rule| self.is_about_paths(&rule.terms));
        rules
            .flat_map(|rule| self.searches_for(&rule.terms))
            .collect()
    }

    pub(crate) fn judge(&self, config: &GrantsConfig) -> Judgement {
        let mut gaps = Vec::new();
        for rule in self.objecting_rules() {
            let named = || format!("the rule {} ({})", rule.id, rule.terms);
            match (self.hit(&rule.terms), rule.terms.effect) {
                ((Hit::No, _), _) => {}
                ((Hit::Yes, file), Effect::Deny) => {
                    return Judgement::Denied(Box::new(rule.clone()), file);
                }
                ((Hit::Yes, _), _) => gaps.push(Gap::objection(format!("{} always asks", named()))),
                ((Hit::Maybe, _), _) => gaps.push(Gap::objection(format!("{} may apply", named()))),
            }
        }
        if config.self_protection {
            let mut protected = [config.protected.as_slice(), &self.places.protected].concat();
            if let Some(home) = &self.places.home {
                protected.extend(PROTECTED_SETTINGS.iter().map(|setting| home.join(setting)));
            }
            gaps.extend(
                protect::breach(self.subject, self.touches, &protected).map(Gap::objection),
            );
        }
        let mut used = Vec::new();
        for cover in self.cover() {
            match cover {
                Ok(grant) if !used.contains(grant) => used.push(grant.clone()),
                Err(gap) if !gaps.contains(&gap) => gaps.push(gap),
                _ => {}
            }
        }
        if gaps.is_empty() {
            Judgement::Covered(used)
        } else {
            Judgement::Uncovered(gaps)
        }
    }

    /// So is a rule on a whole tool, if that is another tool, or the rule another project's.
    fn is_about_paths(&self, rule: &Terms) -> bool {
        rule.path.is_some() || !rule.is_about(&self.subject.call.tool) || !self.is_at_home(rule)
    }

    fn is_at_home(&self, rule: &Terms) -> bool {
        rule.project_id
            .as_ref()
            .is_none_or(|project| self.places.projects.contains(project))
    }

    fn hit(&self, rule: &Terms) -> (Hit, Option<String>) {
        let call = self.subject.call;
        let (hit, file) = match &rule.domain {
            _ if self.is_about_paths(rule) => self.path_hit(rule),
            Some(domain) => (web::hit(call, domain), None),
            None if rule.command.is_empty() => (Hit::Yes, None),
            None => (command_rules::hit(self.subject, rule), None),
        };
        if hit == Hit::No || !rule.is_about(&call.tool) {
            return (hit, file);
        }
        (hit.min(Hit::of_condition(rule, &call.input)), file)
    }

    fn cover(&self) -> Vec<Cover<'a>> {
        let call = self.subject.call;
        if !call.tier.needs_approval() && !call.unsandboxed {
            return Vec::new();
        }
        if call.command().is_some() {
            return self.cover_line();
        }
        if !self.touches.is_empty() {
            return self.cover_files();
        }
        if call.tool == Call::WEB_FETCH && !call.urls().is_empty() {
            return self.cover_urls();
        }
        let whole = self
            .grants_of_call()
            .into_iter()
            .find(|grant| grant.terms.path.is_none() && grant.terms.domain.is_none());
        let why = format!("no grant covers `{}` at {}", call.tool, call.tier);
        vec![whole.ok_or_else(|| Gap::ungranted(why, Some(Suggestion::default())))]
    }

    fn grants_of_call(&self) -> Vec<&'a Grant> {
        self.grants_of(&self.subject.call.tool, &self.subject.call.input)
    }

    /// The grants of a tool that hold here, at the call's tier, for this input.
    fn grants_of(&self, tool: &str, input: &Map<String, Value>) -> Vec<&'a Grant> {
        let call = self.subject.call;
        let tier = if tool == Call::FILE_READ && tool != call.tool {
            Tier::T1
        } else {
            call.tier
        };
        let holds = |terms: &Terms| {
            terms.effect == Effect::Allow
                && terms.is_about(tool)
                && self.is_at_home(terms)
                && terms.permitted_tiers.contains(&tier)
                && Hit::of_condition(terms, input) == Hit::Yes
        };
        self.rules
            .iter()
            .filter(|rule| holds(&rule.terms))
            .collect()
    }
}
