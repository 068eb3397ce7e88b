//! The daily digest: "all green", or exactly what is not. The host delivers it, then [records](record) it.

mod atoms;
mod books;
mod effects;
mod own;
mod record;
mod watch;

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, say};
use serde::Serialize;

use crate::{HeartbeatConfig, OverdueConfig, Period, State, duties, loops, seek, words};
pub(crate) use record::{ISSUED, Issued};
pub use record::{STREAM, record};

/// The loop that beats each time a digest is delivered.
pub const LOOP: &str = "digest";
/// How many problems of one kind the text lists.
const MOST_LISTED: usize = 50;

/// What a digest looks at, beyond the log.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The loops.
    pub heartbeat: HeartbeatConfig,
    /// The duties.
    pub overdue: OverdueConfig,
    /// How long an incident, a leak or a failed check of the books is listed. It is also listed until a digest that holds
    /// it has been delivered.
    pub recent: Period,
    /// How long a dead letter may wait.
    pub dead_letter_age: Period,
    /// How long a request may wait for a person.
    pub request_age: Period,
    /// When each open request was made.
    pub requests: Vec<Timestamp>,
    /// The refutations that nobody has resolved.
    pub refutations: Vec<Refutation>,
    /// Why some settings were not applied. The digest cannot then know what it should watch, and is not green.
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
    /// Its id.
    pub id: String,
    /// When it was given.
    pub at: Timestamp,
    /// The atom, or the artifacts.
    pub about: String,
    /// Why the claim does not hold.
    pub reason: String,
}

impl Refutation {
    /// See the fields.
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
    let (now, lang) = (cx.now(), cx.scope().lang);
    let delivered = record::last(cx, record::DELIVERED).await?;
    let is_old = |at| options.recent.is_off() || options.recent.has_run_out(at, now);
    let (own, loops): (Vec<_>, Vec<_>) = loops::status(cx, &own::watched(&options.heartbeat), 1)
        .await?
        .into_iter()
        .partition(|found| found.name == LOOP);
    let duties = duties::status(cx, &options.overdue).await?;
    let recent = seek::before_recent(cx, gate_events::atoms::STREAM, is_old).await?;
    let untold = delivered
        .as_ref()
        .map_or(recent, |(_, issued)| issued.atoms_seen);
    let recent_checks = seek::before_recent(cx, gate_events::duties::STREAM, is_old).await?;
    // Where no digest is ever delivered, one that was printed has told of a check.
    let issued = record::last(cx, ISSUED).await?;
    let untold_checks = delivered
        .as_ref()
        .or(issued.as_ref())
        .map_or(0, |(_, issued)| issued.duties_seen);
    let was_told = |at| is_old(at) && delivered.as_ref().is_none_or(|(then, _)| at < *then);

    let mut problems = Vec::from_iter(
        options
            .withheld
            .iter()
            .map(|why| watch::withheld(why, lang)),
    );
    problems.extend(watch::loops(&loops, options.dead_letter_age, now, lang));
    problems.extend(own::problem(cx, own.first(), &options.heartbeat).await?);
    problems.extend(watch::duties(&duties, now, lang));
    problems.extend(books::failures(cx, recent_checks.min(untold_checks), &options.overdue).await?);
    // A failed write is listed until some digest has held it, however long that takes.
    let last_told = delivered
        .as_ref()
        .or(issued.as_ref())
        .map(|(then, _)| *then);
    problems.extend(
        effects::problems(cx, |at| {
            is_old(at) && last_told.is_some_and(|then| at < then)
        })
        .await?,
    );
    problems.extend(atoms::harm(cx, recent.min(untold)).await?);
    problems.extend(atoms::failing_evals(cx).await?);
    problems.extend(atoms::investigations(cx).await?);
    problems.extend(
        options
            .refutations
            .iter()
            .map(|refutation| watch::refutation(refutation, now, lang)),
    );
    problems.extend(watch::requests(
        &options.requests,
        options.request_age,
        now,
        lang,
    ));

    let mut notes = vec![watch::coverage(&loops, &duties, lang)];
    notes.extend(
        loops
            .iter()
            .filter(|found| found.state == State::Unwatched)
            .map(|found| found.describe(now, lang)),
    );
    notes.extend(watch::recoveries(cx, &loops, was_told).await?);

    let (at, count) = (words::time(now), problems.len());
    let headline = match count {
        0 => say!(
            lang,
            "Digest of {at}: all green",
            "Bilan du {at} : tout est au vert"
        ),
        1 => say!(
            lang,
            "Digest of {at}: NOT green, 1 problem",
            "Bilan du {at} : ALERTE, 1 problème"
        ),
        _ => say!(
            lang,
            "Digest of {at}: NOT green, {count} problems",
            "Bilan du {at} : ALERTE, {count} problèmes"
        ),
    };
    let atoms_seen = seek::head(cx, gate_events::atoms::STREAM).await?;
    let duties_seen = seek::head(cx, gate_events::duties::STREAM).await?;
    Ok(DailyDigest {
        at: now,
        green: problems.is_empty(),
        headline,
        problems,
        notes,
        lang,
        atoms_seen,
        duties_seen,
    })
}

impl DailyDigest {
    /// The text, with at most 50 problems of each kind.
    pub fn lines(&self) -> Vec<String> {
        let (mut lines, mut listed, mut more) = (
            vec![self.headline.clone(), String::new()],
            BTreeMap::new(),
            0,
        );
        for problem in &self.problems {
            match *listed
                .entry(problem.kind)
                .and_modify(|count| *count += 1)
                .or_insert(1)
            {
                ..=MOST_LISTED => lines.push(format!("- {}", problem.message)),
                _ => more += 1,
            }
        }
        lines.extend(
            (more > 0).then(|| say!(self.lang, "- and {more} more", "- et {more} de plus")),
        );
        lines.extend((!self.green).then(String::new));
        let mut notes = self.notes.iter();
        lines.extend(notes.next().cloned());
        lines.extend(notes.map(|note| say!(self.lang, "Note: {note}", "À noter : {note}")));
        lines
    }
}
