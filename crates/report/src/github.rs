//! GitHub Actions workflow commands: `::error file=a.txt,line=3,title=fec/date::what is wrong`.

use std::io::{self, Write};

use gate_core::{Finding, Report, Severity, Verdict};

use crate::{groups, text::visible, words};

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    for report in reports {
        for finding in &report.outcome.findings {
            let command = command(groups::effective(finding.severity, report));
            writeln!(
                out,
                "::{command} {}::{}",
                properties(finding),
                body(finding)
            )?;
        }

        let command = command(match report.verdict() {
            Verdict::Pass => Severity::Info,
            Verdict::Flag => Severity::Warning,
            Verdict::Pending | Verdict::Fail | Verdict::Error => Severity::Error,
        });
        let conclusion = escape_data(&words::conclusion(report));
        writeln!(out, "::{command} title=gate::{conclusion}")?;
    }
    Ok(())
}

fn properties(finding: &Finding) -> String {
    let at = &finding.location;
    let mut properties = Vec::new();
    if let Some(file) = &at.artifact {
        properties.push(format!("file={}", escape_property(file)));
    }
    if let Some(line) = at.line {
        properties.push(format!("line={line}"));
    }
    if let Some(column) = at.column {
        properties.push(format!("col={column}"));
    }
    properties.push(format!("title={}", escape_property(&finding.rule)));
    properties.join(",")
}

/// The message, then the help, or the reason if the finding is acknowledged.
fn body(finding: &Finding) -> String {
    let advice = finding.acknowledged.as_ref().unwrap_or(&finding.help);
    let lines: Vec<String> = [&finding.message, advice]
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(|line| escape_data(line))
        .collect();
    lines.join("%0A")
}

fn command(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    }
}

fn escape_data(text: &str) -> String {
    visible(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
