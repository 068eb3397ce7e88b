//! JUnit XML: a suite for each report, with a case for its verdict and one for each rule raised.

use std::io::{self, Write};

use gate_core::{Mode, Report, Severity, Verdict};
use quick_xml::{Writer, events::BytesText};

use crate::{
    groups::{self, Group},
    text::visible,
    words,
};

type Xml<'a> = Writer<&'a mut dyn Write>;

struct Case {
    name: String,
    status: Status,
    message: String,
    lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

impl Status {
    /// The element that holds a case's text.
    fn element(self) -> &'static str {
        match self {
            Self::Passed => "system-out",
            Self::Failure => "failure",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }
}

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.create_element("testsuites")
        .with_attribute(("name", "gate"))
        .write_inner_content(|xml| {
            for report in reports {
                write_suite(report, xml)?;
            }
            Ok(())
        })?;
    writeln!(xml.get_mut())
}

fn write_suite(report: &Report, xml: &mut Xml<'_>) -> io::Result<()> {
    let mut cases = vec![verdict_case(report)];
    for group in groups::of(report) {
        if !group.acknowledged {
            cases.push(rule_case(&group, report));
        }
    }

    let gate = visible(&report.gate);
    let count = |status| {
        let with_status = cases.iter().filter(|case| case.status == status);
        with_status.count().to_string()
    };
    xml.create_element("testsuite")
        .with_attribute(("name", gate.as_str()))
        .with_attribute(("tests", cases.len().to_string().as_str()))
        .with_attribute(("failures", count(Status::Failure).as_str()))
        .with_attribute(("errors", count(Status::Error).as_str()))
        .with_attribute(("skipped", count(Status::Skipped).as_str()))
        .write_inner_content(|xml| {
            for case in &cases {
                write_case(&gate, case, xml)?;
            }
            Ok(())
        })?;
    Ok(())
}

fn verdict_case(report: &Report) -> Case {
    let status = match (report.mode, report.verdict()) {
        (Mode::Off | Mode::Shadow, _) => Status::Skipped,
        (_, Verdict::Pass | Verdict::Flag) => Status::Passed,
        (_, Verdict::Pending | Verdict::Fail) => Status::Failure,
        (_, Verdict::Error) => Status::Error,
    };
    let conclusion = words::conclusion(report);
    Case {
        name: "verdict".to_owned(),
        status,
        message: conclusion.clone(),
        lines: vec![conclusion],
    }
}

fn rule_case(group: &Group<'_>, report: &Report) -> Case {
    let status = match groups::effective(group.severity, report) {
        Severity::Error => Status::Failure,
        Severity::Warning | Severity::Info => Status::Passed,
    };

    let mut lines = Vec::new();
    for finding in &group.findings {
        lines.push(format!("{}: {}", finding.location, finding.message));
    }
    if group.unlisted() > 0 {
        lines.push(words::unlisted(group.unlisted(), report.lang));
    }

    let first = group.findings.first();
    if let Some(first) = first {
        lines.push(first.help.clone());
    }
    Case {
        name: group.rule.to_owned(),
        status,
        message: first.map(|first| first.message.clone()).unwrap_or_default(),
        lines,
    }
}

fn write_case(gate: &str, case: &Case, xml: &mut Xml<'_>) -> io::Result<()> {
    let lines: Vec<String> = case
        .lines
        .iter()
        .map(|line| format!("- {}", visible(line)))
        .collect();

    xml.create_element("testcase")
        .with_attributes([("classname", gate), ("name", &visible(&case.name))])
        .write_inner_content(|xml| {
            let mut element = xml.create_element(case.status.element());
            if case.status != Status::Passed {
                element = element.with_attribute(("message", visible(&case.message).as_str()));
            }
            element.write_text_content(BytesText::new(&lines.join("\n")))?;
            Ok(())
        })?;
    Ok(())
}
