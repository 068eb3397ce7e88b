//! Where one exact call stands with the people who may approve it.

use gate_core::{Context, Digest, GateError, Timestamp, log::Query};

use crate::{Decision, GrantsEvent, Request};

pub(crate) struct History {
    /// The last request that is open or that a person answered, unless it has lapsed.
    pub(crate) last: Option<Asked>,
    /// The id for a new request.
    pub(crate) next_id: String,
}

pub(crate) struct Asked {
    pub(crate) id: String,
    pub(crate) request: Request,
    /// When it was made, and then when it was answered.
    since: Timestamp,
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

impl Asked {
    /// A rejection stands, and an approval that was used is spent or at work.
    fn has_lapsed(&self, now: Timestamp) -> bool {
        let is_rejected = self
            .answer
            .as_ref()
            .is_some_and(|answer| answer.decision == Decision::Rejected);
        !is_rejected && self.uses.is_empty() && now >= self.request.lapses_after(self.since)
    }
}

impl History {
    pub(crate) async fn of(cx: &Context, session: &str, key: &str) -> Result<Self, GateError> {
        let (events, mut last) = (
            cx.read(Query::stream(session).key(key)).await?,
            None::<Asked>,
        );
        let mut is_erased = false;
        for stored in &events {
            match (stored.event.to_typed()?, &mut last) {
                // A request that was passed over may still be answered.
                (
                    GrantsEvent::ApprovalDecisionResolvedEvent {
                        request_id: Some(id),
                        ..
                    },
                    Some(asked),
                ) if id != asked.id => {}
                (
                    GrantsEvent::ApprovalRequestedEvent {
                        request_id,
                        request,
                        ..
                    },
                    _,
                ) => {
                    is_erased = stored.erased;
                    last = Some(Asked {
                        id: request_id,
                        request,
                        since: stored.at,
                        answer: None,
                        uses: Vec::new(),
                    })
                }
                (
                    GrantsEvent::ApprovalDecisionResolvedEvent {
                        outcome,
                        reason,
                        approver: Some(approver),
                        ..
                    },
                    Some(asked),
                ) => {
                    asked.answer = Some(Answer {
                        decision: outcome,
                        reason,
                        approver,
                    });
                    asked.since = stored.at;
                }
                (GrantsEvent::ApprovalDecisionResolvedEvent { .. }, _) => last = None,
                (GrantsEvent::ApprovalUsedEvent { hook, .. }, Some(asked)) => {
                    asked.uses.push((hook, stored.at))
                }
                _ => {}
            }
        }
        last.take_if(|asked| asked.has_lapsed(cx.now()));
        // An erased request can no longer be answered, so it is made anew. An answer that it had still counts.
        last.take_if(|asked| is_erased && asked.answer.is_none());
        Ok(Self {
            last,
            next_id: format!(
                "r{}",
                Digest::of(format!("{session}\0{key}\0{}", events.len())).short(11)
            ),
        })
    }

    pub(crate) fn open_id(&self) -> Option<&str> {
        self.last
            .as_ref()
            .filter(|asked| asked.answer.is_none())
            .map(|asked| asked.id.as_str())
    }
}
