use gate_core::{Report, Verdict};
use serde::Serialize;
use serde_json::Value;

/// What was sent, or why nothing was.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The linter's, or `fail` if an operation is refused. Nothing is sent unless it proceeds.
    pub verdict: Verdict,
    /// The report of the `manifest` gate.
    pub lint: Report,
    /// The operations that the API cannot do rightly.
    pub refusals: Vec<Remark>,
    /// What a person must still do or know about an operation.
    pub notes: Vec<Remark>,
    /// Why the snapshot may not be the whole books.
    pub warnings: Vec<String>,
    /// In the order of sending. It is empty unless the verdict proceeds.
    pub writes: Vec<WriteReport>,
}

/// Something said of one operation.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// Its place in the manifest, from 1.
    pub operation: usize,
    /// Its `op`, or its method and path.
    pub title: String,
    /// The cause, and what would settle it.
    pub message: String,
}

/// One request, and what became of it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct WriteReport {
    /// The place of its operation in the manifest, from 1.
    pub operation: usize,
    /// Such as `POST`.
    pub method: &'static str,
    /// In a dry run, an alias stands for each id that is not known yet.
    pub path: String,
    /// Without a file's content.
    pub body: Value,
    /// What became of it.
    pub state: State,
    /// The id of the record that it created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// What became of a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// It was in the books already.
    Found,
    /// It was sent.
    Sent,
    /// A dry run would send it.
    Planned,
}
