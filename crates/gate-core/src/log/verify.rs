use std::{collections::BTreeMap, fmt, str::FromStr};

use super::{Log, LogError, Query, Record};
use crate::Digest;

const PAGE: usize = 256;
const MOST_PROBLEMS: usize = 100;

/// A digest of the log's first events, written `COUNT-DIGEST`.
///
/// A chain cannot show that its own end was cut off, or that all of it was rewritten. A checkpoint kept elsewhere can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    events: u64,
    digest: Digest,
}

/// What [`verify`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verification {
    /// How many events were read.
    pub events: u64,
    /// In how many streams.
    pub streams: usize,
    /// The checkpoint of all of them.
    pub head: Checkpoint,
    /// What does not hold, up to 100 problems. Empty if the log is sound.
    pub problems: Vec<String>,
}

/// Checks every chain, the store's own structures, and that the log still begins with what `since` saw.
pub async fn verify(log: &dyn Log, since: Option<Checkpoint>) -> Result<Verification, LogError> {
    let mut chains = Chains::default();
    let mut head = Checkpoint { events: 0, digest: Digest::ZERO };
    let mut seen_since = since == Some(head);
    let mut position = 0;
    loop {
        let page = chains.unless_damaged(log.scan(position, PAGE).await)?;
        let Some((last, _)) = page.last() else { break };
        position = *last;
        for (_, record) in &page {
            chains.follow(record);
            head = Checkpoint { events: head.events + 1, digest: head.digest.chain(record.hash) };
            seen_since |= since == Some(head);
        }
    }
    let audit = chains.unless_damaged(log.audit().await)?;
    audit.into_iter().for_each(|problem| chains.report(problem));
    if let Some(since) = since.filter(|_| !seen_since) {
        let (then, now) = (since.events, head.events);
        chains.problems.push(if now < then {
            format!("the log was cut short: the checkpoint saw {then} events, and {now} are left")
        } else {
            format!("the first {then} events are not those that the checkpoint saw")
        });
    }
    Ok(Verification { events: head.events, streams: chains.tips.len(), head, problems: chains.problems })
}

/// Checks one stream's chain, and returns what does not hold.
pub async fn verify_stream(log: &dyn Log, stream: &str) -> Result<Vec<String>, LogError> {
    let mut chains = Chains::default();
    let mut after = 0;
    loop {
        let page = chains.unless_damaged(log.read(&Query::stream(stream).after(after).limit(PAGE)).await)?;
        let Some(last) = page.last() else { return Ok(chains.problems) };
        after = last.seq;
        page.iter().for_each(|record| chains.follow(record));
    }
}

#[derive(Default)]
struct Chains {
    tips: BTreeMap<String, (u64, Digest)>,
    problems: Vec<String>,
}

impl Chains {
    fn follow(&mut self, record: &Record) {
        let tip = self.tips.insert(record.stream.clone(), (record.seq, record.hash));
        if let Err(LogError::Damaged(problem)) = record.follows(tip).and_then(|()| record.parse()) {
            self.report(problem);
        }
    }

    /// Damage is the answer that was looked for, not a failure to look.
    fn unless_damaged<T>(&mut self, read: Result<Vec<T>, LogError>) -> Result<Vec<T>, LogError> {
        match read {
            Err(LogError::Damaged(problem)) => {
                self.report(problem);
                Ok(Vec::new())
            }
            other => other,
        }
    }

    fn report(&mut self, problem: String) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem);
        }
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.events, self.digest)
    }
}

impl FromStr for Checkpoint {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        let parse =
            |(events, digest): (&str, &str)| Some(Self { events: events.parse().ok()?, digest: digest.parse().ok()? });
        text.trim()
            .split_once('-')
            .and_then(parse)
            .ok_or_else(|| LogError::Refused("a checkpoint is COUNT-DIGEST, as `gate log head` prints it".to_owned()))
    }
}
