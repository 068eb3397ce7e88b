//! Which records belong to a month. The log is paged through, and only those are kept.

mod closing;
mod related;
mod scan;

use std::{collections::BTreeMap, mem};

use gate_core::log::{Checkpoint, Log, LogError, Record};
use gate_events::{
    acknowledgements, fiscal,
    investigations::{self, Investigations},
    matches, packs,
};

use crate::{
    Month, Secrets,
    entry::{Body, Entry},
    invoices::EvidenceFilter,
    month::Period,
    project::{LeftOut, Owner, Owners},
    secrets,
};
use closing::ClosingWork;
use related::Related;
use scan::scan;

/// The streams of what people answer to the checks of the books.
const ANSWER_STREAMS: [&str; 3] = [
    acknowledgements::STREAM,
    matches::STREAM,
    fiscal::SIGN_OFFS_STREAM,
];

/// Shows every record to `owners`, and returns the last position.
pub(crate) async fn survey(log: &dyn Log, owners: &mut Owners) -> Result<u64, LogError> {
    scan(log, None, |_, record, previous| {
        owners.note(&Entry::new(record, previous)?);
        Ok(())
    })
    .await
}

pub(crate) struct Selection<'a> {
    log: &'a dyn Log,
    /// Where the survey ended, so that every later reading sees the same log.
    last_position: u64,
    owners: &'a Owners,
    secrets: Secrets,
    /// By position in the log.
    entries: BTreeMap<u64, Entry>,
    /// As they stood when the month began.
    earlier_investigations: Investigations,
    pub left_out: LeftOut,
    /// The log's checkpoint at the last record kept, which later events do not move.
    pub checkpoint: Checkpoint,
}

impl<'a> Selection<'a> {
    /// The month's own records, and the later work that closes its books.
    pub async fn of(
        log: &'a dyn Log,
        last_position: u64,
        owners: &'a Owners,
        period: &Period,
        secrets: Secrets,
    ) -> Result<Self, LogError> {
        let mut selection = Self {
            log,
            last_position,
            owners,
            secrets,
            entries: BTreeMap::new(),
            earlier_investigations: Investigations::default(),
            left_out: LeftOut::default(),
            checkpoint: Checkpoint::EMPTY,
        };

        let mut left_out = LeftOut::default();
        let mut closing = ClosingWork::default();
        let mut earlier = Investigations::default();
        let is_wanted = |entry: &Entry| {
            let owner = owners.of(entry);
            if owner != Owner::This {
                if period.holds(entry.at) && entry.raw_stream != packs::STREAM {
                    left_out.count(owner, entry);
                }
                return false;
            }
            closing.note(entry, period);
            if let Body::Fiscal(event) = &entry.body
                && entry.raw_stream == investigations::STREAM
                && entry.at < period.start
            {
                earlier.apply(event.as_ref().clone(), entry.at);
            }
            is_of_month(entry, period)
        };
        selection.add(|_| true, is_wanted).await?;
        selection.left_out = left_out;
        selection.earlier_investigations = earlier;

        if !closing.is_empty() {
            selection
                .add(|record| closing.holds(record), |_| true)
                .await?;
        }
        Ok(selection)
    }

    /// Adds, from any month, what is [related](Related) to the records so far, and the evidence
    /// for the month's invoices.
    pub async fn add_related(
        &mut self,
        period: &Period,
        evidence: &EvidenceFilter,
    ) -> Result<(), LogError> {
        let mut related = Related::default();
        for entry in self.entries() {
            related.note(entry);
        }
        let left_open = mem::take(&mut self.earlier_investigations).into_open();
        related.investigations.extend(left_open.map(|open| open.id));

        let is_wanted = |entry: &Entry| match entry.check() {
            Some(check) => evidence.accepts(check),
            None => related.includes(entry, period),
        };
        self.add(|_| true, is_wanted).await
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.values()
    }

    /// The records in the log's order with every secret masked, and those secrets.
    pub fn finish(self) -> (Vec<Entry>, Secrets) {
        let mut entries: Vec<Entry> = self.entries.into_values().collect();
        for entry in &mut entries {
            secrets::mask(&self.secrets, entry);
        }
        (entries, self.secrets)
    }

    /// Reads the log once more, and keeps the project's records that pass both tests. The first
    /// spares parsing a record.
    async fn add(
        &mut self,
        is_worth_reading: impl Fn(&Record) -> bool,
        mut is_wanted: impl FnMut(&Entry) -> bool,
    ) -> Result<(), LogError> {
        let mut head = Checkpoint::EMPTY;
        let visit = |position, record: Record, previous| {
            head = head.then(record.hash);
            if !is_worth_reading(&record) || self.entries.contains_key(&position) {
                return Ok(());
            }
            let mut entry = Entry::new(record, previous)?;
            if is_wanted(&entry) && self.owners.of(&entry) == Owner::This {
                secrets::learn_and_withhold(&mut self.secrets, &mut entry);
                self.entries.insert(position, entry);
                if head.events() > self.checkpoint.events() {
                    self.checkpoint = head;
                }
            }
            Ok(())
        };
        scan(self.log, Some(self.last_position), visit).await?;
        Ok(())
    }
}

/// A record of the month, or a person's answer in the days that close it.
fn is_of_month(entry: &Entry, period: &Period) -> bool {
    if !period.holds(entry.at) {
        return period.is_closing(entry.at) && ANSWER_STREAMS.contains(&entry.raw_stream.as_str());
    }
    match &entry.body {
        // Writing a pack must not change that pack.
        Body::Pack(pack) => pack
            .month
            .parse()
            .is_ok_and(|month: Month| month < period.month),
        _ => true,
    }
}
