//! Sets every claim against every source. Nothing here does I/O.

use std::collections::BTreeMap;

use gate_core::{Context, Finding, GateError};
use gate_values::{DateError, read_date};

use crate::{
    Content, Source,
    anchor::{Evidence, Found, Miss},
    claims::Claim,
    corroborate,
    in_document::{self, Reading},
    in_statement,
    rules::{MALFORMED, MISPLACED, UNANCHORED},
    value::Kind,
};

pub(crate) struct Judgement {
    /// One for each claim.
    pub found: Vec<Found>,
    /// Between a PDF's page and its embedded XML.
    pub disagreements: Vec<Finding>,
}

/// Text beats OCR, a label in one source beats the lack of one in another, and a miss that saw the value says most.
fn rank(found: &Found) -> (u8, bool) {
    match found {
        Ok(anchor) => (
            if anchor.is_unlabelled { 2 } else { 4 },
            anchor.evidence != Evidence::Ocr,
        ),
        Err(miss)
            if miss.rule.id == MISPLACED.id
                && miss
                    .seen
                    .as_ref()
                    .is_some_and(|seen| seen.transaction.is_none()) =>
        {
            (3, true)
        }
        Err(miss) => (u8::from(miss.seen.is_some()), !miss.candidates.is_empty()),
    }
}

pub(crate) fn judge(
    claims: &[Claim],
    sources: &[Source],
    cx: &Context,
) -> Result<Judgement, GateError> {
    let documents = Vec::from_iter(
        sources
            .iter()
            .filter_map(|source| Some((source, source.document()?))),
    );
    let statements = sources.iter().filter_map(|source| {
        if let Content::Statement(statement) = &source.content {
            Some((source, statement))
        } else {
            None
        }
    });
    let sheets = Vec::from_iter(
        documents
            .iter()
            .map(|(_, document)| in_document::sheets(document)),
    );
    let readings = Vec::from_iter(
        documents
            .iter()
            .zip(&sheets)
            .map(|((source, document), sheets)| Reading::new(source, document, sheets)),
    );
    // What the bank says now outranks any saved copy.
    let has_feed = statements.clone().any(|(source, _)| source.is_fresh);
    let statements = Vec::from_iter(statements.filter(|(source, _)| source.is_fresh || !has_feed));
    let entries = Vec::from_iter(
        statements
            .iter()
            .flat_map(|(source, statement)| in_statement::entries(source, statement)),
    );

    let mut named = claims
        .iter()
        .map(|claim| &claim.group)
        .filter(|group| !group.is_empty());
    let has_groups = named
        .next()
        .is_some_and(|first| named.any(|other| other != first));
    let mut tries = Vec::from_iter(claims.iter().map(|_| Vec::new()));
    let mut groups = BTreeMap::<&str, (Vec<usize>, Vec<&Claim>)>::new();
    for ((rank, claim), tries) in claims.iter().enumerate().zip(&mut tries) {
        cx.checkpoint(rank as u64, claims.len() as u64)?;
        let Some(value) = &claim.value else { continue };
        tries.extend(readings.iter().map(|reading| reading.find(claim, value)));
        if let Some(balance) = statements
            .iter()
            .find_map(|(source, statement)| in_statement::balance(claim, source, statement))
        {
            tries.push(Ok(balance));
        } else if in_statement::is_balance(claim) && !statements.is_empty() {
            tries.push(Err(Miss::of(
                &UNANCHORED,
                "is no opening or closing balance of the statement",
                None,
            )));
        } else if !statements.is_empty() && (claim.role.is_none() || readings.is_empty()) {
            let (ranks, group) = groups
                .entry(if has_groups { &claim.group } else { "" })
                .or_default();
            ranks.push(rank);
            group.push(claim);
        }
    }
    for (ranks, group) in groups.values() {
        cx.checkpoint(0, 0)?;
        for (rank, found) in ranks.iter().zip(in_statement::find(group, &entries)) {
            tries
                .get_mut(*rank)
                .into_iter()
                .for_each(|tries| tries.insert(0, found.clone()));
        }
    }
    let best = |(claim, tries): (&Claim, Vec<Found>)| {
        let malformed = || {
            let why = match read_date(&claim.written, None) {
                Err(ambiguous @ DateError::Ambiguous) if claim.kind == Kind::Date => {
                    format!(": {ambiguous}")
                }
                _ => String::new(),
            };
            let kind = serde_json::json!(claim.kind);
            Err(Miss::of(
                &MALFORMED,
                format!(
                    "cannot be read as {}{why}",
                    kind.as_str().unwrap_or_default()
                ),
                None,
            ))
        };
        tries
            .into_iter()
            .rev()
            .max_by_key(rank)
            .unwrap_or_else(malformed)
    };
    let mut found = Vec::from_iter(claims.iter().zip(tries).map(best));
    let disagreements = readings
        .iter()
        .flat_map(|reading| corroborate::check(reading, claims, &mut found))
        .collect();
    Ok(Judgement {
        found,
        disagreements,
    })
}
