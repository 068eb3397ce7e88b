//! One digest a week is checked by a person against what really happened.

use gate_core::{Change, Context, Digest, GateError, Timestamp, log::Query};
use serde::{Deserialize, Serialize};

use crate::{
    Week,
    digest::{ISSUED, Issued, STREAM},
    display,
};

const CHECKED: &str = gate_events::digests::SPOT_CHECKED;

/// Stores keep this shape for ever: a field may only be added, with a default.
#[derive(Serialize, Deserialize)]
#[serde(
    tag = "type",
    rename = "DigestSpotCheckedEvent",
    rename_all = "camelCase"
)]
struct Checked {
    week: Week,
    digest_id: String,
    accurate: bool,
    by: String,
    note: Option<String>,
}

/// A week's digests.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SpotCheck {
    /// How many were made.
    pub digests: usize,
    /// How many of them were delivered.
    pub delivered: usize,
    /// The one to check.
    pub drawn: Option<Drawn>,
    /// What a person last said of it.
    pub result: Option<Judgement>,
}

/// A digest, as it was shown.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Drawn {
    /// The id that `gate digest` gave it.
    pub id: String,
    /// When it was made.
    pub at: Timestamp,
    /// Whether it said "all green".
    pub green: bool,
    /// The message, word for word.
    pub text: String,
}

/// The result of a spot check.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// Whether the digest told the truth.
    pub accurate: bool,
    /// Who checked it.
    pub by: String,
    /// When they said so.
    pub at: Timestamp,
    /// What they found.
    pub note: Option<String>,
}

/// The lowest hash wins, among the delivered digests if there are some. Once checked, the draw is
/// final.
pub(super) async fn draw(cx: &Context, week: Week) -> Result<SpotCheck, GateError> {
    let mut issued: Vec<(Timestamp, Issued)> = Vec::new();
    let mut checked: Option<(Timestamp, Checked)> = None;
    for stored in cx.read(Query::stream(STREAM).key(week.key())).await? {
        match stored.event.kind.as_str() {
            ISSUED => issued.push((stored.at, stored.event.into_typed()?)),
            CHECKED => checked = Some((stored.at, stored.event.into_typed()?)),
            _ => {}
        }
    }
    let digests = issued.len();
    let delivered = issued.iter().filter(|(_, digest)| digest.delivered).count();

    let checked_id = checked.as_ref().map(|(_, checked)| &checked.digest_id);
    let drawn = issued.into_iter().min_by_key(|(_, digest)| {
        let is_checked = checked_id == Some(&digest.digest_id);
        let hash = Digest::of(week.to_string()).chain(&digest.digest_id);
        (!is_checked, !digest.delivered, hash)
    });

    Ok(SpotCheck {
        digests,
        delivered,
        drawn: drawn.map(|(at, digest)| Drawn {
            id: digest.digest_id,
            at,
            green: digest.green,
            text: digest.text,
        }),
        result: checked.map(|(at, checked)| checked.into_judgement(at)),
    })
}

impl Checked {
    fn into_judgement(self, at: Timestamp) -> Judgement {
        Judgement {
            accurate: self.accurate,
            by: self.by,
            at,
            note: self.note,
        }
    }
}

/// Records whether the week's drawn digest told the truth. If it did not, a note must say why.
pub async fn record(
    cx: Context,
    week: Week,
    accurate: bool,
    by: &str,
    note: Option<&str>,
) -> Result<Change<SpotCheck>, GateError> {
    let mut check = draw(&cx, week).await?;
    let note = display::note(note);
    let Some(drawn) = &check.drawn else {
        return Err(GateError::Input(format!(
            "no digest was made in {week}, so there is none to check"
        )));
    };
    if !accurate && note.is_none() {
        return Err(GateError::Input(
            "an inaccurate digest needs a note that says what was wrong".to_owned(),
        ));
    }

    let checked = Checked {
        week,
        digest_id: drawn.id.clone(),
        accurate,
        by: by.to_owned(),
        note,
    };
    let change = Change::new(()).event(STREAM, &checked, [week.key()])?;
    check.result = Some(checked.into_judgement(cx.now()));
    Ok(change.map(|()| check))
}
