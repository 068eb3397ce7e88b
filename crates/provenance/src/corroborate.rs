//! Sets a PDF's embedded XML against its page. The page decides; the XML can only agree or not.

use gate_core::{Finding, Location};
use gate_documents::Format;

use crate::{
    anchor::Found, claims::Claim, in_document::DocumentSearch, role::Role, rules::XML_MISMATCH,
    value::Value,
};

/// Marks the anchors that the XML agrees with, and returns the disagreements. The total is always
/// checked, and any other role if it is claimed.
pub(crate) fn check(
    search: &DocumentSearch,
    claims: &[Claim],
    found: &mut [Found],
) -> Vec<Finding> {
    if search.document.format != Format::Pdf {
        return Vec::new();
    }

    let mut roles = vec![Role::Total];
    for role in claims.iter().filter_map(|claim| claim.role) {
        if !roles.contains(&role) {
            roles.push(role);
        }
    }
    roles
        .into_iter()
        .filter_map(|role| check_role(role, search, claims, found))
        .collect()
}

fn check_role(
    role: Role,
    search: &DocumentSearch,
    claims: &[Claim],
    found: &mut [Found],
) -> Option<Finding> {
    let elements = search.document.elements.iter();
    let mut elements = elements.filter(|element| element.field == Some(role.field()));
    let in_xml: Vec<Value> = elements
        .clone()
        .filter_map(|element| Value::read(role.kind(), &element.text, None))
        .flat_map(in_either_sign)
        .collect();
    if in_xml.is_empty() {
        return None;
    }

    let mut must_be_shown = role == Role::Total;
    let mut on_page = None;
    for (claim, found) in claims.iter().zip(found) {
        if claim.role != Some(role) {
            continue;
        }

        let claimed = claim.value.clone().map(Value::without_currency);
        let agrees = claimed.is_some_and(|value| in_xml.contains(&value));
        must_be_shown |= agrees;
        if let Ok(anchor) = found
            && anchor.source == search.source.name
        {
            anchor.corroborated = agrees;
            must_be_shown = true;
            on_page = Some(&*anchor);
        }
    }
    if !must_be_shown || in_xml.iter().any(|value| search.shows(role, value)) {
        return None;
    }

    let (page_says, location) = match on_page {
        Some(anchor) => (format!("and the page {}", anchor.text), anchor.location()),
        None => (
            "which the page does not show".to_owned(),
            Location::new(&search.source.name),
        ),
    };
    let role = role.description();
    let xml_says = &elements.next()?.text;
    let message = format!("the embedded XML gives {role} as {xml_says}, {page_says}");
    Some(Finding::new(&XML_MISMATCH, message).at(location))
}

/// A credit note's amounts are negative on its page, and positive in its XML.
fn in_either_sign(value: Value) -> Vec<Value> {
    match value {
        Value::Amount(amount, _) => vec![
            Value::Amount(amount.clone(), None),
            Value::Amount(-amount, None),
        ],
        other => vec![other],
    }
}
