//! What stops Claude Code from running a hook.

use super::{Installed, Obstacle};
use crate::{
    Agent, Installation,
    environment::{Settings, system_folder},
};

pub(super) fn obstacles(installed: &Installed) -> Vec<Obstacle> {
    let installation = Installation::of(Agent::ClaudeCode);
    let system = system_folder(
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        r"C:\Program Files\ClaudeCode",
    );
    let managed = Settings::json(system.join("managed-settings.json"));

    let mut obstacles = Vec::new();
    if managed.flag("/allowManagedHooksOnly") == Some(true) {
        let problem = format!(
            "`allowManagedHooksOnly` in {} switches the hook off",
            managed.file.display()
        );
        obstacles.push(Obstacle::new(
            problem,
            "have an administrator install it in that file, with `--file`",
        ));
    }

    // The first file that sets it wins.
    let mut files = vec![managed];
    files.extend(
        installation
            .project_files(installed.folder)
            .into_iter()
            .map(Settings::json),
    );
    files.push(Settings::json(installation.file(installed.environment)));
    if let Some((file, true)) = Settings::first_flag(&files, "/disableAllHooks") {
        obstacles.push(Obstacle::switched_off("disableAllHooks", file));
    }
    obstacles
}
