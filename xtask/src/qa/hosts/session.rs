//! A running agent. The check plays its model, one tool call at a time, and may act as the user in
//! between.

use std::{
    fs::{self, File},
    io::Write,
    process::Child,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use super::{agents::Call, home::Home, http::Request};

/// The longest that an agent may take to start, or to run a call.
pub const TIMEOUT: Duration = Duration::from_secs(90);
pub const POLL: Duration = Duration::from_millis(50);
const MOMENT: Duration = Duration::from_secs(2);

/// The agent starts at the first call. If it breaks off, the next call starts it again, so one
/// fault fails one check.
pub struct Session<'a> {
    home: &'a Home<'a>,
    process: Option<Child>,
    /// The agent's request for the model's next step.
    turn: Option<Request>,
    /// How many calls this process has been sent.
    calls: usize,
}

impl<'a> Session<'a> {
    pub fn new(home: &'a Home<'a>) -> Self {
        Self {
            home,
            process: None,
            turn: None,
            calls: 0,
        }
    }

    /// Makes a call, and returns what the model is told of it.
    pub fn call(&mut self, call: &Call) -> Result<String> {
        self.send(call)?;
        self.result()
    }

    /// Makes a call, and does not wait for its [result](Self::result).
    pub fn send(&mut self, call: &Call) -> Result<()> {
        if self.turn.is_none() {
            self.start()?;
        }
        let tool = self.home.agent.tool_use(call, self.home);
        let turn = self
            .turn
            .take()
            .context("the agent is not waiting for the model")?;
        self.calls += 1;
        turn.respond(
            &self
                .home
                .agent
                .tool_reply(&format!("call_{}", self.calls), &tool),
        )
    }

    /// What the model is told of the last call.
    pub fn result(&mut self) -> Result<String> {
        let mut results = self.await_turn()?;
        results.pop().context("no call was made")
    }

    /// Whether the last call ends by itself within a moment, while nobody answers the agent.
    pub fn has_result(&mut self) -> bool {
        self.await_turn_for(MOMENT).is_ok()
    }

    /// All that the model has been sent so far, as JSON.
    pub fn transcript(&mut self) -> Result<String> {
        if self.turn.is_none() {
            self.start()?;
        }
        let turn = self.turn.as_ref().context("the agent is not waiting")?;
        Ok(turn.body.to_string())
    }

    /// Presses Enter in the agent's terminal, as its user.
    pub fn press_enter(&mut self) -> Result<()> {
        let process = self.process.as_mut().context("the agent was not started")?;
        let keyboard = process.stdin.as_mut().context("it has no terminal")?;
        Ok(keyboard.write_all(b"\r")?)
    }

    /// Has the model say that it is done, and returns the agent's exit code.
    pub fn finish(mut self) -> Result<i32> {
        let turn = self
            .turn
            .take()
            .context("the agent is not waiting for the model")?;
        turn.respond(&self.home.agent.text_reply("done"))?;
        let deadline = Instant::now() + TIMEOUT;
        loop {
            if let Some(code) = self.exit_code()? {
                return Ok(code);
            }
            ensure!(Instant::now() < deadline, "the agent did not end");
            if let Some(request) = self.home.model.next(POLL) {
                request.respond(&self.home.agent.text_reply("done"))?;
            }
        }
    }

    fn start(&mut self) -> Result<()> {
        self.stop();
        let log = File::create(self.home.agent_log())?;
        let mut command = self.home.agent.command(self.home)?;
        command.stdout(log.try_clone()?).stderr(log);
        self.process = Some(command.spawn().context("cannot start the agent")?);
        self.calls = 0;
        self.await_turn()?;
        Ok(())
    }

    /// Waits for the request that holds a result for each call, and returns those results.
    fn await_turn(&mut self) -> Result<Vec<String>> {
        self.await_turn_for(TIMEOUT)
    }

    fn await_turn_for(&mut self, wait: Duration) -> Result<Vec<String>> {
        let deadline = Instant::now() + wait;
        while Instant::now() < deadline {
            if let Some(request) = self.home.model.next(POLL) {
                match self.home.agent.tool_results(&request.body) {
                    Some(results) if results.len() == self.calls => {
                        self.turn = Some(request);
                        return Ok(results);
                    }
                    _ => request.respond(&self.home.agent.text_reply("nothing to add"))?,
                }
            } else if let Some(code) = self.exit_code()? {
                bail!(
                    "the agent exited {code} and told the model nothing; its last line: {}",
                    self.last_line()?
                );
            }
        }
        bail!("the agent stalled; its last line: {}", self.last_line()?)
    }

    fn exit_code(&mut self) -> Result<Option<i32>> {
        let process = self.process.as_mut().context("the agent was not started")?;
        match process.try_wait()? {
            Some(status) => Ok(Some(
                status.code().context("the agent was killed by a signal")?,
            )),
            None => Ok(None),
        }
    }

    fn last_line(&self) -> Result<String> {
        let log = fs::read_to_string(self.home.agent_log())?;
        Ok(log.trim_end().lines().last().unwrap_or_default().to_owned())
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().ok();
            process.wait().ok();
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}
