//! Looks for each draft in the one source that bears it out best. Nothing here does I/O.

use std::collections::{HashMap, HashSet};

use gate_core::{Context, GateError, phrase};

use super::{DraftClaims, quantity::refuse_other_quantities, title::refuse_other_title};
use crate::{
    Source,
    anchor::{Found, Miss},
    claims::{Claim, Claims},
    corroborate,
    in_document::{self, DocumentSearch},
    page::Notation,
    role::Role,
    rules::{MISPLACED, UNANCHORED},
    search::{Results, malformed},
    value::{Kind, Value},
};

pub(crate) fn run(
    claims: &Claims,
    sources: &[Source],
    notation: Notation,
    cx: &Context,
) -> Result<Results, GateError> {
    let texts = in_document::texts(sources, notation);
    let documents = DocumentSearch::all(&texts);

    let mut results = Results::default();
    for draft in &claims.drafts {
        let own = claims.fields.get(draft.range.clone()).unwrap_or_default();
        let mut answers = Vec::new();
        for document in candidates(own, &documents) {
            cx.checkpoint(results.found.len() as u64, claims.fields.len() as u64)?;
            answers.push((document, find_all(own, draft, document)));
        }

        // Of equal answers the first is kept.
        let anchored = |found: &[Found]| found.iter().flatten().count();
        let best = answers
            .into_iter()
            .rev()
            .max_by_key(|(_, found)| anchored(found));
        let Some((document, mut found)) = best else {
            let message = "every source is a bank statement: give the suppliers' own documents";
            return Err(GateError::Input(message.to_owned()));
        };

        let disagreements = corroborate::check(document, own, &mut found);
        results.disagreements.extend(disagreements);
        results.found.extend(found);
    }
    Ok(results)
}

/// The documents that show a bill's number, or the IBAN of bank details. If none does, any may be
/// the one that was misread.
fn candidates<'d, 'a>(
    claims: &[Claim],
    documents: &'d [DocumentSearch<'a>],
) -> Vec<&'d DocumentSearch<'a>> {
    let key = claims.get(1).and_then(|claim| claim.value.as_ref());
    let shows_key = |document: &&DocumentSearch| key.is_some_and(|key| document.holds(key));

    let showing = Vec::from_iter(documents.iter().filter(shows_key));
    if showing.is_empty() {
        return documents.iter().collect();
    }
    showing
}

fn find_all(claims: &[Claim], draft: &DraftClaims, document: &DocumentSearch) -> Vec<Found> {
    let mut found = Vec::with_capacity(claims.len());
    if let Some((name, others)) = claims.split_first() {
        found.push(document.find_supplier(name, &draft.supplier));
        found.extend(others.iter().map(|claim| find(claim, document)));
    }
    refuse_amounts_of_other_lines(claims, document, &mut found);
    refuse_other_quantities(claims, &draft.quantities, document, &mut found);
    refuse_other_title(claims, document, &mut found);
    if let Some(home) = &draft.home_currency {
        refuse_foreign_total(claims, home, document, &mut found);
    }
    found
}

/// A bill of `100.00 USD` must not be booked as 100 in the books' own currency.
fn refuse_foreign_total(
    claims: &[Claim],
    home: &str,
    document: &DocumentSearch,
    found: &mut [Found],
) {
    for (claim, found) in claims.iter().zip(found) {
        if claim.role == Some(Role::Total)
            && let Some(Value::Amount(total, None)) = &claim.value
            && let Ok(anchor) = found
            && let Some(printed) = document.other_currency(total, home)
        {
            let why = phrase!(
                "is drafted in {home}, and is in {printed} in the source",
                "est en {home} dans la saisie, et en {printed} dans la pièce"
            );
            *found = Err(Miss::new(&UNANCHORED, why, Some(anchor.clone())));
        }
    }
}

/// The first spelling that anchors, or else why the claim's own does not.
fn find(claim: &Claim, document: &DocumentSearch) -> Found {
    let Some(value) = &claim.value else {
        if claim.written.is_empty() {
            return Err(Miss::new(
                &UNANCHORED,
                phrase!("is missing from the draft", "manque dans la saisie"),
                None,
            ));
        }
        return Err(malformed(claim));
    };

    document.find(claim, value).or_else(|miss| {
        let mut others = claim.alternatives.iter();
        let anchor = others.find_map(|other| document.find(claim, other).ok());
        anchor.ok_or(miss)
    })
}

/// Two lines that trade their amounts keep the same totals. So an amount is refused if it is
/// printed only beside the descriptions of other lines.
fn refuse_amounts_of_other_lines(claims: &[Claim], document: &DocumentSearch, found: &mut [Found]) {
    let rows_of = |claim: &Claim| Vec::from_iter(claim.values().flat_map(|v| document.rows(v)));
    let is_of_line = |claim: &Claim, kind| claim.kind == kind && !claim.group.is_empty();

    let mut lines_by_row = HashMap::<_, HashSet<&str>>::new();
    for claim in claims.iter().filter(|claim| is_of_line(claim, Kind::Text)) {
        for row in rows_of(claim) {
            lines_by_row.entry(row).or_default().insert(&claim.group);
        }
    }

    for (claim, found) in claims.iter().zip(found) {
        let is_of_other_line = |row| {
            let lines = lines_by_row.get(&row);
            lines.is_some_and(|lines| !lines.contains(claim.group.as_str()))
        };
        if is_of_line(claim, Kind::Amount)
            && let Ok(anchor) = found
            && rows_of(claim).into_iter().all(is_of_other_line)
        {
            let seen = Some(anchor.clone());
            *found = Err(Miss::new(
                &MISPLACED,
                phrase!("is on another line", "figure sur une autre ligne"),
                seen,
            ));
        }
    }
}
