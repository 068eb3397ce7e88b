//! Words the results of a search as findings.

use gate_core::{Finding, Findings, Lang, Location, Phrase, Rule, Severity, phrase};
use gate_documents::Document;
use gate_values::Amount;

use crate::{
    Content, Source,
    anchor::{self, Anchor, Evidence, Found, Miss},
    claims::{Claim, Claims},
    drafts::DraftClaims,
    reader_notes,
    role::Role,
    rules::*,
    search::Results,
    value::Value,
};

const LONGEST_QUOTE: usize = 200;

pub(crate) fn add(
    findings: &mut Findings,
    results: &Results,
    claims: &Claims,
    sources: &[Source],
    require_fresh: bool,
) {
    for disagreement in &results.disagreements {
        findings.push(disagreement.clone());
    }
    if claims.drafts.is_empty() {
        add_for_claims(findings, &claims.fields, &results.found);
    }
    for draft in &claims.drafts {
        let own = claims.fields.get(draft.range.clone()).unwrap_or_default();
        let found = results.found.get(draft.range.clone()).unwrap_or_default();
        match without_source(draft, own, found) {
            Some(finding) => findings.push(finding),
            None => add_for_claims(findings, own, found),
        }
    }

    for source in sources {
        for why in &source.unread {
            findings.push(
                Finding::new(&UNREAD, reader_notes::worded(why)).at(Location::new(&source.name)),
            );
        }

        let mut anchors = results.found.iter().flatten();
        match &source.content {
            Content::Document(document) => {
                add_for_document(findings, &source.name, document);
                if document.may_look_different
                    && let Some(anchor) = anchors.find(|anchor| anchor.source == source.name)
                {
                    let message = phrase!(
                        "values anchor in a page whose scripts or linked sheets were not applied",
                        "des valeurs figurent dans une page dont les scripts ou les styles liés sont ignorés"
                    );
                    findings.push(Finding::new(&UNRENDERED, message).at(anchor.location()));
                }
            }
            Content::Statement(_) => {
                if !source.is_fresh && anchors.any(|anchor| anchor.source == source.name) {
                    findings.push(not_fresh(&source.name, require_fresh));
                }
            }
        }
    }
}

/// If no source shows a draft's supplier, nor its number, its other misses have that one cause.
fn without_source(draft: &DraftClaims, claims: &[Claim], found: &[Found]) -> Option<Finding> {
    let is_unseen = |found: &Found| found.as_ref().is_err_and(|miss| miss.seen.is_none());
    let supplier = claims.first()?;
    if supplier.value.is_none() || !found.iter().take(2).all(is_unseen) {
        return None;
    }

    let name = gate_core::shortened(&supplier.written, LONGEST_QUOTE);
    let message = phrase!(
        "{}: neither it nor {name} is in the source",
        "{} : ni cette pièce ni {name} ne figure dans les sources",
        draft.title
    );
    let finding = Finding::new(&UNANCHORED, message).at(supplier.location.clone());
    Some(finding.help(phrase!(
        "Give the document that it was drafted from as a source.",
        "Donnez en source la pièce d'où vient cette saisie."
    )))
}

fn add_for_claims(findings: &mut Findings, claims: &[Claim], found: &[Found]) {
    for (claim, found) in claims.iter().zip(found) {
        add_for_claim(findings, claim, found);
    }
    if let Some(finding) = totals_differ(claims) {
        findings.push(finding);
    }
}

fn add_for_claim(findings: &mut Findings, claim: &Claim, found: &Found) {
    let mut add = |rule: &Rule, predicate: Phrase, anchor: Option<&Anchor>| {
        let value = gate_core::shortened(&claim.written, LONGEST_QUOTE);
        let message = if value.is_empty() && claim.draft.is_some() {
            phrase!("{} {predicate}", "{:#} {predicate:#}", claim.label())
        } else {
            phrase!(
                "{}: {value} {predicate}",
                "{:#} : {value} {predicate:#}",
                claim.label()
            )
        };
        let location = anchor.map_or_else(|| claim.location.clone(), Anchor::location);
        findings.push(Finding::new(rule, message).at(location));
    };

    match found {
        Ok(anchor) => {
            if anchor.evidence == Evidence::Ocr {
                add(
                    &OCR,
                    phrase!(
                        "was recognised in a picture",
                        "provient de la lecture d'une image"
                    ),
                    Some(anchor),
                );
            }
            if anchor.is_role_unconfirmed && !anchor.corroborated {
                let predicate = phrase!(
                    "is in the source, with no label that says what it is",
                    "figure dans la pièce, sans libellé qui dise à quel titre"
                );
                add(&ROLE_UNCONFIRMED, predicate, Some(anchor));
            }
            if anchor.is_pending {
                let predicate = phrase!(
                    "is in a transaction that is pending or was declined",
                    "figure dans une opération en attente ou refusée"
                );
                add(&PENDING, predicate, Some(anchor));
            }
        }
        Err(miss) => add(miss.rule, explain(miss), miss.seen.as_ref()),
    }

    if claim.value.as_ref().is_some_and(Value::is_bad_iban) {
        add(
            &IBAN_CHECKSUM,
            phrase!("is not a valid IBAN", "n'est pas un IBAN valide"),
            found.as_ref().ok(),
        );
    }
}

/// Such as `is not in the source; nearest: "Total 120,00" (line 7)`.
fn explain(miss: &Miss) -> Phrase {
    if miss.candidates.is_empty() {
        return miss.why.clone();
    }

    let describe = |candidate: &Anchor| match candidate.position() {
        Some(position) => phrase!(
            "\"{}\" ({position})",
            "« {} » ({position:#})",
            candidate.quote
        ),
        None => phrase!("\"{}\"", "« {} »", candidate.quote),
    };
    let nearest = Vec::from_iter(miss.candidates.iter().map(describe));
    phrase!(
        "{}; nearest: {}",
        "{:#} ; au plus près : {:#}",
        miss.why,
        Phrase::join(&nearest, ", ")
    )
}

fn totals_differ(claims: &[Claim]) -> Option<Finding> {
    let (total, claim) = claimed_amount(claims, Role::Total)?;
    let (net, _) = claimed_amount(claims, Role::Net)?;
    let (vat, _) = claimed_amount(claims, Role::Vat)?;

    let sum = net.clone() + &vat;
    if sum == total {
        return None;
    }
    let english = format!("{net} + {vat} is {sum}, and the total is {total}");
    let [net, vat, sum, total] = [net, vat, sum, total].map(|amount| Lang::Fr.number(amount));
    let french = format!("{net} + {vat} font {sum}, et le total est {total}");
    let message = Phrase::new(english, french);
    Some(Finding::new(&TOTALS_DIFFER, message).at(claim.location.clone()))
}

/// The first that has the role, without its sign.
fn claimed_amount(claims: &[Claim], role: Role) -> Option<(Amount, &Claim)> {
    claims.iter().find_map(|claim| match &claim.value {
        Some(Value::Amount(amount, _)) if claim.role == Some(role) => Some((amount.abs(), claim)),
        _ => None,
    })
}

fn add_for_document(findings: &mut Findings, name: &str, document: &Document) {
    if let Some(why) = &document.embedded_fault {
        let why = reader_notes::worded(why);
        let message = phrase!(
            "the embedded XML was not read: {why}",
            "le XML intégré n'a pas été lu : {why:#}"
        );
        findings.push(Finding::new(&UNREAD, message).at(Location::new(name)));
    }

    for hidden in &document.hidden {
        let mut location = Location::new(name);
        if let Some((page, bounds)) = hidden.place {
            location.page = Some(page);
            location.bounds = Some(anchor::rounded(bounds));
        }
        let text = gate_core::shortened(&hidden.text, LONGEST_QUOTE);
        let message = phrase!(
            "\"{text}\" cannot be seen: {}",
            "« {text} » est invisible : {:#}",
            reader_notes::worded(hidden.reason)
        );
        findings.push(Finding::new(&HIDDEN_TEXT, message).at(location));
    }
}

fn not_fresh(name: &str, require_fresh: bool) -> Finding {
    let message = phrase!(
        "this statement was not pulled from the bank for this check",
        "ce relevé n'a pas été demandé à la banque pour ce contrôle"
    );
    let mut finding = Finding::new(&NOT_FRESH, message).at(Location::new(name));
    if require_fresh {
        finding.severity = Severity::Error;
    }
    finding
}
