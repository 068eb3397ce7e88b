use std::{collections::BTreeMap, ops::Bound, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Finding, Lang, Rule, Severity, Verdict};

/// What the user has decided about findings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Policy {
    /// How many findings of one rule are kept. The rest are only counted.
    pub max_findings: usize,
    /// Severities by rule id, in place of the rules' own.
    pub severities: BTreeMap<String, Severity>,
    /// Reasons by finding id. These findings are shown, and no longer weigh on the verdict.
    #[serde(skip)]
    pub acknowledged: BTreeMap<String, String>,
    /// Whether the report will show pictures, which take time to draw.
    #[serde(skip)]
    pub pictures: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            max_findings: 100,
            severities: BTreeMap::new(),
            acknowledged: BTreeMap::new(),
            pictures: false,
        }
    }
}

impl Policy {
    fn severity(&self, rule: &str, default: Severity) -> Severity {
        self.severities.get(rule).copied().unwrap_or(default)
    }

    /// At least one finding of a rule is kept, or a failure would show no cause.
    fn cap(&self) -> usize {
        self.max_findings.max(1)
    }

    fn acknowledges_any(&self, rule: &Rule) -> bool {
        let prefix = format!("{}:", rule.id);
        let from_prefix = (Bound::Included(prefix.as_str()), Bound::Unbounded);
        let first = self.acknowledged.range::<str, _>(from_prefix).next();
        first.is_some_and(|(id, _)| id.starts_with(&prefix))
    }
}

/// Collects a check's findings under the user's [`Policy`]. It comes from
/// [`Context::findings`](crate::Context::findings).
///
/// The policy is applied here, before the cap: acknowledging the first hundred findings must not
/// hide the next.
#[derive(Debug)]
pub struct Findings {
    policy: Arc<Policy>,
    lang: Lang,
    kept: Vec<Finding>,
    tallies: BTreeMap<String, Tally>,
    worst: Severity,
}

#[derive(Debug, Default)]
struct Tally {
    open: Count,
    acknowledged: Count,
}

#[derive(Debug, Default)]
struct Count {
    kept: usize,
    total: u64,
}

impl Findings {
    pub(crate) fn new(policy: Arc<Policy>, lang: Lang) -> Self {
        Self {
            policy,
            lang,
            kept: Vec::new(),
            tallies: BTreeMap::new(),
            worst: Severity::Info,
        }
    }

    /// Adds a finding. Past the cap it is counted and dropped, so push in the order that a reader
    /// wants.
    pub fn push(&mut self, finding: Finding) {
        let mut finding = finding.with_id().in_language(self.lang);
        finding.acknowledged = self.policy.acknowledged.get(&finding.id).cloned();

        let tally = self.tallies.entry(finding.rule.clone()).or_default();
        let count = if finding.acknowledged.is_some() {
            finding.severity = Severity::Info;
            &mut tally.acknowledged
        } else {
            finding.severity = self.policy.severity(&finding.rule, finding.severity);
            &mut tally.open
        };

        self.worst = self.worst.max(finding.severity);
        count.total = count.total.saturating_add(finding.occurrences);
        if count.kept < self.policy.cap() {
            count.kept += 1;
            self.kept.push(finding);
        }
    }

    /// Whether further findings of this rule would only be counted. A gate that may raise millions
    /// can then skip building them, and call [`count`](Self::count).
    pub fn is_full(&self, rule: &Rule) -> bool {
        let kept = self.tallies.get(rule.id).map_or(0, |tally| tally.open.kept);
        kept >= self.policy.cap() && !self.policy.acknowledges_any(rule)
    }

    /// Counts findings of a rule that [`is_full`](Self::is_full).
    pub fn count(&mut self, rule: &Rule, more: u64) {
        if more == 0 {
            return;
        }
        self.worst = self.worst.max(self.policy.severity(rule.id, rule.severity));
        let tally = self.tallies.entry(rule.id.to_owned()).or_default();
        tally.open.total = tally.open.total.saturating_add(more);
    }

    /// The findings kept so far, for a gate that adds excerpts afterwards.
    pub fn kept_mut(&mut self) -> &mut [Finding] {
        &mut self.kept
    }

    /// The verdict that the findings so far call for.
    pub fn verdict(&self) -> Verdict {
        self.worst.verdict()
    }

    /// How many findings each rule has, kept or not.
    pub(crate) fn totals(&self) -> BTreeMap<String, u64> {
        self.by_rule(|tally| tally.open.total.saturating_add(tally.acknowledged.total))
    }

    pub(crate) fn acknowledged_totals(&self) -> BTreeMap<String, u64> {
        self.by_rule(|tally| tally.acknowledged.total)
    }

    fn by_rule(&self, total: fn(&Tally) -> u64) -> BTreeMap<String, u64> {
        self.tallies
            .iter()
            .map(|(rule, tally)| (rule.clone(), total(tally)))
            .filter(|(_, total)| *total > 0)
            .collect()
    }

    pub(crate) fn into_reading_order(mut self) -> Vec<Finding> {
        fn place(finding: &Finding) -> impl Ord {
            let at = &finding.location;
            (&at.artifact, at.page, at.line, at.column, &finding.rule)
        }

        self.kept.sort_by(|a, b| place(a).cmp(&place(b)));
        self.kept
    }
}
