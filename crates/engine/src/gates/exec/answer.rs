//! What a program printed: read, cleared of secrets, and made an outcome.

use gate_core::{Event, Finding, Findings, Outcome, Verdict, phrase};
use gate_process::Finished;
use gate_secrets::{MASK, Secrets, fingerprint};
use gate_values::text;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{FAILED, FLAGGED};

#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    verdict: Verdict,
    #[serde(default)]
    retryable: bool,
    feedback: Option<String>,
    error: Option<String>,
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    summary: Map<String, Value>,
    #[serde(default)]
    events: Vec<Event>,
}

impl Answer {
    /// An error is worded to follow the program's name.
    pub(super) fn read(finished: &Finished) -> Result<Self, String> {
        let status = finished.status;
        let output = text::decode(&finished.output)
            .map_err(|error| format!("printed no report: {error}"))?;
        let answer: Self = serde_json::from_str(&output)
            .map_err(|error| format!("printed no report ({status}): {error}"))?;

        let verdict = answer.verdict;
        if verdict == Verdict::Error {
            let reason = answer.error.as_deref().unwrap_or("it gave no reason");
            return Err(format!("could not check: {reason}"));
        }
        if !status.success() && status.code() != Some(verdict.exit_code().into()) {
            return Err(format!("answered `{verdict}`, then ended with {status}"));
        }
        Ok(answer)
    }

    /// The answer is recorded, and a program may quote a secret that it was given or has found.
    pub(super) fn masked(mut self, mut secrets: Secrets) -> Self {
        secrets.learn_value(&json!(self));
        for text in self.feedback.iter_mut().chain(&mut self.error) {
            mask(text, &secrets);
        }
        for finding in &mut self.findings {
            mask_finding(finding, &secrets);
        }
        secrets.mask_fields(&mut self.summary);
        for event in &mut self.events {
            secrets.mask_fields(&mut event.fields);
        }
        self
    }

    pub(super) fn into_outcome(self, mut findings: Findings) -> Outcome<Event> {
        if let Some(finding) = self.finding_for_bare_verdict() {
            findings.push(finding);
        }
        for finding in self.findings {
            findings.push(as_own_finding(finding));
        }

        let mut outcome = Outcome::from(findings);
        if self.verdict == Verdict::Pending {
            outcome = outcome.pending();
        } else if self.retryable {
            outcome = outcome.retryable();
        }
        if let Some(feedback) = self.feedback {
            outcome = outcome.feedback(feedback);
        }
        outcome.summary = self.summary;

        // So that a program cannot write another gate's events, or be found among them.
        for mut event in self.events {
            event.kind.insert_str(0, "Exec");
            event.keys.clear();
            outcome.events.push(event);
        }
        outcome
    }

    /// Findings alone set an outcome's verdict, so one is added if the program's fall short of its
    /// verdict.
    fn finding_for_bare_verdict(&self) -> Option<Finding> {
        let verdicts = self.findings.iter().map(|found| found.severity.verdict());
        let explained = verdicts.max().unwrap_or(Verdict::Pass);
        let rule = match self.verdict {
            Verdict::Fail if explained < Verdict::Fail => &FAILED,
            Verdict::Flag if explained < Verdict::Flag => &FLAGGED,
            _ => return None,
        };
        let message = match &self.feedback {
            Some(feedback) => feedback.into(),
            None => phrase!(
                "the program gave no reason",
                "le programme n'a pas donné de motif"
            ),
        };
        Some(Finding::new(rule, message))
    }
}

fn mask(text: &mut String, secrets: &Secrets) {
    *text = secrets.mask(text).into_owned();
}

/// Two leaked keys read the same once they are masked, and acknowledging one must not acknowledge
/// the next. So such a finding keeps a fingerprint of its words in `id`.
fn mask_finding(finding: &mut Finding, secrets: &Secrets) {
    finding.id.clear();
    if !secrets.find(&finding.message).is_empty() {
        let path = finding.location.artifact.as_deref();
        let file = path.and_then(|path| path.rsplit(['/', '\\']).next());
        let identity = json!([file, finding.location.pointer, finding.message]);
        finding.id = fingerprint(&identity.to_string());
    }

    mask(&mut finding.message, secrets);
    mask(&mut finding.help, secrets);
    if let Some(excerpt) = &mut finding.excerpt
        && !secrets.find(&excerpt.text).is_empty()
    {
        mask(&mut excerpt.text, secrets);
        excerpt.mark = None;
    }
}

/// The rule `todo` becomes `exec/todo`.
fn as_own_finding(mut finding: Finding) -> Finding {
    if !finding.rule.starts_with("exec/") {
        finding.rule.insert_str(0, "exec/");
    }
    finding.occurrences = finding.occurrences.max(1);

    let fingerprint = std::mem::take(&mut finding.id);
    if finding.message.contains(MASK) && !fingerprint.is_empty() {
        finding.identified_by(fingerprint)
    } else {
        finding
    }
}
