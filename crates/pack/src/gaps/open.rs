//! What was left open: investigations, failed drills and requests with no answer.

use std::collections::BTreeMap;

use gate_core::say;
use gate_events::investigations::Investigations;

use super::Gap;
use crate::{
    entry::Body,
    sections::{Contents, approvals},
};

/// Gaps by the id or name of what is open, which orders them.
type Open = BTreeMap<String, Gap>;

pub(super) fn gaps(pack: &Contents<'_>) -> impl Iterator<Item = Gap> {
    let mut open = investigations(pack);
    open.extend(failed_drills(pack));
    open.extend(unanswered_requests(pack));
    open.into_values()
}

fn investigations(pack: &Contents<'_>) -> Open {
    let lang = pack.lang;
    let mut investigations = Investigations::default();
    for entry in pack.entries {
        if let Body::Fiscal(event) = &entry.body {
            investigations.apply(event.as_ref().clone(), entry.at);
        }
    }

    let mut open = Open::new();
    for investigation in investigations.into_open() {
        let id = investigation.id;
        let when = pack.time(investigation.opened_at);
        let gap = Gap {
            kind: "open-investigation",
            subject: say!(lang, "Investigation {id}", "Enquête {id}"),
            message: say!(
                lang,
                "The difference found on {when} between a prepared return and the filed one is \
                 still unexplained.",
                "L'écart relevé le {when} entre une déclaration préparée et celle déposée reste \
                 inexpliqué."
            ),
        };
        open.insert(id, gap);
    }
    open
}

/// The drills whose last result is a failure.
fn failed_drills(pack: &Contents<'_>) -> Open {
    let lang = pack.lang;
    let mut open = Open::new();
    for entry in pack.entries {
        let Some(result) = entry.drill_result() else {
            continue;
        };
        let name = &result.duty;
        if result.passed {
            open.remove(name);
            continue;
        }
        let when = pack.time(entry.at);
        let gap = Gap {
            kind: "drill-failed",
            subject: say!(lang, "Drill {name}", "Exercice {name}"),
            message: say!(
                lang,
                "The drill of {when} failed.",
                "L'exercice du {when} a échoué."
            ),
        };
        open.insert(name.clone(), gap);
    }
    open
}

fn unanswered_requests(pack: &Contents<'_>) -> Open {
    let lang = pack.lang;
    let mut open = Open::new();
    for request in approvals::requests(pack.entries) {
        if request.answer.is_some() {
            continue;
        }
        let id = request.id;
        let when = pack.time(request.entry.at);
        let gap = Gap {
            kind: "open-request",
            subject: say!(lang, "Request {id}", "Demande {id}"),
            message: say!(
                lang,
                "The approval requested on {when} has no answer.",
                "La demande d'approbation du {when} est sans réponse."
            ),
        };
        open.insert(id.to_owned(), gap);
    }
    open
}
