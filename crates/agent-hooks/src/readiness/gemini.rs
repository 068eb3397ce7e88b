//! What stops Gemini CLI from running a hook.

use std::path::Path;

use serde_json::Value;

use super::{Installed, Obstacle};
use crate::{Environment, environment::Settings, install::Entry};

pub(super) fn obstacles(installed: &Installed) -> Vec<Obstacle> {
    let files = installed.environment.gemini_settings(installed.folder);
    let mut obstacles = Vec::new();
    if let Some((file, false)) = Settings::first_flag(&files, "/hooksConfig/enabled") {
        obstacles.push(Obstacle::switched_off("hooksConfig.enabled: false", file));
    }
    // The lists of all files add up.
    for settings in &files {
        let disabled = settings
            .value
            .pointer("/hooksConfig/disabled")
            .and_then(Value::as_array);
        let is_ours = |name: &Value| installed.entries.iter().any(|entry| name == name_of(entry));
        if disabled.is_some_and(|names| names.iter().any(is_ours)) {
            let problem = format!(
                "`hooksConfig.disabled` in {} lists the hook",
                settings.file.display()
            );
            obstacles.push(Obstacle::new(problem, "take it out of that list"));
        }
    }
    if !is_trusted(installed, files) {
        let folder = installed.folder.display();
        let problem =
            format!("Gemini CLI does not trust the folder {folder}, and runs no hook there");
        obstacles.push(Obstacle::new(
            problem,
            "start `gemini` there, and trust the folder with `/permissions`",
        ));
    }
    obstacles
}

fn name_of(entry: &Entry) -> &str {
    entry
        .hook
        .get("name")
        .and_then(Value::as_str)
        .unwrap_or(entry.command())
}

fn is_trusted(installed: &Installed, mut files: Vec<Settings>) -> bool {
    let environment = installed.environment;
    if environment.is("GEMINI_RESTRICTED_MODE", "true")
        || environment.is("GEMINI_CLI_TRUST_WORKSPACE", "false")
    {
        return false;
    }
    if environment.is("GEMINI_CLI_TRUST_WORKSPACE", "true") {
        return true;
    }
    // A folder cannot vouch for itself.
    let user_folder = environment.gemini_folder();
    files.retain(|settings| {
        settings.file.starts_with(&user_folder)
            || !settings.file.starts_with(installed.folder.join(".gemini"))
    });
    if let Some((_, false)) = Settings::first_flag(&files, "/security/folderTrust/enabled") {
        return true;
    }
    is_listed_as_trusted(installed.folder, environment)
}

/// Of the rules whose folder holds this one, the longest decides.
fn is_listed_as_trusted(folder: &Path, environment: &Environment) -> bool {
    let file = environment
        .path("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .unwrap_or_else(|| environment.gemini_folder().join("trustedFolders.json"));
    let rules = Settings::json(file).value;
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let applies = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        let top = if *level == "TRUST_PARENT" {
            path.parent().unwrap_or(path)
        } else {
            path
        };
        real(folder).starts_with(real(top))
    };
    let longest = rules
        .as_object()
        .into_iter()
        .flatten()
        .filter(applies)
        .max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
