//! The process that started this hook.

use std::{fs, path::Path, process::Command, time::Duration};

/// An agent starts a hook through a shell, which may stay between them.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
const MOST_SHELLS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Process {
    /// From the program's name on.
    pub(super) arguments: Vec<String>,
    /// Whether both its standard input and its standard output are a terminal.
    pub(super) has_terminal: bool,
    parent_id: u32,
}

impl Process {
    /// The nearest ancestor that is not a shell, where the system tells.
    pub(super) async fn caller() -> Option<Self> {
        let mut id = parent_id()?;
        for _ in 0..=MOST_SHELLS {
            let process = if cfg!(target_os = "linux") {
                Self::from_proc(id)?
            } else {
                Self::from_tools(id).await?
            };
            if !SHELLS.contains(&process.program()?) {
                return Some(process);
            }
            id = process.parent_id;
        }
        None
    }

    /// The program's name, without its folder.
    fn program(&self) -> Option<&str> {
        let path = Path::new(self.arguments.first()?);
        path.file_name()?.to_str()
    }

    fn from_proc(id: u32) -> Option<Self> {
        let folder = Path::new("/proc").join(id.to_string());
        let command_line = fs::read(folder.join("cmdline")).ok()?;
        let status = fs::read_to_string(folder.join("status")).ok()?;
        let is_on_terminal = |stream: &str| {
            fs::read_link(folder.join(stream))
                .is_ok_and(|file| is_terminal(&file.to_string_lossy()))
        };
        let parent_id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Some(Self {
            arguments: String::from_utf8_lossy(&command_line)
                .split_terminator('\0')
                .map(str::to_owned)
                .collect(),
            has_terminal: is_on_terminal("fd/0") && is_on_terminal("fd/1"),
            parent_id: parent_id.trim().parse().ok()?,
        })
    }

    /// For macOS and the BSDs, which have no `/proc`.
    async fn from_tools(id: u32) -> Option<Self> {
        let id = id.to_string();
        let listed = output("ps", &["-ww", "-o", "ppid=", "-o", "args=", "-p", &id]).await?;
        let streams = output("lsof", &["-nP", "-a", "-p", &id, "-d", "0,1", "-Fn"]).await?;
        let terminals = streams
            .lines()
            .filter_map(|line| line.strip_prefix('n'))
            .filter(|file| is_terminal(file));
        let mut words = listed.split_whitespace();
        let parent_id = words.next().and_then(|id| id.parse().ok())?;
        Some(Self {
            arguments: words.map(str::to_owned).collect(),
            has_terminal: terminals.count() == 2,
            parent_id,
        })
    }
}

fn is_terminal(file: &str) -> bool {
    file.starts_with("/dev/pts/") || file.starts_with("/dev/tty")
}

async fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments);
    let run = gate_process::run(command, &[]);
    let Ok(Ok(finished)) = tokio::time::timeout(TIMEOUT, run).await else {
        return None;
    };
    Some(String::from_utf8_lossy(&finished.output).into_owned())
}

#[cfg(unix)]
fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(not(unix))]
fn parent_id() -> Option<u32> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{
        io::{BufRead, BufReader, Write},
        process::Stdio,
    };

    use super::*;

    #[test]
    fn a_process_on_pipes_has_no_terminal() {
        let mut child = Command::new("cat")
            .arg("-")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        // Once it has echoed a line, it has surely started.
        writeln!(child.stdin.as_ref().unwrap()).unwrap();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        let process = Process::from_proc(child.id()).unwrap();
        child.wait().unwrap();

        assert_eq!(process.arguments, ["cat", "-"]);
        assert_eq!(process.parent_id, std::process::id());
        assert!(!process.has_terminal);
    }
}
