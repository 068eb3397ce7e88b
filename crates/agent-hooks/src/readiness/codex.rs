//! What stops Codex from running a hook. Trust is only read here: giving it is the user's decision.

use std::path::Path;

use gate_core::Digest;
use gate_values::git;
use serde_json::{Value, json};

use super::{Installed, Obstacle};
use crate::{
    Agent, Installation,
    environment::{Settings, system_folder},
    install::Entry,
};

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// The keys of a hook that its hash covers when they are set.
const OPTIONAL_KEYS: [&str; 3] = ["additionalContextLimit", "onFailure", "statusMessage"];

pub(super) fn obstacles(installed: &Installed) -> Vec<Obstacle> {
    let system = system_folder("/etc/codex", "/etc/codex", r"C:\ProgramData\OpenAI\Codex");
    let user = Settings::toml(installed.environment.codex_folder().join("config.toml"));
    let is_project_trusted = trusts_project(&user, installed.folder);

    let mut obstacles = Vec::new();
    let mut entries = installed.entries.iter();
    if let Some(obstacle) = entries.find_map(|entry| distrust(entry, installed.file, &user)) {
        obstacles.push(obstacle);
    }

    if is_in_project(installed) && !is_project_trusted {
        let problem = format!(
            "Codex does not trust the project {}",
            installed.folder.display()
        );
        obstacles.push(Obstacle::new(
            problem,
            "start `codex` there, and trust the folder",
        ));
    }

    let requirements = Settings::toml(system.join("requirements.toml"));
    if requirements.flag("/allow_managed_hooks_only") == Some(true) {
        let problem = format!(
            "`allow_managed_hooks_only` in {} switches the hook off",
            requirements.file.display()
        );
        obstacles.push(Obstacle::new(
            problem,
            "have an administrator add it to the managed hooks",
        ));
    }

    // The first file that sets it wins.
    let mut files = vec![requirements];
    if is_project_trusted {
        files.push(Settings::toml(
            installed.folder.join(".codex").join("config.toml"),
        ));
    }
    files.extend([user, Settings::toml(system.join("config.toml"))]);
    if let Some(obstacle) = disabled_feature(&files) {
        obstacles.push(obstacle);
    }
    obstacles
}

/// Whether the hook is in a project's file, and not in the user's.
fn is_in_project(installed: &Installed) -> bool {
    let installation = Installation::of(Agent::Codex);
    let project_files = installation.project_files(installed.folder);
    installed.file != installation.file(installed.environment)
        && project_files.iter().any(|file| file == installed.file)
}

/// Codex takes either name for the feature.
fn disabled_feature(files: &[Settings]) -> Option<Obstacle> {
    for name in ["hooks", "codex_hooks"] {
        match Settings::first_flag(files, &format!("/features/{name}")) {
            Some((_, true)) => return None,
            Some((file, false)) => {
                return Some(Obstacle::switched_off(
                    &format!("features.{name} = false"),
                    file,
                ));
            }
            None => {}
        }
    }
    None
}

/// A worktree has the trust of its main checkout, unless it is listed itself.
fn trusts_project(user: &Settings, folder: &Path) -> bool {
    let level =
        trust_level(user, folder).or_else(|| trust_level(user, &git::main_checkout(folder)?));
    level == Some("trusted")
}

fn trust_level<'a>(user: &'a Settings, folder: &Path) -> Option<&'a str> {
    let projects = user.value.get("projects")?;
    let project = projects.get(folder.to_str()?)?;
    project.get("trust_level")?.as_str()
}

/// Codex records its trust under the hook's file, event and place in the list.
fn distrust(entry: &Entry, file: &Path, user: &Settings) -> Option<Obstacle> {
    let key = format!(
        "{}:{}:{}:{}",
        file.display(),
        snake_case(&entry.event),
        entry.group_index,
        entry.hook_index
    );
    let recorded = user
        .value
        .pointer("/hooks/state")
        .and_then(|hooks| hooks.get(&key));
    let state = |field: &str| recorded?.get(field);
    let event = &entry.event;
    if state("enabled") == Some(&Value::Bool(false)) {
        let problem = format!(
            "its {event} entry is switched off in {}",
            user.file.display()
        );
        return Some(Obstacle::new(
            problem,
            "start `codex`, and switch it on in `/hooks`",
        ));
    }
    let problem = match state("trusted_hash").and_then(Value::as_str) {
        Some(trusted) if trusted == trust_hash(entry) => return None,
        Some(_) => format!("its {event} entry has changed since you trusted it, so Codex skips it"),
        None => format!("its {event} entry is not trusted yet, so Codex skips it"),
    };
    Some(Obstacle::new(
        problem,
        "start `codex`, and trust gate's hooks in `/hooks`",
    ))
}

/// The SHA-256 of the hook as compact JSON with sorted keys, once Codex has filled in its defaults.
fn trust_hash(entry: &Entry) -> String {
    let timeout = entry
        .hook
        .get("timeout")
        .and_then(Value::as_u64)
        .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let is_async = entry
        .hook
        .get("async")
        .and_then(Value::as_bool)
        .unwrap_or(false);
    let mut hook = serde_json::Map::new();
    hook.insert("type".to_owned(), "command".into());
    hook.insert("command".to_owned(), entry.command().into());
    hook.insert("timeout".to_owned(), timeout.max(1).into());
    hook.insert("async".to_owned(), is_async.into());
    for key in OPTIONAL_KEYS {
        if let Some(value) = entry.hook.get(key).filter(|value| !value.is_null()) {
            hook.insert(key.to_owned(), value.clone());
        }
    }

    let event = snake_case(&entry.event);
    let mut identity = match &entry.matcher {
        Some(matcher) => json!({"event_name": event, "hooks": [hook], "matcher": matcher}),
        None => json!({"event_name": event, "hooks": [hook]}),
    };
    identity.sort_all_objects();
    format!("sha256:{}", Digest::of(identity.to_string()))
}

/// `PreToolUse` gives `pre_tool_use`.
fn snake_case(event: &str) -> String {
    let mut snake = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
