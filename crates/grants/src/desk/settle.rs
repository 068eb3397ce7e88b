//! Closes the requests that a new rule decides, or whose session has ended, so that nobody answers
//! them in vain.
//!
//! Closing approves nothing: a call that is made again is decided again.

use std::collections::BTreeSet;

use gate_core::{Change, Context, GateError};

use super::{OpenRequest, open_requests};
use crate::{
    Basis, Decision, Grant, GrantsConfig, OwnCommands,
    authorizer::{self, Authorizer, Evaluation, ParsedCall},
    event::Filed,
    ledger::{self, Lookup},
    own_commands::GateUse,
    programs::Programs,
};

/// Adds the closing of each request that the rules of this change decide, but for the one that is
/// being answered.
pub(super) async fn by_new_rules(
    cx: &Context,
    mut change: Change<Vec<Grant>>,
    answered: Option<&str>,
) -> Result<Change<Vec<Grant>>, GateError> {
    if change.events.is_empty() {
        return Ok(change);
    }
    for open in open_requests(cx).await? {
        if Some(open.id.as_str()) != answered
            && let Some((outcome, basis)) = decide(cx, &open, &change.value).await?
        {
            let resolution = open.resolution(outcome, basis.to_string(), None);
            change = resolution.write(change, &open.request.session_id)?;
        }
    }
    Ok(change)
}

/// Withdraws the calls of a session. Its other requests, which have no surroundings, stay open.
pub(crate) async fn at_end_of(cx: &Context, session: &str) -> Result<Change, GateError> {
    let mut change = Change::new(());
    for open in open_requests(cx).await? {
        if open.request.session_id == session && open.surroundings.is_some() {
            let reason = "its session has ended".to_owned();
            let resolution = open.resolution(Decision::Withdrawn, reason, None);
            change = resolution.write(change, session)?;
        }
    }
    Ok(change)
}

/// What the rules make of a request's call, if one of the `new` ones may match it. The disk is
/// taken to be as it was then.
async fn decide(
    cx: &Context,
    open: &OpenRequest,
    new: &[Grant],
) -> Result<Option<(Decision, Basis)>, GateError> {
    let Some(surroundings) = &open.surroundings else {
        return Ok(None);
    };
    let config = GrantsConfig::default();
    let call = open.request.call();
    let scope = open.request.scope();
    let parsed = ParsedCall::of(&call, &Programs::new(&config));
    let accesses = authorizer::resolve_accesses(&parsed, &surroundings.0);
    let mut authorizer = Authorizer::new(&parsed, &surroundings.0, &accesses);

    let lookups = authorizer.lookups();
    let keys: BTreeSet<String> = lookups.iter().flat_map(Lookup::keys).collect();
    let may_match = |rule: &&Grant| {
        rule.terms.holds_in(&scope)
            && ledger::keys(&rule.terms)
                .iter()
                .any(|key| keys.contains(key))
    };
    let mut rules: Vec<Grant> = new.iter().filter(may_match).cloned().collect();
    if rules.is_empty() {
        return Ok(None);
    }
    rules.extend(ledger::applicable_elsewhere(cx, &lookups, &scope).await?);
    authorizer.rules = &rules;

    for search in authorizer.searches() {
        authorizer.found.insert(search.key(), search.guess());
    }
    // The binary's own commands are not known here. A request that self-protection caused is never
    // grantable.
    let uses = GateUse::all_in(&parsed);
    authorizer.changes_gate = !uses.is_empty()
        && (!open.request.grantable || OwnCommands::standard().is_changed_by(&uses));

    Ok(match authorizer.evaluate(&config) {
        Evaluation::Denied(rule, _) => Some((Decision::Denied, Basis::rules([&*rule]))),
        Evaluation::Covered(grants) if !grants.is_empty() => {
            Some((Decision::AutoApproved, Basis::rules(&grants)))
        }
        _ => None,
    })
}
