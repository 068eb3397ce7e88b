//! Which events an erasure covers: those that it names, and those that copy or quote them.

use std::collections::HashSet;

use gate_core::{Timestamp, log::StoredEvent};
use gate_events::{checks, erasure::Redaction, mentions::SESSION_FIELDS, streams::is_session};

use super::{EraseTarget, redact};

/// It is shown every event in commit order, since a quotation always follows its source.
pub(super) struct Selection {
    target: EraseTarget,
    /// The artifact's digest, and the ids of the requests and decisions that were selected.
    ids: HashSet<String>,
    /// The sessions in which a check was selected.
    sessions: HashSet<String>,
    /// The session and time of the last check, if it was selected. Its events and their copies come
    /// right after it.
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
        if is_check || !self.belongs_to_last_check(stored) {
            self.last_check = None;
        }
        let Some(redaction) = redaction else {
            return self.is_target(&stored.stream);
        };
        let is_covered = self.is_target(&stored.stream)
            || self.last_check.is_some()
            || (redaction.repeats_findings && self.sessions.contains(&stored.stream))
            || self.is_quoted_in_fields(stored)
            || self.is_quoted_in_prose(stored, redaction);
        if !is_covered {
            return false;
        }

        if let Some(path) = redaction.id
            && let Some(id) = redact::text_at(&stored.event, path)
        {
            self.ids.insert(id.to_owned());
        }
        if is_check {
            self.sessions.insert(stored.stream.clone());
            self.last_check = Some((stored.stream.clone(), stored.at));
        }
        true
    }

    fn belongs_to_last_check(&self, stored: &StoredEvent) -> bool {
        let Some((session, at)) = &self.last_check else {
            return false;
        };
        *at == stored.at && (*session == stored.stream || !is_session(&stored.stream))
    }

    fn is_target(&self, session: &str) -> bool {
        matches!(&self.target, EraseTarget::Session(target) if target == session)
    }

    /// Whether the event holds a selected id anywhere, or is a shared one that names the target
    /// session.
    fn is_quoted_in_fields(&self, stored: &StoredEvent) -> bool {
        let is_shared = !is_session(&stored.stream);
        let mut is_quoted = false;
        redact::each_text(&stored.event.fields, &mut |key, text| {
            let names_session = is_shared && SESSION_FIELDS.contains(&key) && self.is_target(text);
            is_quoted |= names_session || self.ids.contains(text);
        });
        is_quoted
    }

    /// `a write failed (session march).` quotes the session `march`.
    fn is_quoted_in_prose(&self, stored: &StoredEvent, redaction: &Redaction) -> bool {
        let prose = redaction
            .prose
            .and_then(|path| redact::text_at(&stored.event, path));
        prose
            .unwrap_or_default()
            .split_whitespace()
            .map(|word| word.trim_matches(['`', '(', ')', ',', ';', ':', '.']))
            .any(|word| self.is_target(word) || self.ids.contains(word))
    }
}
