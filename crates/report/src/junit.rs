use std::io::{self, Write};

use gate_core::{Mode, Report, Severity, Verdict};
use quick_xml::{Writer, events::BytesText};

use crate::{groups, text::visible, words};

/// One per rule that was raised, and one for the verdict.
struct Case {
    name: String,
    /// `failure`, `error` or `skipped`.
    result: Option<&'static str>,
    message: String,
    lines: Vec<String>,
}

pub(crate) fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.create_element("testsuites")
        .with_attribute(("name", "gate"))
        .write_inner_content(|xml| reports.iter().try_for_each(|report| suite(report, xml)))?;
    writeln!(xml.get_mut())
}

fn cases(report: &Report) -> Vec<Case> {
    let result = match (report.mode, report.verdict()) {
        (Mode::Off | Mode::Shadow, _) => Some("skipped"),
        (_, Verdict::Pass | Verdict::Flag) => None,
        (_, Verdict::Pending | Verdict::Fail) => Some("failure"),
        (_, Verdict::Error) => Some("error"),
    };
    let conclusion = words::conclusion(report);
    let mut cases = vec![Case {
        name: "verdict".to_owned(),
        result,
        message: conclusion.clone(),
        lines: vec![conclusion],
    }];
    for group in groups::of(report)
        .iter()
        .filter(|group| !group.acknowledged)
    {
        let mut lines: Vec<String> = group
            .findings
            .iter()
            .map(|found| format!("{}: {}", found.location, found.message))
            .collect();
        lines
            .extend((group.unlisted() > 0).then(|| words::unlisted(group.unlisted(), report.lang)));
        lines.extend(group.findings.first().map(|first| first.help.clone()));
        cases.push(Case {
            name: group.rule.to_owned(),
            result: (groups::effective(group.severity, report) == Severity::Error)
                .then_some("failure"),
            message: group
                .findings
                .first()
                .map(|first| first.message.clone())
                .unwrap_or_default(),
            lines,
        });
    }
    cases
}

fn suite(report: &Report, xml: &mut Writer<&mut dyn Write>) -> io::Result<()> {
    let (cases, gate) = (cases(report), visible(&report.gate));
    let count = |result| {
        cases
            .iter()
            .filter(|case| case.result == Some(result))
            .count()
    };
    let counts = [
        ("tests", cases.len()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
    ];
    let counts = counts.map(|(name, count)| (name, count.to_string()));
    xml.create_element("testsuite")
        .with_attribute(("name", gate.as_str()))
        .with_attributes(counts.iter().map(|(name, count)| (*name, count.as_str())))
        .write_inner_content(|xml| {
            cases
                .iter()
                .try_for_each(|case| test_case(&gate, case, xml))
        })
        .map(drop)
}

fn test_case(gate: &str, case: &Case, xml: &mut Writer<&mut dyn Write>) -> io::Result<()> {
    let (name, message) = (visible(&case.name), visible(&case.message));
    let text = case
        .lines
        .iter()
        .map(|line| format!("- {}", visible(line)))
        .collect::<Vec<_>>()
        .join("\n");
    let body = |xml: &mut Writer<&mut dyn Write>| {
        let element = xml.create_element(case.result.unwrap_or("system-out"));
        element
            .with_attributes(case.result.map(|_| ("message", message.as_str())))
            .write_text_content(BytesText::new(&text))
            .map(drop)
    };
    xml.create_element("testcase")
        .with_attributes([("classname", gate), ("name", &name)])
        .write_inner_content(body)
        .map(drop)
}
