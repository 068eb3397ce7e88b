use super::{Chains, Checkpoint, ERASURES, Log, LogError, Query, Record};

const PAGE: usize = 256;
const MOST_PROBLEMS: usize = 100;

/// What [`verify`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verification {
    /// How many events were read.
    pub events: u64,
    /// In how many streams.
    pub streams: usize,
    /// How many of them are erased.
    pub erased: u64,
    /// The checkpoint of all of them.
    pub head: Checkpoint,
    /// What does not hold, up to 100 problems. Empty if the log is sound.
    pub problems: Vec<String>,
}

/// Checks every chain, the store's own checkpoint and structures, and that the log still begins
/// with what `since` saw.
pub async fn verify(log: &dyn Log, since: Option<Checkpoint>) -> Result<Verification, LogError> {
    let mut verifier = Verifier::default();

    // The checkpoints that the log must pass through, until it has.
    let mut unmet = Vec::new();
    if let Some(kept) = verifier.unless_damaged(log.checkpoint().await)? {
        unmet.push((kept, "the store's own checkpoint"));
    }
    if let Some(since) = since {
        unmet.push((since, "the checkpoint"));
    }
    unmet.retain(|(checkpoint, _)| *checkpoint != Checkpoint::EMPTY);

    let mut head = Checkpoint::EMPTY;
    let mut position = 0;
    loop {
        let scanned = log.scan(position, PAGE).await;
        let page = verifier.unless_damaged(scanned)?.unwrap_or_default();
        let Some((last, _)) = page.last() else { break };
        position = *last;
        for (_, record) in &page {
            verifier.follow(record);
            head = head.then(record.hash);
            unmet.retain(|(checkpoint, _)| *checkpoint != head);
        }
    }
    verifier.unless_damaged(verifier.chains.finish())?;

    // Appends go on meanwhile, so only a second look tells them from events that were slipped in.
    if let Ok(kept) = log.checkpoint().await
        && kept.events() < head.events()
    {
        let problem = "the log holds events that the store's own checkpoint does not count";
        verifier.report(problem.to_owned());
    }

    let audited = verifier.unless_damaged(log.audit().await)?;
    for problem in audited.unwrap_or_default() {
        verifier.report(problem);
    }
    for (checkpoint, name) in unmet {
        verifier.problems.push(why_unmet(checkpoint, name, head));
    }

    Ok(Verification {
        events: head.events(),
        streams: verifier.chains.streams(),
        erased: verifier.erased,
        head,
        problems: verifier.problems,
    })
}

fn why_unmet(checkpoint: Checkpoint, name: &str, head: Checkpoint) -> String {
    let then = checkpoint.events();
    let now = head.events();
    if now < then {
        format!("the log was cut short: {name} saw {then} events, and {now} are left")
    } else {
        format!("the first {then} events are not those that {name} saw")
    }
}

/// Checks one stream's chain, and returns what does not hold.
pub async fn verify_stream(log: &dyn Log, stream: &str) -> Result<Vec<String>, LogError> {
    let mut verifier = Verifier::default();
    verifier.follow_stream(log, stream).await?;
    if verifier.erased > 0 && stream != ERASURES {
        verifier.follow_stream(log, ERASURES).await?;
    }
    verifier.unless_damaged(verifier.chains.finish())?;
    Ok(verifier.problems)
}

/// The checkpoint of a log that keeps none, from all its records.
pub async fn scan_checkpoint<L: Log + ?Sized>(log: &L) -> Result<Checkpoint, LogError> {
    let mut head = Checkpoint::EMPTY;
    let mut position = 0;
    loop {
        let page = log.scan(position, PAGE).await?;
        let Some((last, _)) = page.last() else {
            return Ok(head);
        };
        position = *last;
        for (_, record) in &page {
            head = head.then(record.hash);
        }
    }
}

#[derive(Default)]
struct Verifier {
    chains: Chains,
    erased: u64,
    problems: Vec<String>,
}

impl Verifier {
    async fn follow_stream(&mut self, log: &dyn Log, stream: &str) -> Result<(), LogError> {
        let mut after = 0;
        loop {
            let read = log
                .read(&Query::stream(stream).after(after).limit(PAGE))
                .await;
            let page = self.unless_damaged(read)?.unwrap_or_default();
            let Some(last) = page.last() else {
                return Ok(());
            };
            after = last.seq;
            for record in &page {
                self.follow(record);
            }
        }
    }

    fn follow(&mut self, record: &Record) {
        if record.is_erased() {
            self.erased += 1;
        }
        let checked = self.chains.follow(record).and_then(|_| record.parse());
        if let Err(LogError::Damaged(problem)) = checked {
            self.report(problem);
        }
    }

    /// Damage is the answer that was looked for, not a failure to look.
    fn unless_damaged<T>(&mut self, read: Result<T, LogError>) -> Result<Option<T>, LogError> {
        match read {
            Err(LogError::Damaged(problem)) => {
                self.report(problem);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    fn report(&mut self, problem: String) {
        if self.problems.len() < MOST_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
