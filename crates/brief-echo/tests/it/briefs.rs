use serde_json::json;

use crate::check;

pub fn criteria(brief: &str) -> Vec<String> {
    let events = check(brief, json!({"acceptance_criteria": []})).events;
    events
        .first()
        .map(|event| serde_json::from_value(json!(event)["droppedAcceptanceCriteria"].take()).unwrap())
        .unwrap_or_default()
}

#[test]
fn each_layout_gives_the_same_two_criteria() {
    let (a, b) = ("The cart keeps its items.", "A coupon applies only once.");
    for brief in [
        format!(
            "# Cart\n- context\n## Acceptance Criteria\nThese must hold:\n\n- [x] {a}\n- [ ] {b}\n- [ ] ~~Old one.~~\n<!-- - Hint -->\n## Notes\n- no"
        ),
        format!("ACCEPTANCE CRITERIA\r\n---\r\n1) The cart keeps\r\n   its items.\r\n2) {b}\r\n"),
        format!("Some context.\n**Acceptance criteria:**\n* {a}\n* {b}\n\n**Files**\n* cart.rs"),
        format!("Critères d’acceptation :\n{a}\n{b}\n\nAutre chose."),
        format!(
            "## ✅ Definition of Done (draft)\n### Cart\n- {a}\n### Coupons\n- {b}\n### Out of scope\n- Gift cards are later."
        ),
        format!(
            "## Acceptance\n| ID | Criterion | Priority |\n|---|---|---|\n| AC-1 | {a} | P1 |\n| AC-2 | {b} | P2 |"
        ),
        format!("## Acceptance criteria\nIds are stable.\n### AC-1: cart\n{a}\n### AC-2: {b}\n"),
        format!("- Goal: carts\n- Acceptance criteria:\n  - {a}\n  - {b}\n- Owner: web"),
        format!("## Acceptance criteria\n- Checkout:\n  - {a}\n  - {b}"),
        format!("## Acceptance criteria\n- {a}\n  - see the old ticket\n- {b}"),
        format!(
            "---\ntitle: Cart\nacceptance_criteria:\n  - \"{a}\"\n  - A coupon applies\n    only once.\nfiles:\n  - cart.rs\n---\nBody"
        ),
        format!("+++\nacceptanceCriteria = [\n \"{a}\",\n \"{b}\",\n]\n+++\n"),
        format!("Please do these.\n\n- [ ] {a}\n- [ ] {b}\n\n```json\n{{\"items\": []}}\n```"),
        format!("## Requirements\n- {a}\n- {b}"),
        json!({"analysis": {"acceptanceCriteria": [{"id": "AC-1", "text": a}, b]}}).to_string(),
        format!("Here it is:\n```json\n{}\n```", json!({"acceptance_criteria": format!("- {a}\n- {b}")})),
        json!({"title": "Cart", "body": format!("### Acceptance criteria\n- {a}\n- {b}")}).to_string(),
    ] {
        assert_eq!(criteria(&brief), [a, b], "{brief}");
    }
}

#[test]
fn a_scenario_is_one_criterion() {
    for brief in [
        "## Acceptance criteria\n### Empty cart\n- Given no item\n- When I pay\n- Then it refuses",
        "## Acceptance criteria\n```gherkin\nFeature: pay\nScenario: empty\n  Given no item\n  When I pay\n  Then it refuses\n```",
        "## Acceptance criteria\n**Given** no item\n**When** I pay\n**Then** it refuses",
    ] {
        assert_eq!(
            criteria(brief).iter().map(|found| found.replace(',', "")).collect::<Vec<_>>(),
            ["Given no item When I pay Then it refuses"],
            "{brief}"
        );
    }
}
