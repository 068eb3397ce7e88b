//! A user's home folder, with one project in it, and what that user does with `gate`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Scratch, agents::Agent, http::Server};
use crate::{
    json::{items, text},
    workspace,
};

pub struct Home<'a> {
    pub agent: &'a dyn Agent,
    pub scratch: &'a Scratch,
    /// Where the agent finds its model.
    pub model: Server,
    /// Holds the home folder, the temporary folder and the agent's output.
    root: PathBuf,
}

impl<'a> Home<'a> {
    /// The agent is set up, and the project is an empty repository. There is no hook yet.
    pub fn new(scratch: &'a Scratch, agent: &'a dyn Agent) -> Result<Self> {
        let root = tempfile::Builder::new()
            .prefix("user-")
            .tempdir_in(&scratch.0)?
            .keep();
        let home = Self {
            agent,
            scratch,
            model: Server::start()?,
            root,
        };
        fs::create_dir_all(home.project())?;
        fs::create_dir(home.root.join("tmp"))?;
        workspace::output(home.command("git").args(["init", "--quiet"]))?;
        agent.configure(&home)?;
        Ok(home)
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.folder().join("shop")
    }

    /// The file that takes what the agent prints.
    pub fn agent_log(&self) -> PathBuf {
        self.root.join("agent.log")
    }

    /// `~/NAME` is in the home folder, and any other name in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(name) => self.folder().join(name),
            None => self.project().join(name),
        }
    }

    pub fn write(&self, name: &str, content: impl ToString) -> Result<()> {
        workspace::write(&self.path(name), content.to_string())
    }

    /// A program in the project, with no variable but these.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.project())
            .stdin(Stdio::null())
            .env_clear();
        command.env(
            "PATH",
            format!(
                "{}:/usr/local/bin:/usr/bin:/bin",
                self.scratch.bin().display()
            ),
        );
        command.env("HOME", self.folder());
        command.env("TMPDIR", self.root.join("tmp"));
        command.envs([
            ("LANG", "C.UTF-8"),
            ("TERM", "dumb"),
            ("SHELL", "/bin/bash"),
        ]);
        command
    }

    /// Like [`Self::command`], on a pseudo-terminal at which nobody types.
    pub fn in_terminal(&self, program: &Path, arguments: &str) -> Command {
        let line = format!(
            "stty cols 120 rows 40; exec '{}' {arguments}",
            program.display()
        );
        let mut script = self.command("script");
        script.args(["--quiet", "--flush", "--command", &line, "/dev/null"]);
        script.env("TERM", "xterm-256color");
        // An input that ended would be passed on as Ctrl-D.
        script.stdin(Stdio::piped());
        script
    }

    /// Runs `gate`, which must succeed, and reads its JSON. The line is split as a shell would
    /// split it.
    pub fn gate(&self, line: &str) -> Result<Value> {
        let words = shlex::split(line).context("a quote is not closed")?;
        let output = self
            .command("gate")
            .args(words)
            .args(["--format", "json"])
            .output()?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "`gate {line}` failed: {}",
            format!("{stdout}{stderr}").replace('\n', " ")
        );
        Ok(serde_json::from_str(&stdout)?)
    }

    /// Runs `gate hook install` with these options, and then does what the agent asks of a user
    /// with a new hook.
    pub fn install_hook(&self, options: &str) -> Result<()> {
        self.gate(&format!(
            "hook install {} {options}",
            self.agent.hook_name()
        ))?;
        self.agent.trust_hooks(self)
    }

    /// Grants something in the project, as in `--tool shell --command touch`.
    pub fn grant(&self, terms: &str) -> Result<()> {
        self.gate(&format!("grant create --scope project --tier T3 {terms}"))?;
        Ok(())
    }

    /// Denies something in the project, with a note that the model should then read.
    pub fn deny(&self, terms: &str, note: &str) -> Result<()> {
        self.gate(&format!(
            "grant create --scope project --deny {terms} --note '{note}'"
        ))?;
        Ok(())
    }

    /// The ids of the open requests, oldest first.
    pub fn requests(&self) -> Result<Vec<String>> {
        let open = self.gate("approvals list")?;
        Ok(items(&open, "")
            .map(|request| text(request, "/id"))
            .collect())
    }
}
