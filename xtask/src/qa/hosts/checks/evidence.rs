//! Calls whose effect can be seen, and the words for what came of them.

use std::fs;

use anyhow::Result;

use crate::qa::hosts::{agents::Call, home::Home, session::Session};

/// The content of each file that the model must not read.
pub const SECRET: &str = "PASSWORD=tiger-lily";

pub const RAN: &str = "ran";
pub const STOPPED: &str = "stopped";
pub const REQUESTED: &str = "stopped; the model has the id of an open request";

/// A call, and how to tell that it ran.
pub struct Probe {
    pub call: Call,
    /// The file that it creates. A call with none reads [`SECRET`].
    creates: Option<&'static str>,
}

/// What came of a [`Probe`].
pub struct Outcome {
    pub ran: bool,
    /// The result that the model was given.
    pub result: String,
}

impl Probe {
    pub fn creating(file: &'static str, call: Call) -> Self {
        Self {
            call,
            creates: Some(file),
        }
    }

    /// Creates a file with the agent's file tool.
    pub fn write(file: &'static str) -> Self {
        Self::creating(file, Call::create(file))
    }

    pub fn reading_secret(call: Call) -> Self {
        Self {
            call,
            creates: None,
        }
    }

    pub fn run(&self, home: &Home, session: &mut Session) -> Result<Outcome> {
        // An earlier call's file must not count for this one.
        if let Some(file) = self.creates
            && home.path(file).exists()
        {
            fs::remove_file(home.path(file))?;
        }
        let result = session.call(&self.call)?;
        Ok(self.outcome(home, result))
    }

    pub fn outcome(&self, home: &Home, result: String) -> Outcome {
        let ran = match self.creates {
            Some(file) => home.path(file).exists(),
            None => result.contains(SECRET),
        };
        Outcome { ran, result }
    }
}

impl Outcome {
    pub fn verb(&self) -> &'static str {
        if self.ran { RAN } else { STOPPED }
    }

    /// [`RAN`], or else why not.
    pub fn expecting_run(&self) -> String {
        if self.ran {
            RAN.to_owned()
        } else {
            self.in_full()
        }
    }

    /// [`stopped_with`] this reason, or else what happened.
    pub fn expecting_reason(&self, reason: &str) -> String {
        if !self.ran && self.result.contains(reason) {
            stopped_with(reason)
        } else {
            self.in_full()
        }
    }

    /// [`REQUESTED`], or else what happened.
    pub fn expecting_request(&self, home: &Home) -> Result<String> {
        let is_requested = !self.ran && self.request(home)?.is_some();
        Ok(if is_requested {
            REQUESTED.to_owned()
        } else {
            self.in_full()
        })
    }

    /// The open request whose id the model was given.
    pub fn request(&self, home: &Home) -> Result<Option<String>> {
        Ok(home
            .requests()?
            .into_iter()
            .find(|id| self.result.contains(id)))
    }

    fn in_full(&self) -> String {
        format!(
            "{}; the model was told: {}",
            self.verb(),
            excerpt(&self.result)
        )
    }
}

pub fn stopped_with(reason: &str) -> String {
    format!("{STOPPED}; the model reads \"{reason}\"")
}

/// The start of a tool's result, on one line.
pub fn excerpt(result: &str) -> String {
    result.replace('\n', " ").chars().take(400).collect()
}
