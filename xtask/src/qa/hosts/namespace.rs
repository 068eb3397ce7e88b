//! Where the agents run: with no network but loopback, no privileges, and no process that outlives
//! the plan.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use super::Scratch;
use crate::workspace;

/// The user and group that root gives way to.
const NOBODY: &str = "65534";

/// Runs with the namespace's privileges. The mount shows the packages to a user who cannot enter
/// the folders above them.
const SET_UP: &str = r#"ip link set lo up && mount --bind "$1" "$2" && shift 2 && exec "$@""#;

/// Fills the scratch folder, and gives the command that runs the checks in new namespaces.
pub fn command(scratch: &Scratch, gate: &Path, node_modules: &Path) -> Result<Command> {
    let node = workspace::output(Command::new("node").args(["--print", "process.execPath"]))?;
    fs::create_dir(scratch.node_modules())?;
    fs::create_dir(scratch.bin())?;
    fs::copy(gate, scratch.bin().join("gate"))
        .with_context(|| format!("cannot copy {}", gate.display()))?;
    fs::copy(node.trim(), scratch.bin().join("node"))?;
    fs::copy(env::current_exe()?, scratch.bin().join("xtask"))?;

    let is_root = workspace::is_root();
    if is_root {
        workspace::output(
            Command::new("chown")
                .args(["-R", &format!("{NOBODY}:{NOBODY}")])
                .arg(&scratch.0),
        )?;
    }

    let mut command = Command::new("unshare");
    if !is_root {
        command.args(["--user", "--map-current-user", "--keep-caps"]);
    }
    command.args(["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]);
    command
        .args(["sh", "-c", SET_UP, "sh"])
        .arg(node_modules)
        .arg(scratch.node_modules());
    command.args([
        "setpriv",
        "--pdeathsig=keep",
        "--inh-caps=-all",
        "--ambient-caps=-all",
    ]);
    if is_root {
        command.args(["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]);
    }
    command
        .args(["env", "-i"])
        .arg(scratch.bin().join("xtask"))
        .arg("qa-hosts-isolated")
        .arg(&scratch.0);
    command.current_dir(&scratch.0);
    Ok(command)
}

/// Fails if this process has any way to another machine.
pub fn ensure_only_loopback() -> Result<()> {
    let table =
        fs::read_to_string("/proc/self/net/dev").context("cannot list the network interfaces")?;
    let interfaces = interfaces(&table);
    ensure!(
        interfaces == ["lo"],
        "no agent is run where the network is more than loopback: {}",
        interfaces.join(", ")
    );
    Ok(())
}

/// `"  eth0: 1024 8 0"` gives `eth0`. The table's headings have no colon.
fn interfaces(table: &str) -> Vec<&str> {
    table
        .lines()
        .filter_map(|line| line.split_once(':'))
        .map(|(name, _counters)| name.trim())
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_interface_is_listed_and_no_heading() {
        let table = "Inter-|   Receive\n face |bytes    packets\n    lo: 0 0\n  eth0:1024 8\n";
        assert_eq!(super::interfaces(table), ["lo", "eth0"]);
    }
}
