//! Where each standing loop stands.

use std::collections::BTreeSet;

use gate_core::{
    Context, GateError, Lang, Timestamp,
    log::{Query, StoredEvent},
    say,
};
use gate_values::fold;
use serde::Serialize;

use crate::{
    HeartbeatConfig, Period, State,
    beat::{self, Beat, DeadLetters, Recorded, STREAM},
    display, seek,
};

const MOST_RECENT: usize = 1000;

/// A loop, and what it last said.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Loop {
    /// In lower case.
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

/// The watched loops, and any other that has reported within a week, has failed or holds dead
/// letters, by name. Each has up to `recent` beats (from 1 to 1,000). A loop that is set to `off`
/// is left out.
pub async fn status(
    cx: &Context,
    config: &HeartbeatConfig,
    recent: usize,
) -> Result<Vec<Loop>, GateError> {
    let mut names: BTreeSet<String> = config
        .loops
        .keys()
        .map(|name| fold::case_and_spacing(name))
        .collect();
    for first in cx.read(Query::stream(STREAM).key(beat::FIRST)).await? {
        names.insert(recorded(first)?.beat.name);
    }

    let mut loops = Vec::new();
    for name in names {
        let every = config.period(&name);
        if every.is_some_and(Period::is_off) {
            continue;
        }
        let found = Loop::read(cx, name, every, recent.clamp(1, MOST_RECENT)).await?;
        if !found.is_retired(cx.now()) {
            loops.push(found);
        }
    }
    Ok(loops)
}

async fn last_beats(cx: &Context, key: &str, count: usize) -> Result<Vec<Recorded>, GateError> {
    let events = seek::last(cx, STREAM, key, count).await?;
    events.into_iter().map(recorded).collect()
}

pub(crate) fn recorded(stored: StoredEvent) -> Result<Recorded, GateError> {
    Ok(Recorded {
        at: stored.at,
        beat: stored.event.into_typed::<Beat>()?,
    })
}

impl Loop {
    async fn read(
        cx: &Context,
        name: String,
        every: Option<Period>,
        recent: usize,
    ) -> Result<Self, GateError> {
        let recent = last_beats(cx, &beat::key(&name), recent).await?;
        let last = recent.last().map(|last| (last.at, last.beat.failed));
        let last_at = last.map(|(at, _)| at);
        let last_count = last_beats(cx, &beat::dead_letters_key(&name), 1)
            .await?
            .pop();
        Ok(Self {
            name,
            state: State::of(every, last, cx.now()),
            every,
            last_at,
            due_at: every.zip(last_at).and_then(|(every, at)| every.after(at)),
            dead_letters: last_count.and_then(|counted| counted.beat.dead_letters),
            recent,
        })
    }

    /// Not watched, and silent for a week. Waiting mends nothing, so a loop that failed or left
    /// dead letters is never retired.
    fn is_retired(&self, now: Timestamp) -> bool {
        self.state == State::Unwatched
            && self.dead_letters.is_none_or(|letters| letters.count == 0)
            && self
                .last_at
                .is_none_or(|at| Period::WEEKLY.has_run_out(at, now))
    }

    /// Its state, in a sentence.
    pub(crate) fn describe(&self, now: Timestamp, lang: Lang) -> String {
        let name = &self.name;
        let frequency = self
            .every
            .map(|every| every.frequency(lang))
            .unwrap_or_default();
        let Some(last) = self.recent.last() else {
            return say!(
                lang,
                "the loop `{name}` has never reported, and is expected {frequency}",
                "la boucle `{name}` n'a jamais donné signe de vie ; elle est attendue {frequency}"
            );
        };

        let at = display::time(last.at);
        let age = display::since(last.at, now, lang);
        let why = display::because(last.beat.note.as_deref(), lang);
        match self.state {
            State::Late => say!(
                lang,
                "the loop `{name}` has been silent for {age}, since {at}, and is expected \
                 {frequency}",
                "la boucle `{name}` est muette depuis {age} ({at}) ; elle est attendue {frequency}"
            ),
            State::Failed if self.every.is_none() => say!(
                lang,
                "the loop `{name}` failed on {at}{why} (if it is retired, set it to \"off\" under \
                 [gates.heartbeat.loops])",
                "la boucle `{name}` a échoué le {at}{why} (si elle est retirée, mettez-la à \
                 \"off\" sous [gates.heartbeat.loops])"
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
                "la boucle `{name}` donne signe de vie sans être surveillée : son silence \
                 passerait inaperçu"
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
