use std::collections::BTreeMap;

use gate_core::{Finding, Location, Report, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use crate::{Options, groups, text::visible};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// One run for all reports, since code scanning refuses several runs of one tool.
pub(crate) fn log(reports: &[Report], options: &Options) -> Value {
    let findings = || {
        reports.iter().flat_map(|report| {
            report
                .outcome
                .findings
                .iter()
                .map(move |found| (report, found))
        })
    };
    let rules: BTreeMap<&str, Value> = findings()
        .map(|(report, found)| (found.rule.as_str(), rule(report, found, options)))
        .collect();
    let errors = reports
        .iter()
        .filter_map(|report| Some(format!("{}: {}", report.gate, report.error.as_ref()?)));
    let errors: Vec<Value> = errors
        .map(|error| json!({"level": "error", "message": message(&error)}))
        .collect();
    let checks = reports.iter().map(|report| {
        json!({"gate": report.gate, "verdict": report.verdict(), "counts": report.outcome.counts, "summary": report.outcome.summary})
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "gate", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.into_values())}},
            "invocations": [{"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors}],
            "columnKind": "unicodeCodePoints",
            "results": findings().map(|(report, found)| result(report, found)).collect::<Value>(),
            "properties": {"checks": checks.collect::<Value>()},
        }],
    })
}

fn rule(report: &Report, finding: &Finding, options: &Options) -> Value {
    let Some(rule) = options.rule(&finding.rule) else {
        return json!({"id": finding.rule});
    };
    json!({
        "id": rule.id,
        "shortDescription": message(rule.title.get(report.lang)),
        "help": message(rule.help.get(report.lang)),
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(report: &Report, finding: &Finding) -> Value {
    let suppression =
        |reason: &String| json!({"kind": "external", "justification": visible(reason)});
    json!({
        "ruleId": finding.rule,
        "level": level(groups::effective(finding.severity, report)),
        "message": message(&finding.message),
        "locations": Vec::from_iter(location(&finding.location)),
        "partialFingerprints": {"gateFindingId/v1": finding.id},
        "occurrenceCount": finding.occurrences.max(1),
        "suppressions": finding.acknowledged.iter().map(suppression).collect::<Value>(),
    })
}

fn location(at: &Location) -> Option<Value> {
    let mut region = Map::from_iter([("startLine".to_owned(), at.line.unwrap_or(1).max(1).into())]);
    region.extend(
        at.column
            .map(|column| ("startColumn".to_owned(), column.max(1).into())),
    );
    let logical = at
        .pointer
        .iter()
        .chain(&at.field)
        .take(1)
        .map(|name| json!({"fullyQualifiedName": name}));
    Some(json!({
        "physicalLocation": {"artifactLocation": {"uri": uri(at.artifact.as_ref()?)}, "region": region},
        "logicalLocations": logical.collect::<Value>(),
    }))
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let encode = |path| utf8_percent_encode(path, ESCAPED);
    match path.split_once(":/") {
        Some((drive, rest)) if cfg!(windows) && drive.len() == 1 => {
            format!("file:///{drive}:/{}", encode(rest))
        }
        _ if path.starts_with('/') => format!("file://{}", encode(&path)),
        _ => encode(path.trim_start_matches("./")).to_string(),
    }
}

/// In SARIF's plain text, braces are placeholders and `[text](url)` is a link.
fn message(text: &str) -> Value {
    json!({"text": visible(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
