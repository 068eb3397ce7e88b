//! Sets a PDF's embedded XML against its page. The page decides; the XML can only agree or not.

use gate_core::{Finding, Location};
use gate_documents::Format;

use crate::{
    anchor::Found, claims::Claim, in_document::Reading, role::Role, rules::XML_MISMATCH,
    value::Value,
};

/// A credit note's sign differs between the two.
fn signs(value: Value) -> [Value; 2] {
    match value {
        Value::Amount(amount, _) => [
            Value::Amount(amount.clone(), None),
            Value::Amount(-amount, None),
        ],
        other => [other.clone(), other],
    }
}

/// Marks the anchors that the XML agrees with, and returns the disagreements.
pub(crate) fn check(reading: &Reading, claims: &[Claim], found: &mut [Found]) -> Vec<Finding> {
    let mut roles = vec![Role::Total];
    for role in claims.iter().filter_map(|claim| claim.role) {
        roles.extend((!roles.contains(&role)).then_some(role));
    }
    let mut findings = Vec::new();
    for role in roles
        .into_iter()
        .filter(|_| reading.document.format == Format::Pdf)
    {
        let elements = Vec::from_iter(
            reading
                .document
                .elements
                .iter()
                .filter(|element| element.field == Some(role.field())),
        );
        let said = Vec::from_iter(
            elements
                .iter()
                .filter_map(|element| Value::read(role.kind(), &element.text, None))
                .flat_map(signs),
        );
        let Some(first) = elements.first().filter(|_| !said.is_empty()) else {
            continue;
        };
        let (mut printed, mut is_claimed) = (None, role == Role::Total);
        for (claim, found) in claims
            .iter()
            .zip(&mut *found)
            .filter(|(claim, _)| claim.role == Some(role))
        {
            let agrees = claim
                .value
                .clone()
                .is_some_and(|value| said.contains(&signs(value)[0]));
            is_claimed |= agrees;
            if let Some(anchor) = found
                .as_mut()
                .ok()
                .filter(|anchor| anchor.source == reading.source.name)
            {
                anchor.corroborated = agrees;
                printed = Some(anchor.clone());
            }
        }
        if (is_claimed || printed.is_some()) && !said.iter().any(|value| reading.shows(role, value))
        {
            let page = printed
                .as_ref()
                .map_or("which the page does not show".to_owned(), |anchor| {
                    format!("and the page {}", anchor.text)
                });
            let finding = Finding::new(
                &XML_MISMATCH,
                format!(
                    "the embedded XML gives {} as {}, {page}",
                    role.words(),
                    first.text
                ),
            );
            findings.push(finding.at(printed.map_or_else(
                || Location::new(&reading.source.name),
                |anchor| anchor.location(),
            )));
        }
    }
    findings
}
