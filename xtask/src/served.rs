//! A running `gate serve`, and requests to it. It is killed with the value.

use std::{
    io::BufReader,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use ureq::{Agent, http::Request};

use crate::workspace;

pub const OPERATOR: &str = "the-operator-of-this-run";
pub const AGENT: &str = "the-agent-of-this-run";

pub struct Served {
    process: Child,
    pub api: Api,
}

#[derive(Clone)]
pub struct Api {
    pub url: String,
    agent: Agent,
}

impl Served {
    pub fn start(gate: Command, store: &str) -> Result<Self> {
        Self::start_with(gate, store, &[])
    }

    pub fn start_with(mut gate: Command, store: &str, flags: &[&str]) -> Result<Self> {
        gate.args(["serve", "--listen", "127.0.0.1:0", "--format", "json"])
            .args(["--store", store])
            .args(flags)
            .env("GATE_TOKEN", OPERATOR)
            .env("GATE_AGENT_TOKEN", AGENT)
            .env("GATE_LOG", "off");
        // Made before the address is known, so that an early return kills the process.
        let mut served = Self {
            process: gate.stdout(Stdio::piped()).spawn()?,
            api: Api::new(""),
        };

        let output = BufReader::new(served.process.stdout.take().context("no output")?);
        let said = Value::deserialize(&mut serde_json::Deserializer::from_reader(output))?;
        let url = said.get("url").and_then(Value::as_str);
        served.api = Api::new(url.with_context(|| format!("it said {said}"))?);
        Ok(served)
    }

    /// Ends it with no warning.
    pub fn kill(&mut self) {
        if self.process.kill().is_ok() {
            self.process.wait().ok();
        }
    }

    /// Its resident memory, in MB.
    pub fn memory(&self) -> Result<f64> {
        let id = self.process.id().to_string();
        let listed = workspace::output(Command::new("ps").args(["-o", "rss=", "-p", &id]))?;
        Ok(listed.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Api {
    fn new(url: &str) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(90)))
            .build();
        Self {
            url: url.to_owned(),
            agent: config.into(),
        }
    }

    /// The same server, with none of the connections that this one keeps.
    pub fn reconnected(&self) -> Self {
        Self::new(&self.url)
    }

    /// `line` is a method and a path. Gives the status and the JSON.
    pub fn ask(&self, token: &str, line: &str, body: &Value) -> Result<(u16, Value)> {
        let (method, path) = line.split_once(' ').context("no method")?;
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {token}"));
        let mut response = if body.is_null() {
            self.agent.run(request.body(())?)?
        } else {
            let request = request.header("Content-Type", "application/json");
            self.agent.run(request.body(body.to_string())?)?
        };

        let answer = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?;
        Ok((response.status().as_u16(), answer))
    }

    /// The status of a request that has no body.
    pub fn status(&self, token: &str, line: &str) -> Result<u16> {
        let (status, _) = self.ask(token, line, &Value::Null)?;
        Ok(status)
    }

    /// The operator's request, which must succeed.
    pub fn operate(&self, line: &str, body: &Value) -> Result<Value> {
        let (status, answer) = self.ask(OPERATOR, line, body)?;
        ensure!(status == 200, "{line}: {status} {answer}");
        Ok(answer)
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.operate(&format!("GET {path}"), &Value::Null)
    }

    pub fn metrics(&self) -> Result<String> {
        let request = self
            .agent
            .get(format!("{}/metrics", self.url))
            .header("Authorization", format!("Bearer {AGENT}"));
        Ok(request.call()?.body_mut().read_to_string()?)
    }

    /// An agent's call of the grants gate.
    pub fn call(&self, request: &Value) -> Result<Value> {
        let (_, report) = self.ask(AGENT, "POST /gates/grants/check", request)?;
        Ok(report)
    }
}
