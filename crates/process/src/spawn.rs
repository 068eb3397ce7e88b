//! Starts a program, and says what to do if it cannot be started.

use std::{io, path::Path};

use gate_core::GateError;
use tokio::process::{Child, Command};

use crate::group::Group;

/// Starts the program as the leader of a new process group.
pub(crate) fn spawn(command: &mut Command) -> Result<(Child, Group), GateError> {
    #[cfg(unix)]
    command.process_group(0);
    match command.kill_on_drop(true).spawn() {
        Ok(child) => {
            let group = Group::led_by(&child);
            Ok((child, group))
        }
        Err(error) => {
            let error = match remedy(command.as_std(), &error) {
                Some(remedy) => io::Error::other(format!("{error}; {remedy}")),
                None => error,
            };
            Err(cannot_run(command, error))
        }
    }
}

pub(crate) fn cannot_run(command: &Command, error: io::Error) -> GateError {
    let program = command.as_std().get_program().display();
    GateError::Unavailable(format!("cannot run `{program}`: {error}"))
}

/// The system says "not found" of a missing folder and of a missing interpreter too.
fn remedy(command: &std::process::Command, error: &io::Error) -> Option<String> {
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    if !folder.is_dir() {
        let folder = folder.display();
        return Some(format!("it is to run in {folder}, which is not a folder"));
    }

    let program = Path::new(command.get_program());
    let is_bare_name = program.components().count() == 1;
    let remedy = match error.kind() {
        io::ErrorKind::NotFound if is_bare_name && cfg!(windows) => {
            "is it on the PATH? A script needs its ending, as in `npx.cmd`"
        }
        io::ErrorKind::NotFound if is_bare_name => "is it on the PATH?",
        io::ErrorKind::NotFound if folder.join(program).is_file() => {
            "the file is there, so check the interpreter on its first line, \
             which must not end in CR LF"
        }
        io::ErrorKind::PermissionDenied if cfg!(unix) => {
            "make it executable, or name its interpreter before it"
        }
        _ => return None,
    };
    Some(remedy.to_owned())
}
