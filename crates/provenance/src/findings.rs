//! A judgement, in words.

use gate_core::{Finding, Location, Severity};

use crate::{
    Content, Source,
    anchor::{self, Anchor, Evidence, Found},
    claims::Claim,
    judge::Judgement,
    role::Role,
    rules::*,
    value::Value,
};

const LONGEST_QUOTE: usize = 200;

fn shortened(text: &str) -> String {
    gate_core::shortened(text, LONGEST_QUOTE)
}

impl Judgement {
    pub(crate) fn findings(
        &self,
        claims: &[Claim],
        sources: &[Source],
        require_fresh: bool,
    ) -> Vec<Finding> {
        let mut findings = self.disagreements.clone();
        for (claim, found) in claims.iter().zip(&self.found) {
            let about = |rule, words: &str, at: Location| {
                Finding::new(
                    rule,
                    format!("{}: {} {words}", claim.name, shortened(&claim.written)),
                )
                .at(at)
            };
            match found {
                Ok(anchor) => {
                    let doubts = [
                        (
                            anchor.evidence == Evidence::Ocr,
                            &OCR,
                            "was recognised in a picture".to_owned(),
                        ),
                        (
                            anchor.is_order_open,
                            &DAY_ORDER,
                            format!("is one of two readings of \"{}\"", anchor.quote),
                        ),
                        (
                            anchor.is_pending,
                            &PENDING,
                            "is in a transaction that is pending or was declined".to_owned(),
                        ),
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
                            near.place()
                                .map(|place| format!(" ({place})"))
                                .unwrap_or_default()
                        )
                    };
                    let near = Vec::from_iter(miss.candidates.iter().map(shown)).join(", ");
                    let words = if near.is_empty() {
                        miss.why.clone()
                    } else {
                        format!("{}; nearest: {near}", miss.why)
                    };
                    findings.push(about(
                        miss.rule,
                        &words,
                        miss.seen
                            .as_ref()
                            .map_or_else(|| claim.at.clone(), Anchor::location),
                    ));
                }
            }
            if claim.value.as_ref().is_some_and(Value::is_bad_iban) {
                findings.push(about(
                    &IBAN_CHECKSUM,
                    "is not a valid IBAN",
                    found
                        .as_ref()
                        .map_or_else(|_| claim.at.clone(), Anchor::location),
                ));
            }
        }
        findings.extend(totals_differ(claims));
        findings.extend(
            sources
                .iter()
                .flat_map(|source| about_source(source, require_fresh, &self.found)),
        );
        findings
    }
}

fn totals_differ(claims: &[Claim]) -> Option<Finding> {
    let amount = |role| {
        claims.iter().find_map(|claim| {
            if let (true, Some(Value::Amount(amount, _))) = (claim.role == Some(role), &claim.value)
            {
                Some((amount.abs(), claim))
            } else {
                None
            }
        })
    };
    let ((total, claim), (net, _), (vat, _)) =
        (amount(Role::Total)?, amount(Role::Net)?, amount(Role::Vat)?);
    let sum = net.clone() + &vat;
    (sum != total).then(|| {
        Finding::new(
            &TOTALS_DIFFER,
            format!("{net} + {vat} is {sum}, and the total is {total}"),
        )
        .at(claim.at.clone())
    })
}

fn about_source(source: &Source, require_fresh: bool, found: &[Found]) -> Vec<Finding> {
    let whole = || Location::new(&source.name);
    let mut findings = Vec::from_iter(
        source
            .unread
            .iter()
            .map(|why| Finding::new(&UNREAD, why).at(whole())),
    );
    match &source.content {
        Content::Document(document) => {
            findings.extend(document.embedded_fault.iter().map(|why| {
                Finding::new(&UNREAD, format!("the embedded XML was not read: {why}")).at(whole())
            }));
            findings.extend(document.hidden.iter().map(|hidden| {
                let mut at = whole();
                (at.page, at.bounds) = hidden
                    .place
                    .map(|(page, bounds)| (page, anchor::rounded(bounds)))
                    .unzip();
                Finding::new(
                    &HIDDEN_TEXT,
                    format!(
                        "\"{}\" cannot be seen: {}",
                        shortened(&hidden.text),
                        hidden.reason
                    ),
                )
                .at(at)
            }));
        }
        Content::Statement(_)
            if !source.is_fresh
                && found
                    .iter()
                    .flatten()
                    .any(|anchor| anchor.source == source.name) =>
        {
            let mut finding = Finding::new(
                &NOT_FRESH,
                "this statement was not pulled from the bank for this check",
            )
            .at(whole());
            finding.severity = if require_fresh {
                Severity::Error
            } else {
                finding.severity
            };
            findings.push(finding);
        }
        Content::Statement(_) => {}
    }
    findings
}
