//! A line that is drafted as 1 at 480 and printed as 4 at 120. Every total is the same.

use std::collections::{BTreeMap, HashSet};

use gate_core::phrase;
use gate_values::Amount;

use crate::{
    anchor::{Found, Miss},
    claims::Claim,
    in_document::DocumentSearch,
    rules::MISPLACED,
    value::{Kind, Value},
};

/// On how many rows a line's quantity is looked for.
const MOST_ROWS: usize = 64;

/// Refuses a line's amount if the source reaches it with another quantity than the draft.
pub(super) fn refuse_other_quantities(
    claims: &[Claim],
    quantities: &BTreeMap<usize, Amount>,
    document: &DocumentSearch,
    found: &mut [Found],
) {
    let drafted_quantity = |claim: &Claim| {
        let index = claim.name.strip_prefix("lines.")?.strip_suffix(".amount")?;
        quantities.get(&index.parse().ok()?)
    };
    // A wrong price or description already says that the line is wrong.
    let missed = claims.iter().zip(&*found).filter(|(_, own)| own.is_err());
    let missed_lines = HashSet::<_>::from_iter(missed.map(|(claim, _)| &claim.group));

    for (claim, found) in claims.iter().zip(found) {
        let (Some(drafted), Ok(anchor)) = (drafted_quantity(claim), &*found) else {
            continue;
        };
        if missed_lines.contains(&claim.group) {
            continue;
        }

        let described = described_rows(claim, claims, document);
        let mut rows = amount_rows(claim, document);
        let mut allowed = vec![drafted];
        if rows.iter().any(|(row, _)| described.contains(row)) {
            rows.retain(|(row, _)| described.contains(row));
        } else {
            // Any row may then be that of another line with the same amount.
            let alike = claims.iter().filter(|other| other.value == claim.value);
            allowed.extend(alike.filter_map(drafted_quantity));
        }

        let mut printed = Vec::new();
        for (row, amount) in rows.into_iter().take(MOST_ROWS) {
            printed.extend(document.quantities(row, amount));
        }
        if let Some(other) = printed.first()
            && !printed.iter().any(|own| allowed.contains(&own))
        {
            let why = phrase!(
                "is drafted for a quantity of {drafted}, and the source has {other}",
                "correspond à une quantité de {drafted} dans la saisie, et de {other} dans la \
                 pièce"
            );
            *found = Err(Miss::new(&MISPLACED, why, Some(anchor.clone())));
        }
    }
}

/// The rows that print the description of this claim's line.
fn described_rows(
    claim: &Claim,
    claims: &[Claim],
    document: &DocumentSearch,
) -> HashSet<(usize, usize)> {
    let texts = claims.iter().filter(|other| other.kind == Kind::Text);
    let own = texts.filter(|other| other.group == claim.group);
    own.flat_map(Claim::values)
        .flat_map(|value| document.rows(value))
        .collect()
}

/// The rows that print a line's amount, each with the amount as it is printed there.
fn amount_rows<'c>(
    claim: &'c Claim,
    document: &DocumentSearch,
) -> Vec<((usize, usize), &'c Amount)> {
    let mut rows = Vec::new();
    for value in claim.values() {
        if let Value::Amount(amount, _) = value {
            rows.extend(document.rows(value).into_iter().map(|row| (row, amount)));
        }
    }
    rows
}
