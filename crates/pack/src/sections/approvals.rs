//! What people were asked and what they answered, and the rules that answered for them.

use std::collections::HashMap;

use gate_core::{Lang, Text, say};
use gate_events::approvals::{BY_APPROVER, Decision, GrantsEvent, Subject};

use super::{Contents, events};
use crate::{
    entry::{Body, Entry},
    page::{Cell, PageSection, Span, Style::*, Table},
    words,
};

const COLUMNS: [Text; 7] = [
    Text::new("Asked on", "Demandé le"),
    Text::new("Request, session", "Demande, session"),
    Text::new("What", "Objet"),
    Text::new("Decision", "Décision"),
    Text::new("By", "Par"),
    Text::new("Decided on", "Décidé le"),
    Text::new("Reason", "Motif"),
];

/// A request that was put to a person.
pub(crate) struct ApprovalRequest<'a> {
    pub entry: &'a Entry,
    pub id: &'a str,
    subject: &'a Subject,
    pub answer: Option<Answer<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Answer<'a> {
    entry: &'a Entry,
    decision: Decision,
    reason: &'a str,
    /// A request that a rule closed, or that was withdrawn, has none.
    pub approver: Option<&'a str>,
}

/// The event of a record, unless it only repeats one of a session.
fn original_event(entry: &Entry) -> Option<&GrantsEvent> {
    match &entry.body {
        Body::Grants(event) if !entry.is_approval_copy() => Some(event),
        _ => None,
    }
}

/// Each request, with its answer.
pub(crate) fn requests(entries: &[Entry]) -> Vec<ApprovalRequest<'_>> {
    let mut requests = Vec::new();
    let mut answers = HashMap::new();
    for entry in entries {
        match original_event(entry) {
            Some(GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            }) => {
                requests.push(ApprovalRequest {
                    entry,
                    id: request_id,
                    subject: request,
                    answer: None,
                });
            }
            Some(GrantsEvent::ApprovalDecisionResolvedEvent {
                request_id: Some(id),
                outcome,
                reason,
                approver,
                ..
            }) => {
                let answer = Answer {
                    entry,
                    decision: *outcome,
                    reason,
                    approver: approver.as_deref(),
                };
                answers.insert(id.as_str(), answer);
            }
            _ => {}
        }
    }
    for request in &mut requests {
        request.answer = answers.get(request.id).copied();
    }
    requests
}

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("approvals", say!(lang, "Approvals", "Approbations"));
    section.table(table(pack));
    section.titled_table(
        say!(lang, "Standing permissions", "Autorisations permanentes"),
        events::table(pack, changes_a_rule),
    );
    section.if_no_table(say!(
        lang,
        "Nobody was asked for an approval.",
        "Aucune approbation n'a été demandée."
    ));

    let by_rule = pack
        .entries
        .iter()
        .filter(|entry| is_decided_by_rule(entry))
        .count();
    if by_rule > 0 {
        let count = lang.number(by_rule);
        section.paragraph(Quiet.of(say!(
            lang,
            "Actions decided by a standing rule, and listed in the journal: {count}",
            "Actions tranchées par une règle permanente, et listées dans le journal\u{a0}: \
             {count}"
        )));
    }
    section
}

fn changes_a_rule(entry: &Entry) -> bool {
    matches!(
        original_event(entry),
        Some(
            GrantsEvent::ApprovalGrantCreatedEvent { .. }
                | GrantsEvent::ApprovalGrantExpiredEvent { .. }
        )
    )
}

fn is_decided_by_rule(entry: &Entry) -> bool {
    matches!(
        original_event(entry),
        Some(GrantsEvent::ApprovalDecisionResolvedEvent {
            request_id: None,
            ..
        })
    )
}

pub(super) fn table(pack: &Contents<'_>) -> Table {
    let requests = requests(pack.entries);
    let rows = requests.iter().map(|request| row(request, pack));
    Table::new(COLUMNS, pack.lang, rows)
}

fn row(request: &ApprovalRequest<'_>, pack: &Contents<'_>) -> [Cell; 7] {
    let answer = request.answer;
    let mut origin = Cell::from_iter([Quiet.of(request.id), Quiet.of(request.entry.stream())]);
    if let Some(atom) = &request.subject.atom {
        origin.push(Quiet.of(atom));
    }
    let approver = answer.and_then(|answer| answer.approver);
    // Such a reason only repeats the approver's name.
    let reason = answer
        .map(|answer| answer.reason)
        .filter(|reason| !reason.starts_with(BY_APPROVER));
    [
        pack.when(request.entry),
        origin,
        subject(request.subject, pack),
        outcome(answer, pack.lang).into(),
        Strong.of(approver.unwrap_or_default()).into(),
        answer
            .map(|answer| pack.when(answer.entry))
            .unwrap_or_default(),
        Plain.of(reason.unwrap_or_default()).into(),
    ]
}

fn outcome(answer: Option<Answer<'_>>, lang: Lang) -> Span {
    let Some(answer) = answer else {
        return Warning.of(say!(lang, "no answer", "sans réponse"));
    };
    let style = match answer.decision {
        Decision::Approved | Decision::AutoApproved => Good,
        _ => Bad,
    };
    style.of(words::value(&answer.decision.to_string(), lang))
}

/// The artifacts that were shown, else the tool and its arguments.
fn subject(subject: &Subject, pack: &Contents<'_>) -> Cell {
    let files = subject.artifacts();
    if !files.is_empty() {
        return files
            .iter()
            .map(|file| pack.file(&file.name, file.sha256))
            .collect();
    }

    let tool = &subject.tool_name;
    let mut cell = Cell::from(Plain.of(say!(pack.lang, "Tool: {tool}", "Outil\u{a0}: {tool}")));
    for (name, value) in &subject.input {
        if let Some(argument) = events::field(name, value, pack) {
            cell.push(Plain.of(argument));
        }
    }
    cell
}
