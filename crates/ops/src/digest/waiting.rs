//! What the digest says of the work that waits for a person: duties, refutations and requests.

use gate_core::{Lang, Timestamp, say};

use super::{Problem, Refutation};
use crate::{Period, State, display, duties::Duty};

pub(super) fn duty(duty: &Duty, now: Timestamp, lang: Lang) -> Option<Problem> {
    let kind = match duty.state {
        State::Ok | State::Unwatched => return None,
        State::Never => "duty-never",
        State::Late => "duty-overdue",
        State::Failed => "duty-failed",
        State::Future => "duty-future",
    };
    Some(Problem::new(
        kind,
        Some(&duty.name),
        duty.describe(now, lang),
    ))
}

pub(super) fn refutation(refutation: &Refutation, now: Timestamp, lang: Lang) -> Problem {
    let id = &refutation.id;
    let about = display::note(Some(&refutation.about)).unwrap_or_default();
    let age = display::since(refutation.at, now, lang);
    let why = display::because(Some(&refutation.reason), lang);
    let message = say!(
        lang,
        "the refutation {id}, of `{about}`, has been unresolved for {age}{why}",
        "la réfutation {id}, sur `{about}`, est sans réponse depuis {age}{why}"
    );
    Problem::new("refutation", Some(id), message)
}

/// One problem for all the requests that have waited longer than is allowed.
pub(super) fn requests(
    made: &[Timestamp],
    allowed: Period,
    now: Timestamp,
    lang: Lang,
) -> Option<Problem> {
    let late = made
        .iter()
        .copied()
        .filter(|at| allowed.has_run_out(*at, now));
    let oldest = late.clone().min()?;
    let count = late.count() as u64;
    let s = display::plural(count);
    let age = display::since(oldest, now, lang);
    let message = say!(
        lang,
        "{count} request{s} waiting too long for a person, the oldest for {age}; see `gate \
         approvals list`",
        "{count} demande{s} sans réponse, la plus ancienne depuis {age} ; voir `gate approvals \
         list`"
    );
    Some(Problem::new("requests-waiting", None, message))
}
