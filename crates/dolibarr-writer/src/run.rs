//! One pass over a manifest: past the writes that the books hold, then through the rest.

use gate_core::{Digest, Timestamp};
use gate_write_path::grammar::Step;
use serde_json::{Map, Value};

use crate::{
    Remark, State, WriteError, WriteReport, Writer,
    evidence::Found,
    journal::{Journal, Start},
    plan::{PlanError, Planner, Write},
    sender::{self, Answer},
};

pub(crate) struct Run<'a, 'p> {
    writer: &'a Writer,
    journal: Journal<'a>,
    planner: Planner<'a, 'p>,
    /// The index of the next step.
    next: usize,
    /// How many of that step's writes are in the books.
    rank: usize,
    pub reports: Vec<WriteReport>,
}

/// What is left to send.
#[derive(Default)]
pub(crate) struct Rest {
    pub writes: Vec<WriteReport>,
    pub refusals: Vec<Remark>,
    pub notes: Vec<Remark>,
}

impl<'a, 'p> Run<'a, 'p> {
    pub fn new(writer: &'a Writer, journal: Journal<'a>, planner: Planner<'a, 'p>) -> Self {
        Self {
            writer,
            journal,
            planner,
            next: 0,
            rank: 0,
            reports: Vec::new(),
        }
    }

    /// Moves to the first write that the books lack. Gives the linter's `applied`: the id that each
    /// step before it created, by index.
    pub fn survey(&mut self) -> Result<Map<String, Value>, WriteError> {
        let mut applied = Map::new();
        while let Some(step) = self.planner.steps.get(self.next) {
            let writes = match self.planner.writes(step) {
                Ok(writes) => writes,
                Err(PlanError::Refused(_)) => break,
                Err(PlanError::Read(error)) => return Err(error.into()),
            };
            let id = self.planner.created_by(step);
            let Some(write) = writes.get(self.rank) else {
                if !writes.is_empty() {
                    applied.insert(step.index.to_string(), id.into());
                }
                self.finish_step();
                continue;
            };

            match self.find(step, write)? {
                Some(found) => self.pass(step, write, State::Found, found),
                None if !write.evidence.is_marked() && self.was_followed(step)? => {
                    self.pass(step, write, State::Found, Found::default());
                }
                None => {
                    // Anyone may have taken an unmarked first step, so the linter judges that anew.
                    if id.is_some() {
                        applied.insert(step.index.to_string(), id.into());
                    }
                    break;
                }
            }
        }
        Ok(applied)
    }

    /// Whether the books hold the next step that leaves a mark. Steps are sent in order, so this
    /// one was sent too, even if the journal is another's.
    fn was_followed(&self, step: &Step<'p>) -> Result<bool, WriteError> {
        for later in self.planner.steps.iter().skip(step.index + 1) {
            let writes = self.planner.writes(later).unwrap_or_default();
            if let Some(first) = writes.first()
                && first.evidence.is_marked()
            {
                return Ok(first.is_resolved() && self.writer.find(&first.evidence)?.is_some());
            }
        }
        Ok(false)
    }

    /// Plans every step that is left, so that none is refused once writing has begun.
    pub fn plan_rest(&self) -> Result<Rest, WriteError> {
        let mut rest = Rest::default();
        for step in self.planner.steps.iter().skip(self.next) {
            let remark = |message: String| Remark {
                operation: step.number(),
                title: step.title.clone(),
                message,
            };
            let writes = match self.planner.writes(step) {
                Ok(writes) => writes,
                Err(PlanError::Refused(cause)) => {
                    rest.refusals.push(remark(cause));
                    continue;
                }
                Err(PlanError::Read(error)) => return Err(error.into()),
            };

            let done = if step.index == self.next {
                self.rank
            } else {
                0
            };
            if done == 0 {
                rest.refusals
                    .extend(self.repeat(step, &writes)?.map(remark));
            }
            for write in writes.iter().skip(done) {
                rest.refusals.extend(write.obstacle.clone().map(remark));
                rest.notes.extend(write.note.clone().map(remark));
                rest.writes.push(report(step, write, State::Planned));
            }
        }
        Ok(rest)
    }

    /// A manifest that is edited gets new marks, so its operations are also known by their content.
    fn repeat(&self, step: &Step<'p>, writes: &[Write]) -> Result<Option<String>, WriteError> {
        let Some(fingerprint) = fingerprint(step, writes) else {
            return Ok(None);
        };
        for earlier in self.journal.creations_of(fingerprint) {
            let is_other_manifest = manifest_of(&earlier.write) != manifest_of(&step.mark);
            if is_other_manifest && self.writer.find(&earlier.evidence)?.is_some() {
                return Ok(Some(format!(
                    "another manifest wrote the very same on {}; remove this operation, or, if it \
                     is a second one, give it a reference or a text of its own",
                    earlier.sent_at.strftime("%F"),
                )));
            }
        }
        Ok(None)
    }

    pub async fn send_rest(&mut self) -> Result<(), WriteError> {
        while let Some(step) = self.planner.steps.get(self.next) {
            // Planned anew for each write, with the ids that the last one gave.
            let writes = match self.planner.writes(step) {
                Ok(writes) => writes,
                Err(PlanError::Refused(cause)) => return Err(stopped(step, cause)),
                Err(PlanError::Read(error)) => return Err(stopped(step, error)),
            };
            let Some(write) = writes.get(self.rank) else {
                self.finish_step();
                continue;
            };

            if let Some(found) = self.find(step, write)? {
                self.pass(step, write, State::Found, found);
            } else {
                let fingerprint = fingerprint(step, &writes).filter(|_| self.rank == 0);
                let found = self.send(step, write, fingerprint).await?;
                self.pass(step, write, State::Sent, found);
            }
        }
        Ok(())
    }

    async fn send(
        &mut self,
        step: &Step<'p>,
        write: &Write,
        fingerprint: Option<Digest>,
    ) -> Result<Found, WriteError> {
        let request = format!("{} {}", write.method, write.path);
        if let Some(obstacle) = &write.obstacle {
            return Err(stopped(step, obstacle));
        }
        if !write.is_resolved() {
            return Err(stopped(step, format!("{request} lacks an id")));
        }

        let start = Start {
            server: self.journal.server.clone(),
            write: self.name(step),
            request: request.clone(),
            body_digest: Digest::of(Value::from(write.body.clone()).to_string()),
            fingerprint,
            evidence: write.evidence.clone(),
            sent_at: Timestamp::now(),
        };
        let number = self.journal.start(start.clone()).await?;

        // Even an error may come after the commit, so the books have the last word.
        let answer = sender::send(&self.writer.client, write);
        let found = match answer {
            Answer::Lost(_) => self.writer.await_effect(&start),
            _ => self.writer.find(&write.evidence),
        };
        let found = found.map_err(|error| stopped(step, error))?;

        let (status, result) = match (answer, found) {
            (Answer::Lost(_), Some(found)) => (None, Ok(found)),
            (Answer::Accepted(status) | Answer::Refused(status, _), Some(found)) => {
                (Some(status), Ok(found))
            }
            (Answer::Refused(status, words), None) => {
                let problem = format!("Dolibarr answered {words} to {request}");
                (Some(status), Err(stopped(step, problem)))
            }
            // An edit may be stored in another spelling.
            (Answer::Accepted(status), None) if !write.evidence.is_marked() => {
                (Some(status), Ok(Found::default()))
            }
            (Answer::Accepted(status), None) => {
                self.journal
                    .end(&start, Some(status), Some(&Found::default()))
                    .await?;
                let problem = format!("Dolibarr accepted {request}, and does not show its mark");
                return Err(stopped(step, problem));
            }
            // It stays open in the journal, and the next run reads once more.
            (Answer::Lost(cause), None) => {
                let request = format!("{request} of operation {}; {cause}", step.number());
                return Err(WriteError::Unsettled { number, request });
            }
        };
        self.journal
            .end(&start, status, result.as_ref().ok())
            .await?;
        result
    }

    /// Whether the next write has taken effect, by the books or else by the journal.
    fn find(&self, step: &Step<'p>, write: &Write) -> Result<Option<Found>, WriteError> {
        if !write.is_resolved() {
            return Ok(None);
        }
        let found = self.writer.find(&write.evidence)?;
        if found.is_some() || !self.journal.is_done(&self.name(step)) {
            Ok(found)
        } else if write.evidence.is_marked() {
            Err(WriteError::Vanished {
                operation: step.number(),
            })
        } else {
            // It has been changed again since, and that change stands.
            Ok(Some(Found::default()))
        }
    }

    /// Moves past a write that is in the books.
    fn pass(&mut self, step: &Step<'p>, write: &Write, state: State, found: Found) {
        let mut report = report(step, write, state);
        if self.rank == 0
            && let Some(id) = found.id
        {
            self.planner.bind(step, id);
            report.id = self.planner.created_by(step);
        }
        if state == State::Sent {
            (self.writer.on_write)(&report);
        }
        self.reports.push(report);
        self.rank += 1;
    }

    fn finish_step(&mut self) {
        self.next += 1;
        self.rank = 0;
    }

    /// What the journal calls the next write.
    fn name(&self, step: &Step<'p>) -> String {
        format!("{}/{}", step.mark, self.rank)
    }
}

/// The digest of what a step creates, its mark aside.
fn fingerprint(step: &Step<'_>, writes: &[Write]) -> Option<Digest> {
    let first = writes.first().filter(|write| write.evidence.is_marked())?;
    let bodies = writes.iter().filter(|write| !write.body.is_empty());
    let mut bodies = Value::from_iter(bodies.map(|write| write.body.clone()));
    bodies.sort_all_objects();
    let content = format!("{} {bodies}", first.path);
    Some(Digest::of(content.replace(&step.mark, "")))
}

/// `gate-0123456789abcdef-7/1` gives `gate-0123456789abcdef`.
fn manifest_of(mark: &str) -> Option<&str> {
    mark.rsplit_once('-').map(|(manifest, _)| manifest)
}

fn report(step: &Step<'_>, write: &Write, state: State) -> WriteReport {
    let mut body = write.body.clone();
    body.remove("filecontent");
    WriteReport {
        operation: step.number(),
        method: write.method,
        path: write.path.clone(),
        body: body.into(),
        state,
        id: None,
    }
}

fn stopped(step: &Step<'_>, problem: impl ToString) -> WriteError {
    WriteError::Stopped {
        operation: step.number(),
        problem: problem.to_string(),
    }
}
