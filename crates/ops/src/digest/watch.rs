//! What the digest says of loops, duties, refutations and requests.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, log::Query, say};

use super::{Problem, Refutation};
use crate::{
    Period, State,
    beat::{self, DeadLetters},
    duties::Duty,
    loops::{self, Loop},
    seek, words,
};

pub(super) fn withheld(why: &str, lang: Lang) -> Problem {
    let message = say!(
        lang,
        "some settings were not applied: {why}",
        "des réglages ont été ignorés : {why}"
    );
    Problem::new("settings-withheld", None, message)
}

pub(super) fn loops(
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
    for found @ Loop { name, .. } in loops {
        problems.extend(state(found, now, lang));
        if let Some(DeadLetters {
            count,
            oldest: Some(oldest),
        }) = found.dead_letters
            && dead_letter_age.has_run_out(oldest, now)
        {
            let (age, s) = (words::since(oldest, now, lang), plural(count));
            let message = say!(
                lang,
                "the loop `{name}` has {count} dead letter{s}; the oldest has waited {age}",
                "la boucle `{name}` a {count} message{s} en souffrance ; le plus ancien attend depuis {age}"
            );
            problems.push(Problem::new("dead-letters", Some(name), message));
        }
    }
    problems
}

pub(super) fn state(found: &Loop, now: Timestamp, lang: Lang) -> Option<Problem> {
    let kind = kind(
        found.state,
        ["loop-never", "loop-silent", "loop-failed", "loop-future"],
    )?;
    Some(Problem::new(
        kind,
        Some(&found.name),
        found.describe(now, lang),
    ))
}

pub(super) fn duties(duties: &[Duty], now: Timestamp, lang: Lang) -> impl Iterator<Item = Problem> {
    duties.iter().filter_map(move |duty| {
        let kind = kind(
            duty.state,
            ["duty-never", "duty-overdue", "duty-failed", "duty-future"],
        )?;
        Some(Problem::new(
            kind,
            Some(&duty.name),
            duty.describe(now, lang),
        ))
    })
}

fn kind(state: State, [never, late, failed, future]: [&'static str; 4]) -> Option<&'static str> {
    match state {
        State::Ok | State::Unwatched => None,
        State::Never => Some(never),
        State::Late => Some(late),
        State::Failed => Some(failed),
        State::Future => Some(future),
    }
}

pub(super) fn refutation(
    Refutation {
        id,
        at,
        about,
        reason,
    }: &Refutation,
    now: Timestamp,
    lang: Lang,
) -> Problem {
    let (age, why) = (
        words::since(*at, now, lang),
        words::because(Some(reason), lang),
    );
    let about = words::note(Some(about)).unwrap_or_default();
    let message = say!(
        lang,
        "the refutation {id}, of `{about}`, has been unresolved for {age}{why}",
        "la réfutation {id}, sur `{about}`, est sans réponse depuis {age}{why}"
    );
    Problem::new("refutation", Some(id), message)
}

pub(super) fn requests(
    made: &[Timestamp],
    patience: Period,
    now: Timestamp,
    lang: Lang,
) -> Option<Problem> {
    let waiting = Vec::from_iter(made.iter().filter(|at| patience.has_run_out(**at, now)));
    let (count, age) = (
        waiting.len(),
        words::since(**waiting.iter().min()?, now, lang),
    );
    let s = plural(count as u64);
    let message = say!(
        lang,
        "{count} request{s} waiting too long for a person, the oldest for {age}; see `gate approvals list`",
        "{count} demande{s} sans réponse, la plus ancienne depuis {age} ; voir `gate approvals list`"
    );
    Some(Problem::new("requests-waiting", None, message))
}

/// Says what "green" rests on.
pub(super) fn coverage(loops: &[Loop], duties: &[Duty], lang: Lang) -> String {
    let list = |names: Vec<&str>| {
        if names.is_empty() {
            lang.pick("none", "néant").to_owned()
        } else {
            names.join(", ")
        }
    };
    let loops = list(
        loops
            .iter()
            .filter(|found| found.every.is_some())
            .map(|found| found.name.as_str())
            .collect(),
    );
    let duties = list(duties.iter().map(|duty| duty.name.as_str()).collect());
    say!(
        lang,
        "Checked: loops ({loops}), duties ({duties}), recorded checks of the books, workflows' writes, incidents, evals, \
         investigations, refutations, dead letters, requests.",
        "Vérifié : boucles ({loops}), contrôles ({duties}), contrôles enregistrés des comptes, écritures des workflows, \
         incidents, évaluations, enquêtes, réfutations, messages en souffrance, demandes."
    )
}

/// The loops that failed lately and are well again.
pub(super) async fn recoveries(
    cx: &Context,
    loops: &[Loop],
    is_old: impl Fn(Timestamp) -> bool,
) -> Result<Vec<String>, GateError> {
    let (after, mut failures) = (
        seek::before_recent(cx, beat::STREAM, is_old).await?,
        BTreeMap::<String, u64>::new(),
    );
    seek::each(
        cx,
        Query::stream(beat::STREAM).key(beat::FAILED).after(after),
        |stored| {
            *failures
                .entry(loops::recorded(stored)?.beat.name)
                .or_default() += 1;
            Ok(())
        },
    )
    .await?;
    let note = |Loop { name, .. }: &Loop| {
        let count = *failures.get(name)?;
        let s = plural(count);
        Some(say!(
            cx.scope().lang,
            "the loop `{name}` has recovered from {count} recent failure{s}",
            "la boucle `{name}` s'est rétablie après {count} échec{s} récent{s}"
        ))
    };
    Ok(loops
        .iter()
        .filter(|found| found.state.is_green())
        .filter_map(note)
        .collect())
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
