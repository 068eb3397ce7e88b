use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Artifact, Digest, Findings, GateError, Inputs, Policy, Scope,
    log::{Log, LogError, Query, Record, StoredEvent},
};

/// A gate's only way to the outside. Clones share their trace and their cancellation, so use one
/// per check.
///
/// It notes every outside fact that it serves in a [`Trace`], and can serve a replay from one.
#[derive(Clone)]
pub struct Context {
    now: Timestamp,
    scope: Scope,
    policy: Arc<Policy>,
    log: Option<Arc<dyn Log>>,
    progress: Option<Progress>,
    deadline: Option<Instant>,
    unredacted: Arc<Inputs>,
    replaying: bool,
    trace: Arc<Mutex<Trace>>,
    cancelled: Arc<AtomicBool>,
}

/// Called with how much is done, and of how much, in any unit. It may be called often and from any
/// thread.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// The outside facts that a check used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Trace {
    /// The last `seq` of each stream, as it stood when first read.
    pub positions: BTreeMap<String, u64>,
    /// Each answer, by port and digest of the question.
    pub answers: BTreeMap<String, Result<Value, String>>,
    /// What was looked for in the log. It is not recorded.
    #[serde(skip)]
    pub queries: Vec<Query>,
    /// In a replay, the first outside fact that could not be served as it was. It is not recorded.
    #[serde(skip)]
    pub gap: Option<String>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

/// For whoever runs a gate.
impl Context {
    /// The present time, the default policy, English, and no log.
    pub fn new() -> Self {
        Self {
            now: Timestamp::now(),
            scope: Scope::default(),
            policy: Arc::default(),
            log: None,
            progress: None,
            deadline: None,
            unredacted: Arc::default(),
            replaying: false,
            trace: Arc::default(),
            cancelled: Arc::default(),
        }
    }

    /// Sets the time.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Sets the session, stage, project and language.
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Sets the cap, severities and acknowledgements.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self {
            policy: Arc::new(policy),
            ..self
        }
    }

    /// Lets the gate read a log.
    pub fn with_log(self, log: Arc<dyn Log>) -> Self {
        Self {
            log: Some(log),
            ..self
        }
    }

    /// Listens to the gate's progress.
    pub fn with_progress(self, progress: Progress) -> Self {
        Self {
            progress: Some(progress),
            ..self
        }
    }

    /// Tells the gate that it will be stopped after this long.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self {
            deadline: Instant::now().checked_add(timeout),
            ..self
        }
    }

    /// Lets the gate read its inputs as they were before [`Gate::redact`](crate::Gate::redact).
    pub fn with_unredacted(self, inputs: Inputs) -> Self {
        Self {
            unredacted: Arc::new(inputs),
            ..self
        }
    }

    /// Serves the recorded answers and the log as it stood, and nothing else.
    pub fn replaying(self, trace: Trace) -> Self {
        Self {
            replaying: true,
            trace: Arc::new(Mutex::new(trace)),
            ..self
        }
    }

    /// Asks the gate to stop at its next [`checkpoint`](Self::checkpoint).
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// The outside facts used so far.
    pub fn trace(&self) -> Trace {
        self.locked_trace().clone()
    }

    fn locked_trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For the gate.
impl Context {
    /// The time of the check. It does not move while the check runs.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The session, stage, project and language.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// An input as it was before [`Gate::redact`](crate::Gate::redact). A replay has none, so
    /// whatever depends on it must be decided within [`ask`](Self::ask).
    pub fn unredacted(&self, input: &str) -> Option<&Artifact> {
        self.unredacted
            .iter()
            .find(|(name, _)| *name == input)
            .map(|(_, artifact)| artifact)
    }

    /// An empty collector under the user's policy.
    pub fn findings(&self) -> Findings {
        Findings::new(Arc::clone(&self.policy), self.scope().lang)
    }

    /// Whether to fill [`Outcome::pictures`](crate::Outcome::pictures). It must not change the
    /// verdict.
    pub fn wants_pictures(&self) -> bool {
        self.policy.pictures
    }

    /// How long until the check is stopped, if it will be. A replay has another figure, so whatever
    /// depends on it must be decided within [`ask`](Self::ask).
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.deadline?.saturating_duration_since(Instant::now()))
    }

    /// Reports progress, and fails if the check was cancelled or ran out of time.
    pub fn checkpoint(&self, done: u64, total: u64) -> Result<(), GateError> {
        if let Some(progress) = &self.progress {
            progress(done, total);
        }
        if self.cancelled.load(Ordering::Relaxed) {
            Err(GateError::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Runs long work on a thread of its own, so that the host's runtime goes on. A panic becomes
    /// an error.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, GateError> + Send + 'static,
    ) -> Result<T, GateError> {
        let (sender, receiver) = futures_channel::oneshot::channel();
        let cx = self.clone();
        spawn(Box::new(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&cx)))
                .unwrap_or_else(|payload| Err(GateError::from_panic(&*payload)));
            // The receiver is gone if the check timed out.
            sender.send(result).ok();
        }))?;
        receiver.await.unwrap_or(Err(GateError::Cancelled))
    }

    /// Reads the log. A stream is seen as it stood at this check's first read of it.
    pub async fn read(&self, query: Query) -> Result<Vec<StoredEvent>, GateError> {
        let Some(log) = &self.log else {
            return Err(GateError::Unavailable("this gate needs a log".to_owned()));
        };
        self.locked_trace().queries.push(query.clone());

        let pinned = self.locked_trace().positions.get(&query.stream).copied();
        let records = match pinned {
            Some(head) => read_up_to(log.as_ref(), query, head).await?,
            None if self.replaying => {
                return Err(self.not_recorded(format!("the stream `{}`", query.stream)));
            }
            None => self.read_and_pin(log.as_ref(), query).await?,
        };

        let mut events = Vec::with_capacity(records.len());
        for record in &records {
            if self.replaying && record.is_erased() {
                self.note_gap(format!(
                    "it read event {} of `{}`, which is erased",
                    record.seq, record.stream
                ));
            }
            events.push(record.parse()?);
        }
        Ok(events)
    }

    /// The first read of a stream, which fixes where it ends for the rest of the check.
    async fn read_and_pin(&self, log: &dyn Log, query: Query) -> Result<Vec<Record>, LogError> {
        let (head, records) = log.read_with_head(&query).await?;

        // Another read of this check may have pinned the stream meanwhile.
        let stream = query.stream.clone();
        let pinned = *self.locked_trace().positions.entry(stream).or_insert(head);
        if pinned == head {
            Ok(records)
        } else {
            read_up_to(log, query, pinned).await
        }
    }

    /// Gets an answer from outside: a program, a model, the file system. `fetch` is awaited once
    /// per `port` and `question`, and never in a replay. The answer is recorded, so it must hold no
    /// secret.
    pub async fn ask<T: Serialize + DeserializeOwned>(
        &self,
        port: &str,
        question: &str,
        fetch: impl Future<Output = Result<T, GateError>>,
    ) -> Result<T, GateError> {
        let key = answer_key(port, question);
        let answer = match self.recorded_answer(port, &key)? {
            Some(answer) => answer,
            None => {
                let fetched = fetch.await.map(serde_json::to_value);
                self.record_answer(port, key, fetched)?
            }
        };
        serde_json::from_value(answer).map_err(|error| self.unreadable_answer(port, &error))
    }

    /// `None` if the question must be put to the outside. A recorded failure fails again.
    fn recorded_answer(&self, port: &str, key: &str) -> Result<Option<Value>, GateError> {
        let recorded = self.locked_trace().answers.get(key).cloned();
        match recorded {
            Some(Ok(answer)) => Ok(Some(answer)),
            Some(Err(failure)) => Err(GateError::Unavailable(failure)),
            None if self.replaying => Err(self.not_recorded(format!("`{port}`"))),
            None => Ok(None),
        }
    }

    /// If the same question was answered meanwhile, that first answer stands.
    fn record_answer(
        &self,
        port: &str,
        key: String,
        fetched: Result<serde_json::Result<Value>, GateError>,
    ) -> Result<Value, GateError> {
        let answer = match fetched {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(error)) => Err(malformed_answer(port, &error)),
            Err(error) => Err(error.to_string()),
        };
        let mut trace = self.locked_trace();
        let first = trace.answers.entry(key).or_insert(answer);
        first.clone().map_err(GateError::Unavailable)
    }

    fn unreadable_answer(&self, port: &str, error: &serde_json::Error) -> GateError {
        if self.replaying {
            // An earlier version of the gate recorded it, in another shape.
            self.not_recorded(format!("`{port}` that this version can read"))
        } else {
            GateError::Unavailable(malformed_answer(port, error))
        }
    }

    fn not_recorded(&self, source: String) -> GateError {
        let error = GateError::NotRecorded(source);
        self.note_gap(error.to_string());
        error
    }

    fn note_gap(&self, gap: String) {
        self.locked_trace().gap.get_or_insert(gap);
    }
}

/// The work is boxed so that the code which starts a thread is compiled once, not once per caller.
fn spawn(work: Box<dyn FnOnce() + Send>) -> Result<(), GateError> {
    std::thread::Builder::new()
        .name("gate-check".to_owned())
        .spawn(work)
        .map_err(|error| GateError::Unavailable(format!("cannot start a thread: {error}")))?;
    Ok(())
}

fn answer_key(port: &str, question: &str) -> String {
    format!("{port}:{}", Digest::of(question).short(32))
}

fn malformed_answer(port: &str, error: &serde_json::Error) -> String {
    format!("malformed answer from {port}: {error}")
}

async fn read_up_to(log: &dyn Log, query: Query, head: u64) -> Result<Vec<Record>, LogError> {
    if head <= query.after || query.limit == 0 {
        return Ok(Vec::new());
    }
    let up_to = query.up_to.min(head);
    log.read(&query.up_to(up_to)).await
}
