//! Looks for every claim in every source. Nothing here does I/O.

use std::collections::BTreeMap;

use gate_bank::Statement;
use gate_core::{Context, Finding, GateError, phrase};
use gate_values::{DateError, read_date};

use crate::{
    Source,
    anchor::{Anchor, Evidence, Found, Miss},
    claims::{Claim, Claims},
    corroborate, derived,
    in_document::{self, DocumentSearch},
    in_statement::{self, balance},
    page::Notation,
    rules::{MALFORMED, MISPLACED, UNANCHORED},
    value::{Kind, Value},
};

#[derive(Default)]
pub(crate) struct Results {
    /// One for each claim.
    pub found: Vec<Found>,
    /// Between a PDF's page and its embedded XML.
    pub disagreements: Vec<Finding>,
}

pub(crate) fn run(
    claims: &Claims,
    sources: &[Source],
    notation: Notation,
    cx: &Context,
) -> Result<Results, GateError> {
    let fields = claims.fields.as_slice();
    let texts = in_document::texts(sources, notation);
    let documents = DocumentSearch::all(&texts);

    let mut answers = search_documents(fields, &documents, cx)?;
    let in_statements = search_statements(fields, sources, !documents.is_empty(), cx)?;
    for ((claim, answers), in_statements) in fields.iter().zip(&mut answers).zip(in_statements) {
        // Of equal answers the first is kept: a transaction's, a document's, then a balance's.
        match in_statements {
            Some(answer) if balance::is_claimed(claim) => answers.push(answer),
            Some(answer) => answers.insert(0, answer),
            None => {}
        }
    }
    keep_rows_to_one_source(fields, &mut answers);

    let mut found = Vec::with_capacity(fields.len());
    for (claim, answers) in fields.iter().zip(answers) {
        let best = answers.into_iter().rev().max_by_key(preference);
        found.push(best_or_why_none(claim, best, sources));
    }
    for source in sources {
        if let Some(statement) = source.statement() {
            in_statement::offsets::add(source, statement, &mut found);
        }
    }

    let mut disagreements = Vec::new();
    for document in &documents {
        disagreements.extend(corroborate::check(document, fields, &mut found));
    }
    work_out(claims, &documents, &mut found);
    Ok(Results {
        found,
        disagreements,
    })
}

/// For each claim, what each document that it may be in says of it.
fn search_documents(
    claims: &[Claim],
    documents: &[DocumentSearch],
    cx: &Context,
) -> Result<Vec<Vec<Found>>, GateError> {
    let has_groups = has_several_groups(claims);
    let mut groups = BTreeMap::<(bool, &str), Vec<(usize, &Claim, &Value)>>::new();
    for (index, claim) in claims.iter().enumerate() {
        if let Some(value) = &claim.value
            && (claim.formula.is_none() || claim.role.is_some())
        {
            let group = if has_groups || claim.is_in_row {
                &claim.group
            } else {
                ""
            };
            groups
                .entry((claim.is_in_row, group))
                .or_default()
                .push((index, claim, value));
        }
    }

    let mut answers = vec![Vec::new(); claims.len()];
    for (done, document) in documents.iter().enumerate() {
        let checkpoint = || cx.checkpoint(done as u64, documents.len() as u64);
        for group in groups.values() {
            let (indices, allowed): (Vec<_>, Vec<_>) = group
                .iter()
                .filter(|(_, claim, _)| claim.allows(&document.source.name))
                .map(|&(index, claim, value)| (index, (claim, value)))
                .unzip();
            for (index, found) in indices
                .into_iter()
                .zip(document.find_group(&allowed, checkpoint)?)
            {
                if let Some(answers) = answers.get_mut(index) {
                    answers.push(found);
                }
            }
        }
    }
    Ok(answers)
}

/// Each source has chosen its own row for a group, and only the best counts: the one that holds
/// most, then the feed's. Outside a
/// row's group, a claim may cite another source.
fn keep_rows_to_one_source(claims: &[Claim], answers: &mut [Vec<Found>]) {
    let is_bound = |claim: &Claim, anchor: &Anchor| {
        let is_of_row = claim.is_in_row && !balance::is_claimed(claim);
        is_of_row || anchor.is_in_row && claim.source.is_none()
    };

    let mut counts = BTreeMap::<&str, BTreeMap<String, (usize, bool)>>::new();
    for (claim, answers) in claims.iter().zip(answers.iter()) {
        for anchor in answers
            .iter()
            .flatten()
            .filter(|anchor| is_bound(claim, anchor))
        {
            let by_source = counts.entry(&claim.group).or_default();
            let (count, is_fresh) = by_source.entry(anchor.source.clone()).or_default();
            *count += 1;
            *is_fresh |= anchor.fresh == Some(true);
        }
    }

    for (claim, answers) in claims.iter().zip(answers) {
        let Some(by_source) = counts.get(claim.group.as_str()) else {
            continue;
        };
        let best = by_source.iter().rev().max_by_key(|(_, score)| **score);
        for found in answers {
            if let Some((best, _)) = best
                && let Ok(anchor) = found
                && is_bound(claim, anchor)
                && anchor.source != *best
            {
                let why = phrase!(
                    "is in {}, and the rest of its row in {best}",
                    "figure dans {}, et le reste de sa ligne dans {best}",
                    anchor.source
                );
                *found = Err(Miss::new(&MISPLACED, why, Some(anchor.clone())));
            }
        }
    }
}

fn best_or_why_none(claim: &Claim, best: Option<Found>, sources: &[Source]) -> Found {
    let Some(cited) = claim.source.as_ref().filter(|_| claim.value.is_some()) else {
        return best.unwrap_or_else(|| Err(malformed(claim)));
    };

    let names = Vec::from_iter(sources.iter().map(|source| source.name.as_str()));
    match best {
        Some(Err(mut miss)) if names.iter().any(|name| claim.allows(name)) => {
            miss.why = phrase!(
                "{} (it cites {cited})",
                "{:#} (source citée : {cited})",
                miss.why
            );
            Err(miss)
        }
        Some(Ok(anchor)) => Ok(anchor),
        _ => {
            let names = names.join(", ");
            let why = phrase!(
                "cites {cited}, which is not one of the sources searched: {names}",
                "cite {cited}, qui n'est pas parmi les sources lues : {names}"
            );
            Err(Miss::new(&UNANCHORED, why, None))
        }
    }
}

/// A formula does not free a `total` from its role: where a document states one, it must be that.
fn work_out(claims: &Claims, documents: &[DocumentSearch], found: &mut [Found]) {
    for &index in &claims.derived {
        let Some(claim) = claims.fields.get(index) else {
            continue;
        };
        let Some(formula) = &claim.formula else {
            continue;
        };

        let worked_out = derived::check(claim, formula, &claims.fields, found);
        let is_stated = |role| documents.iter().any(|document| document.states(role));
        if let Some(found) = found.get_mut(index)
            && (found.is_ok() || worked_out.is_err() || !claim.role.is_some_and(is_stated))
        {
            *found = worked_out;
        }
    }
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
        if claim.value.is_none() || claim.formula.is_some() {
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
            phrase!(
                "cannot be read as {kind}: {ambiguous}",
                "se lit de deux façons : écrivez la date sous la forme AAAA-MM-JJ"
            )
        }
        _ => phrase!(
            "cannot be read as {kind}",
            "ne se lit pas comme une valeur de type `{kind}`"
        ),
    };
    Miss::new(&MALFORMED, why, None)
}
