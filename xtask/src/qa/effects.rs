//! A workflow's writes happen at most once, whatever kills its runner and however many resume it.

use std::{
    fs,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use super::{Qa, Reply, approve_first};
use crate::postgres::Postgres;

const KILLS: u32 = 200;
const MOST_KILLS_OF_A_RUN: u32 = 8;
const SEED: u64 = 310;
const POLL: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(120);
/// The stages that write.
const WRITES: [&str; 2] = ["pay", "notify"];

const WORKFLOW: &str = r#"
[inputs]
order = "order.json"

[[stage]]
name = "draft"
run = ["cat", "order.json"]
produces = "draft"

[[stage]]
name = "approval"
gates = [{ use = "approval", inputs = { artifact = ["order", "draft"] } }]

[[stage]]
name = "pay"
run = ["sh", "write.sh"]
produces = "receipt"
gates = [{ use = "schema", inputs = { schema = "object.json", artifact = "receipt" } }]

[[stage]]
name = "read-back"
run = ["cat", "order.json"]
produces = "books"
repeatable = true

[[stage]]
name = "notify"
run = ["sh", "write.sh"]
"#;

/// It outlives a killed runner, unless the file `crash` says that the whole machine went down.
const WRITE: &str = r#"
touch busy
while [ -e hold ]; do sleep 0.02; done
sleep 0.02
if [ -e crash ] && ! kill -0 $PPID 2>/dev/null; then exit 1; fi
echo done >>"$GATE_SESSION.$GATE_STAGE"
sleep 0.01
echo '{}'
"#;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.write("workflow.toml", WORKFLOW)?;
    qa.write("write.sh", WRITE)?;
    qa.write("order.json", r#"{"pay": "310.00"}"#)?;
    qa.write("object.json", r#"{"type": "object"}"#)?;
    qa.write("receipt.json", "{}")?;
    fs::create_dir(qa.path("tmp"))?;

    qa.check(
        "Kill the runner at 200 random points, resume each time, and answer truthfully",
        "200 kills; writes made twice 0, lost 0; both answers were needed: true; log exit 0",
        || kill_test(qa),
    );
    qa.check(
        "Resume beside a command whose runner was killed",
        "exit 2, outlived; then exit 3; paid 1",
        || orphan(qa),
    );

    let sqlite = qa.path("gate.db").display().to_string();
    let postgres = Postgres::start()?;
    for (name, store) in [("SQLite", sqlite), ("PostgreSQL", postgres.url())] {
        qa.check(
            &format!("Eight resumes at once, on {name}"),
            "paid 1, notified 1",
            || race(qa, &store),
        );
        qa.check(
            &format!("Resume from a machine that cannot see the first, on {name}"),
            "exit 2, another machine; the first ends with 0; paid 1",
            || two_machines(qa, &store),
        );
    }
    Ok(())
}

/// One session of the workflow.
struct Session<'a> {
    qa: &'a Qa,
    id: String,
    store: String,
}

impl<'a> Session<'a> {
    /// Runs as far as the approval, and gives it.
    fn approved(qa: &'a Qa, name: &str, store: &str) -> Result<Self> {
        let session = Self {
            qa,
            id: format!("{name}-{}", qa.checks.get()),
            store: store.to_owned(),
        };
        let run = session.gate(&format!("run workflow.toml --session {}", session.id))?;
        ensure!(
            run.code == 3,
            "the run did not wait for its approval: {}",
            run.json
        );
        approve_first(|line| session.gate(line))?;
        Ok(session)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.qa.command(line);
        command
            .env("GATE_STORE", &self.store)
            .env("TMPDIR", self.qa.path("tmp"))
            .args(["--format", "json"]);
        command
    }

    fn gate(&self, line: &str) -> Result<Reply> {
        Reply::of(&mut self.command(line))
    }

    /// The receipt counts only if `pay` took effect and its own was lost.
    fn resume(&self) -> Command {
        self.command(&format!(
            "run workflow.toml --session {} --resume --input receipt=receipt.json",
            self.id
        ))
    }

    fn spawn(&self) -> Result<Child> {
        Ok(self
            .resume()
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?)
    }

    /// Starts a runner, and returns once it is inside `pay`, where it stays until the file `hold`
    /// is removed.
    fn spawn_held(&self) -> Result<Child> {
        fs::remove_file(self.qa.path("busy")).ok();
        self.qa.write("hold", "")?;
        let runner = self.spawn()?;
        let began = Instant::now();
        while !self.qa.path("busy").exists() {
            ensure!(began.elapsed() < PATIENCE, "the stage never started");
            sleep(POLL);
        }
        Ok(runner)
    }

    /// Resumes, and tries again for as long as a command holds the session.
    fn resume_when_free(&self) -> Result<Reply> {
        let began = Instant::now();
        loop {
            let run = Reply::of(&mut self.resume())?;
            if !run.at("/error").contains("is busy") {
                return Ok(run);
            }
            ensure!(
                began.elapsed() < PATIENCE,
                "the session stays busy: {}",
                run.json
            );
        }
    }

    fn writes(&self, stage: &str) -> usize {
        let record = self.qa.read(&format!("{}.{stage}", self.id));
        record.unwrap_or_default().lines().count()
    }

    /// Answers the open request as a person who has looked would. Returns what was said of the
    /// effect, if that was asked.
    fn answer(&self) -> Result<Option<bool>> {
        let open = self.gate("approvals list")?;
        let id = open.at("/0/id");
        if open.at("/0/input/question").starts_with("Run the stage") {
            self.gate(&format!("approvals approve {id}"))?;
            return Ok(None);
        }
        ensure!(
            open.at("/0/input/question").starts_with("Did the stage"),
            "the run waits, and asks nothing"
        );
        let problems = self.gate("digest --dry-run")?.at("/problems/*/kind");
        ensure!(
            problems.contains("effect-unknown"),
            "the digest is silent about {}",
            self.id
        );
        let took_effect = self.writes(&open.at("/0/stageId")) > 0;
        let answer = if took_effect {
            format!("approve {id}")
        } else {
            format!("reject {id} --reason absent")
        };
        self.gate(&format!("approvals {answer}"))?;
        Ok(Some(took_effect))
    }
}

/// Returns whether the runner was still there to be killed.
fn kill_after(mut runner: Child, delay: Duration) -> Result<bool> {
    let began = Instant::now();
    while began.elapsed() < delay {
        if runner.try_wait()?.is_some() {
            return Ok(false);
        }
        sleep(POLL);
    }
    runner.kill()?;
    Ok(runner.wait()?.code().is_none())
}

fn kill_test(qa: &Qa) -> Result<String> {
    let store = qa.path("gate.db").display().to_string();
    let mut random = fastrand::Rng::with_seed(SEED);
    let undisturbed = Session::approved(qa, "timed", &store)?;
    let began = Instant::now();
    ensure!(
        undisturbed.spawn()?.wait()?.success(),
        "the workflow fails even when left alone"
    );
    let span = began.elapsed();

    let mut kills = 0;
    let mut counts = Vec::new();
    let mut answers = Vec::new();
    while kills < KILLS {
        let session = Session::approved(qa, &format!("killed{}", counts.len()), &store)?;
        let limit = KILLS.min(kills + MOST_KILLS_OF_A_RUN);
        loop {
            if kills < limit {
                if random.bool() {
                    qa.write("crash", "")?;
                } else {
                    fs::remove_file(qa.path("crash")).ok();
                }
                if kill_after(session.spawn()?, span.mul_f64(random.f64()))? {
                    kills += 1;
                    continue;
                }
            }
            let run = session.resume_when_free()?;
            match run.code {
                0 => break,
                3 => answers.extend(session.answer()?),
                _ => bail!("{} cannot go on: {}", session.id, run.json),
            }
        }
        counts.extend(WRITES.map(|stage| session.writes(stage)));
    }
    fs::remove_file(qa.path("crash")).ok();

    let twice = counts.iter().filter(|count| **count > 1).count();
    let lost = counts.iter().filter(|count| **count == 0).count();
    let yes = answers.iter().filter(|took_effect| **took_effect).count();
    let no = answers.len() - yes;
    println!(
        "\n    {} runs; a person said \"it took effect\" {yes} times, and \"it did not\" {no}",
        counts.len() / 2
    );
    let log = qa.gate("log verify")?.code;
    let both = yes > 0 && no > 0;
    Ok(format!(
        "{kills} kills; writes made twice {twice}, lost {lost}; \
         both answers were needed: {both}; log exit {log}"
    ))
}

fn orphan(qa: &Qa) -> Result<String> {
    let session = Session::approved(qa, "orphan", &qa.path("gate.db").display().to_string())?;
    kill_after(session.spawn_held()?, Duration::ZERO)?;
    let beside = Reply::of(&mut session.resume());
    fs::remove_file(qa.path("hold"))?;
    let beside = beside?;
    let after = session.resume_when_free()?;
    session.answer()?;
    let why = error_in_short(&beside, "outlived");
    Ok(format!(
        "exit {}, {why}; then exit {}; paid {}",
        beside.code,
        after.code,
        session.writes("pay")
    ))
}

fn race(qa: &Qa, store: &str) -> Result<String> {
    let session = Session::approved(qa, "race", store)?;
    let runners = (0..8)
        .map(|_| session.spawn())
        .collect::<Result<Vec<_>>>()?;
    for mut runner in runners {
        runner.wait()?;
    }
    Ok(format!(
        "paid {}, notified {}",
        session.writes("pay"),
        session.writes("notify")
    ))
}

fn two_machines(qa: &Qa, store: &str) -> Result<String> {
    let session = Session::approved(qa, "machines", store)?;
    let mut first = session.spawn_held()?;
    // Two machines share the store, and not their temporary folders.
    fs::rename(qa.path("tmp"), qa.path("elsewhere"))?;
    fs::create_dir(qa.path("tmp"))?;
    let second = Reply::of(&mut session.resume());
    fs::remove_dir_all(qa.path("tmp"))?;
    fs::rename(qa.path("elsewhere"), qa.path("tmp"))?;
    fs::remove_file(qa.path("hold"))?;
    let ended = first
        .wait()?
        .code()
        .context("the first runner was killed")?;
    let second = second?;
    let why = error_in_short(&second, "another machine");
    Ok(format!(
        "exit {}, {why}; the first ends with {ended}; paid {}",
        second.code,
        session.writes("pay")
    ))
}

/// The expected words if the error holds them, else the whole error.
fn error_in_short(reply: &Reply, words: &str) -> String {
    let error = reply.at("/error");
    if error.contains(words) {
        words.to_owned()
    } else {
        error
    }
}
