//! Whether an agent would run the hook, from settings in a scratch home.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf, time::Duration};

use gate_agent_hooks::{Agent, Environment, Installation};
use serde_json::json;
use tempfile::TempDir;

/// As Codex 0.177.4 lists them for the hooks of [`CODEX_HOOKS`].
const CODEX_HASHES: [(&str, &str); 2] = [
    (
        "pre_tool_use:1:0",
        "sha256:503f593dec41be38bd6e7d8cca751ba47b222b4fcf909e7f1c94da2fd03aa8c3",
    ),
    (
        "permission_request:0:0",
        "sha256:cd8dabe88dc03178fb7a292c08d37baaf9ff6b3edbe310d73c6dd87cc073fc72",
    ),
];
const CODEX_HOOKS: &str = r#"{"hooks": {
    "PreToolUse": [
        {"hooks": [{"type": "command", "command": "lint"}]},
        {"matcher": "*", "hooks": [{"type": "command", "command": "/gone/gate hook codex", "onFailure": "block"}]}],
    "PermissionRequest": [
        {"matcher": "*", "hooks": [{"type": "command", "command": "/gone/gate hook codex", "onFailure": "block"}]}]}}"#;

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write("shop/README", "");
        home.write("gate", "");
        fs::set_permissions(home.path("gate"), fs::Permissions::from_mode(0o755)).unwrap();
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    fn installed(&self, agent: Agent) -> String {
        let command = format!("{} hook {agent}", self.path("gate").display());
        Installation::of(agent)
            .add("", &command, Duration::from_secs(600))
            .unwrap()
    }

    /// The problems, one a line.
    fn problems(&self, agent: Agent, settings: &str) -> String {
        let environment = Environment::new(self.0.path());
        let installation = Installation::of(agent);
        let file = installation.file(&environment);
        let readiness = installation
            .readiness(&file, settings, &self.path("shop"), &environment)
            .unwrap()
            .unwrap();
        readiness
            .obstacles
            .iter()
            .map(|obstacle| format!("{}\n", obstacle.problem))
            .collect()
    }
}

#[test]
fn codex_runs_only_the_hook_that_was_trusted() {
    let home = Home::new();
    let problems = |hooks: &str| home.problems(Agent::Codex, hooks);
    assert!(problems(CODEX_HOOKS).contains("not trusted yet"));

    let file = home.path(".codex/hooks.json");
    let state = |(key, hash)| {
        format!(
            "[hooks.state.'{}:{key}']\ntrusted_hash = '{hash}'\n",
            file.display()
        )
    };
    let trust = CODEX_HASHES.map(state).concat();
    home.write(".codex/config.toml", &trust);
    assert_eq!(
        problems(CODEX_HOOKS),
        "its program /gone/gate is gone, or cannot be started\n"
    );
    assert!(
        problems(&CODEX_HOOKS.replace("hook codex", "hook codex --wait 5m"))
            .contains("has changed")
    );

    home.write(".codex/config.toml", format!("{trust}enabled = false"));
    assert!(problems(CODEX_HOOKS).contains("PermissionRequest entry is switched off"));
    home.write(
        ".codex/config.toml",
        format!("{trust}[features]\nhooks = false"),
    );
    assert!(problems(CODEX_HOOKS).contains("features.hooks"));
}

#[test]
fn the_nearest_setting_of_claude_code_decides() {
    let home = Home::new();
    let settings = home.installed(Agent::ClaudeCode);
    assert_eq!(home.problems(Agent::ClaudeCode, &settings), "");
    assert!(
        home.problems(Agent::ClaudeCode, &format!("// mine\n{settings}"))
            .contains("not strict JSON")
    );

    home.write(
        "shop/.claude/settings.json",
        json!({"disableAllHooks": true}),
    );
    assert!(
        home.problems(Agent::ClaudeCode, &settings)
            .contains("disableAllHooks")
    );
    home.write(
        "shop/.claude/settings.local.json",
        json!({"disableAllHooks": false}),
    );
    assert_eq!(home.problems(Agent::ClaudeCode, &settings), "");
}

#[test]
fn gemini_needs_a_trusted_folder_and_its_hooks_on() {
    let home = Home::new();
    let settings = home.installed(Agent::Gemini);
    let problems = || home.problems(Agent::Gemini, &settings);
    let at = |name: &str| home.path(name).display().to_string();
    home.write(
        "shop/.gemini/settings.json",
        json!({"security": {"folderTrust": {"enabled": false}}}),
    );
    assert!(problems().contains("does not trust"));
    home.write(
        ".gemini/trustedFolders.json",
        json!({at("a"): "TRUST_PARENT", at("shop"): "DO_NOT_TRUST"}),
    );
    assert!(problems().contains("does not trust"));
    home.write(
        ".gemini/trustedFolders.json",
        json!({at("a"): "TRUST_PARENT"}),
    );
    assert_eq!(problems(), "");

    home.write(
        ".gemini/settings.json",
        json!({"hooksConfig": {"enabled": false}}),
    );
    assert!(problems().contains("hooksConfig.enabled"));
    home.write(
        ".gemini/settings.json",
        json!({"hooksConfig": {"disabled": ["gate"]}}),
    );
    assert!(problems().contains("hooksConfig.disabled"));
}

#[test]
fn an_entry_that_covers_less_than_a_new_one_is_reported() {
    let home = Home::new();
    let settings = home.installed(Agent::Cursor);
    assert_eq!(home.problems(Agent::Cursor, &settings), "");
    for (from, to, problem) in [
        (
            "beforeReadFile",
            "afterFileEdit",
            "no entry for beforeReadFile",
        ),
        ("Grep|", "", "matcher for preToolUse"),
        ("true", "false", "lacks `failClosed`"),
    ] {
        assert!(
            home.problems(Agent::Cursor, &settings.replace(from, to))
                .contains(problem),
            "{problem}"
        );
    }
}
