//! Sets a PDF's embedded XML against its page. The page decides; the XML can only agree or not.

use gate_core::{Finding, Location, Severity, phrase};
use gate_documents::Format;

use crate::{
    anchor::Found,
    claims::Claim,
    in_document::DocumentSearch,
    role::Role,
    rules::{XML_MISMATCH, XML_UNCONFIRMED},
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
    let mut is_claimed_in_vain = false;
    let mut on_page = None;
    for (claim, found) in claims.iter().zip(found) {
        if claim.role != Some(role) {
            continue;
        }

        let claimed = claim.value.clone().map(Value::without_currency);
        let agrees = claimed.is_some_and(|value| in_xml.contains(&value));
        must_be_shown |= agrees;
        is_claimed_in_vain |= agrees && found.is_err();
        if let Ok(anchor) = found
            && anchor.source == search.source.name
        {
            anchor.corroborated = agrees;
            must_be_shown = true;
            on_page = Some(anchor.clone());
        }
    }
    if !must_be_shown || in_xml.iter().any(|value| search.shows(role, value)) {
        return None;
    }

    if role == Role::Total && on_page.is_none() {
        on_page = search.certain_total();
    }
    let xml_says = &elements.next()?.text;
    let xml_says = phrase!(
        "the embedded XML gives {} as {xml_says}",
        "le XML intégré donne {xml_says} pour {:#}",
        role.description()
    );

    // The supplier is blamed only if the page plainly says otherwise. A value that is printed
    // under a label that is unknown here, or that was not found at all, may well be right.
    let is_printed = in_xml.iter().any(|value| search.holds(value));
    match on_page {
        Some(anchor) if !anchor.is_unlabelled && !is_printed => {
            let message = phrase!(
                "{xml_says}, and the page {}",
                "{xml_says:#}, et la page {}",
                anchor.text
            );
            Some(Finding::new(&XML_MISMATCH, message).at(anchor.location()))
        }
        // The claim's own finding says it.
        _ if is_claimed_in_vain => None,
        Some(anchor) => {
            let message = phrase!(
                "{xml_says}, and the page seems to give {}",
                "{xml_says:#}, et la page semble donner {}",
                anchor.text
            );
            let mut finding = Finding::new(&XML_UNCONFIRMED, message).at(anchor.location());
            finding.severity = Severity::Error;
            Some(finding)
        }
        None => {
            let message = phrase!(
                "{xml_says}, which was not found on the page in that role",
                "{xml_says:#}, ce qui n'a pas été retrouvé à ce titre sur la page"
            );
            Some(Finding::new(&XML_UNCONFIRMED, message).at(Location::new(&search.source.name)))
        }
    }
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
