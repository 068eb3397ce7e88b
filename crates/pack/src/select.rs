//! Which records belong to a month. The log is paged through, and only those are kept.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::RangeInclusive,
};

use gate_core::{
    Digest,
    log::{Chains, Checkpoint, Log, LogError, Record},
};
use gate_events::investigations;

use crate::{
    Month, Secrets,
    books::is_drill,
    entry::{APPROVAL_COPIES, CHECKED, Entry},
    month::Period,
    project::{LeftOut, Owner, Owners},
    seal, secrets,
};

const PAGE: usize = 64;
/// The gates that judge the books as a whole, and not one piece of work.
pub(crate) const BOOK_GATES: [&str; 7] = [
    "append-only",
    "blockedlog",
    "fec",
    "filing",
    "numbering",
    "parity",
    "reconcile",
];
/// What people answer to those gates.
const ANSWER_STREAMS: [&str; 3] = ["__acks__", "__manual_matches__", "__sign_offs__"];

pub(crate) struct Selection<'a> {
    log: &'a dyn Log,
    owners: &'a Owners,
    pub left_out: LeftOut,
    /// By position in the log.
    entries: BTreeMap<u64, Entry>,
    pub secrets: Secrets,
    /// The log's checkpoint at the last record kept, which later events do not move.
    pub checkpoint: Checkpoint,
    /// Those left open by earlier months.
    investigations: BTreeSet<String>,
    /// Where the first reading ended, so that the next ones see the same log.
    last: u64,
}

impl<'a> Selection<'a> {
    /// The month's own records, and the later work that closes its books.
    pub async fn of(
        log: &'a dyn Log,
        last: u64,
        owners: &'a Owners,
        period: &Period,
        secrets: Secrets,
    ) -> Result<Self, LogError> {
        let mut left_out = LeftOut::default();
        let mut this = Self {
            log,
            owners,
            left_out,
            entries: BTreeMap::new(),
            checkpoint: Checkpoint::EMPTY,
            secrets,
            investigations: BTreeSet::new(),
            last,
        };
        let (mut closing, mut open) = (Closing::default(), BTreeSet::new());
        let own = |entry: &Entry| {
            let owner = owners.of(entry);
            if owner != Owner::This {
                if period.holds(entry.at) && entry.stream != seal::STREAM {
                    left_out.count(owner, entry);
                }
                return false;
            }
            // A drill's checks are of a restored copy, and close nothing.
            if is_drill(entry) {
                closing.runs.remove(entry.text("/session"));
            }
            closing.follow(entry, period);
            if entry.stream == investigations::STREAM && entry.at < period.start {
                let id = entry.text("/investigationId");
                match entry.kind() {
                    "InvestigationOpenedEvent" => open.insert(id.to_owned()),
                    _ => open.remove(id),
                };
            }
            // Writing a pack must not change that pack.
            let is_earlier = || {
                entry
                    .text("/month")
                    .parse()
                    .is_ok_and(|month: Month| month < period.month)
            };
            (period.holds(entry.at) && (entry.stream != seal::STREAM || is_earlier()))
                || (period.is_closing(entry.at) && ANSWER_STREAMS.contains(&entry.stream.as_str()))
        };
        this.add(|_| true, own).await?;
        this.left_out = left_out;
        this.investigations = open;
        if !closing.runs.is_empty() {
            this.add(|record| closing.holds(record), |_| true).await?;
        }
        Ok(this)
    }

    /// Adds, from any month, the other half of what is there, and the checks that `is_proof` asks for.
    pub async fn complete(
        &mut self,
        period: &Period,
        is_proof: impl Fn(&Entry) -> bool,
    ) -> Result<(), LogError> {
        let ids = |pointers: &[&str]| -> BTreeSet<String> {
            let found = self
                .entries()
                .flat_map(|entry| pointers.iter().map(|pointer| entry.text(pointer)));
            found
                .filter(|id| !id.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let (requests, declarations) = (
            ids(&["/requestId", "/summary/requestId"]),
            ids(&["/settings/declaration"]),
        );
        let investigations =
            &ids(&["/investigationId", "/summary/investigation"]) | &self.investigations;
        let findings = BTreeSet::from_iter(
            self.entries()
                .flat_map(Entry::findings)
                .map(|finding| finding.id),
        );
        let is_related = |entry: &Entry| match entry.kind() {
            CHECKED => is_proof(entry),
            "ApprovalRequestedEvent" | "ApprovalDecisionResolvedEvent" => {
                entry.stream != APPROVAL_COPIES && requests.contains(entry.text("/requestId"))
            }
            "FindingAcknowledgedEvent" | "AcknowledgementRevokedEvent" => {
                findings.contains(entry.text("/finding"))
            }
            "DeclarationSignedOffEvent" | "SignOffWithdrawnEvent" => {
                entry.at < period.end && declarations.contains(entry.text("/declaration"))
            }
            _ => {
                entry.stream == investigations::STREAM
                    && investigations.contains(entry.text("/investigationId"))
            }
        };
        self.add(|_| true, is_related).await
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.values()
    }

    /// The records in the log's order, with every secret masked.
    pub fn finish(self) -> (Vec<Entry>, Secrets) {
        let mut entries = Vec::from_iter(self.entries.into_values());
        entries
            .iter_mut()
            .for_each(|entry| secrets::mask(&self.secrets, entry));
        (entries, self.secrets)
    }

    /// Keeps the project's records that pass both tests.
    async fn add(
        &mut self,
        is_worth_reading: impl Fn(&Record) -> bool,
        mut is_wanted: impl FnMut(&Entry) -> bool,
    ) -> Result<(), LogError> {
        let mut head = Checkpoint::EMPTY;
        let keep = |position, record: Record, previous| {
            head = head.then(record.hash);
            if is_worth_reading(&record) && !self.entries.contains_key(&position) {
                let mut entry = Entry::new(record, previous)?;
                if is_wanted(&entry) && self.owners.of(&entry) == Owner::This {
                    secrets::admit(&mut self.secrets, &mut entry);
                    self.entries.insert(position, entry);
                    if head.events() > self.checkpoint.events() {
                        self.checkpoint = head;
                    }
                }
            }
            Ok(())
        };
        follow_chains(self.log, self.last, keep).await.map(drop)
    }
}

/// Shows every record to `owners`, and returns the last position.
pub(crate) async fn survey(log: &dyn Log, owners: &mut Owners) -> Result<u64, LogError> {
    let note = |_, record, previous| {
        owners.note(&Entry::new(record, previous)?);
        Ok(())
    };
    follow_chains(log, u64::MAX, note).await
}

/// Visits each record up to a position, with the hash before it, and returns the last position.
async fn follow_chains(
    log: &dyn Log,
    last: u64,
    mut visit: impl FnMut(u64, Record, Digest) -> Result<(), LogError>,
) -> Result<u64, LogError> {
    let mut chains = Chains::default();
    let mut reached = 0;
    loop {
        let mut page = log.scan(reached, PAGE).await?;
        page.retain(|(position, _)| *position <= last);
        if page.is_empty() {
            // A later reading stops short of the erasures that were made since the first.
            if last == u64::MAX {
                chains.finish()?;
            }
            return Ok(reached);
        }
        for (position, record) in page {
            reached = position;
            let previous = chains.follow(&record).map_err(|_| {
                let Record { stream, seq, .. } = &record;
                LogError::Damaged(format!(
                    "the chain of `{stream}` breaks at event {seq}; run `gate log verify`"
                ))
            })?;
            visit(position, record, previous)?;
        }
    }
}

/// The checks made after the month that are about it, each with the workflow run that holds it.
#[derive(Default)]
struct Closing {
    /// The first `seq` of each stream's unfinished run.
    started: HashMap<String, u64>,
    runs: HashMap<String, Vec<RangeInclusive<u64>>>,
}

impl Closing {
    fn follow(&mut self, entry: &Entry, period: &Period) {
        let Entry { stream, seq, .. } = entry;
        if entry.kind() == "WorkflowStartedEvent" {
            self.started.insert(stream.clone(), *seq);
        }
        let first = self.started.get(stream).copied().unwrap_or(*seq);
        let last_run = self.runs.get_mut(stream).and_then(|runs| runs.last_mut());
        if let Some(run) = last_run.filter(|run| *run.start() == first) {
            *run = first..=*seq;
        } else if entry.at >= period.end
            && entry.is_check_of(&BOOK_GATES)
            && entry
                .is_about(period.month)
                .unwrap_or(period.is_closing(entry.at))
        {
            self.runs
                .entry(stream.clone())
                .or_default()
                .push(first..=*seq);
        }
        if entry.kind() == "WorkflowCompletedEvent" {
            self.started.remove(stream);
        }
    }

    fn holds(&self, record: &Record) -> bool {
        self.runs
            .get(&record.stream)
            .is_some_and(|runs| runs.iter().any(|run| run.contains(&record.seq)))
    }
}
