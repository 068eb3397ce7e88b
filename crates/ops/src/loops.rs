//! Where each standing loop stands.

use std::collections::BTreeSet;

use gate_core::{
    Context, GateError, Lang, Timestamp,
    log::{Query, StoredEvent},
    say,
};
use serde::Serialize;

use crate::{
    HeartbeatConfig, Period, State,
    beat::{self, Beat, DeadLetters, Recorded, STREAM},
    name, seek, words,
};

const MOST_RECENT: usize = 1000;

/// A loop, and what it last said.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Loop {
    /// Its name.
    pub name: String,
    /// Where it stands.
    pub state: State,
    /// How often it must report, if it is watched.
    pub every: Option<Period>,
    /// When it last reported.
    pub last_at: Option<Timestamp>,
    /// When it must have reported again.
    pub due_at: Option<Timestamp>,
    /// Its dead letters, as it last gave them.
    pub dead_letters: Option<DeadLetters>,
    /// Its last beats, oldest first.
    pub recent: Vec<Recorded>,
}

/// The watched loops, and any other that has reported within a week, has failed or holds dead letters, by name. Each has
/// up to `recent` beats (from 1 to 1,000). A loop that is set to `off` is left out.
pub async fn status(
    cx: &Context,
    config: &HeartbeatConfig,
    recent: usize,
) -> Result<Vec<Loop>, GateError> {
    let mut names = BTreeSet::from_iter(config.loops.keys().map(|name| name::folded(name)));
    for first in cx.read(Query::stream(STREAM).key(beat::FIRST)).await? {
        names.insert(recorded(first)?.beat.name);
    }
    let mut loops = Vec::new();
    for name in names {
        let every = config
            .loops
            .iter()
            .find(|(known, _)| name::folded(known) == name)
            .map(|(_, every)| *every);
        if every.is_some_and(Period::is_off) {
            continue;
        }
        let beats = seek::last(cx, STREAM, &beat::key(&name), recent.clamp(1, MOST_RECENT)).await?;
        let recent = beats
            .into_iter()
            .map(recorded)
            .collect::<Result<Vec<_>, _>>()?;
        let last_at = recent.last().map(|last| last.at);
        let counted = seek::last(cx, STREAM, &beat::dead_letters_key(&name), 1)
            .await?
            .pop();
        let dead_letters = counted
            .map(recorded)
            .transpose()?
            .and_then(|counted| counted.beat.dead_letters);
        let state = State::of(
            every,
            recent.last().map(|last| (last.at, last.beat.failed)),
            cx.now(),
        );
        // Waiting mends nothing, so only a loop that left no trouble behind is forgotten.
        let is_idle =
            state == State::Unwatched && dead_letters.is_none_or(|letters| letters.count == 0);
        if is_idle && last_at.is_none_or(|at| Period::WEEKLY.has_run_out(at, cx.now())) {
            continue;
        }
        loops.push(Loop {
            state,
            due_at: every.zip(last_at).and_then(|(every, at)| every.after(at)),
            dead_letters,
            name,
            every,
            last_at,
            recent,
        });
    }
    Ok(loops)
}

pub(crate) fn recorded(stored: StoredEvent) -> Result<Recorded, GateError> {
    Ok(Recorded {
        at: stored.at,
        beat: stored.event.into_typed::<Beat>()?,
    })
}

impl Loop {
    /// Its state, in a sentence.
    pub(crate) fn describe(&self, now: Timestamp, lang: Lang) -> String {
        let (name, pace) = (
            &self.name,
            self.every.map(|every| every.pace(lang)).unwrap_or_default(),
        );
        let Some(last) = self.recent.last() else {
            return say!(
                lang,
                "the loop `{name}` has never reported, and is expected {pace}",
                "la boucle `{name}` n'a jamais donné signe de vie ; elle est attendue {pace}"
            );
        };
        let (at, age) = (words::time(last.at), words::since(last.at, now, lang));
        let why = words::because(last.beat.note.as_deref(), lang);
        match self.state {
            State::Late => say!(
                lang,
                "the loop `{name}` has been silent for {age}, since {at}, and is expected {pace}",
                "la boucle `{name}` est muette depuis {age} ({at}) ; elle est attendue {pace}"
            ),
            State::Failed if self.every.is_none() => say!(
                lang,
                "the loop `{name}` failed on {at}{why} (if it is retired, set it to \"off\" under [gates.heartbeat.loops])",
                "la boucle `{name}` a échoué le {at}{why} (si elle est retirée, mettez-la à \"off\" sous \
                 [gates.heartbeat.loops])"
            ),
            State::Failed => {
                say!(
                    lang,
                    "the loop `{name}` failed on {at}{why}",
                    "la boucle `{name}` a échoué le {at}{why}"
                )
            }
            State::Future => say!(
                lang,
                "the last beat of the loop `{name}` is dated {at}, in the future",
                "le dernier signal de la boucle `{name}` est daté du {at}, dans le futur"
            ),
            State::Unwatched => say!(
                lang,
                "the loop `{name}` reports, but is not watched: its silence would go unseen",
                "la boucle `{name}` donne signe de vie sans être surveillée : son silence passerait inaperçu"
            ),
            State::Ok | State::Never => {
                say!(
                    lang,
                    "the loop `{name}` reported on {at}",
                    "la boucle `{name}` a donné signe de vie le {at}"
                )
            }
        }
    }
}
