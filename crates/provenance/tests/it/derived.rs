use serde_json::{Value, json};

use crate::{anchored, check, rules, run};

const SOURCE: &str = "Desk  $100.10\nLamp  $20.00\nFreight  7.00 EUR\nRate 5.5 %\nSeats 3\nSpare 0";

/// The values of the source, then this one.
fn claims(mut derived: Value) -> Value {
    let claim = |name, kind, value| json!({"name": name, "kind": kind, "value": value});
    derived["name"] = "result".into();
    if derived["kind"].is_null() {
        derived["kind"] = "amount".into();
    }
    json!([
        claim("desk", "amount", "100.10"),
        claim("lamp", "amount", "20"),
        claim("freight", "amount", "7"),
        claim("rate", "percent", "5.5"),
        claim("seats", "number", "3"),
        claim("spare", "number", "0"),
        derived,
    ])
}

#[test]
fn a_declared_value_is_worked_out_exactly() {
    for (derived, is_right) in [
        (json!({"value": "120.10", "sum": ["desk", "lamp"]}), true),
        (json!({"value": "120", "sum": ["desk", "lamp"]}), false),
        (
            json!({"value": "120", "sum": ["desk", "lamp"], "decimals": 0}),
            true,
        ),
        (
            json!({"value": "-80.10 USD", "difference": ["lamp", "desk"]}),
            true,
        ),
        (
            json!({"value": "-80.10 EUR", "difference": ["lamp", "desk"]}),
            false,
        ),
        (json!({"value": "27", "sum": ["lamp", "freight"]}), false),
        (
            json!({"value": "5.5055", "product": ["desk", "rate"]}),
            true,
        ),
        (json!({"value": "5.51", "product": ["desk", "rate"]}), true),
        (json!({"value": "5.50", "product": ["desk", "rate"]}), false),
        (
            json!({"value": "6.67", "quotient": ["lamp", "seats"]}),
            true,
        ),
        (json!({"value": "0", "quotient": ["lamp", "spare"]}), false),
        (
            json!({"value": "20", "kind": "percent", "quotient": ["lamp", "desk"]}),
            false,
        ),
        (
            json!({"value": "19.98", "kind": "percent", "quotient": ["lamp", "desk"], "decimals": 2}),
            true,
        ),
    ] {
        let report = run(check(&claims(derived.clone()), SOURCE));
        let wanted: &[&str] = if is_right { &[] } else { &["miscalculated"] };
        assert_eq!(rules(&report), wanted, "{derived}");
    }
}

#[test]
fn a_formula_that_cannot_be_followed_is_refused() {
    for (derived, cause) in [
        (json!({"sum": ["desk", "result"]}), "from itself"),
        (
            json!({"sum": ["desk", "chair"]}),
            "no claim is named `chair`",
        ),
        (json!({"sum": ["desk", "rate"]}), "of the kind percent"),
        (json!({"sum": ["desk"]}), "at least two"),
        (
            json!({"sum": ["desk", "lamp"], "product": ["desk", "lamp"]}),
            "both",
        ),
        (
            json!({"sum": ["desk", "lamp"], "page": 1}),
            "has no `source`, `page`",
        ),
    ] {
        let error = run(check(&claims(derived), SOURCE)).error.unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_result_rests_on_anchored_operands_and_keeps_its_role() {
    let claims = json!([
        {"name": "twice", "kind": "amount", "value": 10, "sum": ["both", "both"]},
        {"name": "both", "kind": "amount", "value": 5, "sum": ["a", "b"]},
        {"name": "a", "kind": "amount", "value": 2},
        {"name": "b", "kind": "amount", "value": 3},
        {"name": "total", "value": 5, "sum": ["a", "b"]},
    ]);
    let report = run(check(&claims, "Nails  2.00\nGlue  3.00"));
    assert_eq!(anchored(&report), [true; 5]);
    assert_eq!(
        report.outcome.summary["fields"][1]["anchor"]["quote"],
        "a 2 + b 3 = 5"
    );

    let with_total = "Nails  2.00\nGlue  3.00\nTape  4.00\nTotal due  9.00";
    assert_eq!(
        anchored(&run(check(&claims, with_total))),
        [true, true, true, true, false]
    );

    let report = run(check(&claims, "Nails  2.00\nGlue  3.50"));
    assert_eq!(anchored(&report), [false, false, true, false, false]);
    assert!(
        report
            .outcome
            .feedback
            .unwrap()
            .contains("since `b` does not anchor")
    );
}
