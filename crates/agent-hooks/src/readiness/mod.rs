//! Whether an agent will really run the hook that its settings hold. Most agents skip one in
//! silence.

mod claude;
mod codex;
mod gemini;

use std::{
    env,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::Value;

use crate::{Agent, Environment, HookError, Installation, install::Entry};

/// The keys that make an agent block a call when its hook fails.
const FAIL_CLOSED_KEYS: [&str; 2] = ["onFailure", "failClosed"];

/// What was found of an installed hook.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Readiness {
    /// The program that it runs.
    pub program: String,
    /// With none, the agent puts every call to the hook.
    pub obstacles: Vec<Obstacle>,
}

/// A reason why calls would not be checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// What is wrong.
    pub problem: String,
    /// What the user can do about it.
    pub mend: String,
}

impl Obstacle {
    fn new(problem: impl Into<String>, mend: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            mend: mend.into(),
        }
    }

    fn switched_off(setting: &str, file: &Path) -> Self {
        Self::new(
            format!("`{setting}` in {} switches the hook off", file.display()),
            "remove that setting",
        )
    }
}

/// The hook as it is installed, and where the agent would be started.
struct Installed<'a> {
    file: &'a Path,
    entries: &'a [Entry],
    folder: &'a Path,
    environment: &'a Environment,
}

impl Installation {
    /// The files that may hold the hook for work in `folder`: the user's, then the project's.
    pub fn files(self, folder: &Path, environment: &Environment) -> Vec<PathBuf> {
        let user_file = self.file(environment);
        let real_user_file = dunce::canonicalize(&user_file).ok();
        let mut files = self.project_files(folder);
        // The project may be the home folder.
        files.retain(|file| dunce::canonicalize(file).ok() != real_user_file);
        files.insert(0, user_file);
        files
    }

    /// A folder in which the agent reads this file, which is absolute: `current` for the user's
    /// file, and its own project for another. `None` if the agent may never read it.
    pub fn folder_reading<'a>(
        self,
        file: &'a Path,
        current: &'a Path,
        environment: &Environment,
    ) -> Option<&'a Path> {
        if file == self.file(environment) {
            return Some(current);
        }
        file.ancestors()
            .find(|folder| self.project_files(folder).iter().any(|own| own == file))
    }
    /// Whether an agent started in `folder` would run the hook in `file`, whose text is `settings`.
    /// `None` if the file holds no hook of gate. This reads the agent's other settings, and changes
    /// none.
    pub fn readiness(
        self,
        file: &Path,
        settings: &str,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Option<Readiness>, HookError> {
        let entries = self.entries(settings)?;
        let Some(first) = entries.first() else {
            return Ok(None);
        };
        let installed = Installed {
            file,
            entries: &entries,
            folder,
            environment,
        };

        let mut obstacles = Vec::new();
        if let Some(problem) = self.fault_of_entries(&entries, environment) {
            obstacles.push(Obstacle::new(problem, self.install_again(&installed)));
        }
        if matches!(self.agent, Agent::ClaudeCode | Agent::Codex)
            && serde_json::from_str::<Value>(settings).is_err()
        {
            let problem = format!(
                "{} is not strict JSON, so the agent ignores all of it",
                file.display()
            );
            obstacles.push(Obstacle::new(
                problem,
                "remove its comments, trailing commas and byte order mark",
            ));
        }
        obstacles.extend(match self.agent {
            Agent::ClaudeCode => claude::obstacles(&installed),
            Agent::Codex => codex::obstacles(&installed),
            Agent::Gemini => gemini::obstacles(&installed),
            Agent::Cursor => Vec::new(),
        });
        Ok(Some(Readiness {
            program: program_of(first),
            obstacles,
        }))
    }

    /// Installing again mends all of these, so the first is enough.
    fn fault_of_entries(self, entries: &[Entry], environment: &Environment) -> Option<String> {
        if let Some(program) = entries
            .iter()
            .map(program_of)
            .find(|program| !can_start(program, environment))
        {
            return Some(format!(
                "its program {program} is gone, or cannot be started"
            ));
        }
        self.expected_entries()
            .iter()
            .find_map(|expected| shortfall(entries, expected))
    }

    fn install_again(self, installed: &Installed) -> String {
        let agent = self.agent;
        let plans = if self.is_for_plans { " --plans" } else { "" };
        if installed.file == self.file(installed.environment) {
            format!("run `gate hook install {agent}{plans}`")
        } else {
            format!(
                "run `gate hook install {agent}{plans} --file {}`",
                installed.file.display()
            )
        }
    }
}

/// How the entries fall short of one that this version installs.
fn shortfall(entries: &[Entry], expected: &Entry) -> Option<String> {
    let event = &expected.event;
    let mut of_event = entries
        .iter()
        .filter(|entry| entry.event == *event)
        .peekable();
    if of_event.peek().is_none() {
        return Some(format!("it has no entry for {event}"));
    }
    let Some(entry) = of_event.find(|entry| matches_as_much(entry, expected)) else {
        return Some(format!("its matcher for {event} leaves tools out"));
    };
    if entry.hook.get("async") == Some(&Value::Bool(true)) {
        return Some(format!(
            "its entry for {event} is `async`, so the agent does not wait for the answer"
        ));
    }
    let is_lacking = |key: &str| {
        expected
            .hook
            .get(key)
            .is_some_and(|value| entry.hook.get(key) != Some(value))
    };
    let key = FAIL_CLOSED_KEYS.into_iter().find(|key| is_lacking(key))?;
    Some(format!(
        "its entry for {event} lacks `{key}`, so a call runs if the hook fails"
    ))
}

/// `*` and `Read|Write|Grep` both match as much as `Read|Write`.
fn matches_as_much(entry: &Entry, expected: &Entry) -> bool {
    let given = entry.matcher.as_deref().unwrap_or_default();
    let wanted = expected.matcher.as_deref().unwrap_or_default();
    ["", "*", ".*"].contains(&given)
        || wanted
            .split('|')
            .all(|tool| given.split('|').any(|listed| listed == tool))
}

fn program_of(entry: &Entry) -> String {
    shlex::Shlex::new(entry.command())
        .next()
        .unwrap_or_default()
}

fn can_start(program: &str, environment: &Environment) -> bool {
    let program = Path::new(program);
    let mut places = vec![PathBuf::new()];
    if program.parent() == Some(Path::new("")) {
        places = environment
            .variable("PATH")
            .into_iter()
            .flat_map(env::split_paths)
            .collect();
    }
    places
        .iter()
        .any(|folder| is_executable(&folder.join(program)))
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file() || path.with_extension(env::consts::EXE_EXTENSION).is_file()
}
