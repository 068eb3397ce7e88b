//! Runs the `console` blocks of the README and the tutorials, as a reader would type them.
//!
//! The lines under a command must appear in its output, in order. `...` stands for any text.

use std::{env, fs, iter, path::Path, process::Output};

use anyhow::{Context, Result, ensure};

use super::Qa;
use crate::workspace;

const PAGES: [&str; 4] = [
    "README.md",
    "docs/tutorials/agent.md",
    "docs/tutorials/extraction.md",
    "docs/tutorials/books.md",
];

/// A command, and what the page shows under it.
struct Step<'a> {
    command: &'a str,
    shown: Vec<&'a str>,
}

pub fn plan(qa: &Qa) -> Result<()> {
    for page in PAGES {
        let text = fs::read_to_string(workspace::root().join(page))?;
        qa.check(&format!("Follow {page}"), "as shown", || {
            follow(&steps(&text), &qa.binary)?;
            Ok("as shown".to_owned())
        });
    }
    Ok(())
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let mut steps: Vec<Step<'_>> = Vec::new();
    let mut is_console = false;
    for line in page.lines() {
        if line.starts_with("```") {
            is_console = line == "```console";
        } else if !is_console {
            continue;
        } else if let Some(command) = line.strip_prefix("$ ") {
            let shown = Vec::new();
            steps.push(Step { command, shown });
        } else if let Some(step) = steps.last_mut() {
            step.shown.push(line);
        }
    }
    steps
}

fn follow(steps: &[Step<'_>], binary: &Path) -> Result<()> {
    ensure!(!steps.is_empty(), "it has no command");
    let home = tempfile::tempdir()?;
    let mut folder = home.path().join("clone");
    let examples = workspace::root().join("examples");
    workspace::copy(&examples, &folder.join("examples"))?;

    for Step { command, shown } in steps {
        if let Some(below) = command.strip_prefix("cd ") {
            folder.push(below);
            continue;
        }
        let line = command.replace(
            " approve ID",
            " approve $(gate approvals list --format json | jq -r '.[0].id')",
        );
        let output = shell(&line, binary, home.path(), &folder)?;
        let printed = String::from_utf8_lossy(&output.stdout);

        // 1 is a failed check and 3 a pending one, which a page must show.
        let may_stop = !shown.is_empty() && matches!(output.status.code(), Some(1 | 3));
        ensure!(
            (output.status.success() || may_stop) && has_in_order(&printed, shown),
            "`{command}` ended with {}, and printed:\n{printed}{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
    }
    Ok(())
}

/// The home is a scratch one, since a page installs an agent's hook.
fn shell(line: &str, binary: &Path, home: &Path, folder: &Path) -> Result<Output> {
    let programs = binary.parent().context("the binary is in no folder")?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(iter::once(programs.to_owned()).chain(env::split_paths(&path)))?;

    let mut shell = workspace::gate(Path::new("sh"), home);
    shell
        .args(["-c", line])
        .current_dir(folder)
        .env("PATH", path)
        .env("HOME", home)
        .env("CLAUDE_CONFIG_DIR", home.join(".claude"));
    Ok(shell.output()?)
}

fn has_in_order(printed: &str, shown: &[&str]) -> bool {
    let mut rest = printed;
    for piece in shown.iter().flat_map(|line| line.split("...")) {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
