//! The keys that a step sets, and that nothing reads.

use serde_json::Value;

use super::Object;
use crate::{
    cell::objects,
    profile::{Layout, Operation, Profile, Verb},
    unknown,
};

/// Forbidden keys are known, and so are not among them.
pub(super) fn keys(body: &Object, operation: &Operation, profile: &Profile) -> Vec<String> {
    let Some(layouts) = layouts(operation.does, profile) else {
        return Vec::new();
    };
    let lines_at = profile.line.at.as_deref();
    let lines_at = lines_at.filter(|_| operation.does == Verb::Create);

    let mut found = Vec::new();
    let mut note = |prefix: &str, object: &Object, is_known: &dyn Fn(&str) -> bool| {
        for pointer in unknown::in_object(object, is_known).keys() {
            found.push(format!("{prefix}{}", unknown::name(pointer)));
        }
    };

    note("", body, &|key| {
        layouts.iter().any(|layout| layout.knows_sent(key))
            || operation.arguments.values().any(|known| known == key)
            || operation.harmless.iter().any(|known| known == key)
            || profile.forbidden.contains_key(key)
            || lines_at == Some(key)
    });

    if let Some(at) = lines_at {
        for (index, line) in objects(body, at).unwrap_or_default().iter().enumerate() {
            note(&format!("{at}/{index}/"), line, &|key| {
                profile.line.knows_sent(key)
            });
        }
    }

    if let Some(at) = operation.arguments.get("shares")
        && let Some(Value::Object(shares)) = body.get(at)
    {
        let amount = operation.arguments.get("amount");
        let amount = amount.map_or("amount", String::as_str);
        for (id, share) in shares {
            if let Value::Object(share) = share {
                note(&format!("{at}/{id}/"), share, &|key| key == amount);
            }
        }
    }
    found
}

/// The records whose fields a verb's body may set. `None` if its body does not matter.
fn layouts(verb: Verb, profile: &Profile) -> Option<Vec<&Layout>> {
    Some(match verb {
        Verb::Read | Verb::Generate | Verb::Rewrite | Verb::Detach => return None,
        Verb::CreateParty | Verb::EditParty => vec![&profile.party],
        Verb::CreatePartyAccount | Verb::EditPartyAccount => vec![&profile.party_account],
        Verb::Create | Verb::Edit => vec![&profile.invoice],
        Verb::AddLine | Verb::EditLine => vec![&profile.line],
        Verb::Pay => vec![&profile.payment, &profile.bank],
        Verb::BankEntry | Verb::Transfer => vec![&profile.bank],
        Verb::LinkBankLine => vec![&profile.bank_link],
        Verb::CreateSalary => vec![&profile.salary],
        Verb::PaySalary => vec![&profile.salary_payment, &profile.bank],
        Verb::DeleteLine
        | Verb::Validate
        | Verb::Reopen
        | Verb::Delete
        | Verb::OfferCredit
        | Verb::ApplyCredit
        | Verb::Deduct
        | Verb::Upload => Vec::new(),
    })
}
