//! A PostgreSQL cluster of our own, on loopback, which ends with the value.

use std::{
    env, fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::workspace::{self, output};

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
        let cluster = Self {
            programs: programs()?,
            folder: tempfile::tempdir()?,
            port,
            is_root: workspace::is_root(),
        };
        if cluster.is_root {
            output(Command::new("chown").arg("nobody").arg(cluster.folder()))?;
        }

        let options = "-D data -U gate -A trust -E UTF8 --no-sync";
        output(cluster.command("initdb").args(options.split(' ')))?;
        cluster.resume()?;
        Ok(cluster)
    }

    pub fn url(&self) -> String {
        format!("postgres://gate@127.0.0.1:{}/postgres", self.port)
    }

    /// Stops it with no checkpoint and no goodbye, as a crash would.
    pub fn crash(&self) -> Result<()> {
        self.control(&["-m", "immediate", "stop"])
    }

    pub fn resume(&self) -> Result<()> {
        let options = format!(
            "-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=",
            self.port
        );
        self.control(&["-l", "log", "-o", &options, "start"])
    }

    fn control(&self, arguments: &[&str]) -> Result<()> {
        output(self.command("pg_ctl").args(["-D", "data"]).args(arguments))?;
        Ok(())
    }

    /// One of PostgreSQL's programs, run as the cluster's owner.
    pub fn command(&self, program: &str) -> Command {
        let program = self.programs.join(program);
        let mut command = if self.is_root {
            let mut as_nobody = Command::new("runuser");
            as_nobody.args(["-u", "nobody", "--"]).arg(program);
            as_nobody
        } else {
            Command::new(program)
        };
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

/// The folder of the server's programs.
fn programs() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<PathBuf> = env::split_paths(&path).collect();
    // Debian keeps them off the PATH.
    if let Ok(versions) = fs::read_dir("/usr/lib/postgresql") {
        folders.extend(versions.flatten().map(|version| version.path().join("bin")));
    }

    let mut initdb = folders
        .iter()
        .find_map(|folder| dunce::canonicalize(folder.join("initdb")).ok())
        .context("PostgreSQL's `initdb` was not found; install the package `postgresql`")?;
    initdb.pop();
    Ok(initdb)
}
