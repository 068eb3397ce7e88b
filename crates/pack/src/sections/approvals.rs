use std::collections::HashMap;

use super::{Contents, events};
use crate::{
    entry::{APPROVAL_COPIES, Entry},
    page::{Cell, Section, Span, Style::*, Table},
    words,
};

const DECIDED: &str = "ApprovalDecisionResolvedEvent";

/// Each request put to a person, with its answer.
pub(crate) fn all(entries: &[Entry]) -> Vec<(&Entry, Option<&Entry>)> {
    let of_kind = |kind| {
        entries
            .iter()
            .filter(move |entry| entry.kind() == kind && entry.stream != APPROVAL_COPIES)
    };
    let decisions =
        HashMap::<_, _>::from_iter(of_kind(DECIDED).map(|entry| (entry.text("/requestId"), entry)));
    of_kind("ApprovalRequestedEvent")
        .map(|asked| (asked, decisions.get(asked.text("/requestId")).copied()))
        .collect()
}

pub(super) fn section(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new("approvals", lang.pick("Approvals", "Approbations"));
    section.table("", table(pack));
    let is_rule = |entry: &Entry| {
        entry.kind().starts_with("ApprovalGrant") && entry.stream != APPROVAL_COPIES
    };
    section.table(
        lang.pick("Standing permissions", "Autorisations permanentes"),
        events::table(pack, is_rule),
    );
    let mut section = section.or_else(lang.pick(
        "Nobody was asked for an approval.",
        "Aucune approbation n'a été demandée.",
    ));
    let by_rule = pack
        .entries
        .iter()
        .filter(|entry| entry.kind() == DECIDED && entry.text("/requestId").is_empty());
    if let count @ 1.. = by_rule
        .filter(|entry| entry.stream != APPROVAL_COPIES)
        .count()
    {
        section.text(Quiet.of(pack.pair(
            "Actions decided by a standing rule, and listed in the journal",
            "Actions tranchées par une règle permanente, et listées dans le journal",
            lang.number(count),
        )));
    }
    section
}

pub(super) fn table(pack: &Contents<'_>) -> Table {
    let lang = pack.lang;
    let row = |(request, decision): (&Entry, Option<&Entry>)| {
        let text = |pointer| decision.map_or("", |decision| decision.text(pointer));
        let outcome = match text("/outcome") {
            "" => Warning.of(lang.pick("no answer", "sans réponse")),
            approved @ ("APPROVED" | "AUTO_APPROVED") => Good.of(words::value(approved, lang)),
            other => Bad.of(words::value(other, lang)),
        };
        let reason = Some(text("/reason")).filter(|reason| !reason.starts_with("approver:"));
        let origin = [
            request.text("/requestId"),
            request.session(),
            request.text("/atom"),
        ];
        [
            pack.when(request),
            origin.into_iter().map(|name| Quiet.of(name)).collect(),
            Cell::from_iter(subject(request, pack)),
            outcome.into(),
            Strong.of(text("/approver")).into(),
            decision
                .map(|decision| pack.when(decision))
                .unwrap_or_default(),
            reason.map(|reason| Plain.of(reason)).into_iter().collect(),
        ]
    };
    let head = lang.pick(
        "Asked on|Request, session|What|Decision|By|Decided on|Reason",
        "Demandé le|Demande, session|Objet|Décision|Par|Décidé le|Motif",
    );
    Table::new(head, all(pack.entries).into_iter().map(row))
}

fn subject(request: &Entry, pack: &Contents<'_>) -> Vec<Span> {
    let files = request.items("/input/artifacts").iter().filter_map(|file| {
        Some(pack.file(
            file.get("name")?.as_str()?,
            file.get("sha256")?.as_str()?.parse().ok()?,
        ))
    });
    let files = Vec::from_iter(files);
    if !files.is_empty() {
        return files;
    }
    let input = request
        .event
        .get("input")
        .and_then(|input| input.as_object())
        .into_iter()
        .flatten();
    let details = input.filter_map(|(name, value)| events::field(name, value, pack));
    [pack.pair("Tool", "Outil", request.text("/toolName"))]
        .into_iter()
        .chain(details)
        .map(|it| Plain.of(it))
        .collect()
}
