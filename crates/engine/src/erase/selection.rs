//! Which events an erasure covers: those that it names, and those that copy or quote them.

use std::collections::HashSet;

use gate_core::{Timestamp, log::StoredEvent};
use gate_events::checks;
use gate_events::erasure::Redaction;

use super::{EraseTarget, redact};
use crate::session::is_session;

/// It is shown every event in commit order, since a quotation always follows its source.
pub(super) struct Selection {
    target: EraseTarget,
    /// The artifact's digest, and the ids of the requests and decisions that were selected.
    ids: HashSet<String>,
    /// The sessions in which a check was selected.
    sessions: HashSet<String>,
    /// The session and time of the last check, if it was selected. Its events and their copies come right after it.
    last_check: Option<(String, Timestamp)>,
}

impl Selection {
    pub(super) fn new(target: EraseTarget) -> Self {
        let mut ids = HashSet::new();
        if let EraseTarget::Artifact(digest) = &target {
            ids.insert(digest.to_string());
        }
        Self {
            target,
            ids,
            sessions: HashSet::new(),
            last_check: None,
        }
    }

    pub(super) fn covers(&mut self, stored: &StoredEvent, redaction: Option<&Redaction>) -> bool {
        if let EraseTarget::Before(date) = self.target {
            return stored.at < date;
        }
        let is_check = stored.event.kind == checks::CHECKED;
        self.last_check.take_if(|(session, at)| {
            is_check
                || *at != stored.at
                || (is_session(&stored.stream) && *session != stored.stream)
        });
        let Some(redaction) = redaction else {
            return self.is_target(&stored.stream);
        };
        let is_covered = self.is_target(&stored.stream)
            || self.last_check.is_some()
            || (redaction.repeats_findings && self.sessions.contains(&stored.stream))
            || self.quotes(stored, redaction);
        if is_covered {
            self.ids.extend(
                redaction
                    .id
                    .and_then(|path| redact::text_at(&stored.event, path))
                    .map(str::to_owned),
            );
        }
        if is_covered && is_check {
            self.sessions.insert(stored.stream.clone());
            self.last_check = Some((stored.stream.clone(), stored.at));
        }
        is_covered
    }

    fn is_target(&self, session: &str) -> bool {
        matches!(&self.target, EraseTarget::Session(target) if target == session)
    }

    fn quotes(&self, stored: &StoredEvent, redaction: &Redaction) -> bool {
        let is_shared = !is_session(&stored.stream);
        let mut quotes = false;
        redact::each_text(&stored.event.fields, &mut |key, text| {
            let names_session =
                is_shared && ["session", "sessionId"].contains(&key) && self.is_target(text);
            quotes |= names_session || self.ids.contains(text);
        });
        let prose = redaction
            .prose
            .and_then(|path| redact::text_at(&stored.event, path))
            .unwrap_or_default();
        let mut words = prose
            .split_whitespace()
            .map(|word| word.trim_matches(['`', '(', ')', ',', ';', ':', '.']));
        quotes || words.any(|word| self.is_target(word) || self.ids.contains(word))
    }
}
