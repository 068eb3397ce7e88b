use std::collections::BTreeMap;

use gate_core::{Finding, Report, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use crate::{Options, groups, text::visible};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Where a finding is shown if its check read no file.
const SETTINGS_FILE: &str = "gate.toml";

/// One run for all reports, since code scanning refuses several runs of one tool.
pub(crate) fn log(reports: &[Report], options: &Options) -> Value {
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    let mut acknowledged = Vec::new();
    let mut errors = Vec::new();
    for report in reports {
        for finding in &report.outcome.findings {
            // Code scanning ignores `suppressions`, and closes an alert only once it is absent.
            if let Some(reason) = &finding.acknowledged {
                acknowledged.push(
                    json!({"id": finding.id, "ruleId": finding.rule, "reason": visible(reason)}),
                );
                continue;
            }
            rules.insert(&finding.rule, rule(report, finding, options));
            results.push(result(report, finding));
        }
        if let Some(error) = &report.error {
            let text = format!("{}: {error}", report.gate);
            errors.push(json!({"level": "error", "message": message(&text)}));
        }
    }

    let rules: Value = rules.into_values().collect();
    let checks: Value = reports.iter().map(check).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {"name": "gate", "version": env!("CARGO_PKG_VERSION"), "rules": rules},
            },
            "invocations": [{
                "executionSuccessful": errors.is_empty(),
                "toolExecutionNotifications": errors,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {"checks": checks, "acknowledged": acknowledged},
        }],
    })
}

fn check(report: &Report) -> Value {
    json!({
        "gate": report.gate,
        "verdict": report.verdict(),
        "counts": report.outcome.counts,
        "summary": report.outcome.summary,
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
    json!({
        "ruleId": finding.rule,
        "level": level(groups::effective(finding.severity, report)),
        "message": message(&finding.message),
        "locations": [location(report, finding)],
        "partialFingerprints": {"gateFindingId/v1": finding.id},
        "occurrenceCount": finding.occurrences.max(1),
    })
}

/// Code scanning refuses the whole upload if one result has no file. So a finding about a check as
/// a whole is shown at the top of its first artifact.
fn location(report: &Report, finding: &Finding) -> Value {
    let at = &finding.location;
    let Some(file) = at.artifact.as_deref().and_then(uri) else {
        let first = report.artifacts.iter().find_map(|name| uri(name));
        let file = first.as_deref().unwrap_or(SETTINGS_FILE);
        return json!({
            "physicalLocation": {"artifactLocation": {"uri": file}, "region": {"startLine": 1}},
        });
    };

    let mut region = Map::new();
    region.insert("startLine".to_owned(), at.line.unwrap_or(1).max(1).into());
    if let Some(column) = at.column {
        region.insert("startColumn".to_owned(), column.max(1).into());
    }

    let logical = match at.pointer.as_ref().or(at.field.as_ref()) {
        Some(name) => json!([{"fullyQualifiedName": name}]),
        None => json!([]),
    };
    json!({
        "physicalLocation": {"artifactLocation": {"uri": file}, "region": region},
        "logicalLocations": logical,
    })
}

/// `./my books.txt` gives `my%20books.txt`, and `/tmp/a.txt` gives `file:///tmp/a.txt`. No URI is
/// empty.
fn uri(path: &str) -> Option<String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let encode = |path| utf8_percent_encode(path, ESCAPED);
    let uri = match path.split_once(":/") {
        Some((drive, rest)) if cfg!(windows) && drive.len() == 1 => {
            format!("file:///{drive}:/{}", encode(rest))
        }
        _ if path.starts_with('/') => format!("file://{}", encode(&path)),
        _ => encode(path.trim_start_matches("./")).to_string(),
    };
    (!uri.is_empty()).then_some(uri)
}

/// In SARIF's plain text, braces are placeholders and `[text](url)` is a link.
fn message(text: &str) -> Value {
    let text = visible(text)
        .replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "] (");
    json!({"text": text})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
