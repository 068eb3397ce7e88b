use std::time::Duration;

use gate_agent_hooks::{Agent, Installation};
use serde_json::{Value, json};

#[test]
fn the_hooks_of_others_stay_even_in_our_group() {
    let theirs = json!({"command": "lint hook codex"});
    let ours = json!({"command": "'/my bin/gate' hook codex --wait 5m"});
    let settings = |hooks: Value| json!({"hooks": {"PreToolUse": [{"hooks": hooks}], "Stop": []}});
    let left = Installation::of(Agent::Codex)
        .remove(&settings(json!([ours, theirs])).to_string())
        .unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&left).unwrap(),
        settings(json!([theirs]))
    );
}

#[test]
fn adding_is_idempotent_and_gemini_counts_in_milliseconds() {
    for &agent in Agent::ALL {
        let add = |text: &str| {
            Installation::of(agent)
                .add(text, &format!("gate hook {agent}"), Duration::from_secs(90))
                .unwrap()
        };
        let once = add("");
        assert_eq!(
            serde_json::from_str::<Value>(&add(&once)).unwrap(),
            serde_json::from_str::<Value>(&once).unwrap()
        );
        assert_eq!(once.contains("90000"), agent == Agent::Gemini);
    }
}

#[test]
fn installing_again_moves_no_hook() {
    let ours = json!({"hooks": [{"command": "/old/gate hook codex"}]});
    let theirs = json!({"hooks": [{"command": "lint"}]});
    let before = json!({"hooks": {"PreToolUse": [ours, theirs, ours], "Stop": [ours]}}).to_string();
    let add = |text: &str| {
        Installation::of(Agent::Codex)
            .add(text, "gate hook codex", Duration::ZERO)
            .unwrap()
    };
    let text = add(&before);
    assert_eq!(add(&text), text);

    let after: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        after["hooks"]["PreToolUse"],
        json!([after["hooks"]["PermissionRequest"][0], theirs])
    );
    assert_eq!(after["hooks"].get("Stop"), None);
}

#[test]
#[cfg(unix)]
fn codex_is_told_to_block_when_the_program_is_gone() {
    let text = Installation::of(Agent::Codex)
        .add("", "/gone/gate hook codex", Duration::ZERO)
        .unwrap();
    let settings: Value = serde_json::from_str(&text).unwrap();
    let hook = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let ran = std::process::Command::new("sh")
        .args(["-c", hook["command"].as_str().unwrap()])
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(2));
    assert!(!ran.stderr.is_empty());
    assert_eq!(hook["onFailure"], "block");
}
