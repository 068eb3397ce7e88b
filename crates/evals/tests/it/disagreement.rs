use std::sync::Arc;

use gate_core::{Context, Gate, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_evals::{DisagreementGate, DisagreementInput};
use serde_json::{Value, json};

use crate::{config, files, raised};

#[tokio::test]
async fn the_rates_are_the_same_from_either_side() {
    let one = json!({
        "a": {"total": "1.50", "note": "x", "iban": null},
        "b": {"total": 1},
        "c": {"total": 1},
    });
    let other = json!({"a": {"total": "1,50 €", "note": "y"}, "b": {"total": 2}});
    for (first, second) in [(&one, &other), (&other, &one)] {
        let input = DisagreementInput::new(files(first), files(second));
        let settings = config(json!({"critical": ["total", "totl"]}));
        let outcome = DisagreementGate
            .check(input, &settings, &Context::new())
            .await
            .unwrap();
        assert_eq!(
            raised(&outcome),
            [
                "differs/note",
                "escalated",
                "escalated/total",
                "unknown-field"
            ]
        );
        assert_eq!(
            [
                &outcome.summary["disagreementRate"],
                &outcome.summary["escalationRate"]
            ],
            [0.75, 2.0 / 3.0]
        );
        assert_eq!(outcome.summary["escalated"], json!(["b", "c"]));
    }
}

#[tokio::test]
async fn a_rise_is_flagged_against_the_same_atoms_runs_and_replays() {
    let engine =
        Engine::new(Registry::new().with(DisagreementGate)).with_log(Arc::new(MemoryLog::new()));
    let run = async |atom: &str, differing: usize| {
        let side = |wrong: usize| {
            files(&Value::from_iter(
                (0..50).map(|id| (id.to_string(), json!({"x": id < wrong}))),
            ))
        };
        let inputs = [("first", side(0)), ("second", side(differing))];
        let inputs = inputs
            .into_iter()
            .flat_map(|(input, files)| files.into_iter().map(move |file| (input, file)));
        let check = inputs.fold(Check::new("disagreement"), |check, (input, file)| {
            check.input(input, file)
        });
        let summary = engine
            .check(check.set("atom", atom), &Scope::session("s"))
            .await
            .outcome
            .summary;
        (
            summary["earlierRuns"].as_u64().unwrap(),
            summary["drift"] == true,
        )
    };
    for (earlier, differing) in (0..).zip([2, 1, 3, 0, 4]) {
        assert_eq!(run("extract", differing).await, (earlier, false));
    }
    assert_eq!(
        [run("other", 12).await, run("extract", 12).await],
        [(0, false), (5, true)]
    );
    assert_eq!(engine.replay("s").await.unwrap().verdict(), Verdict::Pass);
}
