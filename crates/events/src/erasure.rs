//! What an erasure leaves of each type of event.
//!
//! State is a fold over events, so an erased event keeps whatever a later decision rests on, and
//! still parses. A type that is not listed stays whole in a shared stream. In a session it loses
//! every field, so that a reader who needs it fails, and never takes it for something else.

use crate::{
    acknowledgements, approvals, artifacts,
    atoms::Item,
    checks, decisions,
    digests::Issued,
    duties, fiscal, heartbeats, investigations, matches, receipts, tokens, verifications,
    workflows::{self, StageCompleted},
};

/// The streams of what people have put in force, or out of it. An erased event in one of them is
/// damage.
pub const NEVER_ERASED: [&str; 5] = [
    acknowledgements::STREAM,
    approvals::GRANTS_STREAM,
    matches::STREAM,
    fiscal::SIGN_OFFS_STREAM,
    tokens::STREAM,
];

/// The field in which an erased event lists the digests that it lost, so that a later erasure still
/// finds their artifacts.
pub const LOST_DIGESTS: &str = "digests";

/// How one type of event is erased. A path has `/` between its keys, `*` for any key, and passes
/// through arrays.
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
    let redaction = match kind {
        // Rules stay in force, and so does their revocation.
        approvals::GRANT_CREATED | approvals::GRANT_EXPIRED => return None,
        // These hold state, and nothing else.
        approvals::USED
        | duties::DRILL_STARTED
        | decisions::MODEL_SEEN
        | checks::SKIPPED
        | approvals::PAUSED
        | checks::SESSION_COMPLETED
        | workflows::STAGE_INTERRUPTED
        | workflows::STAGE_RAN
        | workflows::STAGE_RESOLVED
        | workflows::STAGE_STARTED
        | workflows::COMPLETED
        | workflows::RESUMED => return None,

        checks::CHECKED => CHECK,
        receipts::ANSWERED => replacing(&[("answer", "null")]),
        artifacts::STORED | artifacts::PARTS_STORED | StageCompleted::TYPE => MARKED,

        approvals::REQUESTED | approvals::DEFERRED => REQUEST,
        approvals::RESOLVED => replacing(&[("reason", ERASED)]),

        workflows::STARTED => replacing(&[("inputs/*/path", ERASED)]),
        workflows::ARTIFACT_CREATED => removing(&["content"]),
        workflows::ATTEMPT_FAILED => Redaction {
            repeats_findings: true,
            ..replacing(&[("feedback", ERASED)])
        },
        workflows::FAILED | workflows::PAUSED => Redaction {
            repeats_findings: true,
            ..replacing(&[("reason", ERASED)])
        },

        decisions::PROPOSED | decisions::RECORDED => DECISION,
        decisions::EMBEDDED => replacing(&[("vectors", "{}")]),

        investigations::OPENED => replacing(&[
            ("prepared", ERASED),
            ("filed", ERASED),
            ("divergences", "[]"),
        ]),
        investigations::CLOSED => replacing(&[("note", ERASED)]),
        verifications::RECORDED => replacing(&[("reasons", r#"["erased"]"#)]),
        Item::TYPE => removing(&["reason"]),
        duties::PERFORMED | heartbeats::BEAT => removing(&["note"]),
        Issued::TYPE => Redaction {
            prose: Some("text"),
            ..replacing(&[("text", ERASED)])
        },

        _ if is_in_session => Redaction {
            only: Some(&[]),
            ..MARKED
        },
        _ => return None,
    };
    Some(redaction)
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
