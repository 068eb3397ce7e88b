use gate_core::{Mode, Outcome, Report, Verdict};

/// What the caller is told of a report that was made as if enforced.
pub(crate) fn apply(mode: Mode, mut report: Report) -> Report {
    report.mode = mode;
    match mode {
        Mode::Advisory if !report.verdict().proceeds() => {
            report.enforced_verdict = Some(report.verdict());
            report.outcome.verdict = Verdict::Flag;
            report.outcome.retryable = false;
        }
        Mode::Enforce | Mode::Advisory => {}
        Mode::Shadow | Mode::Off => {
            report.outcome = Outcome::bare(Verdict::Pass);
            report.error = None;
        }
    }
    report
}
