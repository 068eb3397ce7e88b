//! Where one exact call stands with the people who may approve it.

use gate_core::{
    Context, Digest, Finding, GateError, Rule, Timestamp,
    log::{Query, StoredEvent},
    phrase,
};

use crate::{Decision, GrantsEvent, Request};

pub(crate) struct History {
    /// The last request that is open or that a person answered, unless it has lapsed.
    pub(crate) last: Option<LastRequest>,
    /// The id for a new request.
    next_id: String,
}

pub(crate) struct LastRequest {
    pub(crate) id: String,
    pub(crate) request: Request,
    /// When it was made, and then when it was answered.
    since: Timestamp,
    /// `None` while it is open.
    pub(crate) answer: Option<Answer>,
    /// Who received the answer, and when.
    pub(crate) uses: Vec<(Option<String>, Timestamp)>,
    is_erased: bool,
}

pub(crate) struct Answer {
    pub(crate) decision: Decision,
    pub(crate) reason: String,
    pub(crate) approver: String,
}

impl Answer {
    /// The finding for any answer but an approval.
    pub(crate) fn rejection(&self, rule: &'static Rule) -> Option<Finding> {
        if self.decision == Decision::Approved {
            return None;
        }
        let message = phrase!(
            "rejected by {}: {}",
            "rejeté par {} : {}",
            self.approver,
            self.reason
        );
        Some(Finding::new(rule, message))
    }
}

impl LastRequest {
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
        let events = cx.read(Query::stream(session).key(key)).await?;
        let digest = Digest::of(format!("{session}\0{key}\0{}", events.len()));
        let mut history = Self {
            last: None,
            next_id: format!("r{}", digest.short(11)),
        };
        for stored in &events {
            history.apply(stored.event.to_typed()?, stored);
        }

        history.last.take_if(|asked| asked.has_lapsed(cx.now()));
        // An erased request cannot be answered, so it is made anew. An answer that it had still
        // counts.
        history
            .last
            .take_if(|asked| asked.is_erased && asked.answer.is_none());
        Ok(history)
    }

    fn apply(&mut self, event: GrantsEvent, stored: &StoredEvent) {
        match event {
            GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            } => {
                self.last = Some(LastRequest {
                    id: request_id,
                    request,
                    since: stored.at,
                    answer: None,
                    uses: Vec::new(),
                    is_erased: stored.erased,
                });
            }
            GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome,
                reason,
                request_id,
                approver,
                ..
            } => {
                let Some(asked) = &mut self.last else { return };
                // An earlier request, which this one has replaced, may still be answered.
                if request_id.is_some_and(|id| id != asked.id) {
                    return;
                }
                // With no person, a rule has closed it or its caller has withdrawn it.
                let Some(approver) = approver else {
                    self.last = None;
                    return;
                };
                asked.answer = Some(Answer {
                    decision: outcome,
                    reason,
                    approver,
                });
                asked.since = stored.at;
            }
            GrantsEvent::ApprovalUsedEvent { hook, .. } => {
                if let Some(asked) = &mut self.last {
                    asked.uses.push((hook, stored.at));
                }
            }
            _ => {}
        }
    }

    /// The last request, if a person has answered it.
    pub(crate) fn answer(&self) -> Option<(&LastRequest, &Answer)> {
        let asked = self.last.as_ref()?;
        Some((asked, asked.answer.as_ref()?))
    }

    pub(crate) fn open_id(&self) -> Option<&str> {
        self.last
            .as_ref()
            .filter(|asked| asked.answer.is_none())
            .map(|asked| asked.id.as_str())
    }

    /// The id of the open request, or else of the one to open.
    pub(crate) fn request_id(&self) -> &str {
        self.open_id().unwrap_or(&self.next_id)
    }
}
