//! Where one exact call stands with the people who may approve it.

use gate_core::{Context, Digest, GateError, Timestamp, log::Query};

use crate::{Decision, GrantsEvent};

pub(crate) struct History {
    /// The last request that is open or that a person answered.
    pub(crate) last: Option<Asked>,
    /// The id for a new request.
    pub(crate) next_id: String,
}

pub(crate) struct Asked {
    pub(crate) id: String,
    /// `None` while it is open.
    pub(crate) answer: Option<Answer>,
    /// Who received the answer, and when.
    pub(crate) uses: Vec<(Option<String>, Timestamp)>,
}

pub(crate) struct Answer {
    pub(crate) decision: Decision,
    pub(crate) reason: String,
    pub(crate) approver: String,
}

impl History {
    pub(crate) async fn of(cx: &Context, session: &str, key: &str) -> Result<Self, GateError> {
        let (events, mut last) = (cx.read(Query::stream(session).key(key)).await?, None::<Asked>);
        for stored in &events {
            match (stored.event.to_typed()?, &mut last) {
                (GrantsEvent::ApprovalRequestedEvent { request_id, .. }, _) => {
                    last = Some(Asked { id: request_id, answer: None, uses: Vec::new() })
                }
                (
                    GrantsEvent::ApprovalDecisionResolvedEvent { outcome, reason, approver: Some(approver), .. },
                    Some(asked),
                ) => {
                    asked.answer = Some(Answer { decision: outcome, reason, approver });
                }
                (GrantsEvent::ApprovalDecisionResolvedEvent { .. }, _) => last = None,
                (GrantsEvent::ApprovalUsedEvent { hook, .. }, Some(asked)) => asked.uses.push((hook, stored.at)),
                _ => {}
            }
        }
        Ok(Self { last, next_id: format!("r{}", Digest::of(format!("{session}\0{key}\0{}", events.len())).short(11)) })
    }

    pub(crate) fn open_id(&self) -> Option<&str> {
        self.last.as_ref().filter(|asked| asked.answer.is_none()).map(|asked| asked.id.as_str())
    }
}
