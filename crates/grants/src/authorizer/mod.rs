//! Sets a call against the rules. Nothing here does I/O.

mod accesses;
mod command_rules;
mod commands;
mod files;
mod lookups;
mod outline;
mod parsed_call;
mod path_rules;
mod protect;
mod sensitive;
pub(crate) mod web;

use std::collections::BTreeMap;

pub(crate) use accesses::{ResolvedAccess, resolve_accesses};
pub(crate) use parsed_call::ParsedCall;
pub use protect::is_protected_setting;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Call, Effect, Grant, GrantsConfig, Suggestion, Terms, Tier, condition,
    paths::{
        ResolvedPaths,
        search::{Found, Search},
    },
};

/// What the rules make of a call.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Evaluation {
    /// By this rule; for a recursive program, because of this file.
    Denied(Box<Grant>, Option<String>),
    /// By these grants; by none, if its tier needs none.
    Covered(Vec<Grant>),
    Uncovered(Vec<Gap>),
}

/// A part of a call that needs a person. Stores hold it under the names that serde gives it here.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Gap {
    pub(crate) why: String,
    /// The grant that would close it, if one could.
    #[serde(rename = "cure")]
    pub(crate) suggestion: Option<Box<Suggestion>>,
    /// Whether a rule or self-protection asks, and not merely the want of a grant.
    #[serde(rename = "isObjection")]
    pub(crate) is_forced: bool,
}

impl Gap {
    fn ungranted(why: String, suggestion: Option<Suggestion>) -> Self {
        Self {
            why,
            suggestion: suggestion.map(Box::new),
            is_forced: false,
        }
    }

    fn forced(why: String) -> Self {
        Self {
            why,
            suggestion: None,
            is_forced: true,
        }
    }
}

/// A part of a call, with its grant or its gap.
type Cover<'a> = Result<&'a Grant, Gap>;

/// A call, and all that has been found out about it.
pub(crate) struct Authorizer<'a> {
    pub(crate) parsed: &'a ParsedCall<'a>,
    pub(crate) resolved: &'a ResolvedPaths,
    pub(crate) accesses: &'a [ResolvedAccess],
    pub(crate) rules: &'a [Grant],
    /// The result of each search, by its key.
    pub(crate) found: BTreeMap<String, Found>,
    /// Whether it runs a command of gate that is not known to be read-only.
    pub(crate) changes_gate: bool,
}

/// Whether a deny or ask rule applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hit {
    No,
    Maybe,
    Yes,
}

impl Hit {
    fn maybe_if(is_possible: bool) -> Self {
        if is_possible { Self::Maybe } else { Self::No }
    }

    /// Whether the input meets a rule's condition, if it has one.
    fn of_condition(rule: &Terms, input: &Map<String, Value>) -> Self {
        let Some(condition) = &rule.when else {
            return Self::Yes;
        };
        match condition::evaluate(condition, input) {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::Maybe,
        }
    }
}

impl<'a> Authorizer<'a> {
    /// With no rule yet, which is enough to say which [lookups](Self::lookups) would find them.
    pub(crate) fn new(
        parsed: &'a ParsedCall<'a>,
        resolved: &'a ResolvedPaths,
        accesses: &'a [ResolvedAccess],
    ) -> Self {
        Self {
            parsed,
            resolved,
            accesses,
            rules: &[],
            found: BTreeMap::new(),
            changes_gate: false,
        }
    }

    /// The deny and ask rules.
    fn restricting_rules(&self) -> impl Iterator<Item = &'a Grant> + use<'a> {
        self.rules
            .iter()
            .filter(|rule| rule.terms.effect != Effect::Allow)
    }

    /// What must be in `found` before the call is judged.
    pub(crate) fn searches(&self) -> Vec<Search> {
        let rules = self
            .restricting_rules()
            .filter(|rule| self.is_about_paths(&rule.terms));
        rules
            .flat_map(|rule| self.searches_for(&rule.terms))
            .collect()
    }

    pub(crate) fn evaluate(&self, config: &GrantsConfig) -> Evaluation {
        let mut gaps = Vec::new();
        for rule in self.restricting_rules() {
            let (hit, file) = self.hit(&rule.terms);
            let consequence = match hit {
                Hit::No => continue,
                Hit::Yes if rule.terms.effect == Effect::Deny => {
                    return Evaluation::Denied(Box::new(rule.clone()), file);
                }
                Hit::Yes => "always asks",
                Hit::Maybe => "may apply",
            };
            let why = format!("the rule {} ({}) {consequence}", rule.id, rule.terms);
            gaps.push(Gap::forced(why));
        }

        if config.self_protection
            && let Some(why) = self.threat_to_gate(config)
        {
            gaps.push(Gap::forced(why));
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
            Evaluation::Covered(used)
        } else {
            Evaluation::Uncovered(gaps)
        }
    }

    /// Whether a rule is set against the call's paths. One on a whole tool is too, if that is
    /// another tool, or the rule another project's.
    fn is_about_paths(&self, rule: &Terms) -> bool {
        rule.path.is_some()
            || !rule.is_about(&self.parsed.call.tool)
            || !self.is_of_this_project(rule)
    }

    /// Whether a rule is global, or of the call's own project.
    fn is_of_this_project(&self, rule: &Terms) -> bool {
        rule.project_id
            .as_ref()
            .is_none_or(|project| self.resolved.projects.contains(project))
    }

    /// Whether a deny or ask rule applies, and the file that a recursive program would come upon,
    /// if that is the cause.
    fn hit(&self, rule: &Terms) -> (Hit, Option<String>) {
        let call = self.parsed.call;
        let (hit, file) = match &rule.domain {
            _ if self.is_about_paths(rule) => self.path_hit(rule),
            Some(domain) => (web::hit(call, domain), None),
            None if rule.command.is_empty() => (Hit::Yes, None),
            None => (command_rules::hit(self.parsed, rule), None),
        };
        if hit == Hit::No || !rule.is_about(&call.tool) {
            return (hit, file);
        }
        (hit.min(Hit::of_condition(rule, &call.input)), file)
    }

    fn cover(&self) -> Vec<Cover<'a>> {
        let call = self.parsed.call;
        if !call.tier.needs_approval() && !call.unsandboxed {
            return Vec::new();
        }
        if call.command().is_some() {
            return self.cover_line();
        }
        if !self.accesses.is_empty() {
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
        self.grants_of(&self.parsed.call.tool, &self.parsed.call.input)
    }

    /// The grants of a tool that hold here, at the call's tier, for this input.
    fn grants_of(&self, tool: &str, input: &Map<String, Value>) -> Vec<&'a Grant> {
        let call = self.parsed.call;
        let tier = if tool == Call::FILE_READ && tool != call.tool {
            Tier::T1
        } else {
            call.tier
        };
        let holds = |terms: &Terms| {
            terms.effect == Effect::Allow
                && terms.is_about(tool)
                && self.is_of_this_project(terms)
                && terms.permitted_tiers.contains(&tier)
                && Hit::of_condition(terms, input) == Hit::Yes
        };
        self.rules
            .iter()
            .filter(|rule| holds(&rule.terms))
            .collect()
    }
}
