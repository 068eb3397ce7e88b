//! The daily digest: "all green", or exactly what is not.
//!
//! A host [composes](compose) it, wraps it in a [`Dispatch`], delivers that, and records it.

mod atoms;
mod books;
mod dispatch;
mod effects;
mod horizon;
mod loops;
mod own_loop;
mod record;
mod waiting;

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, say};
use serde::Serialize;

use crate::{
    HeartbeatConfig, OverdueConfig, Period, display,
    duties::{self, Duty},
    loops::Loop,
    notifications, seek,
};
pub use dispatch::Dispatch;
use horizon::Horizon;
pub(crate) use record::STREAM;
pub use record::record;
pub(crate) use record::{ISSUED, Issued};

/// The loop that beats each time a digest is delivered.
pub const LOOP: &str = "digest";
/// How many problems of one kind the text lists.
const MOST_LISTED: usize = 50;

/// What a digest looks at, beyond the log.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The loops to watch.
    pub heartbeat: HeartbeatConfig,
    /// The duties to watch.
    pub overdue: OverdueConfig,
    /// How long an incident, a leak or a failed check of the books is listed. It is also listed
    /// until a digest that holds it has been delivered.
    pub recent: Period,
    /// How long a dead letter may wait.
    pub dead_letter_age: Period,
    /// How long a request may wait for a person.
    pub request_age: Period,
    /// When each open request was made.
    pub requests: Vec<Timestamp>,
    /// The refutations that nobody has resolved.
    pub refutations: Vec<Refutation>,
    /// Why some settings were not applied. The digest cannot then know what it should watch, and is
    /// not green.
    pub withheld: Option<String>,
}

impl Options {
    /// A day for each age, and no open request.
    pub fn new(heartbeat: HeartbeatConfig, overdue: OverdueConfig) -> Self {
        let day = Period::DAILY;
        Self {
            heartbeat,
            overdue,
            recent: day,
            dead_letter_age: day,
            request_age: day,
            requests: Vec::new(),
            refutations: Vec::new(),
            withheld: None,
        }
    }
}

/// A verifier's refutation.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Refutation {
    /// The id that `gate verify resolve` takes.
    pub id: String,
    /// When it was given.
    pub at: Timestamp,
    /// The atom, or the artifacts.
    pub about: String,
    /// Why the claim does not hold.
    pub reason: String,
}

impl Refutation {
    /// A refutation that is unresolved.
    pub fn new(id: String, at: Timestamp, about: String, reason: String) -> Self {
        Self {
            id,
            at,
            about,
            reason,
        }
    }
}

/// The state of operations at one time.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DailyDigest {
    /// When it was made.
    pub at: Timestamp,
    /// Whether there is no problem.
    pub green: bool,
    /// The conclusion, in one line.
    pub headline: String,
    /// What is not green.
    pub problems: Vec<Problem>,
    /// What was looked at, and what is worth knowing without being wrong.
    pub notes: Vec<String>,
    #[serde(skip)]
    lang: Lang,
    /// The head of the atoms' stream.
    #[serde(skip)]
    atoms_seen: u64,
    /// The head of the duties' stream.
    #[serde(skip)]
    duties_seen: u64,
}

/// One thing that is not green.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind, such as `loop-silent`.
    pub kind: &'static str,
    /// The loop, duty, gate, atom, investigation, refutation or session, if it is about one.
    pub subject: Option<String>,
    /// What is wrong, in the reader's language.
    pub message: String,
}

impl Problem {
    fn new(kind: &'static str, subject: Option<&str>, message: String) -> Self {
        Self {
            kind,
            subject: subject.map(str::to_owned),
            message,
        }
    }
}

/// Looks at everything, in the context's language. It writes nothing.
pub async fn compose(cx: &Context, options: &Options) -> Result<DailyDigest, GateError> {
    let now = cx.now();
    let lang = cx.scope().lang;
    let horizon = Horizon::read(cx, options.recent).await?;
    let watched = own_loop::watched(&options.heartbeat);
    let all_loops = crate::loops::status(cx, &watched, 1).await?;
    let (own, loops): (Vec<_>, Vec<_>) =
        all_loops.into_iter().partition(|found| found.name == LOOP);
    let duties = duties::status(cx, &options.overdue).await?;

    let mut problems = Vec::new();
    if let Some(why) = &options.withheld {
        problems.push(settings_withheld(why, lang));
    }
    problems.extend(loops::problems(&loops, options.dead_letter_age, now, lang));
    if let Some(own) = own.first() {
        problems.extend(own_loop::problem(cx, own, &options.heartbeat).await?);
    }
    for duty in &duties {
        problems.extend(waiting::duty(duty, now, lang));
    }
    problems.extend(books::failures(cx, horizon.duties, &options.overdue).await?);
    problems.extend(effects::problems(cx, |at| horizon.is_past_write(at)).await?);
    problems.extend(atoms::harm(cx, horizon.atoms).await?);
    problems.extend(atoms::failing_evals(cx).await?);
    problems.extend(atoms::investigations(cx).await?);
    for refutation in &options.refutations {
        problems.push(waiting::refutation(refutation, now, lang));
    }
    problems.extend(waiting::requests(
        &options.requests,
        options.request_age,
        now,
        lang,
    ));

    if let Some(failure) = notifications::failure(cx).await?
        && !horizon.is_past_write(failure.at)
    {
        problems.push(Problem::new("notification-failed", None, failure.message));
    }

    let mut notes = vec![coverage(&loops, &duties, lang)];
    notes.extend(loops::notes(cx, &loops, |at| horizon.is_past_failure(at)).await?);

    Ok(DailyDigest {
        at: now,
        green: problems.is_empty(),
        headline: headline(problems.len(), now, lang),
        problems,
        notes,
        lang,
        atoms_seen: seek::head(cx, gate_events::atoms::STREAM).await?,
        duties_seen: seek::head(cx, gate_events::duties::STREAM).await?,
    })
}

/// The loops as the digest judges them, each with up to `recent` beats. Its own is among them once
/// it has reported, or if the settings name it.
pub async fn watched_loops(
    cx: &Context,
    options: &Options,
    recent: usize,
) -> Result<Vec<Loop>, GateError> {
    let watched = own_loop::watched(&options.heartbeat);
    let mut loops = crate::loops::status(cx, &watched, recent).await?;
    let is_named = options.heartbeat.period(LOOP).is_some();
    loops.retain(|found| found.name != LOOP || found.last_at.is_some() || is_named);
    Ok(loops)
}

fn headline(problems: usize, now: Timestamp, lang: Lang) -> String {
    let at = display::time(now);
    if problems == 0 {
        return say!(
            lang,
            "Digest of {at}: all green",
            "Bilan du {at} : tout est au vert"
        );
    }
    let s = display::plural(problems as u64);
    say!(
        lang,
        "Digest of {at}: NOT green, {problems} problem{s}",
        "Bilan du {at} : ALERTE, {problems} problème{s}"
    )
}

fn settings_withheld(why: &str, lang: Lang) -> Problem {
    let message = say!(
        lang,
        "some settings were not applied: {why}",
        "des réglages ont été ignorés : {why}"
    );
    Problem::new("settings-withheld", None, message)
}

/// Says what "green" rests on.
fn coverage(loops: &[Loop], duties: &[Duty], lang: Lang) -> String {
    let watched = loops.iter().filter(|found| found.every.is_some());
    let loops = list(watched.map(|found| found.name.as_str()).collect(), lang);
    let duties = list(duties.iter().map(|duty| duty.name.as_str()).collect(), lang);
    say!(
        lang,
        "Checked: loops ({loops}), duties ({duties}), recorded checks of the books, workflows' \
         writes, incidents, evals, investigations, refutations, dead letters, requests.",
        "Vérifié : boucles ({loops}), contrôles ({duties}), contrôles enregistrés des comptes, \
         écritures des workflows, incidents, évaluations, enquêtes, réfutations, messages en \
         souffrance, demandes."
    )
}

fn list(names: Vec<&str>, lang: Lang) -> String {
    if names.is_empty() {
        say!(lang, "none", "néant")
    } else {
        names.join(", ")
    }
}

impl DailyDigest {
    /// The text, with at most 50 problems of each kind.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.headline.clone(), String::new()];

        let mut counts = BTreeMap::<&str, usize>::new();
        let mut more = 0;
        for problem in &self.problems {
            let count = counts.entry(problem.kind).or_default();
            *count += 1;
            if *count <= MOST_LISTED {
                lines.push(format!("- {}", problem.message));
            } else {
                more += 1;
            }
        }
        if more > 0 {
            lines.push(say!(self.lang, "- and {more} more", "- et {more} de plus"));
        }
        if !self.green {
            lines.push(String::new());
        }

        if let Some((coverage, notes)) = self.notes.split_first() {
            lines.push(coverage.clone());
            for note in notes {
                lines.push(say!(self.lang, "Note: {note}", "À noter : {note}"));
            }
        }
        lines
    }
}
