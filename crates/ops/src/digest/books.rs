//! What the digest says of the checks of the books.

use std::collections::BTreeSet;

use gate_core::{Context, GateError, Lang, say};
use gate_events::duties::BOOK_CHECKS;

use super::Problem;
use crate::{
    OverdueConfig, display,
    duties::{self, Done},
};

/// Each failure after a position, even if a later check passed, and each gate's last result if that
/// failed.
pub(super) async fn failures(
    cx: &Context,
    after: u64,
    config: &OverdueConfig,
) -> Result<Vec<Problem>, GateError> {
    let results = duties::results(cx).await?;
    let mut problems = Vec::new();
    for gate in BOOK_CHECKS {
        let of_gate: Vec<&Done> = results
            .iter()
            .filter(|done| done.performed.duty == gate)
            .collect();
        let Some(last) = of_gate.last() else { continue };

        let mut sessions = BTreeSet::new();
        for done in of_gate.iter().rev() {
            // A session is listed once, for its latest failure.
            if done.performed.passed || !sessions.insert(&done.performed.session) {
                continue;
            }
            let is_last = done.seq == last.seq;
            let is_listed = match config.duties.get(gate) {
                None if is_last => true,
                // With a period, the last result is listed among the duties.
                Some(every) if is_last && !every.is_off() => false,
                _ => done.seq > after,
            };
            if is_listed {
                problems.push(problem(done, last.performed.passed, cx.scope().lang));
            }
        }
    }
    Ok(problems)
}

fn problem(failure: &Done, has_passed_since: bool, lang: Lang) -> Problem {
    let gate = &failure.performed.duty;
    let session = &failure.performed.session;
    let at = display::time(failure.at);
    let mut message = say!(
        lang,
        "the check `{gate}` failed on {at}, in the session {session}",
        "le contrôle `{gate}` a échoué le {at}, dans la session {session}"
    );
    if has_passed_since {
        message += &say!(
            lang,
            "; a later check passed",
            " ; un contrôle ultérieur a réussi"
        );
    }
    Problem::new("check-failed", Some(gate), message)
}
