//! How far back a digest looks. An event is listed while it is recent, and until a digest has held
//! it.

use gate_core::{Context, GateError, Timestamp};
use gate_events::{atoms, duties};

use super::record::{self, DELIVERED, ISSUED};
use crate::{Period, seek};

pub(super) struct Horizon {
    recent: Period,
    now: Timestamp,
    last_delivered: Option<Timestamp>,
    /// The same, or where none was ever delivered, the time of the last that was printed.
    last_reported: Option<Timestamp>,
    /// The position in the atoms' stream after which harm is listed.
    pub(super) atoms: u64,
    /// The position in the duties' stream after which failed checks are listed.
    pub(super) duties: u64,
}

impl Horizon {
    pub(super) async fn read(cx: &Context, recent: Period) -> Result<Self, GateError> {
        let now = cx.now();
        let delivered = record::last(cx, DELIVERED).await?;
        let printed = record::last(cx, ISSUED).await?;
        let reported = delivered.as_ref().or(printed.as_ref());

        let is_old = |at| is_old(at, recent, now);
        let mut atoms = seek::before_recent(cx, atoms::STREAM, is_old).await?;
        if let Some((_, digest)) = &delivered {
            atoms = atoms.min(digest.atoms_seen);
        }
        let old_duties = seek::before_recent(cx, duties::STREAM, is_old).await?;
        let reported_duties = reported.map_or(0, |(_, digest)| digest.duties_seen);

        Ok(Self {
            recent,
            now,
            last_delivered: delivered.as_ref().map(|(at, _)| *at),
            last_reported: reported.map(|(at, _)| *at),
            atoms,
            duties: old_duties.min(reported_duties),
        })
    }

    /// A failed write or notification is listed until some digest has held it, however long that takes.
    pub(super) fn is_past_write(&self, at: Timestamp) -> bool {
        is_old(at, self.recent, self.now) && self.last_reported.is_some_and(|then| at < then)
    }

    /// A loop's failure that it has recovered from is only a note, which may lapse undelivered.
    pub(super) fn is_past_failure(&self, at: Timestamp) -> bool {
        is_old(at, self.recent, self.now) && self.last_delivered.is_none_or(|then| at < then)
    }
}

fn is_old(at: Timestamp, recent: Period, now: Timestamp) -> bool {
    recent.is_off() || recent.has_run_out(at, now)
}
