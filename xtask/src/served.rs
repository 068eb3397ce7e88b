//! A running `gate serve`, and requests to it. It is killed with the value.

use std::{
    io::BufReader,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use ureq::{Agent, http::Request};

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
        gate.args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--format",
            "json",
            "--store",
            store,
        ])
        .args(flags);
        gate.envs([
            ("GATE_TOKEN", OPERATOR),
            ("GATE_AGENT_TOKEN", AGENT),
            ("GATE_LOG", "off"),
        ]);
        let api = Api {
            url: String::new(),
            agent: new_agent(),
        };
        let mut served = Self {
            process: gate.stdout(Stdio::piped()).spawn()?,
            api,
        };
        let output = BufReader::new(served.process.stdout.take().context("no output")?);
        let said = Value::deserialize(&mut serde_json::Deserializer::from_reader(output))?;
        said.get("url")
            .and_then(Value::as_str)
            .with_context(|| format!("it said {said}"))?
            .clone_into(&mut served.api.url);
        Ok(served)
    }

    /// Ends it with no warning.
    pub fn kill(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }

    /// Its resident memory, in MB.
    pub fn memory(&self) -> Result<f64> {
        let listed = crate::workspace::output(Command::new("ps").args([
            "-o",
            "rss=",
            "-p",
            &self.process.id().to_string(),
        ]))?;
        Ok(listed.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.kill();
    }
}

fn new_agent() -> Agent {
    let config = Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    config
        .timeout_global(Some(Duration::from_secs(90)))
        .build()
        .into()
}

impl Api {
    /// The same server, with none of the connections that this one keeps.
    pub fn reconnected(&self) -> Self {
        Self {
            url: self.url.clone(),
            agent: new_agent(),
        }
    }

    /// `line` is a method and a path. Gives the status and the JSON.
    pub fn ask(&self, token: &str, line: &str, body: &Value) -> Result<(u16, Value)> {
        let (method, path) = line.split_once(' ').context("no method")?;
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        let request = request.header("Authorization", format!("Bearer {token}"));
        let mut response = match body {
            Value::Null => self.agent.run(request.body(())?)?,
            body => self.agent.run(
                request
                    .header("Content-Type", "application/json")
                    .body(body.to_string())?,
            )?,
        };
        Ok((
            response.status().as_u16(),
            serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?,
        ))
    }

    pub fn operate(&self, line: &str, body: &Value) -> Result<Value> {
        let (status, answer) = self.ask(OPERATOR, line, body)?;
        anyhow::ensure!(status == 200, "{line}: {status} {answer}");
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
        Ok(self.ask(AGENT, "POST /gates/grants/check", request)?.1)
    }
}
