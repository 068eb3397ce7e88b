//! A report of the grants gate, as the caller of a tool needs it.

use std::fmt;

use gate_core::{Lang, Report, Verdict};
use gate_events::{
    approvals::{BY_APPROVER, BY_GRANT},
    summaries::{Requested, SummaryPart},
};
use serde::{Deserialize, Serialize};

use crate::{Decision, Grant, Tier};

const BY_TIER: &str = "tier:";

/// What becomes of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Authorization {
    /// It may run.
    Allow(Basis),
    /// It may not, for this reason.
    Deny(String),
    /// No rule speaks of it, and the user leaves such calls to the agent's own rules.
    LeftToAgent,
    /// It needs a person.
    Pending {
        /// The request that they can answer, if one was opened.
        request: Option<String>,
        /// What is uncovered, and what they can do.
        reason: String,
    },
}

/// A check that could not be made is a denial.
impl From<Report> for Authorization {
    fn from(report: Report) -> Self {
        let outcome = &report.outcome;
        let reason = report.error.as_ref().or(outcome.feedback.as_ref());
        let reason = reason.cloned().unwrap_or_default();

        match report.verdict() {
            Verdict::Pass => {
                let basis = Decided::of(outcome).map(|decided| decided.reason);
                Self::Allow(basis.unwrap_or_default())
            }
            Verdict::Pending if Delegated::of(outcome).is_ok() => Self::LeftToAgent,
            Verdict::Pending => Self::Pending {
                request: Requested::id_in(outcome),
                reason,
            },
            Verdict::Fail | Verdict::Flag => Self::Deny(reason),
            _ => Self::Deny(format!("the call could not be checked: {reason}")),
        }
    }
}

/// What decided a call. It reads `tier:T1`, `grant:ID,grant:ID` or `approver:NAME`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Basis(String);

impl Basis {
    /// The call's tier, which needs no grant.
    pub fn tier(tier: Tier) -> Self {
        Self(format!("{BY_TIER}{tier}"))
    }

    /// A person's answer.
    pub fn approver(name: &str) -> Self {
        Self(format!("{BY_APPROVER}{name}"))
    }

    pub(crate) fn rules<'a>(rules: impl IntoIterator<Item = &'a Grant>) -> Self {
        let ids: Vec<String> = rules
            .into_iter()
            .map(|rule| format!("{BY_GRANT}{}", rule.id))
            .collect();
        Self(ids.join(","))
    }

    /// Whether the call passed with neither a grant nor a person.
    pub fn is_tier(&self) -> bool {
        self.0.starts_with(BY_TIER)
    }

    /// For a report. The log's own form is English enough, as in `approver:ada`.
    pub(crate) fn in_words(&self, lang: Lang) -> String {
        if lang != Lang::Fr {
            return self.0.clone();
        }
        if let Some(name) = self.0.strip_prefix(BY_APPROVER) {
            return name.to_owned();
        }
        self.0
            .replace(BY_GRANT, "la règle ")
            .replace(BY_TIER, "son niveau, ")
    }

    /// Whether a person decided this very call.
    pub fn is_approver(&self) -> bool {
        self.0.starts_with(BY_APPROVER)
    }
}

/// From the text that the log holds.
impl From<&str> for Basis {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The summary of a check that passed or failed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Decided {
    /// The approval gate gives none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) outcome: Option<Decision>,
    pub(crate) reason: Basis,
}

impl SummaryPart for Decided {}

/// The summary of a call that is left to the agent's own rules.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Delegated {
    pub(crate) left_to_agent: bool,
}

impl SummaryPart for Delegated {}
