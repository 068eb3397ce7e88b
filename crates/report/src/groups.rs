use std::{cmp::Reverse, collections::BTreeMap};

use gate_core::{Finding, Report, Severity};

/// The findings of one rule that are open, or those that are acknowledged.
pub(crate) struct Group<'a> {
    pub(crate) rule: &'a str,
    pub(crate) severity: Severity,
    pub(crate) acknowledged: bool,
    pub(crate) findings: Vec<&'a Finding>,
    /// How many faults there are, with those past the cap.
    pub(crate) total: u64,
}

impl<'a> Group<'a> {
    fn starting_with(finding: &'a Finding, report: &Report) -> Self {
        let count_in = |counts: &BTreeMap<String, u64>| counts.get(&finding.rule).copied();
        let all = count_in(&report.outcome.counts).unwrap_or(0);
        let excused = count_in(&report.outcome.acknowledged).unwrap_or(0);

        let acknowledged = finding.acknowledged.is_some();
        Self {
            rule: &finding.rule,
            severity: finding.severity,
            acknowledged,
            findings: vec![finding],
            total: if acknowledged {
                excused
            } else {
                all.saturating_sub(excused)
            },
        }
    }

    /// How many faults no listed finding stands for.
    pub(crate) fn unlisted(&self) -> u64 {
        let mut left = self.total;
        for finding in &self.findings {
            left = left.saturating_sub(finding.occurrences);
        }
        left
    }
}

/// The gravest first, then by first appearance.
pub(crate) fn of(report: &Report) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut indices = BTreeMap::new();
    for finding in &report.outcome.findings {
        let key = (&finding.rule, finding.acknowledged.is_some());
        let index = *indices.entry(key).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => {
                group.severity = group.severity.max(finding.severity);
                group.findings.push(finding);
            }
            None => groups.push(Group::starting_with(finding, report)),
        }
    }
    groups.sort_by_key(|group| (Reverse(group.severity), group.acknowledged));
    groups
}

/// The severity that a CI should act on: an advisory gate's errors halt nothing.
pub(crate) fn effective(severity: Severity, report: &Report) -> Severity {
    if report.verdict().proceeds() {
        severity.min(Severity::Warning)
    } else {
        severity
    }
}
