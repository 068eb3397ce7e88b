//! Turns records into entries. A search reads many, so only the fields that it needs are parsed.

use std::{collections::HashMap, path::PathBuf};

use gate_core::{
    GateError, Timestamp,
    log::{Log, LogError, Query, Record},
    shortened,
};
use gate_events::{
    approvals::{BY_GRANT, DEFERRED, REQUESTED, RESOLVED},
    checks::{CHECKED, CheckedArtifact},
    streams,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Entry, RuleRecord, Step, rule, subject};
use crate::{Call, Decision, Tier};

const LONGEST_SUBJECT: usize = 1000;

pub(super) struct Reader<'a> {
    log: &'a dyn Log,
    rules: HashMap<String, Option<RuleRecord>>,
}

/// An entry with no subject yet.
pub(super) struct Partial {
    pub entry: Entry,
    /// A granted call is absent until it is [fetched](Reader::fetch_call).
    pub call: Option<Call>,
}

/// A request, a deferral or a decision.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventFields {
    at: Timestamp,
    actor: Option<String>,
    tool_name: String,
    request_id: Option<String>,
    project_id: Option<PathBuf>,
    cwd: Option<PathBuf>,
    tier: Option<Tier>,
    input: Option<Map<String, Value>>,
    outcome: Option<Decision>,
    reason: Option<String>,
    approver: Option<String>,
}

#[derive(Deserialize)]
struct CheckFields {
    at: Timestamp,
    actor: Option<String>,
    #[serde(default)]
    scope: ScopeFields,
    #[serde(default)]
    artifacts: Vec<CheckedArtifact>,
    #[serde(default)]
    events: Vec<Value>,
}

#[derive(Default, Deserialize)]
struct ScopeFields {
    project: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DecisionFields {
    outcome: Decision,
    reason: String,
    tool_name: String,
    request_id: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn new(log: &'a dyn Log) -> Self {
        Self {
            log,
            rules: HashMap::new(),
        }
    }

    /// `None` for any other event, and for the copies in shared streams.
    pub async fn read(&mut self, record: &Record) -> Result<Option<Partial>, GateError> {
        if !streams::is_session(&record.stream) {
            return Ok(None);
        }
        let found = match kind(record) {
            Some(CHECKED) if record.json.contains(RESOLVED) => decided_by_check(record)?,
            Some(REQUESTED) => Some(of_event(record, Step::Asked)?),
            Some(DEFERRED) => Some(of_event(record, Step::Deferred)?),
            Some(RESOLVED) => self.answer(record).await?,
            _ => None,
        };
        let Some(mut partial) = found else {
            return Ok(None);
        };
        partial.entry.rules = self.rules_of(&partial.entry).await?;
        Ok(Some(partial))
    }

    /// Reads the call that a check stored. It stays absent if it was erased.
    pub async fn fetch_call(&self, partial: &mut Partial) -> Result<(), GateError> {
        if let Some(digest) = partial.entry.call
            && let Some(bytes) = self.log.blob(digest).await?
        {
            partial.call = serde_json::from_slice(&bytes).ok();
        }
        Ok(())
    }

    /// The decision that closes a request, with the call that was asked about.
    async fn answer(&self, record: &Record) -> Result<Option<Partial>, GateError> {
        let mut answer = of_event(record, Step::Asked)?;
        let Some(id) = &answer.entry.request_id else {
            return Ok(None);
        };

        let query = Query::stream(&record.stream).key(id).up_to(record.seq);
        let earlier = self.log.read(&query).await?;
        if let Some(request) = earlier.iter().rfind(|one| kind(one) == Some(REQUESTED)) {
            let asked = of_event(request, Step::Asked)?;
            answer.entry.project = asked.entry.project;
            answer.call = asked.call;
        }
        Ok(Some(answer))
    }

    async fn rules_of(&mut self, entry: &Entry) -> Result<Vec<RuleRecord>, GateError> {
        // The reason for a rejection is a person's own text.
        let (Step::Decided(Decision::AutoApproved | Decision::Denied), Some(reason)) =
            (entry.outcome, &entry.reason)
        else {
            return Ok(Vec::new());
        };

        let mut rules = Vec::new();
        for part in reason.split(',') {
            let Some(id) = part.strip_prefix(BY_GRANT) else {
                continue;
            };
            if !self.rules.contains_key(id) {
                self.rules.insert(id.to_owned(), rule(self.log, id).await?);
            }
            rules.extend(self.rules.get(id).cloned().flatten());
        }
        Ok(rules)
    }
}

impl Partial {
    pub fn finish(mut self) -> Entry {
        if let Some(call) = &self.call {
            self.entry.subject = shortened(&subject::text(call), LONGEST_SUBJECT);
        }
        self.entry
    }
}

/// A stored event begins with its type.
fn kind(record: &Record) -> Option<&str> {
    let (kind, _) = record.json.strip_prefix(r#"{"type":""#)?.split_once('"')?;
    Some(kind)
}

fn parse<T: DeserializeOwned>(record: &Record) -> Result<T, LogError> {
    serde_json::from_str(&record.json).map_err(|error| {
        let Record { seq, stream, .. } = record;
        LogError::Damaged(format!("event {seq} of `{stream}` cannot be read: {error}"))
    })
}

/// `undecided` is its step if it has no outcome.
fn of_event(record: &Record, undecided: Step) -> Result<Partial, GateError> {
    let fields: EventFields = parse(record)?;
    let call = match (fields.tier, fields.input) {
        (Some(tier), Some(input)) => Some(Call {
            cwd: fields.cwd,
            ..Call::new(&fields.tool_name, tier, input)
        }),
        _ => None,
    };
    let entry = Entry {
        session: record.stream.clone(),
        seq: record.seq,
        at: fields.at,
        actor: fields.actor,
        project: fields.project_id,
        tool: fields.tool_name,
        subject: String::new(),
        call: None,
        outcome: fields.outcome.map_or(undecided, Step::Decided),
        request_id: fields.request_id,
        approver: fields.approver,
        reason: fields.reason,
        rules: Vec::new(),
    };
    Ok(Partial { entry, call })
}

/// The decision of a check that needed no request. Its event follows the check's.
fn decided_by_check(record: &Record) -> Result<Option<Partial>, GateError> {
    let check: CheckFields = parse(record)?;
    let decision = check
        .events
        .first()
        .filter(|event| event.get("type").is_some_and(|kind| kind == RESOLVED))
        .and_then(|event| DecisionFields::deserialize(event).ok())
        .filter(|decision| decision.request_id.is_none());
    let Some(decision) = decision else {
        return Ok(None);
    };

    let entry = Entry {
        session: record.stream.clone(),
        seq: record.seq + 1,
        at: check.at,
        actor: check.actor,
        project: check.scope.project,
        tool: decision.tool_name,
        subject: String::new(),
        call: check.artifacts.first().and_then(CheckedArtifact::blob),
        outcome: Step::Decided(decision.outcome),
        request_id: None,
        approver: None,
        reason: Some(decision.reason),
        rules: Vec::new(),
    };
    Ok(Some(Partial { entry, call: None }))
}
