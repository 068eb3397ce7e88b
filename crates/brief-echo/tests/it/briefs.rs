use serde_json::json;

use crate::check;

pub fn criteria(brief: &str) -> Vec<String> {
    let events = check(brief, json!({"acceptance_criteria": []})).events;
    events
        .first()
        .map(|event| {
            serde_json::from_value(json!(event)["droppedAcceptanceCriteria"].take()).unwrap()
        })
        .unwrap_or_default()
}

#[test]
fn each_layout_gives_the_same_two_criteria() {
    let a = "The cart keeps its items.";
    let b = "A coupon applies only once.";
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
        format!("h1. Cart\nh2. Acceptance Criteria\n# {a}\n# {b}\n\nh2. Notes\n* no"),
        format!(
            "## Done when\n- {a}\n- ~~Gift cards are sold.~~ (dropped)\n  - They never expire.\n- AC-3: <del>Carts are shared</del> — moved to the next release\n- {b}"
        ),
        format!("## Done when\n- The cart ~~drops~~ keeps its items.\n- ~~Coupons may be stacked.~~ {b}"),
        format!("## Done when\n### {a}\n### ~~Gift cards are sold~~ (later)\nFor 20 EUR.\n### {b}"),
        format!(
            "## Done when\n| Criterion | State |\n|-|-|\n| {a} | |\n| ~~Gift cards are sold~~ | dropped |\n| {b} | ~~open~~ |"
        ),
        format!("## Done when\n{a}\n\n- {b}"),
        format!("## Done when\nAll of the following must hold.\n\n- {a}\n  - {b}"),
        format!(
            "## Done when\n| Ticket | What | Points | Échéance | Current |\n|-|-|-|-|-|\n| PAY-12 | {a} | 3 | 2031-03-01 | 4 s |\n| PAY-13 | {b} | 5 | T2 | 80 % |"
        ),
        format!("## Done when\n| Criterion | Wave | Effort |\n|-|-|-|\n| {a} | 1 | 2 days |\n| {b} | 2 | 5 days |"),
        format!("---\nacceptance_criteria:\n  - id: 1\n    title: {a}\n    priority: 2\n  - text: {b}\n---\n"),
        json!({"acceptance_criteria": [
            {"id": "AC-1", "title": a, "rationale": "Customers lose 30 % of their carts when they come back."},
            {"id": "AC-2", "name": b, "why": "Finance has asked for this for a very long time."},
        ]})
        .to_string(),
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
            criteria(brief)
                .iter()
                .map(|found| found.replace(',', ""))
                .collect::<Vec<_>>(),
            ["Given no item When I pay Then it refuses"],
            "{brief}"
        );
    }
}

#[test]
fn a_figure_is_checked_wherever_the_layout_puts_it() {
    let bare = "The export finishes in good time";
    let whole = "The export finishes in good time, within 30 seconds";
    for brief in [
        format!("## Done when\n- {bare}\n  - within 30 seconds"),
        format!("## Done when\n- {bare}\n  - 30 seconds"),
        format!("## Done when\n### {bare}\nWithin 30 seconds.\n\nNote: it takes 4 minutes now."),
        format!("## Done when\n### Within 30 seconds\n{bare}"),
        format!("## Done when\n### Within 30 seconds\n- {bare}"),
        format!("## Done when\nIt finishes within 30 seconds.\n\n- {bare}"),
        format!(
            "## Done when\n| Criterion | Target | Current |\n|-|-|-|\n| {bare} | 30 seconds | 4 minutes |"
        ),
        format!("---\nacceptance_criteria:\n  - text: {bare}\n    threshold: 30 s\n---\n"),
        json!({"acceptance_criteria": [{"description": bare, "threshold": "30 s"}]}).to_string(),
        json!({"acceptance_criteria": [{"title": bare, "target": 30, "unit": "s", "points": 3}]})
            .to_string(),
        json!({"acceptance_criteria": [{"title": bare, "description": "Within 30 seconds"}]})
            .to_string(),
    ] {
        let passes = |echo: &str| {
            check(&brief, json!({"acceptance_criteria": [echo]}))
                .verdict
                .proceeds()
        };
        assert_eq!(
            [
                passes(whole),
                passes(bare),
                passes(&whole.replace("30", "60"))
            ],
            [true, false, false],
            "{brief}"
        );
    }
}

#[test]
fn a_row_may_be_echoed_with_any_of_its_other_cells() {
    let brief = "## Done when\n| Ticket | Criterion | Points | Wave |\n|-|-|-|-|\n| PAY-12 | A refund takes 2 days | 8 | 3 |";
    for echo in [
        "A refund takes 2 days",
        "A refund takes 2 days (PAY-12, 8 points)",
        "PAY-12 | A refund takes 2 days | 8 | 3",
    ] {
        assert!(
            check(brief, json!({"acceptance_criteria": [echo]}))
                .verdict
                .proceeds(),
            "{echo}"
        );
    }
}

#[test]
fn nested_items_may_be_echoed_apart_or_with_their_parent() {
    let items = [
        "Uploads are checked on arrival",
        "Files over 10 MB are refused",
        "Executables are never stored",
    ];
    let brief = format!("## Done when\n- {}", items.join("\n  - "));
    let passes = |echo: &[&str]| {
        check(&brief, json!({"acceptance_criteria": echo}))
            .verdict
            .proceeds()
    };
    assert_eq!(
        [
            passes(&items),
            passes(&[&items.join(": ")]),
            passes(&items[..2])
        ],
        [true, true, false]
    );
}
