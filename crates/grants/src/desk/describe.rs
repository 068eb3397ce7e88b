//! What a person reads of a request, beyond the request itself.

use gate_core::{Lang, log::StoredEvent, say};

use super::OpenRequest;
use crate::{Decision, GrantsEvent, redact};

impl OpenRequest {
    /// The call's arguments or the artifacts, but for those that the diff shows.
    pub fn arguments(&self, lang: Lang) -> Vec<(String, String)> {
        let mut arguments = self.request.subject(lang);
        if let Some(diff) = &self.diff {
            arguments.retain(|(key, _)| !diff.arguments.contains(key));
        }
        arguments
    }

    /// What an approval would let through that the arguments and the diff do not show.
    pub fn cautions(&self, lang: Lang) -> Vec<String> {
        let diff = self.diff.as_ref();
        let mut cautions = diff.map(|diff| diff.cautions(lang)).unwrap_or_default();
        let is_shown = |key| diff.is_some_and(|diff| diff.arguments.contains(key));
        let mut arguments = self.request.input.iter();
        if arguments.any(|(key, value)| redact::is_withheld(value) && !is_shown(key)) {
            cautions.push(say!(
                lang,
                "Some contents cannot be shown here. Only their size and digest are known.",
                "Certains contenus ne peuvent pas être affichés ici. Seules leur taille et leur \
                 empreinte sont connues."
            ));
        }
        cautions
    }
}

/// Who closed a request and how, if one of these events says so.
pub fn describe_closing(id: &str, events: &[StoredEvent], lang: Lang) -> Option<String> {
    events
        .iter()
        .find_map(|stored| match stored.event.to_typed() {
            Ok(GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome,
                request_id,
                approver,
                ..
            }) if request_id.as_deref() == Some(id) => Some(closing(outcome, approver, lang)),
            _ => None,
        })
}

fn closing(outcome: Decision, approver: Option<String>, lang: Lang) -> String {
    let by = approver.unwrap_or_else(|| say!(lang, "a rule", "une règle"));
    match outcome {
        Decision::Approved | Decision::AutoApproved => {
            say!(lang, "Approved by {by}", "Approuvée par {by}")
        }
        Decision::Rejected | Decision::Denied => say!(lang, "Rejected by {by}", "Rejetée par {by}"),
        Decision::Withdrawn => say!(lang, "Withdrawn", "Retirée"),
        _ => say!(lang, "Closed by {by}", "Close par {by}"),
    }
}
