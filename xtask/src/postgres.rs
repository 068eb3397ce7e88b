//! A PostgreSQL cluster of our own, on loopback, which ends with the value.

use std::{
    fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::workspace::output;

pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
    /// PostgreSQL refuses to run as root.
    is_root: bool,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let is_root = output(Command::new("id").arg("-u")).is_ok_and(|id| id.trim() == "0");
        let cluster = Self {
            programs: programs()?,
            folder: tempfile::tempdir()?,
            port,
            is_root,
        };
        if is_root {
            output(
                Command::new("chown")
                    .arg("nobody")
                    .arg(cluster.folder.path()),
            )?;
        }
        output(cluster.command("initdb").args([
            "-D",
            "data",
            "-U",
            "gate",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]))?;
        cluster.resume().map(|()| cluster)
    }

    pub fn url(&self) -> String {
        format!("postgres://gate@127.0.0.1:{}/postgres", self.port)
    }

    /// Stops it with no checkpoint and no goodbye, as a crash would.
    pub fn crash(&self) -> Result<()> {
        output(
            self.command("pg_ctl")
                .args(["-D", "data", "-m", "immediate", "stop"]),
        )
        .map(drop)
    }

    pub fn resume(&self) -> Result<()> {
        let options = format!(
            "-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=",
            self.port
        );
        output(
            self.command("pg_ctl")
                .args(["-D", "data", "-l", "log", "-o", &options, "start"]),
        )
        .map(drop)
    }

    /// One of PostgreSQL's programs, run as the cluster's owner.
    pub fn command(&self, program: &str) -> Command {
        let program = self.programs.join(program);
        let mut command = Command::new(if self.is_root {
            Path::new("runuser")
        } else {
            &program
        });
        if self.is_root {
            command.args(["-u", "nobody", "--"]).arg(&program);
        }
        command.current_dir(self.folder.path());
        command
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash().ok();
    }
}

/// Debian keeps the server's programs off the PATH.
fn programs() -> Result<PathBuf> {
    let on_path = Vec::from_iter(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    let debian = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path().join("bin"));
    let found = on_path
        .into_iter()
        .chain(debian)
        .find_map(|folder| dunce::canonicalize(folder.join("initdb")).ok());
    let found = found.and_then(|initdb| Some(initdb.parent()?.to_owned()));
    found.context("PostgreSQL's `initdb` was not found; install the package `postgresql`")
}
