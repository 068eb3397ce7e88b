//! The calls and requests in the log, each with what became of it and who let it pass.
//!
//! A decision's own event names a tool and a rule's id, and no more. This joins it to its call and
//! to its rules.

mod reader;
mod rule;
mod search;
mod subject;

use std::path::PathBuf;

use gate_core::{
    Digest, GateError, Timestamp,
    log::{Log, Query},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;
use reader::Reader;
pub use rule::{RuleRecord, rule};
pub use search::{Filter, Found, search};

/// A call or a request, at the moment when it was asked or decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    /// The session.
    pub session: String,
    /// The rank of the event in that session.
    pub seq: u64,
    /// When it happened.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    /// Who caused the event, such as `hook:codex`.
    pub actor: Option<String>,
    /// The root of the project.
    pub project: Option<PathBuf>,
    /// The tool; `approval` for artifacts.
    pub tool: String,
    /// The command, paths, URLs or arguments, with secrets masked. A long one is cut short, and an
    /// erased one is empty.
    pub subject: String,
    /// The stored artifact that holds the whole call, if no request does.
    #[schemars(with = "Option<String>")]
    pub call: Option<Digest>,
    /// What happened.
    pub outcome: Step,
    /// The request that it opens or closes.
    pub request_id: Option<String>,
    /// The person who answered.
    pub approver: Option<String>,
    /// `grant:ID`, `tier:T1`, `approver:NAME`, or the reason for a rejection.
    pub reason: Option<String>,
    /// The rules that decided it, even if they have ended since.
    pub rules: Vec<RuleRecord>,
}

/// What happened to a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Step {
    /// A request was opened.
    Asked,
    /// The question was left to the agent's own prompt.
    Deferred,
    /// It was decided.
    #[serde(untagged)]
    Decided(Decision),
}

/// The entries among `limit` events of a session, from after a `seq`. Oldest first.
pub async fn of_session(
    log: &dyn Log,
    session: &str,
    after: u64,
    limit: usize,
) -> Result<Vec<Entry>, GateError> {
    let last = after.saturating_add(limit as u64);
    // A decision is read from its check, which is the event before it.
    let query = Query::stream(session)
        .after(after.saturating_sub(1))
        .up_to(last);

    let mut reader = Reader::new(log);
    let mut entries = Vec::new();
    for record in log.read(&query).await? {
        if let Some(mut partial) = reader.read(&record).await?
            && partial.entry.seq > after
            && partial.entry.seq <= last
        {
            reader.fetch_call(&mut partial).await?;
            entries.push(partial.finish());
        }
    }
    Ok(entries)
}
