//! Damaged briefs and plans.

use gate_brief_echo::{BriefEchoGate, BriefEchoInput};
use gate_core::Artifact;
use gate_testing::checked;
use serde_json::json;

const BRIEF: &str = "# Relance\n\nEdit `src/a.rs` and `send()`.\n\n## Acceptance criteria\n\
    - [ ] It retries at most 3 times, within 1.5 s.\n2. Aucun e-mail n’est envoyé après 18 h.\n";
const PLAN: &str = r#"```json
{"brief_echo": {"acceptance_criteria": ["Retries three times or fewer in 1500 ms", "Pas d'e-mail après 18h"],
"referenced_files": ["src/a.rs"], "referenced_symbols": ["send"]}}
```"#;

const STEPS: &str = "# Plan\n## Étape 1\n- [ ] 1. Réessayer « It retries » (AC: 1–2, #2)\n  - ~~AC-9~~\n\
    ## Out of scope\n- AC-2 is deferred: later\n\n| Id | Tasks |\n|-|-|\n| AC-1 | T1 |\n";

pub fn seeds() -> Vec<Vec<u8>> {
    [
        BRIEF,
        PLAN,
        STEPS,
        include_str!("../../../../examples/role_pipeline/briefs/relance.json"),
    ]
    .map(Vec::from)
    .into()
}

pub fn read(bytes: &[u8]) -> bool {
    let verdict = |brief: &[u8], plan: &[u8]| {
        let input = BriefEchoInput::new(
            Artifact::from_bytes("brief", brief),
            Artifact::from_bytes("plan", plan),
        );
        checked(BriefEchoGate, input, json!({})).map(|outcome| outcome.verdict)
    };
    // A bad plan is the planner's fault, so it gets a verdict.
    assert!(verdict(BRIEF.as_bytes(), bytes).is_some());
    verdict(bytes, PLAN.as_bytes()).is_some()
}

#[test]
fn every_plan_gets_a_verdict() {
    gate_testing::mutate(&seeds(), 150, read);
}
