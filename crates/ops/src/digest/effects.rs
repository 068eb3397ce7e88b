//! What the digest says of the writes that workflows made.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Timestamp, log::Query, say};
use gate_events::workflows::{EffectStatus, EffectStatusChanged, STREAM};

use super::Problem;
use crate::{display, seek};

/// Each stage whose effect is unknown, however old, and each run that failed after a write, until
/// that `was_reported`.
pub(super) async fn problems(
    cx: &Context,
    was_reported: impl Fn(Timestamp) -> bool,
) -> Result<Vec<Problem>, GateError> {
    let mut last = BTreeMap::new();
    seek::each(cx, Query::stream(STREAM), |stored| {
        let changed: EffectStatusChanged = stored.event.into_typed()?;
        last.insert(changed.session.clone(), (stored.at, changed));
        Ok(())
    })
    .await?;

    let lang = cx.scope().lang;
    let mut problems = Vec::new();
    for (at, changed) in last.into_values() {
        let EffectStatusChanged { session, stage, .. } = changed;
        let time = display::time(at);
        match changed.status {
            EffectStatus::Unknown => {
                let message = say!(
                    lang,
                    "what the stage `{stage}` of the session {session} did is unconfirmed since \
                     {time}; unless it is still running, resume the run and answer its request",
                    "l'effet de l'étape `{stage}` de la session {session} est à confirmer depuis \
                     le {time} ; si elle n'est plus en cours, reprenez l'exécution et répondez à \
                     sa demande"
                );
                problems.push(Problem::new("effect-unknown", Some(&session), message));
            }
            EffectStatus::Failed if !was_reported(at) => {
                let message = say!(
                    lang,
                    "the session {session} made an approved write, then failed at `{stage}` on \
                     {time}",
                    "la session {session} a fait une écriture approuvée, puis a échoué à `{stage}` \
                     le {time}"
                );
                problems.push(Problem::new("failed-after-write", Some(&session), message));
            }
            EffectStatus::Failed | EffectStatus::Settled => {}
        }
    }
    Ok(problems)
}
