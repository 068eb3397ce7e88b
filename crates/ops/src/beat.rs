//! What a standing loop reports. Stores keep these shapes for ever: a field may only be added, with
//! a default.

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use serde::{Deserialize, Serialize};

use crate::{Money, Week, display, name, state::SKEW};

/// The stream of every beat.
pub(crate) const STREAM: &str = gate_events::heartbeats::STREAM;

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

/// A loop's report that it is alive, with its figures since its last beat. A figure that is left
/// out is unknown, not zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Beat {
    /// The loop's name. Letter case does not count.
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

    /// Reads since when the oldest has waited: an age, such as `36h`, or a time with its offset.
    pub fn read_oldest(text: &str, now: Timestamp) -> Result<Timestamp, GateError> {
        if let Ok(age) = gate_values::read_duration(text) {
            return now.checked_sub(age).map_err(|error| {
                GateError::Input(format!("`--oldest {text}` is too long ago: {error}"))
            });
        }
        text.trim().parse().map_err(|_| {
            GateError::Input(format!(
                "`--oldest {text}` is neither an age, such as 36h, nor a time with its offset, \
                 such as 2026-03-01T09:00:00Z"
            ))
        })
    }

    fn validate(self, now: Timestamp) -> Result<(), String> {
        match self.oldest {
            None if self.count > 0 => Err(
                "dead letters need `oldest`, the time since which the oldest has waited".to_owned(),
            ),
            Some(oldest) if oldest.duration_since(now) > SKEW => Err(format!(
                "the oldest dead letter is dated {oldest}, which is in the future"
            )),
            _ => Ok(()),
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

    fn normalized(mut self) -> Result<Self, GateError> {
        self.name = name::normalized("loop", &self.name)?;
        if let Some(atom) = &mut self.atom {
            *atom = name::checked("atom", atom)?.to_owned();
        }
        self.note = display::note(self.note.as_deref());
        Ok(self)
    }

    fn validate_figures(&self, now: Timestamp) -> Result<(), String> {
        for (what, part) in [
            ("escalated", self.escalated),
            ("quarantined", self.quarantined),
        ] {
            let Some(part) = part else { continue };
            let Some(items) = self.items else {
                return Err(format!(
                    "`{what}` needs `items`, the number that it is a share of"
                ));
            };
            if part > items {
                return Err(format!(
                    "`{what}` is {part}, which is more than the {items} of `items`"
                ));
            }
        }
        for (what, money) in [("cost", &self.cost), ("saving", &self.saving)] {
            if let Some(money) = money
                && money.0.is_negative()
            {
                return Err(format!("`{what}` is {money}, and cannot be below zero"));
            }
        }
        match self.dead_letters {
            Some(letters) => letters.validate(now),
            None => Ok(()),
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
    let at = cx.now();
    let beat = beat.normalized()?;
    beat.validate_figures(at).map_err(GateError::Input)?;

    let mut keys = vec![key(&beat.name)];
    let earlier = cx
        .read(Query::stream(STREAM).key(key(&beat.name)).limit(1))
        .await?;
    if earlier.is_empty() {
        keys.push(FIRST.to_owned());
    }
    if beat.failed {
        keys.push(FAILED.to_owned());
    }
    if beat.dead_letters.is_some() {
        keys.push(dead_letters_key(&beat.name));
    }
    if beat.has_figures() {
        keys.push(Week::of(at).key());
    }

    let change = Change::new(()).event(STREAM, &BeatEvent::HeartbeatEvent(&beat), keys)?;
    Ok(change.map(|()| Recorded { at, beat }))
}
