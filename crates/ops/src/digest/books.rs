//! What the digest says of the checks of the books.

use std::collections::BTreeSet;

use gate_core::{Context, GateError, say};
use gate_events::duties::{BOOK_CHECKS, Performed};

use super::Problem;
use crate::{
    OverdueConfig,
    duties::{self, Done},
    words,
};

/// Each failure after a position, even if a later check passed, and each gate's last result if that failed.
pub(super) async fn failures(
    cx: &Context,
    after: u64,
    config: &OverdueConfig,
) -> Result<Vec<Problem>, GateError> {
    let (lang, results, mut problems) = (cx.scope().lang, duties::results(cx).await?, Vec::new());
    for gate in BOOK_CHECKS {
        let (period, mut sessions) = (config.duties.get(gate), BTreeSet::new());
        let newest_first = Vec::from_iter(
            results
                .iter()
                .rev()
                .filter(|done| done.performed.duty == gate),
        );
        let since = match newest_first.first() {
            Some(last) if last.performed.passed => lang.pick(
                "; a later check passed",
                " ; un contrôle ultérieur a réussi",
            ),
            _ => "",
        };
        for (
            rank,
            Done {
                seq,
                at,
                performed: Performed {
                    passed, session, ..
                },
            },
        ) in newest_first.iter().enumerate()
        {
            let is_listed = match (rank, period) {
                (0, None) => true,
                // It is listed as a duty.
                (0, Some(every)) if !every.is_off() => false,
                _ => *seq > after,
            };
            if !passed && sessions.insert(session) && is_listed {
                let at = words::time(*at);
                let message = say!(
                    lang,
                    "the check `{gate}` failed on {at}, in the session {session}{since}",
                    "le contrôle `{gate}` a échoué le {at}, dans la session {session}{since}"
                );
                problems.push(Problem::new("check-failed", Some(gate), message));
            }
        }
    }
    Ok(problems)
}
