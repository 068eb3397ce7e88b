//! Writes and finds the records of the digests that were issued.

use gate_core::{Change, Context, Digest, GateError, Timestamp, log::Query};
pub(crate) use gate_events::digests::Issued;

use super::{DailyDigest, LOOP};
use crate::{
    Week,
    beat::{self, Beat},
    seek,
};

/// The stream of every digest, and of their spot checks.
pub(crate) const STREAM: &str = gate_events::digests::STREAM;
pub(crate) const ISSUED: &str = Issued::TYPE;
pub(super) const DELIVERED: &str = "delivered";

/// Records a digest with the text that was shown, and returns its id. If it was delivered, its
/// [loop](LOOP) beats.
pub async fn record(
    cx: Context,
    digest: &DailyDigest,
    text: &str,
    delivered: bool,
) -> Result<Change<String>, GateError> {
    let hash = Digest::of(digest.at.to_string()).chain(text);
    let id = format!("d{}", hash.short(11));
    let issued = Issued {
        digest_id: id.clone(),
        green: digest.green,
        delivered,
        text: text.to_owned(),
        atoms_seen: digest.atoms_seen,
        duties_seen: digest.duties_seen,
    };

    let mut keys = vec![Week::of(cx.now()).key()];
    if delivered {
        keys.push(DELIVERED.to_owned());
    }
    let mut change = Change::new(id).event(STREAM, &issued, keys)?;
    if delivered {
        let beat = beat::record(cx, Beat::new(LOOP)).await?;
        change.events.extend(beat.events);
    }
    Ok(change)
}

pub(super) async fn first_issued(cx: &Context) -> Result<Option<Timestamp>, GateError> {
    let first = cx.read(Query::stream(STREAM).key(ISSUED).limit(1)).await?;
    Ok(first.first().map(|stored| stored.at))
}

/// `key` is [`ISSUED`] or [`DELIVERED`].
pub(super) async fn last(
    cx: &Context,
    key: &str,
) -> Result<Option<(Timestamp, Issued)>, GateError> {
    let Some(stored) = seek::last(cx, STREAM, key, 1).await?.pop() else {
        return Ok(None);
    };
    Ok(Some((stored.at, stored.event.into_typed()?)))
}
