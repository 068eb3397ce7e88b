//! What a standing loop reports. Stores keep these shapes for ever: a field may only be added, with a default.

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use serde::{Deserialize, Serialize};

use crate::{Money, Week, name, state::SKEW, words};

/// The stream of every beat.
pub const STREAM: &str = gate_events::heartbeats::STREAM;

/// Finds the first beat of each loop, and so the loops' names.
pub(crate) const FIRST: &str = "first-beat";
pub(crate) const FAILED: &str = "failed-beat";

pub(crate) fn key(name: &str) -> String {
    format!("loop:{name}")
}

pub(crate) fn dead_letters_key(name: &str) -> String {
    format!("dead-letters:{name}")
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum BeatEvent<'a> {
    HeartbeatEvent(&'a Beat),
}

/// A loop's sign of life, with its figures since its last beat. A figure that is left out is unknown, not zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Beat {
    /// The loop. Letter case does not count.
    #[serde(rename = "loop")]
    pub name: String,
    /// Whether this turn of the loop failed.
    #[serde(default)]
    pub failed: bool,
    /// What happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The atom that the figures are about, if it is not named as the loop is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atom: Option<String>,
    /// How many items it handled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<u64>,
    /// How many of them went to a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escalated: Option<u64>,
    /// How many of them were set aside as suspect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantined: Option<u64>,
    /// What the work cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Money>,
    /// What it saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving: Option<Money>,
    /// The loop's dead letters as they stand now. This holds until a later beat gives them again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_letters: Option<DeadLetters>,
}

/// The items that a loop has given up on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeadLetters {
    /// How many wait.
    pub count: u64,
    /// Since when the oldest has waited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oldest: Option<Timestamp>,
}

impl DeadLetters {
    /// `oldest` is needed unless `count` is zero.
    pub fn new(count: u64, oldest: Option<Timestamp>) -> Self {
        Self {
            count,
            oldest: oldest.filter(|_| count > 0),
        }
    }
}

/// A beat in the log.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// When it was made.
    pub at: Timestamp,
    /// What it said.
    #[serde(flatten)]
    pub beat: Beat,
}

impl Beat {
    /// A success, with no figures.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    fn checked(mut self, now: Timestamp) -> Result<Self, GateError> {
        let refuse = |why: String| Err(GateError::Input(why));
        self.name = name::folded(name::checked("loop", &self.name)?);
        self.atom = self
            .atom
            .as_deref()
            .map(|atom| name::checked("atom", atom).map(str::to_owned))
            .transpose()?;
        self.note = words::note(self.note.as_deref());
        for (what, part) in [
            ("escalated", self.escalated),
            ("quarantined", self.quarantined),
        ] {
            match (part, self.items) {
                (Some(_), None) => {
                    return refuse(format!(
                        "`{what}` needs `items`, the number that it is a share of"
                    ));
                }
                (Some(part), Some(items)) if part > items => {
                    return refuse(format!(
                        "`{what}` is {part}, which is more than the {items} of `items`"
                    ));
                }
                _ => {}
            }
        }
        for (what, money) in [("cost", &self.cost), ("saving", &self.saving)] {
            if let Some(money) = money.as_ref().filter(|money| money.0.is_negative()) {
                return refuse(format!("`{what}` is {money}, and cannot be below zero"));
            }
        }
        match self.dead_letters {
            Some(DeadLetters {
                count: 1..,
                oldest: None,
            }) => refuse(
                "dead letters need `oldest`, the time since which the oldest has waited".to_owned(),
            ),
            Some(DeadLetters {
                oldest: Some(oldest),
                ..
            }) if oldest.duration_since(now) > SKEW => refuse(format!(
                "the oldest dead letter is dated {oldest}, which is in the future"
            )),
            _ => Ok(self),
        }
    }

    fn has_figures(&self) -> bool {
        self.items.is_some()
            || self.cost.is_some()
            || self.saving.is_some()
            || self.dead_letters.is_some()
    }
}

/// Records a beat, or refuses figures that contradict each other.
pub async fn record(cx: Context, beat: Beat) -> Result<Change<Recorded>, GateError> {
    let beat = beat.checked(cx.now())?;
    let is_first = cx
        .read(Query::stream(STREAM).key(key(&beat.name)).limit(1))
        .await?
        .is_empty();
    let keys = [
        Some(key(&beat.name)),
        is_first.then(|| FIRST.to_owned()),
        beat.failed.then(|| FAILED.to_owned()),
        beat.dead_letters.map(|_| dead_letters_key(&beat.name)),
        beat.has_figures().then(|| Week::of(cx.now()).key()),
    ];
    let change = Change::new(Recorded {
        at: cx.now(),
        beat: beat.clone(),
    });
    Ok(change.event(
        STREAM,
        &BeatEvent::HeartbeatEvent(&beat),
        keys.into_iter().flatten(),
    )?)
}
