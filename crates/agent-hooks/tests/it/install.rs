use std::time::Duration;

use gate_agent_hooks::{Agent, Installation};
use serde_json::{Value, json};

#[test]
fn the_hooks_of_others_stay_even_in_our_group() {
    let (theirs, ours) =
        (json!({"command": "lint hook codex"}), json!({"command": "'/my bin/gate' hook codex --wait 5m"}));
    let settings = |hooks: Value| json!({"hooks": {"PreToolUse": [{"hooks": hooks}], "Stop": []}});
    let left = Installation::of(Agent::Codex).remove(&settings(json!([ours, theirs])).to_string()).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&left).unwrap(), settings(json!([theirs])));
}

#[test]
fn adding_is_idempotent_and_gemini_counts_in_milliseconds() {
    for &agent in Agent::ALL {
        let add = |text: &str| {
            Installation::of(agent).add(text, &format!("gate hook {agent}"), Duration::from_secs(90)).unwrap()
        };
        let once = add("");
        assert_eq!(serde_json::from_str::<Value>(&add(&once)).unwrap(), serde_json::from_str::<Value>(&once).unwrap());
        assert_eq!(once.contains("90000"), agent == Agent::Gemini);
    }
}
