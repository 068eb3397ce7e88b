//! Sets every claim against every source. Nothing here does I/O.

use std::collections::BTreeMap;

use gate_core::{Context, Finding, GateError, Location, Severity};
use gate_values::{DateError, read_date};

use crate::{
    Content, Source,
    anchor::{self, Anchor, Evidence, Miss},
    claims::Claim,
    corroborate,
    in_document::{self, Reading},
    in_statement,
    role::Role,
    rules::*,
    value::{Kind, Value},
};

const LONGEST_QUOTE: usize = 200;

pub(crate) struct Judgement {
    /// One for each claim.
    pub found: Vec<anchor::Finding>,
    disagreements: Vec<Finding>,
}

/// Text beats OCR, a label in one source beats the lack of one in another, and a miss that saw the value says most.
fn rank(found: &anchor::Finding) -> (u8, bool) {
    match found {
        Ok(anchor) => (if anchor.is_unlabelled { 2 } else { 4 }, anchor.evidence != Evidence::Ocr),
        Err(miss)
            if miss.rule.id == MISPLACED.id && miss.seen.as_ref().is_some_and(|seen| seen.transaction.is_none()) =>
        {
            (3, true)
        }
        Err(miss) => (u8::from(miss.seen.is_some()), !miss.candidates.is_empty()),
    }
}

pub(crate) fn judge(claims: &[Claim], sources: &[Source], cx: &Context) -> Result<Judgement, GateError> {
    let documents = Vec::from_iter(sources.iter().filter_map(|source| Some((source, source.document()?))));
    let statements = sources.iter().filter_map(|source| {
        if let Content::Statement(statement) = &source.content { Some((source, statement)) } else { None }
    });
    let sheets = Vec::from_iter(documents.iter().map(|(_, document)| in_document::sheets(document)));
    let readings = Vec::from_iter(
        documents.iter().zip(&sheets).map(|((source, document), sheets)| Reading::new(source, document, sheets)),
    );
    // What the bank says now outranks any saved copy.
    let has_feed = statements.clone().any(|(source, _)| source.is_fresh);
    let statements = Vec::from_iter(statements.filter(|(source, _)| source.is_fresh || !has_feed));
    let entries =
        Vec::from_iter(statements.iter().flat_map(|(source, statement)| in_statement::entries(source, statement)));

    let mut named = claims.iter().map(|claim| &claim.group).filter(|group| !group.is_empty());
    let has_groups = named.next().is_some_and(|first| named.any(|other| other != first));
    let mut tries = Vec::from_iter(claims.iter().map(|_| Vec::new()));
    let mut groups = BTreeMap::<&str, (Vec<usize>, Vec<&Claim>)>::new();
    for ((rank, claim), tries) in claims.iter().enumerate().zip(&mut tries) {
        cx.checkpoint(rank as u64, claims.len() as u64)?;
        let Some(value) = &claim.value else { continue };
        tries.extend(readings.iter().map(|reading| reading.find(claim, value)));
        if let Some(balance) =
            statements.iter().find_map(|(source, statement)| in_statement::balance(claim, source, statement))
        {
            tries.push(Ok(balance));
        } else if in_statement::is_balance(claim) && !statements.is_empty() {
            tries.push(Err(Miss::of(&UNANCHORED, "is no opening or closing balance of the statement", None)));
        } else if !statements.is_empty() && (claim.role.is_none() || readings.is_empty()) {
            let (ranks, group) = groups.entry(if has_groups { &claim.group } else { "" }).or_default();
            ranks.push(rank);
            group.push(claim);
        }
    }
    for (ranks, group) in groups.values() {
        cx.checkpoint(0, 0)?;
        for (rank, found) in ranks.iter().zip(in_statement::find(group, &entries)) {
            tries.get_mut(*rank).into_iter().for_each(|tries| tries.insert(0, found.clone()));
        }
    }
    let best = |(claim, tries): (&Claim, Vec<anchor::Finding>)| {
        let malformed = || {
            let why = match read_date(&claim.written, None) {
                Err(ambiguous @ DateError::Ambiguous) if claim.kind == Kind::Date => format!(": {ambiguous}"),
                _ => String::new(),
            };
            let kind = serde_json::json!(claim.kind);
            Err(Miss::of(&MALFORMED, format!("cannot be read as {}{why}", kind.as_str().unwrap_or_default()), None))
        };
        tries.into_iter().rev().max_by_key(rank).unwrap_or_else(malformed)
    };
    let mut found = Vec::from_iter(claims.iter().zip(tries).map(best));
    let disagreements = readings.iter().flat_map(|reading| corroborate::check(reading, claims, &mut found)).collect();
    Ok(Judgement { found, disagreements })
}

fn shortened(text: &str) -> String {
    gate_core::shortened(text, LONGEST_QUOTE)
}

impl Judgement {
    pub(crate) fn findings(&self, claims: &[Claim], sources: &[Source], require_fresh: bool) -> Vec<Finding> {
        let mut findings = self.disagreements.clone();
        for (claim, found) in claims.iter().zip(&self.found) {
            let about = |rule, words: &str, at: Location| {
                Finding::new(rule, format!("{}: {} {words}", claim.name, shortened(&claim.written))).at(at)
            };
            match found {
                Ok(anchor) => {
                    let doubts = [
                        (anchor.evidence == Evidence::Ocr, &OCR, "was recognised in a picture".to_owned()),
                        (anchor.is_order_open, &DAY_ORDER, format!("is one of two readings of \"{}\"", anchor.quote)),
                        (anchor.is_pending, &PENDING, "is in a transaction that is pending or was declined".to_owned()),
                    ];
                    findings.extend(
                        doubts
                            .iter()
                            .filter(|doubt| doubt.0)
                            .map(|(_, rule, words)| about(rule, words, anchor.location())),
                    );
                }
                Err(miss) => {
                    let shown = |near: &Anchor| {
                        format!(
                            "\"{}\"{}",
                            near.quote,
                            near.place().map(|place| format!(" ({place})")).unwrap_or_default()
                        )
                    };
                    let near = Vec::from_iter(miss.candidates.iter().map(shown)).join(", ");
                    let words =
                        if near.is_empty() { miss.why.clone() } else { format!("{}; nearest: {near}", miss.why) };
                    findings.push(about(
                        miss.rule,
                        &words,
                        miss.seen.as_ref().map_or_else(|| claim.at.clone(), Anchor::location),
                    ));
                }
            }
            if claim.value.as_ref().is_some_and(Value::is_bad_iban) {
                findings.push(about(
                    &IBAN_CHECKSUM,
                    "is not a valid IBAN",
                    found.as_ref().map_or_else(|_| claim.at.clone(), Anchor::location),
                ));
            }
        }
        findings.extend(totals_differ(claims));
        findings.extend(sources.iter().flat_map(|source| about_source(source, require_fresh, &self.found)));
        findings
    }
}

fn totals_differ(claims: &[Claim]) -> Option<Finding> {
    let amount = |role| {
        claims.iter().find_map(|claim| {
            if let (true, Some(Value::Amount(amount, _))) = (claim.role == Some(role), &claim.value) {
                Some((amount.abs(), claim))
            } else {
                None
            }
        })
    };
    let ((total, claim), (net, _), (vat, _)) = (amount(Role::Total)?, amount(Role::Net)?, amount(Role::Vat)?);
    let sum = net.clone() + &vat;
    (sum != total).then(|| {
        Finding::new(&TOTALS_DIFFER, format!("{net} + {vat} is {sum}, and the total is {total}")).at(claim.at.clone())
    })
}

fn about_source(source: &Source, require_fresh: bool, found: &[anchor::Finding]) -> Vec<Finding> {
    let whole = || Location::new(&source.name);
    let mut findings = Vec::from_iter(source.unread.iter().map(|why| Finding::new(&UNREAD, why).at(whole())));
    match &source.content {
        Content::Document(document) => {
            findings.extend(
                document
                    .embedded_fault
                    .iter()
                    .map(|why| Finding::new(&UNREAD, format!("the embedded XML was not read: {why}")).at(whole())),
            );
            findings.extend(document.hidden.iter().map(|hidden| {
                let mut at = whole();
                (at.page, at.bounds) = hidden.place.map(|(page, bounds)| (page, anchor::rounded(bounds))).unzip();
                Finding::new(&HIDDEN_TEXT, format!("\"{}\" cannot be seen: {}", shortened(&hidden.text), hidden.reason))
                    .at(at)
            }));
        }
        Content::Statement(_)
            if !source.is_fresh && found.iter().flatten().any(|anchor| anchor.source == source.name) =>
        {
            let mut finding =
                Finding::new(&NOT_FRESH, "this statement was not pulled from the bank for this check").at(whole());
            finding.severity = if require_fresh { Severity::Error } else { finding.severity };
            findings.push(finding);
        }
        Content::Statement(_) => {}
    }
    findings
}
