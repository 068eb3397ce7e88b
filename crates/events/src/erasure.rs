//! What an erasure leaves of each type of event.
//!
//! State is a fold over events, so an erased event keeps whatever a later decision rests on, and still parses. A type
//! that is not listed stays whole in a shared stream. In a session it loses every field, so that a reader who needs it
//! fails, and never takes it for something else.

/// The streams of what people have put in force, or out of it. An erased event in one of them is damage.
pub const NEVER_ERASED: [&str; 5] = [
    "__acks__",
    "__grant_ledger__",
    "__manual_matches__",
    "__sign_offs__",
    crate::tokens::STREAM,
];

/// How one type of event is erased. A path has `/` between its keys, `*` for any key, and passes through arrays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redaction {
    /// If given, only these paths and those of `replaced` remain.
    pub only: Option<&'static [&'static str]>,
    /// The paths that go.
    pub removed: &'static [&'static str],
    /// The paths that get another value, as JSON.
    pub replaced: &'static [(&'static str, &'static str)],
    /// The path of an id. A later event that names this id quotes the event, and is erased with it.
    pub id: Option<&'static str>,
    /// Whether it repeats the findings of its session's checks.
    pub repeats_findings: bool,
    /// The path of a text for people, which may name sessions and ids among its words.
    pub prose: Option<&'static str>,
}

/// How to erase an event of this type. `None` if it is never erased.
pub fn redaction(kind: &str, is_in_session: bool) -> Option<Redaction> {
    Some(match kind {
        // Rules stay in force, and so does their revocation.
        "ApprovalGrantCreatedEvent" | "ApprovalGrantExpiredEvent" => return None,
        // These hold state, and nothing else.
        "ApprovalUsedEvent"
        | "DrillStartedEvent"
        | "EmbeddingModelSeenEvent"
        | "GateSkippedEvent"
        | "OrchestrationPausedEvent"
        | "SessionCompletedEvent"
        | "StageInterruptedEvent"
        | "StageRanEvent"
        | "StageResolvedEvent"
        | "StageStartedEvent"
        | "WorkflowCompletedEvent"
        | "WorkflowResumedEvent" => return None,

        "GateCheckedEvent" => CHECK,
        "RequestAnsweredEvent" => replacing(&[("answer", "null")]),
        "ArtifactStoredEvent" | "ArtifactPartsStoredEvent" | "StageCompletedEvent" => MARKED,

        "ApprovalRequestedEvent" | "ApprovalDeferredEvent" => REQUEST,
        "ApprovalDecisionResolvedEvent" => replacing(&[("reason", ERASED)]),

        "WorkflowStartedEvent" => replacing(&[("inputs/*/path", ERASED)]),
        "ArtifactCreatedEvent" => removing(&["content"]),
        "AttemptFailedEvent" => Redaction {
            repeats_findings: true,
            ..replacing(&[("feedback", ERASED)])
        },
        "WorkflowFailedEvent" | "WorkflowPausedEvent" => Redaction {
            repeats_findings: true,
            ..replacing(&[("reason", ERASED)])
        },

        "DesignProposedEvent" | "DecisionRecordedEvent" => DECISION,
        "DecisionsEmbeddedEvent" => replacing(&[("vectors", "{}")]),

        "InvestigationOpenedEvent" => replacing(&[
            ("prepared", ERASED),
            ("filed", ERASED),
            ("divergences", "[]"),
        ]),
        "InvestigationClosedEvent" => replacing(&[("note", ERASED)]),
        "VerificationRecordedEvent" => replacing(&[("reasons", r#"["erased"]"#)]),
        "AtomItemRecordedEvent" => removing(&["reason"]),
        "DutyPerformedEvent" | "HeartbeatEvent" => removing(&["note"]),
        "DigestIssuedEvent" => Redaction {
            prose: Some("text"),
            ..replacing(&[("text", ERASED)])
        },

        _ if is_in_session => Redaction {
            only: Some(&[]),
            ..MARKED
        },
        _ => return None,
    })
}

const ERASED: &str = r#""erased""#;

/// It keeps its fields, and no longer keeps the artifacts that it names in the store.
const MARKED: Redaction = Redaction {
    only: None,
    removed: &[],
    replaced: &[],
    id: None,
    repeats_findings: false,
    prose: None,
};

const CHECK: Redaction = Redaction {
    only: Some(&[
        "gate",
        "gateVersion",
        "mode",
        "verdict",
        "retryable",
        "counts",
        "acknowledged",
        "policy",
        "scope/session",
        "scope/stage",
        "scope/project",
        "scope/remote",
        "scope/lang",
        // A pack files a check under the month that it is about.
        "settings/period",
        "summary/from",
        "summary/to",
        "artifacts/input",
        "artifacts/size",
        "artifacts/digest",
    ]),
    ..replacing(&[
        ("artifacts/name", ERASED),
        ("findings", "[]"),
        ("events", "[]"),
        ("trace", "{}"),
    ])
};

const REQUEST: Redaction = Redaction {
    only: Some(&[
        "requestId",
        "key",
        "sessionId",
        "stageId",
        "projectId",
        "toolName",
        "tier",
        "lapseSeconds",
        "atom",
        "item",
    ]),
    id: Some("requestId"),
    ..replacing(&[
        ("input", "{}"),
        ("uncovered", "[]"),
        ("suggestions", "[]"),
        ("grantable", "false"),
    ])
};

/// With no text, it can no longer be compared with a design, so it is put out of force.
const DECISION: Redaction = Redaction {
    removed: &["embedding", "decision/file"],
    id: Some("decision/id"),
    ..replacing(&[
        ("decision/title", ERASED),
        ("decision/text", ERASED),
        ("decision/retired", ERASED),
    ])
};

const fn replacing(replaced: &'static [(&'static str, &'static str)]) -> Redaction {
    Redaction { replaced, ..MARKED }
}

const fn removing(removed: &'static [&'static str]) -> Redaction {
    Redaction { removed, ..MARKED }
}
