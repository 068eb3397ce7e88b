//! Looks for every claim in every source. Nothing here does I/O.

use std::collections::BTreeMap;

use gate_bank::Statement;
use gate_core::{Context, Finding, GateError};
use gate_values::{DateError, read_date};

use crate::{
    DateOrder, Source,
    anchor::{Evidence, Found, Miss},
    claims::Claim,
    corroborate,
    in_document::{self, DocumentSearch},
    in_statement::{self, balance},
    rules::{MALFORMED, MISPLACED},
    value::Kind,
};

#[derive(Default)]
pub(crate) struct Results {
    /// One for each claim.
    pub found: Vec<Found>,
    /// Between a PDF's page and its embedded XML.
    pub disagreements: Vec<Finding>,
}

pub(crate) fn run(
    claims: &[Claim],
    sources: &[Source],
    dates: Option<DateOrder>,
    cx: &Context,
) -> Result<Results, GateError> {
    let texts = in_document::texts(sources, dates);
    let documents = DocumentSearch::all(&texts);
    let in_statements = search_statements(claims, sources, !documents.is_empty(), cx)?;

    let mut found = Vec::with_capacity(claims.len());
    for (claim, in_statements) in claims.iter().zip(in_statements) {
        cx.checkpoint(found.len() as u64, claims.len() as u64)?;

        let mut answers = Vec::new();
        if let Some(value) = &claim.value {
            answers.extend(documents.iter().map(|document| document.find(claim, value)));
        }
        // Of equal answers the first is kept: a transaction's, a document's, then a balance's.
        match in_statements {
            Some(answer) if balance::is_claimed(claim) => answers.push(answer),
            Some(answer) => answers.insert(0, answer),
            None => {}
        }
        let best = answers.into_iter().rev().max_by_key(preference);
        found.push(best.unwrap_or_else(|| Err(malformed(claim))));
    }

    let mut disagreements = Vec::new();
    for document in &documents {
        disagreements.extend(corroborate::check(document, claims, &mut found));
    }
    Ok(Results {
        found,
        disagreements,
    })
}

/// For each claim, what the statements say of it, if it may be about one.
fn search_statements(
    claims: &[Claim],
    sources: &[Source],
    has_documents: bool,
    cx: &Context,
) -> Result<Vec<Option<Found>>, GateError> {
    let statements = current_statements(sources);
    if statements.is_empty() {
        return Ok(vec![None; claims.len()]);
    }

    let has_groups = has_several_groups(claims);
    let mut answers = BTreeMap::new();
    let mut groups = BTreeMap::<&str, Vec<(usize, &Claim)>>::new();
    for (index, claim) in claims.iter().enumerate() {
        // A `total` is the invoice's, if there is one, and no transaction's.
        let is_for_documents = claim.role.is_some() && has_documents;
        if claim.value.is_none() {
            continue;
        } else if balance::is_claimed(claim) {
            answers.insert(index, balance::find(claim, &statements));
        } else if !is_for_documents {
            let group = if has_groups { &claim.group } else { "" };
            groups.entry(group).or_default().push((index, claim));
        }
    }

    let entries = in_statement::entries(&statements);
    for group in groups.into_values() {
        cx.checkpoint(0, 0)?;
        let (indices, group): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        answers.extend(
            indices
                .into_iter()
                .zip(in_statement::find(&group, &entries)),
        );
    }
    Ok((0..claims.len()).map(|at| answers.remove(&at)).collect())
}

/// What the bank says now outranks any saved copy.
fn current_statements(sources: &[Source]) -> Vec<(&Source, &Statement)> {
    let has_feed = sources.iter().any(|source| source.is_fresh);
    sources
        .iter()
        .filter(|source| source.is_fresh || !has_feed)
        .filter_map(|source| Some((source, source.statement()?)))
        .collect()
}

/// `a.amount` and `b.amount` are about two transactions. `payment.amount` and a bare `date` are
/// about one.
fn has_several_groups(claims: &[Claim]) -> bool {
    let groups = claims.iter().map(|claim| &claim.group);
    let mut named = groups.filter(|group| !group.is_empty());
    let first = named.next();
    named.any(|other| Some(other) != first)
}

/// What one source says of a claim, from the weakest answer to the strongest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Absent,
    /// It is there, but not as the claim says.
    Seen,
    Unlabelled,
    /// A bare `100,00` in a mail does not make it the total if the invoice calls it the net.
    LabelledOtherwise,
    Anchored,
}

/// Within one strength, text is preferred to OCR, and a miss with candidates to one without.
fn preference(found: &Found) -> (Strength, bool) {
    match found {
        Ok(anchor) => {
            let is_text = anchor.evidence != Evidence::Ocr;
            if anchor.is_unlabelled {
                (Strength::Unlabelled, is_text)
            } else {
                (Strength::Anchored, is_text)
            }
        }
        Err(miss) => match &miss.seen {
            Some(seen) if miss.rule.id == MISPLACED.id && seen.transaction.is_none() => {
                (Strength::LabelledOtherwise, true)
            }
            Some(_) => (Strength::Seen, !miss.candidates.is_empty()),
            None => (Strength::Absent, !miss.candidates.is_empty()),
        },
    }
}

pub(crate) fn malformed(claim: &Claim) -> Box<Miss> {
    let kind = claim.kind.name();
    let why = match read_date(&claim.written, None) {
        Err(ambiguous @ DateError::Ambiguous) if claim.kind == Kind::Date => {
            format!("cannot be read as {kind}: {ambiguous}")
        }
        _ => format!("cannot be read as {kind}"),
    };
    Miss::new(&MALFORMED, why, None)
}
