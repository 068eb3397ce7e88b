use std::io::{self, Write};

use gate_core::{Report, Severity, Verdict};

use crate::{groups, text::visible, words};

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    for report in reports {
        for finding in &report.outcome.findings {
            let at = &finding.location;
            let number = |number: Option<u64>| number.map(|number| number.to_string());
            let properties = [
                ("file", at.artifact.clone()),
                ("line", number(at.line)),
                ("col", number(at.column)),
                ("title", Some(finding.rule.clone())),
            ];
            let properties: Vec<String> = properties
                .iter()
                .filter_map(|(name, value)| Some(format!("{name}={}", property(value.as_ref()?))))
                .collect();
            let lines = [
                &finding.message,
                finding.acknowledged.as_ref().unwrap_or(&finding.help),
            ];
            let lines: Vec<String> = lines
                .iter()
                .filter(|line| !line.is_empty())
                .map(|line| data(line))
                .collect();
            writeln!(
                out,
                "::{} {}::{}",
                command(groups::effective(finding.severity, report)),
                properties.join(","),
                lines.join("%0A")
            )?;
        }
        let severity = match report.verdict() {
            Verdict::Pass => Severity::Info,
            Verdict::Flag => Severity::Warning,
            Verdict::Pending | Verdict::Fail | Verdict::Error => Severity::Error,
        };
        writeln!(
            out,
            "::{} title=gate::{}",
            command(severity),
            data(&words::conclusion(report))
        )?;
    }
    Ok(())
}

fn command(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    }
}

fn data(text: &str) -> String {
    visible(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
