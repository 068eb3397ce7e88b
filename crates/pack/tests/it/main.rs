//! Packs of logs that are written here by hand. The CLI's tests pack what the real gates record.
#![cfg(test)]

mod books;
mod folder;
mod invoices;
mod months;
mod mutated;
mod projects;
mod secrets;
mod sections;

use std::{fs, path::Path};

use gate_core::{
    Digest, Event,
    log::{Batch, Log, MemoryLog},
};
use gate_pack::{Request, Written};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A log, and the request for its pack of March 2026.
struct Firm {
    log: MemoryLog,
    scratch: TempDir,
    request: Request,
    appended: usize,
    actor: Option<String>,
}

impl Firm {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let now = "2026-12-01T00:00:00Z".parse().unwrap();
        let request = Request::new("2026-03".parse().unwrap(), scratch.path().join("pack"), now);
        Self {
            log: MemoryLog::new(),
            scratch,
            request,
            appended: 0,
            actor: None,
        }
    }

    /// `at` is a day of 2026, with or without a time in UTC.
    async fn append(&mut self, at: &str, stream: &str, event: Value, blobs: &[&[u8]]) {
        self.appended += 1;
        let at = format!(
            "2026-{at}{}:00Z",
            if at.contains('T') { "" } else { "T12:00" }
        )
        .parse()
        .unwrap();
        let mut batch = Batch::new(self.appended.to_string(), at)
            .event(stream, Event::from_typed(&completed(event)).unwrap());
        batch.actor.clone_from(&self.actor);
        self.log
            .append(
                blobs
                    .iter()
                    .fold(batch, |batch, blob| batch.blob(blob.to_vec())),
            )
            .await
            .unwrap();
    }

    async fn event(&mut self, at: &str, stream: &str, event: Value) {
        self.append(at, stream, event, &[]).await;
    }

    /// A check that passed, unless `fields` says otherwise. Each file is an input, a name and a
    /// content.
    async fn check(
        &mut self,
        at: &str,
        stream: &str,
        mut fields: Value,
        files: &[(&str, &str, &[u8])],
    ) {
        let reference = |(input, name, bytes): &(&str, &str, &[u8])| json!({"input": input, "name": name, "size": bytes.len(), "digest": Digest::of(bytes)});
        let artifacts = Vec::from_iter(files.iter().map(reference));
        let mut event = json!({"type": "GateCheckedEvent", "verdict": "pass", "mode": "enforce", "artifacts": artifacts});
        event
            .as_object_mut()
            .unwrap()
            .append(fields.as_object_mut().unwrap());
        self.append(
            at,
            stream,
            event,
            &Vec::from_iter(files.iter().map(|file| file.2)),
        )
        .await;
    }

    async fn pack(&self) -> Written {
        gate_pack::write(&self.log, &self.request).await.unwrap()
    }

    async fn refusal(&self) -> String {
        gate_pack::write(&self.log, &self.request)
            .await
            .unwrap_err()
            .to_string()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.request.out.join(name)).unwrap()
    }

    fn journal(&self) -> Vec<Value> {
        self.read("journal.jsonl")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn names(&self) -> Vec<String> {
        self.read("SHA256SUMS")
            .lines()
            .map(|line| line.split_once("  ").unwrap().1.to_owned())
            .collect()
    }

    /// Every name and every content.
    fn everything(&self) -> String {
        let content = |name: &String| {
            String::from_utf8_lossy(&fs::read(self.request.out.join(name)).unwrap()).into_owned()
        };
        self.names()
            .iter()
            .map(content)
            .chain(self.names())
            .collect()
    }
}

/// An event with every field that its type requires, so that a test gives only those that matter.
fn completed(mut event: Value) -> Value {
    let required = match event["type"].as_str().unwrap() {
        "GateCheckedEvent" => json!({
            "gateVersion": 1, "summary": {}, "events": [], "settings": {}, "scope": {}, "trace": {},
        }),
        "WorkflowStartedEvent" => json!({"run": "r", "workflow": "flow.toml", "inputs": {}}),
        "ArtifactCreatedEvent" => json!({
            "stage": "s", "attempt": 1, "producer": "command", "artifact": "a",
            "digest": Digest::ZERO,
        }),
        "ApprovalRequestedEvent" => json!({"sessionId": "s", "input": {}}),
        "ApprovalDecisionResolvedEvent" => {
            json!({"outcome": "APPROVED", "reason": "", "toolName": "approval"})
        }
        "ApprovalGrantCreatedEvent" => json!({"grantId": "g1"}),
        "DutyPerformedEvent" => json!({"passed": true}),
        "FindingAcknowledgedEvent" => json!({"reason": "known"}),
        "InvestigationOpenedEvent" => json!({"prepared": "p", "filed": "f", "divergences": []}),
        "InvestigationClosedEvent" => json!({"cause": "books-error", "note": "", "by": "ana"}),
        "ManualMatchMadeEvent" => json!({"books": [], "reason": "same", "by": "ana"}),
        "ManualMatchUndoneEvent" => json!({"by": "ana"}),
        _ => json!({}),
    };
    add_missing(&mut event, required);
    if event["gate"] == "reconcile" && event["summary"] != json!({}) {
        let balances = json!({"opening": "0", "closing": "0"});
        let required = json!({"account": "1", "unexplained": 0, "bookBalance": balances});
        add_missing(&mut event["summary"], required);
    }
    event
}

fn add_missing(object: &mut Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        let object = object.as_object_mut().unwrap();
        object.entry(name).or_insert_with(|| value.clone());
    }
}

fn gaps(pack: &Written, subject: &str) -> Vec<&'static str> {
    pack.description
        .gaps
        .iter()
        .filter(|gap| gap.subject == subject)
        .map(|gap| gap.kind)
        .collect()
}

fn problems(folder: &Path) -> Vec<String> {
    gate_pack::verify(folder)
        .unwrap()
        .problems
        .iter()
        .map(|it| format!("{:?} {}", it.kind, it.path))
        .collect()
}

/// An invoice of 120.00, dated 10 March.
fn invoice(id: u32, reference: &str) -> Value {
    json!({"id": id, "ref": reference, "status": 1, "type": 0, "socid": 1, "date": 1_773_097_200,
        "total_ht": "100", "total_tva": "20", "total_ttc": "120"})
}

fn books(invoices: &[Value]) -> Value {
    json!({"timezone": "Europe/Paris", "thirdparties": [{"id": 1, "name": "Acme"}], "invoices": invoices})
}
