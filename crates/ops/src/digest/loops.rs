//! What the digest says of standing loops.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, log::Query, say};

use super::Problem;
use crate::{
    Period, State, beat,
    display::{self, plural},
    loops::{Loop, recorded},
    seek,
};

pub(super) fn problems(
    loops: &[Loop],
    dead_letter_age: Period,
    now: Timestamp,
    lang: Lang,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    if loops.iter().all(|found| found.every.is_none()) {
        let message = say!(
            lang,
            "no loop is watched; name them under [gates.heartbeat.loops]",
            "aucune boucle n'est surveillée ; nommez-les sous [gates.heartbeat.loops]"
        );
        problems.push(Problem::new("nothing-watched", None, message));
    }
    for found in loops {
        problems.extend(state_problem(found, now, lang));
        problems.extend(old_dead_letters(found, dead_letter_age, now, lang));
    }
    problems
}

pub(super) fn state_problem(found: &Loop, now: Timestamp, lang: Lang) -> Option<Problem> {
    let kind = match found.state {
        State::Ok | State::Unwatched => return None,
        State::Never => "loop-never",
        State::Late => "loop-silent",
        State::Failed => "loop-failed",
        State::Future => "loop-future",
    };
    Some(Problem::new(
        kind,
        Some(&found.name),
        found.describe(now, lang),
    ))
}

fn old_dead_letters(found: &Loop, allowed: Period, now: Timestamp, lang: Lang) -> Option<Problem> {
    let letters = found.dead_letters?;
    let oldest = letters.oldest?;
    if !allowed.has_run_out(oldest, now) {
        return None;
    }

    let name = &found.name;
    let count = letters.count;
    let s = plural(count);
    let age = display::since(oldest, now, lang);
    let message = say!(
        lang,
        "the loop `{name}` has {count} dead letter{s}; the oldest has waited {age}",
        "la boucle `{name}` a {count} message{s} en souffrance ; le plus ancien attend depuis {age}"
    );
    Some(Problem::new("dead-letters", Some(name), message))
}

/// The loops that are not watched, then those that failed lately and are well again.
pub(super) async fn notes(
    cx: &Context,
    loops: &[Loop],
    is_old: impl Fn(Timestamp) -> bool,
) -> Result<Vec<String>, GateError> {
    let lang = cx.scope().lang;
    let mut notes: Vec<String> = loops
        .iter()
        .filter(|found| found.state == State::Unwatched)
        .map(|found| found.describe(cx.now(), lang))
        .collect();

    let failures = recent_failures(cx, is_old).await?;
    for Loop { name, state, .. } in loops {
        if state.is_green()
            && let Some(&count) = failures.get(name)
        {
            let s = plural(count);
            notes.push(say!(
                lang,
                "the loop `{name}` has recovered from {count} recent failure{s}",
                "la boucle `{name}` s'est rétablie après {count} échec{s} récent{s}"
            ));
        }
    }
    Ok(notes)
}

/// How many, by loop.
async fn recent_failures(
    cx: &Context,
    is_old: impl Fn(Timestamp) -> bool,
) -> Result<BTreeMap<String, u64>, GateError> {
    let after = seek::before_recent(cx, beat::STREAM, is_old).await?;
    let query = Query::stream(beat::STREAM).key(beat::FAILED).after(after);
    let mut failures = BTreeMap::new();
    seek::each(cx, query, |stored| {
        *failures.entry(recorded(stored)?.beat.name).or_default() += 1;
        Ok(())
    })
    .await?;
    Ok(failures)
}
