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

impl Group<'_> {
    /// How many faults no listed finding stands for.
    pub(crate) fn unlisted(&self) -> u64 {
        self.findings.iter().fold(self.total, |left, finding| {
            left.saturating_sub(finding.occurrences)
        })
    }
}

/// The gravest first, then by first appearance.
pub(crate) fn of(report: &Report) -> Vec<Group<'_>> {
    let (mut groups, mut ranks) = (Vec::<Group<'_>>::new(), BTreeMap::new());
    for finding in &report.outcome.findings {
        let (rule, acknowledged) = (finding.rule.as_str(), finding.acknowledged.is_some());
        let rank = *ranks.entry((rule, acknowledged)).or_insert(groups.len());
        if let Some(group) = groups.get_mut(rank) {
            group.severity = group.severity.max(finding.severity);
            group.findings.push(finding);
            continue;
        }
        let [all, excused] = [&report.outcome.counts, &report.outcome.acknowledged]
            .map(|counts| counts.get(rule).map_or(0, |n| *n));
        let total = if acknowledged {
            excused
        } else {
            all.saturating_sub(excused)
        };
        groups.push(Group {
            rule,
            severity: finding.severity,
            acknowledged,
            findings: vec![finding],
            total,
        });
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
