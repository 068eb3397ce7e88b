//! Closes the requests that a new rule decides, or whose session has ended, so that nobody answers them in vain.
//!
//! Closing approves nothing: a call that is made again is judged again.

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Change, Context, GateError};

use super::requests::{self, OpenRequest};
use crate::{
    Decision, Grant, GrantsConfig, GrantsEvent,
    event::Filed,
    event::REQUESTS,
    judge::{self, Case, Judgement, Subject},
    ledger,
    programs::Programs,
    reply::reason_of,
};

/// Adds the closing of each request that the rules of this change decide, but for the one that is being answered.
pub(super) async fn by_new_rules(
    cx: &Context,
    mut change: Change<Vec<Grant>>,
    answered: Option<&str>,
) -> Result<Change<Vec<Grant>>, GateError> {
    if change.events.is_empty() {
        return Ok(change);
    }
    for open in requests::open(cx, REQUESTS).await? {
        if Some(open.id.as_str()) != answered
            && let Some((outcome, reason)) = decide(cx, &open, &change.value).await?
        {
            change = closing(&open, outcome, reason).write(change, &open.request.session_id)?;
        }
    }
    Ok(change)
}

/// Withdraws the calls of a session.
pub(crate) async fn at_end_of(cx: &Context, session: &str) -> Result<Change, GateError> {
    let mut change = Change::new(());
    for open in requests::open(cx, REQUESTS).await? {
        if open.request.session_id == session && open.surroundings.is_some() {
            change = closing(
                &open,
                Decision::Withdrawn,
                "its session has ended".to_owned(),
            )
            .write(change, session)?;
        }
    }
    Ok(change)
}

async fn decide(
    cx: &Context,
    open: &OpenRequest,
    new: &[Grant],
) -> Result<Option<(Decision, String)>, GateError> {
    let Some(surroundings) = &open.surroundings else {
        return Ok(None);
    };
    let config = GrantsConfig::default();
    let call = open.request.call();
    let subject = Subject::of(&call, &Programs::new(&config));
    let places = &surroundings.0;
    let touches = judge::touches(&subject, places);
    let mut case = Case {
        subject: &subject,
        places,
        touches: &touches,
        rules: &[],
        found: BTreeMap::new(),
    };
    let lookups = case.lookups();
    let scope = open.request.scope();
    let keys = BTreeSet::from_iter(lookups.iter().flat_map(ledger::Lookup::keys));
    let is_found = |rule: &&Grant| {
        ledger::keys(&rule.terms)
            .iter()
            .any(|key| keys.contains(key))
    };
    let mut rules = Vec::from_iter(
        new.iter()
            .filter(is_found)
            .filter(|rule| rule.terms.holds_in(&scope))
            .cloned(),
    );
    if rules.is_empty() {
        return Ok(None);
    }
    rules.extend(ledger::applicable_elsewhere(cx, &lookups, &scope).await?);
    case.rules = &rules;
    case.found = case
        .searches()
        .iter()
        .map(|search| (search.key(), search.guess()))
        .collect();
    Ok(match case.judge(&config) {
        Judgement::Denied(rule, _) => Some((Decision::Denied, reason_of([&*rule].into_iter()))),
        Judgement::Covered(grants) if !grants.is_empty() => {
            Some((Decision::AutoApproved, reason_of(grants.iter())))
        }
        _ => None,
    })
}

fn closing(open: &OpenRequest, outcome: Decision, reason: String) -> GrantsEvent {
    GrantsEvent::ApprovalDecisionResolvedEvent {
        outcome,
        reason,
        tool_name: open.request.tool_name.clone(),
        request_id: Some(open.id.clone()),
        key: Some(open.request.key.clone()),
        approver: None,
    }
}
